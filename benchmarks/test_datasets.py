"""Making stacks of mazes, and labelling a store that is never held in memory."""

import os
import shutil
import sys
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.test_commands import PEAK, python

SIDE, COUNT, LOOPED = 31, 20_000, 400  # a loop makes only the first of the stack's mazes


def loop(kind):
    return [mv.generate(kind, SIDE, seed=seed) for seed in range(LOOPED)]


@pytest.mark.parametrize("kind", ["dfs", "prim", "braid", "random30", "caves"])
def test_generating(race, benchmark, kind):
    calls = {
        "mazevec": partial(mv.generate_stack, kind, SIDE, COUNT, workers=1),
        "loop": partial(loop, kind),
    }
    found = race(calls, "generating", f"`{kind}`", COUNT, rounds=7)
    benchmark.extra_info["share"] = LOOPED / COUNT
    assert list(map(mv.Maze, *(array[:LOOPED] for array in found["mazevec"]))) == found["loop"]


@pytest.mark.parametrize("ends", ["corners", "random"])
def test_generating_to_a_range(race, ends):
    make = partial(mv.generate_stack, "dfs", SIDE, COUNT, ends=ends, steps=(100, 200), workers=1)
    row = f'`dfs` of 100 to 200 steps, `ends="{ends}"`'
    steps = mv.count_steps(*race({"mazevec": make}, "generating", row, COUNT)["mazevec"])
    assert 100 <= steps.min() <= steps.max() <= 200


CHUNK = 4096, 32, 32
OPEN = """
import sys, zarr, mazevec as mv
walls, goal = (zarr.open_array(f"{sys.argv[1]}/{name}", mode="r") for name in ("walls", "goal"))
path = f"{sys.argv[1]}/{sys.argv[2]}"
out = zarr.create_array(path, shape=walls.shape, dtype="i4", chunks=walls.chunks, overwrite=True)
"""
SCRIPTS = {
    "mazevec": "mv.distance_field(walls, goal, out=out, workers=1)",
    "baseline": """
for begin in range(0, walls.shape[0], 8192):
    span = slice(begin, begin + 8192)
    out[span] = mv.distance_field(walls[span], goal[span], workers=1)
""",
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_from_store_to_store(race, benchmark, tmp_path, request):
    zarr = pytest.importorskip("zarr")
    request.addfinalizer(partial(shutil.rmtree, tmp_path))
    size = float(os.environ.get("MAZEVEC_STORE_GB", "4"))
    count = -(-int(size * 1e9) // int(np.prod(CHUNK))) * CHUNK[0]
    walls = zarr.create_array(tmp_path / "walls", shape=(count, 32, 32), dtype=bool, chunks=CHUNK)
    goal = zarr.create_array(tmp_path / "goal", shape=(count, 2), dtype="i8", chunks=(CHUNK[0], 2))
    for begin in range(0, count, CHUNK[0]):
        span = slice(begin, begin + CHUNK[0])
        walls[span], _, goal[span] = mv.generate_stack("random30", 32, CHUNK[0], seed=begin)
    calls = {name: partial(python, PEAK + OPEN + s, tmp_path, name) for name, s in SCRIPTS.items()}
    peaks = race(calls, "stores", f"{size:g} GB", rounds=1, only_here=True).values()
    benchmark.extra_info["bytes"] = [int(peak) * 1024 for peak in peaks]
    for name in SCRIPTS:
        some = slice(0, None, count // 20 + 1)
        expected = mv.distance_field(walls[some], goal[some])
        assert np.array_equal(zarr.open_array(tmp_path / name, mode="r")[some], expected)
