"""Labels as arrays, and queries on a `Map`, on one thread."""

import itertools
from collections import deque
from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

import mazevec as mv
from benchmarks.workloads import STACK_FAMILIES, make_stack, read_warehouse, split_stack


@pytest.mark.parametrize("family", STACK_FAMILIES)
def test_masks(race, family):
    walls, starts, goals = make_stack(family, 30, 100_000)
    calls = {
        "distance_field": partial(mv.distance_field, walls, goals, workers=1),
        "path_mask": partial(mv.path_mask, walls, starts, goals, workers=1),
        "best_moves": partial(mv.best_moves, walls, goals, workers=1),
    }
    found = race(calls, "masks", family, len(walls))
    fields = found["distance_field"]
    steps = fields[np.arange(len(walls)), *starts.T]
    assert np.array_equal(np.count_nonzero(found["path_mask"], axis=(1, 2)), steps + 1)
    assert np.array_equal(found["best_moves"].any(axis=1), fields > 0)


@pytest.mark.parametrize("call", ["find_paths", "path_mask", "best_moves"])
def test_one_small_grid_a_call(race, call):
    grids = split_stack(make_stack("random20", 16, 500))
    given = [grid[::2] if call == "best_moves" else grid for grid in grids]
    function = getattr(mv, call)
    calls = {"mazevec": lambda: deque(itertools.starmap(function, given), maxlen=1)}
    (last,) = race(calls, "single calls", f"`{call}`", len(grids))["mazevec"]
    together = function(*map(np.array, zip(*given, strict=True)))
    assert np.array_equal(last[0] if call == "find_paths" else last, together[-1])


@pytest.mark.parametrize("density", [0.1, 0.2, 0.3, 0.4])
def test_diameter(race, density):
    rng = np.random.default_rng(0)
    walls = rng.random((100_000, 14, 14)) < density
    indices = (rng.random(walls.shape) * ~walls).reshape(len(walls), -1).argmax(axis=1)
    calls = {
        "diameter": partial(mv.diameter, walls, workers=1),
        "distance_field": partial(
            mv.distance_field, walls, np.c_[np.divmod(indices, 14)], workers=1
        ),
    }
    found = race(calls, "diameter", f"{density:.0%} walls", len(walls))
    slowly = [mv.distance_field(grid, np.argwhere(~grid)).max() for grid in walls[:1000]]
    assert found["diameter"][:1000].tolist() == slowly


@pytest.mark.parametrize("call", ["count_steps", "solve"])
def test_short_queries_on_a_map(race, data, call):
    """The queries are the first 100 of the scenario, which are its shortest."""
    rows = mv.read_all(data / "movingai" / "Berlin_0_1024.map.scen")
    mazes = [next(rows) for _ in range(100)]
    walls, pairs = mazes[0].walls.copy(), [(maze.start, maze.goal) for maze in mazes]

    def ask(grid_map):
        if call == "solve":
            return [mv.solve(mv.Maze(grid_map, *pair)).steps for pair in pairs]
        return [mv.count_steps(grid_map, *pair) for pair in pairs]

    calls = {"Map": partial(ask, mv.Map(walls)), "array": partial(ask, walls)}
    found = race(calls, "short queries", call, len(pairs))
    assert found["Map"] == found["array"]


def test_distance_matrix(race, data):
    """SciPy's graph is built off the clock."""
    walls, cells = read_warehouse(data, 500)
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
        "csgraph": lambda: csgraph.dijkstra(graph, indices=nodes)[:, nodes],
    }
    found = race(calls, "matrix", "warehouse")
    assert np.array_equal(found["mazevec"], found["csgraph"])
