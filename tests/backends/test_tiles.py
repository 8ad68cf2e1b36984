"""Costs between four neighbours, on grids that end anywhere within a tile."""

import numpy as np
import pytest

import mazevec as mv
from mazevec.api.solving import search
from tests import oracle
from tests.engines import needs_core

pytestmark = needs_core
SHAPES = [(1, 70), (70, 1), (15, 7), (16, 8), (17, 9), (48, 63), (33, 64), (50, 65), (1, 9000)]
RULES = 2, mv.Movement(), True


def random_maps(shape):
    rng = np.random.default_rng(0)
    for _ in range(6 if max(shape) < 100 else 1):
        grid_map = oracle.random_map(rng, RULES, shape)
        yield grid_map, [tuple(cell) for cell in rng.choice(np.argwhere(~grid_map.walls), 5)]


@pytest.mark.parametrize("shape", SHAPES)
def test_costs_are_those_of_a_search_by_cells_to_the_last_bit(shape):
    for grid_map, (start, *goals) in random_maps(shape):
        field = oracle.costs(grid_map, [start])
        assert np.array_equal(mv.cost_field(grid_map, start), field)
        limit = np.median(field[field < np.inf])
        within = np.where(field <= limit, field, np.inf)
        assert np.array_equal(mv.cost_field(grid_map, start, limit=limit), within)
        for goal in goals:
            maze = mv.Maze(grid_map, start, goal)
            found = mv.solve(maze, path=True)
            assert found.cost == pytest.approx(field[goal], rel=1e-12)
            if found.cost < np.inf:
                oracle.assert_priced(maze, found)


@pytest.mark.parametrize("shape", [(16, 8), (35, 41)])
def test_the_paths_to_a_goal_pay_for_the_goal(shape):
    rng = np.random.default_rng(1)
    grid_map = mv.Map(rng.random(shape) < 0.2, rng.integers(1, 4, shape))
    for start, goal in rng.choice(np.argwhere(~grid_map.walls), (6, 2)):
        there, back = (oracle.costs(grid_map, [source]) for source in (start, goal))
        through = there + back + grid_map.costs[*goal] - np.where(grid_map.walls, 0, grid_map.costs)
        expected = (through == there[*goal]) & (through < np.inf)
        assert np.array_equal(mv.path_mask(grid_map, start, goal, every=True), expected)


def test_a_search_shows_nothing_of_the_one_before():
    grid_map = mv.Map(costs=np.full((100, 100), 2))
    assert mv.solve(mv.Maze(grid_map, (99, 0), (99, 99))).cost == 198
    reached = search(mv.Maze(grid_map, (0, 0), (0, 3)), "auto", watch=True).reached
    assert reached[0, :4].all()
    assert not reached[50:].any()


def test_a_budget_counts_no_cell_beyond_the_grid():
    maze = mv.Maze(mv.Map(costs=np.full((3, 3), 2)), (0, 0), (2, 2))
    assert mv.solve(maze, budget=9).cost == 8


@pytest.mark.parametrize(("door", "cost"), [(np.inf, np.inf), (5, 2 * 299 + 5)])
def test_a_goal_in_a_room_is_tried_from_within(door, cost):
    costs = np.full((300, 300), 2.0)
    costs[140:161, [140, 160]] = costs[[140, 160], 140:161] = np.inf
    costs[140, 150] = door
    costs[0, -1] = 3  # so that the map is not uniform
    found = mv.solve(mv.Maze(mv.Map(costs=costs), (0, 0), (150, 150)))
    assert found.cost == cost
    assert (found.expanded < 2000) == (cost == np.inf)
