"""Any fault of the kernel cache is a miss, and a Numba that cannot work is done without."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import mazevec as mv
from mazevec.backends.numba import cache, jit

ROOT = Path(mv.__file__).parents[1]


def double(number):
    return 2 * number


@pytest.fixture
def folder(tmp_path, monkeypatch):
    serialiser, _, edition = cache._find_store()
    monkeypatch.setattr(cache, "_find_store", lambda: (serialiser, tmp_path, edition))
    return tmp_path


def compiles(value):
    """Call a new copy of a kernel, as a new process would, and say whether it had to compile."""
    misses = []
    cache.before_compiling.append(lambda: misses.append(1))
    try:
        assert jit.kernel(double)(value) == 2 * value
    finally:
        cache.before_compiling.pop()
    return bool(misses)


def test_each_signature_is_a_file_of_its_own(folder):
    assert [compiles(value) for value in (1, 1.5, 1, 1.5)] == [True, True, False, False]
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:999] + b"\xcc" + data[1000:]],
    ids=["empty", "cut", "changed"],
)
def test_a_damaged_file_is_a_miss_and_is_mended(folder, damage):
    compiles(1)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(1), compiles(1)] == [True, False]


def test_a_full_disk_is_a_miss_and_leaves_nothing(folder, monkeypatch):
    def refuse(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", refuse)
    assert [compiles(1), compiles(1)] == [True, True]
    assert not list(folder.iterdir())


def test_another_edition_is_a_miss_and_replaces_the_old(folder, monkeypatch):
    compiles(1)
    compiles(1.5)
    serialiser, *_ = cache._find_store()
    monkeypatch.setattr(cache, "_find_store", lambda: (serialiser, folder, "edited"))
    assert compiles(1)
    assert [file.name[:6] for file in folder.iterdir()] == ["edited"]


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, env=os.environ | environment
    )


SOLVE = "import mazevec as mv; f = mv.solve(mv.parse('S.G')); print(f.steps, f.strategy)"
BROKEN_LLVM = """
import sys
class Broken:
    def find_spec(self, name, *_):
        if name == "llvmlite.binding":
            raise OSError("cannot open libllvmlite.so")
sys.meta_path.insert(0, Broken())
"""


def test_numba_that_is_switched_off_or_broken_gives_way_to_scipy():
    assert python(SOLVE, NUMBA_DISABLE_JIT="1").stdout == "2 frontier\n"
    result = python(BROKEN_LLVM + SOLVE)
    assert (result.stdout, "libllvmlite" in result.stderr) == ("2 frontier\n", True)


AFTER_WARMING_UP = """
import gc, sys, numba, numpy as np, mazevec as mv
from mazevec.backends.numba import before_compiling, cache
from mazevec.cli import program
from tests import oracle

program(["warmup"], standalone_mode=False)
def count_signatures():
    kernels = [k for k in gc.get_objects() if isinstance(k, numba.core.dispatcher.Dispatcher)]
    return [len(k.signatures) for k in kernels if isinstance(k._cache, cache.KernelCache)]
warm, rng = count_signatures(), np.random.default_rng(0)
assert all(warm), "a kernel was left out"

for rules in oracle.list_rules():
    for shape in [(9, 30), (9, 60), (50, 70)] if rules[0] == 2 else [(3, 4, 5)]:
        lone, stack = (oracle.random_map(rng, rules, shape, layers) for layers in ((), (9,)))
        ends = rng.choice(np.argwhere(~lone.walls), (2, 9))
        for name in mv.STRATEGIES.keys() - {"exhaustive", "dilation", "dijkstra", "queue"}:
            try:
                mv.solve(mv.Maze(lone, *ends[:, 0]), strategy=name, path=True)
            except mv.MazeError:
                pass
        for ground in (lone, stack):
            for call in (mv.least_cost, mv.find_paths, mv.path_mask):
                call(ground, *ends, on_wall="unreachable")
            for call in (mv.cost_field, mv.best_moves):
                call(ground, ends[0], on_wall="unreachable")
        mv.distance_matrix(lone, ends[0])
        mv.regions(stack)
mv.generate("dfs", 901)
print(sum(count_signatures()) - sum(warm))
"""


def test_warmup_leaves_nothing_to_compile():
    result = python(AFTER_WARMING_UP)
    assert result.stdout == "0\n", result.stderr
    assert "every search is compiled" in result.stderr


def test_the_edition_covers_every_compiled_source():
    mv.solve(mv.parse("S.G"), strategy="astar")
    modules = [module for name, module in sys.modules.items() if name.startswith("mazevec.")]
    compiled = [
        value.py_func
        for module in modules
        for value in vars(module).values()
        if isinstance(value, numba.core.dispatcher.Dispatcher)
    ]
    called = [
        f.__globals__.get(name) for f in compiled for name in f.__code__.co_names
    ]  # plain functions that they share
    functions = [f for f in compiled + called if getattr(f, "__module__", "").startswith("mazevec")]
    files = {Path(sys.modules[function.__module__].__file__) for function in functions}
    assert len(files) > 10
    assert files <= {*cache.SOURCES}
