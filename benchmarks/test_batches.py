"""Stacks without Numba, and large grids on two cores."""

import math
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.conftest import without_numba
from benchmarks.workloads import FAMILIES, STACK_FAMILIES, as_arrays, small_stack


@pytest.mark.parametrize("family", STACK_FAMILIES)
def test_stack_without_numba(race, family):
    """The stack is 20,000 grids five times over; the loop takes the first 2,000."""
    arrays = [np.concatenate([array] * 5) for array in small_stack(family)]
    mazes = list(map(mv.Maze, *(array[:2000] for array in arrays)))
    calls = {
        "count_steps": without_numba(partial(mv.count_steps, *arrays, workers=1)),
        "queue": lambda: [mv.solve(maze, strategy="queue").steps for maze in mazes],
    }
    items = {"count_steps": 100_000, "queue": len(mazes)}
    answers = race(calls, rounds=3, table="numpy stack", row=family, items=items)
    assert answers["count_steps"][: len(mazes)].tolist() == answers["queue"]


@pytest.mark.parametrize("call", ["count_steps", "solve_many"])
def test_two_workers(race, call):
    mazes = [mv.generate(family, 1024, seed=seed) for seed in range(25) for family in FAMILIES]
    arrays = as_arrays(mazes)

    def solve(workers):
        if call == "count_steps":
            return mv.count_steps(*arrays, workers=workers).tolist()
        return [found.steps for found in mv.solve_many(mazes, workers=workers)]

    # Many rounds for both, since two shared cores are seldom undisturbed at once.
    calls = {"2": partial(solve, 2), "1": partial(solve, 1)}
    answers = race(calls, 100, math.inf, table="workers", row=call)
    assert answers["2"] == answers["1"]
