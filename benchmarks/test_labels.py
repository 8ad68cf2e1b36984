"""Paths and labels as arrays, on one thread. Each clock starts at a plain boolean array."""

import functools
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import mazevec as mv
from benchmarks.workloads import FAMILIES, STACK_FAMILIES

GRIDS = {30: 10_000, 64: 2_000, 128: 600, 256: 160}  # in a stack, by side
KINDS = 200  # of a stack's grids differ, at most; each copy has ends of its own
PEER_SHARE = 4  # a peer takes the first part of a stack


@functools.lru_cache(2)
def make_stack(family, side, count):
    """Return walls, starts and goals. The ends are random cells of each grid's largest region."""
    rng, kinds = np.random.default_rng(0), min(KINDS, count // PEER_SHARE)
    walls, ends = [], []
    for seed in range(kinds):
        maze = mv.generate(family, side, seed=seed)
        cells = np.argwhere(mv.distance_field(maze.walls, maze.start) >= 0)
        walls.append(maze.walls)
        ends.append(rng.choice(cells, (count // kinds, 2)))
    starts, goals = np.transpose(ends, (2, 1, 0, 3)).reshape(2, -1, 2)
    return np.tile(walls, (count // kinds, 1, 1)), starts, goals


def as_weights(walls):
    return np.where(walls, np.inf, 1).astype(np.float32)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("side", GRIDS)
def test_find_paths(race, side, family):
    nano_astar, pyastar2d = map(pytest.importorskip, ("nano_astar", "pyastar2d"))
    walls, starts, goals = make_stack(family, side, GRIDS[side])
    share = len(walls) // PEER_SHARE
    ends = [list(map(tuple, cells[:share].tolist())) for cells in (starts, goals)]
    grids, weights = list(walls[:share].astype(np.uint8)), list(as_weights(walls[:share]))
    nano = partial(nano_astar.astar, heuristic="manhattan", diagonal=False)
    calls = {
        "find_paths": partial(mv.find_paths, walls, starts, goals, workers=1),
        "nano-astar": lambda: [len(found[0]) - 1 for found in map(nano, grids, *ends)],
        "pyastar2d": lambda: [len(path) - 1 for path in map(pyastar2d.astar_path, weights, *ends)],
    }
    items = dict.fromkeys(calls, share) | {"find_paths": len(walls)}
    found = race(calls, 3, table="labels paths", row=family, side=side, items=items)
    assert found["find_paths"].steps[:share].tolist() == found["nano-astar"] == found["pyastar2d"]


@pytest.mark.parametrize("family", STACK_FAMILIES)
def test_masks(race, family):
    walls, starts, goals = make_stack(family, 30, 100_000)
    calls = {
        "distance_field": partial(mv.distance_field, walls, goals, workers=1),
        "path_mask": partial(mv.path_mask, walls, starts, goals, workers=1),
        "best_moves": partial(mv.best_moves, walls, goals, workers=1),
    }
    found = race(calls, 3, table="labels masks", row=family, items=dict.fromkeys(calls, len(walls)))
    fields = found["distance_field"]
    steps = fields[np.arange(len(walls)), *starts.T]
    assert np.array_equal(np.count_nonzero(found["path_mask"], axis=(1, 2)), steps + 1)
    assert np.array_equal(found["best_moves"].any(axis=1), fields > 0)


@pytest.mark.parametrize("density", [0.1, 0.2, 0.3, 0.4])
def test_diameter(race, density):
    rng = np.random.default_rng(0)
    walls = rng.random((100_000, 14, 14)) < density
    places = (rng.random(walls.shape) * ~walls).reshape(len(walls), -1).argmax(axis=1)
    calls = {
        "diameter": partial(mv.diameter, walls, workers=1),
        "distance_field": partial(
            mv.distance_field, walls, np.c_[np.divmod(places, 14)], workers=1
        ),
    }
    items = dict.fromkeys(calls, len(walls))
    found = race(calls, 3, table="labels diameter", row=f"{density:.0%} walls", items=items)
    slowly = [mv.distance_field(grid, np.argwhere(~grid)).max() for grid in walls[:1000]]
    assert found["diameter"][:1000].tolist() == slowly


@pytest.mark.parametrize("call", ["count_steps", "solve"])
def test_short_queries_on_a_map(race, data, call):
    """The queries are the first 100 of the scenario, which are its shortest."""
    rows = mv.read_all(data / "movingai" / "Berlin_0_1024.map.scen")
    mazes = [next(rows) for _ in range(100)]
    walls, pairs = mazes[0].walls.copy(), [(maze.start, maze.goal) for maze in mazes]

    def ask(ground):
        if call == "solve":
            return [mv.solve(mv.Maze(ground, *pair)).steps for pair in pairs]
        return [mv.count_steps(ground, *pair) for pair in pairs]

    calls = {"Map": partial(ask, mv.Map(walls)), "array": partial(ask, walls)}
    found = race(calls, table="labels map", row=f"`{call}`", items=dict.fromkeys(calls, 100))
    assert found["Map"] == found["array"]


def test_distance_matrix(race, data):
    """SciPy's graph is built off the clock."""
    walls = mv.read_map(data / "movingai" / "warehouse-20-40-10-2-2.map").walls.copy()
    cells = np.random.default_rng(0).choice(np.argwhere(~walls), 500, replace=False)
    number = np.cumsum(~walls, dtype=np.int32).reshape(walls.shape) - 1
    down, right = ~(walls[:-1] | walls[1:]), ~(walls[:, :-1] | walls[:, 1:])
    a, b = (
        np.r_[number[:-1][down], number[:, :-1][right]],
        np.r_[number[1:][down], number[:, 1:][right]],
    )
    graph, nodes = (
        sparse.csr_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[b, a]))),
        number[*cells.T],
    )
    calls = {
        "mazevec": partial(mv.distance_matrix, walls, cells, workers=1),
        "peer": lambda: csgraph.dijkstra(graph, indices=nodes)[:, nodes],
    }
    row = "`distance_matrix`, 500 cells of the warehouse map; SciPy's csgraph"
    found = race(calls, 3, table="labels peers", row=row)
    assert np.array_equal(found["mazevec"], found["peer"])
