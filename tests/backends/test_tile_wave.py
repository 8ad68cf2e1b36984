"""The core's wave on tiles across floors and seams, and its search for a set."""

import itertools
import tracemalloc

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from tests.engines import leaving_out, name_kernel, needs_core
from tests.explicit import Graph, costs_of, random_map

pytestmark = needs_core

STRAIGHT = {"price": "none", "diagonal": (None, "avoid")}


def check(grid_map, rng):
    """Compare a field, a matrix and some paths with the graph's. Return one path."""
    graph = Graph(grid_map)
    cells = rng.choice(np.argwhere(~graph.walls), 8)
    for toward in (False, True):
        with leaving_out("sweeps"):
            field = mv.distance_field(grid_map, cells[0], toward=toward)
        assert np.array_equal(costs_of(field), graph.field(cells[0], toward))
    matrix = mv.distance_matrix(grid_map, cells[:1], cells[1:3], limit=30)
    expected = graph.field(cells[0])[tuple(cells[1:3].T)]
    assert np.array_equal(costs_of(matrix[0]), np.where(expected > 30, np.inf, expected))

    starts, goals = np.zeros((2, *graph.shape), bool)
    starts[tuple(cells[2:5].T)] = goals[tuple(cells[5:].T)] = True
    for start, goal in [(starts, goals), (starts, cells[1]), (cells[0], goals)]:
        paths = mv.find_paths(grid_map, start, goal)
        graph.assert_best_path(start, goal, paths[0], paths.cost[0])
    return paths[0]


@pytest.mark.parametrize("rows", [8, 32, 33, 47, 49, 64, 97])
def test_seams_where_the_last_tile_has_any_width(rows):
    rng = np.random.default_rng(rows)
    wraps = [(True, False), (False, True), (True, True)]
    for cols, wrap in itertools.product([9, 31, 65, 80, 128], wraps):
        check(random_map(rng, (rows, cols), wrap=wrap, **STRAIGHT), rng)


@pytest.mark.parametrize("floors", [1, 3, 4, 16, 17, 33, 50])
def test_volumes_of_any_depth(floors):
    rng = np.random.default_rng(floors)
    for sides in [(24, 32), (33, 41), (65, 30)]:
        check(random_map(rng, (floors, *sides), **STRAIGHT), rng)


@pytest.mark.parametrize("wrap", [False, True])
def test_a_shaft_whose_wave_crosses_a_floor_at_every_step(wrap):
    walls = np.ones((70, 32, 32), bool)
    walls[:, :20, :20] = False
    field = mv.distance_field(
        mv.Map(walls, ndim=3, wrap=(wrap, False, False)),
        ~walls & (np.arange(70) == 5)[:, None, None],
    )
    apart = abs(np.arange(70) - 5)
    assert field[:, 0, 0].tolist() == (np.minimum(apart, 70 - apart) if wrap else apart).tolist()


@pytest.mark.parametrize(
    ("shape", "wrap"), [((70, 90), True), ((4, 40, 70), (True, False, False)), ((30, 30, 30), True)]
)
def test_those_maps_reach_the_tiles(shape, wrap):
    grid_map = mv.Map(np.zeros(shape, bool), ndim=len(shape), wrap=wrap)
    middle = [side // 2 for side in shape]
    assert name_kernel(mv.Maze(grid_map, goal=middle)) == "tile-field"


@pytest.mark.parametrize("kind", ["random20", "dfs"])
def test_a_search_for_a_far_set_takes_under_two_bytes_a_cell(kind):
    maze = mv.generate(kind, 1201)
    walls = maze.walls.copy()
    goals = np.zeros_like(walls)
    goals[maze.goal] = True
    mv.count_steps(walls, maze.start, goals)  # imports what it needs
    native.core.free_spares()
    tracemalloc.start()
    steps = mv.count_steps(walls, maze.start, goals)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert steps == mv.solve(maze).steps
    assert peak < 2 * walls.size
