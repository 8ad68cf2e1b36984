"""Time and memory on grids that no cache holds."""

import tracemalloc

import numpy as np
import pytest

import mazevec as mv
from benchmarks import plain_bfs
from benchmarks.peers import as_steps
from benchmarks.workloads import find_region, random_endpoints
from mazevec import native

SIDE = 4096


@pytest.fixture(scope="module", params=["empty", "random20", "dfs", "snake"])
def grid(request):
    maze = mv.generate(request.param, SIDE)
    return request.param, maze.walls.copy(), random_endpoints(find_region(maze), 4)


def test_paths(race, benchmark, grid):
    """The memory is all that is reserved, even pages that are never touched."""
    family, walls, pairs = grid
    calls = {
        "mazevec": lambda: [mv.solve(mv.Maze(walls, *pair), path=True).path for pair in pairs],
        "Numba BFS": lambda: [plain_bfs.find_path(walls, *pair) for pair in pairs],
    }
    ours, theirs = map(as_steps, race(calls, "large paths", family, len(pairs)).values())
    native.core.free_spares()
    tracemalloc.start()
    counts = [mv.count_steps(walls, *pair) for pair in pairs]
    benchmark.extra_info["bytes"] = tracemalloc.get_traced_memory()[1] / walls.size
    tracemalloc.stop()
    assert ours == theirs == counts


def test_field(race, grid):
    family, walls, ((source, _), *_) = grid
    calls = {
        "mazevec": lambda: mv.distance_field(walls, source, workers=1),
        "Numba BFS": lambda: plain_bfs.fill_fields(walls[None], np.array([source]))[0],
    }
    assert np.array_equal(*race(calls, "large field", family).values())
