"""Two workers against one, on stacks that mix the eight families, with random ends."""

import hashlib
import sys
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.gil import measure_gil_share
from benchmarks.workloads import FAMILIES, make_stack, split_stack

GRIDS = {30: 200_000, 128: 8_000, 1024: 320}  # by side


def make_mixed_stack(side, count):
    stacks = [make_stack(family, side, count // len(FAMILIES)) for family in FAMILIES]
    mixed = (np.stack(arrays, 1) for arrays in zip(*stacks, strict=True))
    return tuple(array.reshape(count, *array.shape[2:]) for array in mixed)


def race_workers(race, call, row, seconds):
    calls = {"one": partial(call, workers=1), "two": partial(call, workers=2)}
    assert np.array_equal(*race(calls, "workers", row, seconds=seconds).values())


@pytest.mark.parametrize("side", GRIDS)
def test_count_steps(race, benchmark, side):
    call = partial(mv.count_steps, *make_mixed_stack(side, GRIDS[side]))
    race_workers(race, call, f"`count_steps`, {GRIDS[side]:,} grids of {side}×{side}", 5)
    if sys.platform == "linux":
        benchmark.extra_info["gil"] = measure_gil_share(partial(call, workers=1))


@pytest.mark.skipif(sys.platform != "linux", reason="counts a thread's sleeps")
def test_the_measure_of_the_gil():
    """Hashing lets go of the GIL, and summing does not."""
    assert measure_gil_share(partial(hashlib.sha256, bytes(1 << 24)), 400) < 0.05
    assert measure_gil_share(partial(sum, range(1000)), 100) > 0.9


def test_a_short_stack(race):
    call = partial(mv.count_steps, *make_mixed_stack(30, 200))
    race_workers(race, call, "`count_steps`, 200 grids of 30×30", 0.5)


def test_solve_many(race):
    mazes = [mv.Maze(*given) for given in split_stack(make_mixed_stack(1024, 320))]

    def call(workers):
        return [found.steps for found in mv.solve_many(mazes, workers=workers)]

    race_workers(race, call, "`solve_many`, 320 mazes of 1024×1024", 3)
