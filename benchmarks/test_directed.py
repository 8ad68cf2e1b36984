"""Exits, move costs, wrap and sets of cells, on one thread.

The Numba queue gets its table of exits ready made. So `mazevec` gets a `Map` that it has searched
before, and `first call` shows the time with making one.
"""

import tracemalloc
from functools import partial

import numpy as np
import pytest

import mazevec as mv
from benchmarks import plain_bfs
from benchmarks.workloads import COSTS, make_costs
from mazevec import native

WAREHOUSES = [(164, 340), (1024, 1024)]


def make_warehouse(rows, cols):
    """Return walls and exits: rows of shelves, between aisles that run left and right in turn."""
    walls = np.ones((rows, cols), bool)
    walls[1:-1, 1:-1] = False
    walls[4:-4:2, 4:-4] = np.arange(cols - 8) % 11 < 10
    exits = np.ones((4, rows, cols), bool)
    exits[2, 5:-4:4] = False
    exits[3, 7:-4:4] = False
    return walls, exits


def race_queue(race, make_map, table, row):
    grid_map = make_map()
    ndim = len(grid_map.shape)
    shape = (1, *grid_map.shape)[-3:]
    moves = np.pad(mv.move_offsets(ndim=ndim), ((0, 0), (3 - ndim, 0)))
    exits = np.ones((len(moves), *shape), bool) if grid_map.exits is None else grid_map.exits
    free = ~grid_map.walls.reshape(shape)
    wrap = (False, *grid_map.wrap)[-3:]
    allowed = plain_bfs.tabulate_exits(free, exits.reshape(-1, *shape), moves, wrap)
    regions = mv.regions(mv.Map(~free, ndim=3, wrap=wrap))
    largest = np.argwhere(regions == np.bincount(regions[free]).argmax())
    sources = list(map(tuple, np.random.default_rng(0).choice(largest, 4).tolist()))
    calls = {
        "mazevec": lambda: [mv.distance_field(grid_map, at[-ndim:]) for at in sources],
        "first call": lambda: [mv.distance_field(make_map(), at[-ndim:]) for at in sources],
        "Numba BFS": lambda: [plain_bfs.follow_exits(allowed, moves, at) for at in sources],
    }
    answers = race(calls, table, row, len(sources), only_here=True)
    for found in answers.values():
        assert np.array_equal(np.reshape(found, (-1, *shape)), answers["Numba BFS"])


@pytest.mark.parametrize("shape", WAREHOUSES, ids=str)
def test_one_way_aisles(race, shape):
    walls, exits = make_warehouse(*shape)
    race_queue(race, partial(mv.Map, walls, exits=exits), "one-way", str(shape))


def test_torus(race):
    walls = np.random.default_rng(0).random((1024, 1024)) < 0.35
    race_queue(race, partial(mv.Map, walls, wrap=True), "torus", "random35")


@pytest.mark.parametrize("shape", WAREHOUSES, ids=str)
def test_headings(race, shape):
    walls, _ = make_warehouse(*shape)
    race_queue(race, partial(mv.heading_map, walls), "headings", str(shape))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("kind", COSTS)
def test_move_costs(race, kind, dtype):
    costs = make_costs(kind).astype(dtype)
    prices = [
        np.hypot(*move).astype(dtype) * np.roll(costs, -move, (0, 1))
        for move in mv.move_offsets("octile")
    ]
    maps = {
        "move_costs": mv.Map(move_costs=prices, movement="octile"),
        "costs": mv.Map(costs=costs, movement="octile"),
    }
    calls = {name: partial(mv.cost_field, each, (300, 400)) for name, each in maps.items()}
    answers = race(calls, f"{dtype} moves", kind, only_here=True)
    np.testing.assert_allclose(*answers.values(), 1e-6)


@pytest.mark.parametrize("family", ["empty", "random35", "caves", "dfs"])
def test_face_to_face(race, benchmark, family):
    walls = mv.generate(family, 4097).walls[:4096, :4096].copy()
    left, right = np.zeros((2, *walls.shape), bool)
    left[:, 1] = right[:, -2] = True
    calls = {
        "steps": partial(mv.count_steps, walls, left, right),
        "field": partial(mv.distance_field, walls, left),
    }
    answers = race(calls, "faces", family, only_here=True)
    reached = answers["field"][right & (answers["field"] >= 0)]
    assert answers["steps"] == (reached.min() if len(reached) else -1)

    native.core.free_spares()
    tracemalloc.start()
    calls["steps"]()
    benchmark.extra_info["bytes"] = tracemalloc.get_traced_memory()[1] / walls.size
    tracemalloc.stop()
