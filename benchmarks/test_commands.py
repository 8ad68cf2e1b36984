"""Whole commands: start-up, the first call, reading and memory."""

import compileall
import os
import subprocess
import sys
from functools import partial

import pytest

import mazevec as mv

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
    assert int(race(calls, 15, table="commands", row=row)["subject"]) == mv.solve(maze).steps


def test_large_solve(race, tmp_path):
    path = save(mv.generate("random20", 1000), tmp_path / "m.txt")
    calls = {
        "subject": partial(python, MAIN, "solve", path),
        "baseline": partial(
            python, f"import sys; sys.modules['numba'] = None; {MAIN}", "solve", path
        ),
    }
    row = "`mazevec solve` on 1000×1000, against the same without Numba"
    answers = race(calls, 5, table="commands", row=row)
    assert answers["subject"] == answers["baseline"]


@pytest.mark.parametrize("cached", [True, False])
def test_first_call(race, tmp_path, cached):
    code = "import mazevec as mv; print(mv.solve(mv.parse('S.G')).steps)"
    folders = (str(tmp_path / str(k)) for k in range(99))
    calls = {
        "subject": lambda: python(code, **{} if cached else {"NUMBA_CACHE_DIR": next(folders)}),
        "baseline": partial(python, "import mazevec"),
    }
    state = "cached" if cached else "to compile"
    row = f"a script's first `solve`, kernel {state}, against `import mazevec`"
    assert int(race(calls, 3 if cached else 1, table="commands", row=row)["subject"]) == 2


def test_parsing(race, tmp_path):
    maze = mv.generate("random35", 4096)
    data = save(maze, tmp_path / "m.txt").read_bytes()
    calls = {"subject": partial(mv.parse, data), "baseline": lambda: b"".join(data.splitlines())}
    row = '`parse` on 4096×4096 text, against `b"".join(data.splitlines())`'
    assert race(calls, 11, table="commands", row=row)["subject"] == maze


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_batch_memory(benchmark, tmp_path):
    files = [save(mv.generate("random35", 2048, seed=k), tmp_path / f"{k}.txt") for k in range(20)]

    def peak(paths):
        *rows, kilobytes = python(f"{PEAK}; {MAIN}", "batch", *paths).splitlines()
        assert len(rows) == 1 + len(paths)
        return int(kilobytes) * 1024

    peak(files[:1])  # any compiling
    few, many = peak(files), benchmark.pedantic(peak, (files * 10,), rounds=1)
    benchmark.extra_info.update(table="batch memory", row="2048×2048", few=few, many=many)
