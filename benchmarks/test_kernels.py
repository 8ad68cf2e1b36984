"""What each kernel of the core is worth: the same work with it, and with the next in its place."""

from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.workloads import COSTS, FAMILIES, make_costs, make_stack
from mazevec import native


def paths(side, count, movement="straight"):
    def make(family):
        stack = make_stack(family, side, count)
        return lambda: mv.find_paths(*stack, movement=movement, workers=1).cost

    return make, FAMILIES, f"{'' if movement == 'straight' else movement + ' '}paths, {side}×{side}"


def fields(side, count):
    def make(family):
        return partial(mv.distance_field, *make_stack(family, side, count)[:2], workers=1)

    return make, FAMILIES, f"fields, {side}×{side}"


def cost_field(kind):
    return partial(mv.cost_field, mv.Map(costs=make_costs(kind)), (300, 400))


def diameters(family):
    return partial(mv.diameter, make_stack(family, 15, 2_000)[0], workers=1)


# Every kernel for which another can stand in, with the work that it is there for.
KERNELS = {
    "board": paths(30, 2_000),
    "detour": paths(1024, 8),
    "tiles": paths(1024, 8),
    "corridors": paths(1024, 8),
    "bands": paths(512, 8, "king"),
    "jumps": paths(512, 8, "octile"),
    "fringe": paths(512, 8, "octile"),
    "one-tile-field": fields(30, 2_000),
    "sweeps": fields(1024, 4),
    "tile-field": fields(1024, 4),
    "cost-tiles": (cost_field, COSTS, "`cost_field`, 1024×1024"),
    "reaches": (diameters, FAMILIES, "`diameter`, 15×15"),
}


def run_without(kernel, call):
    native.core.leave_out(kernel)
    try:
        return call()
    finally:
        native.core.leave_out()


@pytest.mark.parametrize(
    ("kernel", "family"), [(name, family) for name in KERNELS for family in KERNELS[name][1]]
)
def test_leaving_one_out(race, kernel, family):
    call = KERNELS[kernel][0](family)
    calls = {"with": call, "without": partial(run_without, kernel, call)}
    answers = race(calls, f"kernel {kernel}", family, seconds=0.15, only_here=True)
    assert np.array_equal(*answers.values())
