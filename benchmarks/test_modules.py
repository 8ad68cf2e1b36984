"""The portable module against the one for AVX2: the same calls, from one build, on one thread.

With `MAZEVEC_EARLIER`, these rows also compare this build with another compiler's.
"""

import importlib
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks.workloads import COSTS, FAMILIES, make_costs, make_stack, random_endpoints
from mazevec import native

FOUR = ("random20", "caves", "prim", "dfs")


def paths(side, count, movement="straight"):
    def make(family):
        stack = make_stack(family, side, count)
        return lambda: mv.find_paths(*stack, movement=movement, workers=1).cells

    return make


def on_stack(function, side, count, endpoints, **options):
    """`endpoints` is how many of the start and the goal the function takes."""

    def make(family):
        arguments = make_stack(family, side, count)[: 1 + endpoints]
        return partial(function, *arguments, workers=1, **options)

    return make


def on_costs(search, movement):
    def make(kind):
        costs = make_costs(kind)
        return lambda: search(mv.Map(costs=costs, movement=movement))

    return make


def cost_field(terrain):
    return mv.cost_field(terrain, (300, 400))


def flow_field(terrain):
    return mv.flow_field(terrain, [(300, 400), (900, 100)]).move


def cheapest_paths(terrain):
    starts, goals = np.transpose(random_endpoints(np.ones((1024, 1024), bool), 4), (1, 0, 2))
    return mv.find_paths(terrain, starts, goals, workers=1).cells


# Each row of the table: what makes its call for a kind of grid, and those kinds.
ROWS = {
    "paths, 30×30": (paths(30, 4_000), FAMILIES),
    "paths, 128×128": (paths(128, 400), FAMILIES),
    "paths, 1024×1024": (paths(1024, 8), FAMILIES),
    "`king` paths, 512×512": (paths(512, 8, "king"), FOUR),
    "octile paths, 512×512": (paths(512, 8, "octile"), FOUR),
    "fields, 30×30": (on_stack(mv.distance_field, 30, 4_000, 1), FAMILIES),
    "fields, 1024×1024": (on_stack(mv.distance_field, 1024, 4, 1), FAMILIES),
    "`path_mask`, 30×30": (on_stack(mv.path_mask, 30, 4_000, 2), FOUR),
    "`best_moves`, 30×30": (on_stack(mv.best_moves, 30, 4_000, 1), FOUR),
    "`regions`, 128×128": (on_stack(mv.regions, 128, 200, 0), FOUR),
    "`diameter`, 15×15": (on_stack(mv.diameter, 15, 2_000, 0), FOUR),
    "`cost_field`, 1024×1024": (on_costs(cost_field, "straight"), COSTS),
    "`cost_field`, octile": (on_costs(cost_field, "octile"), COSTS),
    "cheapest paths, 1024×1024": (on_costs(cheapest_paths, "straight"), COSTS),
    "`flow_field`, octile": (on_costs(flow_field, "octile"), COSTS),
    "octile fields, no costs, 512×512": (
        on_stack(mv.cost_field, 512, 2, 1, movement="octile"),
        FOUR,
    ),
}


def run_on(module, call):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(native, "core", module)
        return call()


@pytest.mark.parametrize(("row", "kind"), [(row, kind) for row in ROWS for kind in ROWS[row][1]])
def test_portable_module(race, row, kind):
    if native.name_module() != "core":
        pytest.skip("needs the module for AVX2")
    call = ROWS[row][0](kind)
    portable = importlib.import_module("mazevec._portable")
    calls = {"avx2": call, "portable": partial(run_on, portable, call)}
    answers = race(calls, f"modules: {row}", kind, rounds=5, seconds=0.1, only_here=["portable"])
    assert np.array_equal(*answers.values())
