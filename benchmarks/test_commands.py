"""Whole commands: start-up, the first call, reading and memory."""

import compileall
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.workloads import make_stack

MAIN = "from mazevec.cli import main; main()"
PEAK = (
    "import atexit; "
    "atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]))"
)


@pytest.fixture(scope="module", autouse=True)
def _bytecode():
    """pip compiles an installed package, as it did NumPy, but not an editable one."""
    compileall.compile_dir(mv.__path__[0], quiet=1)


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


def write_script(folder, count):
    """Return a script that finds paths on 1024×1024, in the open and then in corridors."""
    for family in ("random20", "dfs"):
        np.savez(folder / family, *make_stack(family, 1024, count))
    return f"""
import numpy, mazevec as mv
for family in ("random20", "dfs"):
    for given in zip(*numpy.load({str(folder)!r} + f"/{{family}}.npz").values()):
        print(len(mv.solve(mv.Maze(*given), path=True).path))
"""


@pytest.mark.parametrize("count", [1, 20])
def test_script_with_and_without_numba(race, tmp_path, count):
    script = write_script(tmp_path, count)
    calls = {
        "subject": partial(python, script + "import sys; assert sys.modules['numba']"),
        "baseline": partial(python, "import sys; sys.modules['numba'] = None" + script),
    }
    calls["subject"]()  # so that its kernels are in the cache
    row = f"a script that finds {2 * count} paths on 1024×1024, against the same without Numba"
    answers = race(calls, "commands", row)
    assert answers["subject"] == answers["baseline"]


def test_compiling(race, tmp_path):
    script, cache = write_script(tmp_path, 1), tmp_path / "cache"
    calls = {
        "subject": partial(python, script, NUMBA_CACHE_DIR=str(cache)),
        "baseline": partial(python, script, NUMBA_CACHE_DIR=str(cache)),
    }
    row = "that script of 2 paths on its first run, which compiles, against its second"
    answers = race(calls, "commands", row, rounds=1, seconds=0)
    assert answers["subject"] == answers["baseline"]
    assert any(cache.rglob("*.kernel"))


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

    peak(files[:1])  # any compiling
    few, many = peak(files), benchmark.pedantic(peak, (files * 10,), rounds=1)
    benchmark.extra_info.update(table="batch memory", row="2048×2048", bytes={20: few, 200: many})
