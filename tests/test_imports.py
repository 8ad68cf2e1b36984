"""Which part of the package may import which, and when."""

import ast
import graphlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import mazevec

PACKAGE = Path(mazevec.__file__).parent
LAYERS = [  # each may import itself and those on the lines above it
    {"errors", "loading", "version", "_portable"},
    {"native", "tensors", "canvas"},
    {"cuda"},
    {"files", "model"},
    {"threads"},
    {"backends", "formats"},
    {"planning"},
    {"pipeline"},
    {"api"},
    {"reading", "generators", "results", "maze", "solution", "verdict"},
    {"batch"},
    {"comparison"},
    {"pictures"},
    {"cli", "__init__"},
    {"__main__"},
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def list_imports():
    """Yield the dotted parts of each importing module, and of what it imports from the package."""
    for path in [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    top, *parts = (prefix + alias.name).split(".")
                    if top == "mazevec":
                        yield path.relative_to(PACKAGE).with_suffix("").parts, parts


def find_module(parts):
    """Return the module that some dotted parts name, or that defines what they name."""
    path = PACKAGE.joinpath(*parts)
    if path.is_dir():
        return "/".join([*parts, "__init__"])
    if path.with_suffix(".py").exists() or path.with_suffix(".pyi").exists():
        return "/".join(parts)
    return find_module(parts[:-1])


def test_no_folder_imports_a_higher_layer():
    upward = {
        ("/".join(importer), "/".join(imported))
        for importer, imported in list_imports()
        if importer[0] != imported[0] and RANKS[importer[0]] <= RANKS[imported[0]]
    }
    assert upward == set()


def test_no_modules_import_one_another_in_a_circle():
    """Imports inside functions count too, and so do those that only a type checker follows."""
    modules = graphlib.TopologicalSorter()
    for importer, imported in list_imports():
        modules.add("/".join(importer), find_module(imported))
    order = list(modules.static_order())  # raises an error that lists the circle, if there is one
    chain = ["backends/protocol", "pipeline/operations/base", "pipeline/run", "api/steps"]
    assert sorted(chain, key=order.index) == chain
    assert order.index("formats/ros") < order.index("formats/choice")


def test_only_planning_names_a_back_end():
    folders = {path.parent.name for path in PACKAGE.glob("backends/*/__init__.py")}
    outsiders = {
        "/".join(importer)
        for importer, imported in list_imports()
        if importer[0] != "backends" and imported[0] == "backends" and imported[1] in folders
    }
    assert outsiders == {
        "planning/engines",
        "planning/expansions",
        "planning/fields",
        "planning/marks",
    }


LATE_IMPORTS = """
import sys, tempfile, numpy as np, mazevec as mv
from mazevec.loading import loading

def watch(event, arguments):
    # From Python 3.15 on, Pillow defers the import of two small modules of its own.
    if event == "import" and not loading._is_owned() and not arguments[0].startswith("PIL._"):
        print(arguments[0])

sys.addaudithook(watch)
maze = mv.generate("caves", 150)
walls, cells = maze.walls, np.argwhere(~maze.walls)[::100]
for terrain in (walls, mv.Map(walls, walls + 2.0, movement="octile")):
    mv.least_cost(terrain, maze.start, cells, workers=2)
    mv.cost_field(terrain, cells[:2], workers=2)
    mv.check_path(mv.Maze(terrain, maze.start, maze.goal), "R")
mv.solve(maze, strategy="wavefront", path=True).moves
list(mv.solve_many([maze, *sys.argv[1:]]))
"""


@pytest.mark.parametrize("engine", ["core", "scipy"])
def test_every_late_import_makes_a_fork_wait(engine, monkeypatch, tmp_path):
    monkeypatch.setenv("MAZEVEC_ENGINE", engine)
    Image.new("L", (3, 1), 255).save(tmp_path / "a.tif", compression="tiff_lzw")
    (tmp_path / "a.asc").write_text("ncols 2\nnrows 1\ncellsize 1\n0 0")
    files = [*Path(__file__).parent.glob("stored/format-1/maze.*"), *tmp_path.iterdir()]
    command = [sys.executable, "-c", LATE_IMPORTS, *files]
    assert subprocess.check_output(command, text=True, cwd=PACKAGE.parent) == ""


FORK_AMONG_FIRST_CALLS = """
import os, signal, sys, threading, time, numpy as np, mazevec as mv

def count():
    stack = np.zeros((3, 1500, 1500), bool)
    assert mv.count_steps(stack, (0, 0), (5, 5), workers=2).tolist() == [10] * 3

threads = [threading.Thread(target=count) for _ in range(6)]
for thread in threads:
    thread.start()
children = []
while len(children) < 6:
    time.sleep(0.15 if len(children) == 3 else 0.002)
    if not (child := os.fork()):
        signal.alarm(60)
        count()
        os._exit(0)
    children.append(child)
print({os.waitpid(child, 0)[1] for child in children})
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("engine", ["core", "scipy"])
def test_forks_among_the_first_calls_of_six_threads(engine, monkeypatch):
    monkeypatch.setenv("MAZEVEC_ENGINE", engine)
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", FORK_AMONG_FIRST_CALLS]
    result = subprocess.run(command, capture_output=True, text=True, cwd=PACKAGE.parent)
    assert (result.stdout, result.stderr) == ("{0}\n", "")
