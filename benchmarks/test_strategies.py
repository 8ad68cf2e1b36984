"""The strategies against `queue`: `Maze(...)` and a count of the steps between random endpoints."""

from functools import partial

import pytest

import mazevec as mv
from benchmarks.workloads import FAMILIES, make_stack, split_stack

NAMES = (
    "auto",
    "queue",
    "wavefront",
    "frontier",
    "detour",
    "flat-queue",
    "bidirectional",
    "astar",
    "jps",
    "dilation",
)
MAZES = {30: 40, 128: 16, 1024: 4}  # by side


def count_all(mazes, strategy):
    return [mv.solve(mv.Maze(*given), strategy=strategy).steps for given in mazes]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("side", MAZES)
def test_against_queue(race, side, family):
    """`dilation` scans the whole grid for each step, which takes minutes on the larger ones."""
    mazes = split_stack(make_stack(family, side, MAZES[side]))
    names = [name for name in NAMES if name != "dilation" or side == 30]
    calls = {name: partial(count_all, mazes, name) for name in names}
    answers = race(calls, f"strategies {side}", family, len(mazes))
    for name, steps in answers.items():
        assert steps == answers["queue"], name
