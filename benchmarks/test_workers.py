"""Two workers against one, on stacks that mix the eight families, with random endpoints."""

import contextlib
import hashlib
import multiprocessing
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


def race_workers(race, call, row, seconds, **others):
    calls = {"one": partial(call, workers=1), "two": partial(call, workers=2), **others}
    answers = race(calls, "workers", row, seconds=seconds)
    assert np.array_equal(answers["one"], answers["two"])
    return answers


@contextlib.contextmanager
def in_two_processes(stack):
    """Give a call in which this process counts half of a stack, and a forked one the other half.

    They share no interpreter and pass no results, so only the machine holds them back.
    """
    halves = zip(*(np.split(array, 2) for array in stack), strict=True)
    ours, theirs = (partial(mv.count_steps, *half, workers=1) for half in halves)
    near, far = multiprocessing.Pipe()

    def serve():
        while far.recv():
            far.send(theirs().sum())

    def count():
        near.send(True)
        return ours().sum() + near.recv()

    (child := multiprocessing.get_context("fork").Process(target=serve)).start()
    far.close()  # so that a child that dies is an error, and no endless wait
    try:
        yield count
    finally:
        child.terminate()
        child.join()


@pytest.mark.parametrize("side", GRIDS)
def test_count_steps(race, benchmark, side):
    call = partial(mv.count_steps, *(stack := make_mixed_stack(side, GRIDS[side])))
    row = f"`count_steps`, {GRIDS[side]:,} grids of {side}×{side}"
    if sys.platform != "linux":
        race_workers(race, call, row, 5)
        return
    with in_two_processes(stack) as count:
        answers = race_workers(race, call, row, 6, processes=count)
    assert answers["processes"] == answers["one"].sum()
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
