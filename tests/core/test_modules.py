"""Which module runs, and that all give the same answers."""

import ast
import importlib
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy._core._multiarray_umath import __cpu_features__

import mazevec as mv
from mazevec import native
from tests import oracle
from tests.engines import ROOT, needs_core

# NumPy has its own look at the processor, so a build that misses AVX2 fails these tests.
FASTEST = "core" if __cpu_features__.get("AVX2") else "portable"


def answer_all(grid_map, cells):
    paths = mv.find_paths(grid_map, cells[0], cells)
    named = [
        mv.solve(mv.Maze(grid_map, *cells[:2]), strategy=name, path=True)
        for name in ("auto", "astar", "bidirectional")
    ]
    arrays = paths.cells, paths.cost, mv.cost_field(grid_map, cells[:2]), mv.regions(grid_map)
    return named, [array.tobytes() for array in (*arrays, mv.best_moves(grid_map, cells[0]))]


@needs_core
@pytest.mark.parametrize("rules", oracle.list_rules(), ids=oracle.name_rules)
def test_the_portable_module_gives_the_very_same_answers(rules, monkeypatch):
    portable, best = importlib.import_module("mazevec._portable"), native.core
    if best is portable:
        pytest.skip("this processor runs only the portable module")
    rng = np.random.default_rng(0)
    for shape in [(13, 30), (50, 61), (140, 170)] if rules[0] == 2 else [(9, 12, 70)]:
        grid_map = oracle.random_map(rng, rules, shape)
        cells, answers = rng.choice(np.argwhere(~grid_map.walls), 12), []
        for module in (portable, best):
            monkeypatch.setattr(native, "core", module)
            answers.append(answer_all(grid_map, cells))
        assert answers[0] == answers[1]


@needs_core
def test_the_stub_names_all_that_the_module_has():
    classes = ast.parse(Path(mv.__file__).with_name("_portable.pyi").read_text("utf-8")).body
    (core,) = (node for node in classes if getattr(node, "name", None) == "Core")
    declared = {node.name for node in core.body if isinstance(node, ast.FunctionDef)}
    declared |= {node.target.id for node in core.body if isinstance(node, ast.AnnAssign)}
    assert {name for name in dir(native.core) if name[0] != "_"} == declared - {"__name__"}


def test_the_core_names_nothing_of_the_package():
    for path in (ROOT / "core" / "python").iterdir():
        source = path.read_text("utf-8")
        assert not re.search(r'"mazevec\.|import_\(|Py_REFCNT|structmember', source), path.name


@pytest.mark.parametrize(
    ("wanted", "engine", "warns"),
    [
        ("scipy", "scipy", False),
        pytest.param("portable", "portable", False, marks=needs_core),
        pytest.param("", FASTEST, False, marks=needs_core),
        pytest.param("core", FASTEST, False, marks=needs_core),
        pytest.param("numba", FASTEST, True, marks=needs_core),
    ],
)
def test_the_version_names_the_engine(monkeypatch, wanted, engine, warns):
    monkeypatch.setenv("MAZEVEC_ENGINE", wanted)
    command = [sys.executable, "-m", "mazevec", "--version"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert result.stdout == f"mazevec, version {mv.__version__} ({engine} engine)\n"
    assert ("MAZEVEC_ENGINE must be core, portable or scipy" in result.stderr) == warns


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize(
    "command",
    [["batch"], ["label", "-o", "l.npz"], ["compare", "--strategy", "queue", "--repeats", 1]],
    ids=lambda command: command[0],
)
def test_long_jobs_say_how_to_get_a_missing_core(cli, command, monkeypatch):
    monkeypatch.delenv("MAZEVEC_ENGINE", raising=False)
    Path("a.txt").write_text("S.G")
    result = cli(*command, "a.txt")
    assert (result.exit_code, "install mazevec again" in result.stderr) == (0, not native.core)
