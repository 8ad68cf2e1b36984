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
    {"native", "tensors"},
    {"cuda"},
    {"files", "model"},
    {"threads"},
    {"backends", "formats"},
    {"planning"},
    {"api"},
    {"reading", "generators", "results", "maze", "solution", "verdict"},
    {"batch", "pictures"},
    {"comparison"},
    {"cli", "__init__"},
    {"__main__"},
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def list_imports():
    """Yield the dotted parts of each importing module, and of what it imports from the package."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    top, *parts = (prefix + alias.name).split(".")
                    if top == "mazevec":
                        yield path.relative_to(PACKAGE).with_suffix("").parts, parts


def test_imports_run_one_way():
    upward = {
        ("/".join(importer), "/".join(imported[:3]))
        for importer, imported in list_imports()
        if importer[0] != imported[0] and RANKS[importer[0]] <= RANKS[imported[0]]
    }
    assert upward == {("model/map", "api/gpu/resident")}  # packing on a GPU takes a kernel


def test_the_readers_import_one_another_in_no_circle():
    def name(parts):
        """Return the module that some dotted parts lie in."""
        path = PACKAGE.joinpath(*parts)
        is_module = parts[-1] != "__init__" and (path.is_dir() or path.with_suffix(".py").exists())
        return "/".join(parts) if is_module else name(parts[:-1])

    modules = graphlib.TopologicalSorter()
    for importer, imported in list_imports():
        if importer[0] == imported[0] == "formats":
            modules.add(name(importer), name(imported))
    order = list(modules.static_order())  # which raises if there is a circle
    assert order.index("formats/ros") < order.index("formats/choice")


def test_only_planning_names_a_back_end():
    folders = {path.parent.name for path in PACKAGE.glob("backends/*/__init__.py")}
    outsiders = {
        "/".join(importer)
        for importer, imported in list_imports()
        if importer[0] != "backends" and imported[0] == "backends" and imported[1] in folders
    }
    assert outsiders == {"planning/engines", "planning/fields", "planning/marks"}


LATE_IMPORTS = """
import sys, tempfile, numpy as np, mazevec as mv
from mazevec.loading import loading

def watch(event, arguments):
    if event == "import" and not loading._is_owned():
        print(arguments[0])

sys.addaudithook(watch)
maze = mv.generate("caves", 150)
walls, cells = maze.walls, np.argwhere(~maze.walls)[::100]
for ground in (walls, mv.Map(walls, walls + 2.0, movement="octile")):
    mv.least_cost(ground, maze.start, cells, workers=2)
    mv.cost_field(ground, cells[:2], workers=2)
    mv.check_path(mv.Maze(ground, maze.start, maze.goal), "R")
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
