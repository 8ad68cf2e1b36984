"""Costs that span many powers of ten, up to sums in which the cheap ones vanish."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from tests import oracle
from tests.engines import leaving_out, name_kernel, needs_core

MOVEMENTS = [mv.Movement(), mv.Movement(pay="mean"), "king", "octile"]
COSTS = {
    "spread": lambda rng, shape: 10 ** rng.uniform(-4, 6, shape),
    "vanishing": lambda rng, shape: 10 ** rng.uniform(-99, 99, shape),
    "tied": lambda rng, shape: rng.choice([1, 1e3, 1e6, 1e17], shape),
}


@pytest.mark.parametrize("shape", [(1, 300), (150, 3), (70, 65), (12, 13, 14)])
@pytest.mark.parametrize("movement", MOVEMENTS)
@pytest.mark.parametrize("kind", COSTS)
def test_fields_and_paths(kind, movement, shape):
    rng = np.random.default_rng(0)
    walls = rng.random(shape) < 0.1 * (min(shape) > 3)
    grid_map = mv.Map(walls, COSTS[kind](rng, shape), movement=movement, ndim=len(shape))
    start, *goals = map(tuple, rng.choice(np.argwhere(~walls), 4))
    expected = oracle.costs(grid_map, [start])
    field = mv.cost_field(grid_map, start)
    np.testing.assert_allclose(field, expected, rtol=1e-12)
    for goal in goals:
        within = np.where(field <= field[goal], field, np.inf)
        assert np.array_equal(mv.cost_field(grid_map, start, limit=field[goal]), within)
        maze = mv.Maze(grid_map, start, goal)
        found = mv.solve(maze, path=True)
        assert found.cost == pytest.approx(expected[goal], rel=1e-12, abs=0)
        if found.cost < np.inf:
            oracle.assert_priced(maze, found)


@pytest.mark.parametrize("movement", MOVEMENTS[::2])
def test_a_limit_keeps_the_cells_whose_costs_vanish_in_it(movement):
    grid_map = mv.Map(costs=[[1, 1e20, 1, 1, 1e20]], movement=movement)
    field = mv.cost_field(grid_map, (0, 0), limit=1e20)
    assert field.tolist() == [[0, 1e20, 1e20, 1e20, np.inf]]


@pytest.mark.parametrize("movement", MOVEMENTS[::2])
def test_threads_share_a_map_after_searches_that_gave_up(movement):
    rng, shape = np.random.default_rng(2), (90, 100)
    grid_map = mv.Map(costs=COSTS["spread"](rng, shape), movement=movement)
    goals = oracle.random_cells(rng, shape, 40)

    def find_cost(goal):
        with pytest.raises(mv.BudgetExceeded):
            mv.solve(mv.Maze(grid_map, (89, 0), (0, 99)), budget=100)
        return mv.solve(mv.Maze(grid_map, (0, 0), goal)).cost

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(find_cost, goals))
    np.testing.assert_allclose(found, oracle.costs(grid_map, [(0, 0)])[*goals.T], rtol=1e-12)


@needs_core
@pytest.mark.parametrize("kernels", [[], ["cost-tiles"]])
def test_no_path_visits_a_cell_twice_where_costs_vanish(kernels):
    costs = np.random.default_rng(0).choice([1e-3, 1, 1e15, 3e16], (3_000, 8, 8))
    costs[:, 0, 0] = costs[:, 7, 7] = 3e16
    grid_map = mv.Map(costs=costs, movement=mv.Movement("euclidean", corners="cut", pay="mean"))
    with leaving_out(*kernels):
        paths = mv.find_paths(grid_map, (0, 0), (7, 7))
    assert all(len({*(path @ (8, 1))}) == len(path) for path in paths)


@pytest.mark.parametrize("movement", MOVEMENTS)
@pytest.mark.parametrize("roads", [1, 5])
def test_a_free_road_that_leads_away_from_the_goal_is_found(roads, movement):
    """Free cells are too rare for a sample to show, whether or not they are many in all."""
    costs = np.random.default_rng(0).uniform(1, 2, (300, 700))
    costs[5 : 5 + roads, 100:500] = costs[5:150, 100] = costs[5:150, 500] = 1e-12
    grid_map = mv.Map(costs=costs, movement=movement)
    field = mv.cost_field(grid_map, (200, 150))
    for goal in (200, 450), (299, 699), (150, 500), (205, 160):
        assert mv.least_cost(grid_map, (200, 150), goal) == pytest.approx(field[goal], rel=1e-12)


@needs_core
@pytest.mark.parametrize("cheap_cols", [200, 2_000])
def test_cheap_terrain_that_no_sample_shows_is_not_expanded_again_and_again(cheap_cols):
    costs = np.full((4, 150_000), 1e6)
    costs[:, 5:cheap_cols] = np.random.default_rng(0).lognormal(0, 3, (4, cheap_cols - 5))
    maze = mv.Maze(mv.Map(costs=costs), (0, 5), (3, cheap_cols - 1))
    found = mv.solve(maze)
    assert name_kernel(maze) == "buckets"
    assert found.cost == pytest.approx(mv.solve(maze, strategy="astar").cost, rel=1e-12)
    assert found.expanded < 3_000 + 2 * 4 * cheap_cols


@needs_core
def test_the_cost_tiles_cross_a_plateau_of_vanishing_costs():
    costs = np.random.default_rng(0).uniform(1, 2, (90, 90))
    costs[20:70, 20:70] = 1e-30
    maze = mv.Maze(mv.Map(costs=costs))
    assert name_kernel(maze) == "cost-tiles"
    oracle.assert_priced(maze, mv.solve(maze, path=True))
