"""A search for slow cases: odd sizes, shapes, densities and costs, against a plain compiled search.

The report names the worst case of each kind of work. Every clock starts at a plain array.
"""

import itertools
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks import plain_bfs
from benchmarks.workloads import random_endpoints

SHAPES = [(12, 12), (40, 70), (200, 200), (700, 700), (1, 20_000), (20_000, 3), (20, 8_000)]
LAYOUTS = [0, 0.01, 0.2, 0.4, 0.6, "dfs", "snake", "snake across"]
MOVES = {"straight": plain_bfs.STRAIGHT, "king": plain_bfs.KING}
COSTS = {
    "1 to 1.01": lambda draw: 1 + draw / 100,
    "1 to 100": lambda draw: 1 + 99 * draw,
    "12 powers of ten": lambda draw: 10 ** (12 * draw),
    "100 powers of ten": lambda draw: 10 ** (100 * draw),
    "half nearly free": lambda draw: np.where(draw < 0.5, 1e-12, 1),
}
QUICK = {"seconds": 0.02}
NOWHERE = (-1, -1)


def make_walls(layout, shape):
    if not isinstance(layout, str):
        walls = np.random.default_rng(0).random(shape) < layout
    elif layout == "snake across":
        walls = make_walls("snake", shape[::-1]).T.copy()
    else:
        walls = mv.generate(layout, (max(shape[0], 3), shape[1])).walls[: shape[0]].copy()
    walls[0, 0] = False
    return walls


def draw_queries(walls, movement):
    """Return endpoints in the largest region, as many as take a measurable time."""
    labels = mv.regions(walls, movement=movement)
    return random_endpoints(
        labels == np.bincount(labels[~walls]).argmax(), 4 + 20_000 // walls.size
    )


def name(shape, *words):
    return ", ".join([f"{shape[0]:,}×{shape[1]:,}", *map(str, words)])


@pytest.mark.parametrize(
    ("shape", "layout", "movement"), [*itertools.product(SHAPES, LAYOUTS, MOVES)]
)
@pytest.mark.parametrize("work", ["paths", "fields"])
def test_walls(race, work, shape, layout, movement):
    walls = make_walls(layout, shape)
    pairs = draw_queries(walls, movement)
    starts, goals = np.transpose(pairs, (1, 0, 2)).copy()
    stack = np.array([walls] * len(pairs))
    if work == "paths":
        find = plain_bfs.find_path if movement == "straight" else plain_bfs.find_king_path
        calls = {
            "mazevec": lambda: (
                mv.find_paths(stack, starts, goals, movement=movement, workers=1).steps
            ),
            "baseline": lambda: [len(find(walls, *pair)) - 1 for pair in pairs],
        }
    else:
        calls = {
            "mazevec": partial(mv.distance_field, stack, starts, movement=movement, workers=1),
            "baseline": partial(plain_bfs.fill_fields, stack, starts, MOVES[movement]),
        }
    words = layout if isinstance(layout, str) else f"{layout:.0%} walls"
    assert np.array_equal(
        *race(calls, f"sweep {work}", name(shape, words, movement), **QUICK).values()
    )


@pytest.mark.parametrize(
    ("shape", "layout", "kind", "movement"),
    [*itertools.product(SHAPES[:3] + SHAPES[4:], [0, 0.4, "snake"], COSTS, MOVES)],
)
@pytest.mark.parametrize("work", ["cheapest paths", "cost fields"])
def test_costs(race, work, shape, layout, kind, movement):
    walls = make_walls(layout, shape)
    costs = np.where(walls, np.inf, COSTS[kind](np.random.default_rng(1).random(shape)))
    pairs = draw_queries(walls, movement)[: 2 + 5_000 // walls.size]
    starts, goals = np.transpose(pairs, (1, 0, 2)).copy()
    make_map = partial(mv.Map, costs=np.array([costs] * len(pairs)), movement=movement)
    search = partial(plain_bfs.find_costs, costs, moves=MOVES[movement])
    if work == "cheapest paths":
        calls = {
            "mazevec": lambda: mv.find_paths(make_map(), starts, goals, workers=1).cost,
            "baseline": lambda: [search(start, goal)[goal] for start, goal in pairs],
        }
    else:
        calls = {
            "mazevec": lambda: mv.cost_field(make_map(), starts, workers=1),
            "baseline": lambda: [search(start, NOWHERE) for start, _ in pairs],
        }
    words = layout if isinstance(layout, str) else f"{layout:.0%} walls"
    found = race(calls, f"sweep {work}", name(shape, words, f"costs {kind}", movement), **QUICK)
    np.testing.assert_allclose(*found.values(), 1e-9)
