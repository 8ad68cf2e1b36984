"""Whole commands: start-up, the first call, reading and memory."""

import compileall
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.peers import installed
from benchmarks.workloads import as_arrays

MAIN = "from mazevec.cli import main; main()"
PEAK = (
    "import atexit; "
    "atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))"
)


@pytest.fixture(scope="module", autouse=True)
def _bytecode():
    """pip compiles an installed package, as it did NumPy, but not an editable one."""
    compileall.compile_dir(os.path.dirname(mv.__file__), quiet=1)


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | environment, stderr=subprocess.DEVNULL)


def save(maze, path):
    path.write_text(f"{maze.shape[0]} {maze.shape[1]}\n{maze}\n")
    return path


def test_small_solve(race, tmp_path):
    maze = mv.generate("dfs", 30)
    calls = {
        "subject": partial(python, MAIN, "solve", save(maze, tmp_path / "m.txt")),
        "baseline": partial(python, "import numpy"),
    }
    row = '`mazevec solve` on 30×30, against `python -c "import numpy"`'
    assert int(race(calls, "commands", row, rounds=7)["subject"]) == mv.solve(maze).steps


TEN_GRIDS = """
import sys, numpy as np
walls = np.load(sys.argv[1] + "/walls.npy", mmap_mode="r")
arrays = walls, *np.load(sys.argv[1] + "/endpoints.npy")
grids = ((np.array(w), tuple(s.tolist()), tuple(g.tolist())) for w, s, g in zip(*arrays))
"""
OURS = """
import mazevec as mv
for given in grids:
    print(len(mv.solve(mv.Maze(*given), path=True).path))
"""
NANO_ASTAR = """
import nano_astar
for walls, start, goal in grids:
    print(len(nano_astar.astar(walls.view(np.uint8), start, goal, "manhattan", False)[0]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.skipif(not installed("nano-astar"), reason="needs nano-astar")
def test_a_whole_script(race, benchmark, tmp_path):
    walls, *endpoints = as_arrays([mv.generate("random20", 1024, seed=seed) for seed in range(10)])
    np.save(tmp_path / "walls.npy", walls)
    np.save(tmp_path / "endpoints.npy", endpoints)
    scripts = {"subject": OURS, "baseline": NANO_ASTAR}
    calls = {k: partial(python, PEAK + TEN_GRIDS + code, tmp_path) for k, code in scripts.items()}
    row = "a script that solves ten `random20` grids of 1024×1024, against the same with nano-astar"
    (*ours, our_peak), (*theirs, their_peak) = map(
        bytes.split, race(calls, "commands", row, rounds=15).values()
    )
    assert ours == theirs
    benchmark.extra_info["bytes"] = [int(our_peak) * 1024, int(their_peak) * 1024]


FIRST_CALLS = """
import time, numpy as np, mazevec as mv
walls, endpoints = np.random.default_rng(0).random((300, 300)) < 0.2, ((0, 0), (299, 299))
walls[:2, :2] = walls[-2:, -2:] = False
def clock():
    began = time.perf_counter()
    {}
    return time.perf_counter() - began
print(clock() - clock())
"""
KINDS = [
    "mv.solve(mv.Maze(walls), path=True)",
    "mv.solve(mv.Maze(walls, movement='octile'), strategy='jps')",
    "mv.count_steps([walls] * 9, *endpoints, movement='king')",
    "mv.find_paths(walls, *endpoints)",
    "mv.path_mask(walls, *endpoints, every=True)",
    "mv.best_moves(walls, endpoints[0], movement='octile')",
    "mv.check_masks(walls, *endpoints, ~walls)",
    "mv.distance_field(mv.Map([walls] * 3, ndim=3), (0, 0, 0))",
    "mv.cost_field(mv.Map(costs=walls + 1.5), endpoints[0])",
    "mv.distance_matrix(walls, endpoints)",
    "mv.regions(walls), mv.diameter(walls[:30, :30])",
    "mv.generate('dfs', 301)",
    "list(mv.solve_many([mv.Maze(walls)]))",
]


def test_first_calls(benchmark):
    """Each kind of call has a new process, which prints its first time less its second."""
    extra = benchmark.pedantic(
        lambda: {kind: float(python(FIRST_CALLS.format(kind))) for kind in KINDS}, rounds=1
    )
    benchmark.extra_info.update(table="first calls", row="all", extra=extra)


def test_parsing(race, tmp_path):
    maze = mv.generate("random35", 4096)
    data = save(maze, tmp_path / "m.txt").read_bytes()
    calls = {"subject": partial(mv.parse, data), "baseline": lambda: b"".join(data.splitlines())}
    row = '`parse` on 4096×4096 text, against `b"".join(data.splitlines())`'
    assert race(calls, "commands", row)["subject"] == maze


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_batch_memory(benchmark, tmp_path):
    files = [save(mv.generate("random35", 2048, seed=k), tmp_path / f"{k}.txt") for k in range(20)]

    def peak(paths):
        *rows, kilobytes = python(f"{PEAK}; {MAIN}", "batch", *paths).splitlines()
        assert len(rows) == 1 + len(paths)
        return int(kilobytes) * 1024

    few, many = peak(files), benchmark.pedantic(peak, (files * 10,), rounds=1)
    benchmark.extra_info.update(table="batch memory", row="2048×2048", bytes={20: few, 200: many})
