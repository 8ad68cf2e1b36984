"""The strategies against `queue`, counting steps between far corners."""

from functools import partial

import pytest

import mazevec as mv
from benchmarks.workloads import FAMILIES

NAMES = (
    "auto",
    "queue",
    "dilation",
    "wavefront",
    "frontier",
    "detour",
    "flat-queue",
    "bidirectional",
    "astar",
    "jps",
)


def takes_minutes(name, family, side):
    return name == "dilation" and (side == 1024 or (side == 256 and family in ("dfs", "snake")))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("side", [30, 256, 1024])
def test_against_queue(race, side, family):
    maze = mv.generate(family, side)
    names = [name for name in NAMES if not takes_minutes(name, family, side)]
    calls = {name: partial(mv.solve, maze, strategy=name) for name in names}
    answers = race(calls, table=f"strategies {side}", row=family)
    assert {found.steps for found in answers.values()} == {answers["queue"].steps}


@pytest.mark.parametrize("side", [256, 1024])
def test_left_out(side):
    families = ", ".join(family for family in FAMILIES if takes_minutes("dilation", family, side))
    pytest.skip(f"dilation at {side} a side would take minutes on: {families}")
