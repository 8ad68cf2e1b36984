"""Uniform maps, which have one spacing for all axes and one cost for all cells."""

import math
import pickle
from decimal import Decimal

import numpy as np
import pytest

import mazevec as mv
from mazevec.model.maze import grid_of
from mazevec.model.uniform import find_factor
from tests import explicit

pytestmark = pytest.mark.usefixtures("either_engine")
MEAN = mv.Movement("euclidean", corners="cut", pay="mean")
CASES = {  # the shape, the movement, the spacing, and the cost of each cell or else of each move
    "metres": ((40, 70), "straight", 0.05, None, None),
    "octile": ((40, 70), "octile", 0.05, None, None),
    "king": ((20, 20), "king", None, 0.3, None),
    "both": ((20, 20), MEAN, 30.1, 0.7, None),
    "cancelling": ((9, 9), "straight", 0.5, 2, None),
    "volume": ((4, 6, 7), "straight", None, 1e-7, None),
    "octile_volume": ((4, 6, 7), MEAN, 0.1, None, None),
    "moves": ((12, 15), "straight", None, None, 0.1),
    "diagonal_moves": ((12, 15), "octile", None, None, 1.1),
}


@pytest.fixture(params=CASES)
def maze(request):
    shape, movement, spacing, cost, move_cost = CASES[request.param]
    rng = np.random.default_rng(1)
    walls = rng.random(shape) < 0.15
    move_costs = None
    if move_cost:
        planes = (len(mv.move_offsets(movement)), *shape)
        move_costs = np.where(rng.random(planes) < 0.1, np.inf, move_cost)
    costs = cost and np.full(shape, cost)
    grid_map = mv.Map(
        walls, costs, movement=movement, ndim=len(shape), spacing=spacing, move_costs=move_costs
    )
    start = tuple(np.argwhere(~walls)[walls.size // 3].tolist())
    field = explicit.Graph(grid_map).field(start)
    goal = np.unravel_index(np.where(field < np.inf, field, 0).argmax(), shape)
    return mv.Maze(grid_map, start, goal)


def test_every_call_gives_the_same_cost_to_the_bit(maze):
    grid_map, start, goal = maze.map, maze.start, maze.goal
    assert grid_of(maze).rules.uniform
    field = mv.cost_field(grid_map, start)
    np.testing.assert_allclose(field, explicit.Graph(grid_map).field(start), 1e-12)
    solved = mv.solve(maze, path=True)
    costs = {
        solved.cost,
        mv.solve(maze, strategy="dijkstra").cost,
        mv.solve(pickle.loads(pickle.dumps(maze)), strategy="astar").cost,
        *(each.cost for each in mv.solve_many([maze] * 9)),
        *(each.cost for each in mv.solve_many([maze] * 9, path=True)),
        mv.check_path(maze, solved.path).cost,
        mv.least_cost(grid_map, start, goal),
        mv.find_paths(grid_map, start, goal).cost[0],
        mv.cost_field(grid_map, goal, toward=True)[start],
        mv.flow_field(grid_map, [goal]).cost[start],
        mv.distance_matrix(grid_map, [start, goal])[0, 1],
    }
    assert costs == {field[goal]}
    assert mv.check_path(maze, solved.path).optimal
    assert mv.check_masks(grid_map, start, goal, mv.path_mask(grid_map, start, goal)).optimal

    cells = np.argwhere(~maze.walls)  # enough to share a search
    assert np.array_equal(mv.least_cost(grid_map, start, cells), field[~maze.walls])
    assert np.array_equal(mv.find_paths(grid_map, start, cells).cost, field[~maze.walls])
    assert np.array_equal(mv.cost_field(grid_map, start, dtype="f4"), field.astype("f4"))


def test_best_moves_lower_the_cost_by_their_own(maze):
    graph = explicit.Graph(maze.map)
    field = graph.field(maze.goal, toward=True).ravel()
    is_best = np.isclose(field[graph.heads] + graph.prices, field, 1e-10, 0) & (field < np.inf)
    assert np.array_equal(mv.best_moves(maze.map, maze.goal).reshape(is_best.shape), is_best)


def test_a_limit_keeps_exactly_the_costs_within_it(maze):
    grid_map, goal = maze.map, maze.goal
    field = mv.cost_field(grid_map, goal, toward=True)
    cells = np.argwhere(~maze.walls)
    costs = np.unique(field[field < np.inf])
    for cost in costs[:: len(costs) // 8 + 1].tolist():
        for limit in (cost, math.nextafter(cost, 0)):
            expected = np.where(field <= limit, field, np.inf)
            assert np.array_equal(mv.cost_field(grid_map, goal, toward=True, limit=limit), expected)
            assert np.array_equal(mv.flow_field(grid_map, [goal], limit=limit).cost, expected)
            matrix = mv.distance_matrix(grid_map, cells, [goal], limit=limit)
            assert np.array_equal(matrix[:, 0], expected[~maze.walls])


@pytest.mark.parametrize("size", [0.05, 0.1, 0.7, 3, 1e-130, 1e130])
def test_a_bound_is_unscaled_exactly(size):
    factor = find_factor(1, size)
    for steps in range(1, 300):
        assert factor.scale(steps) == pytest.approx(steps * size, rel=1e-15, abs=0)
        assert factor.unscale_bound(factor.scale(steps)) >= steps
        assert factor.unscale_bound(math.nextafter(factor.scale(steps), 0)) < steps


@pytest.mark.parametrize(("spacing", "cost"), [("0.05", "1"), ("0.1", "1"), ("0.3", "0.7")])
def test_a_limit_in_metres_includes_the_cell_that_is_exactly_so_far(spacing, cost):
    row = mv.Map(costs=np.full((1, 50), float(cost)), spacing=float(spacing))
    for steps in range(1, 45):
        limit = float(steps * Decimal(spacing) * Decimal(cost))
        assert mv.cost_field(row, (0, 0), limit=limit)[0, steps : steps + 2].tolist() == [
            limit,
            np.inf,
        ]
        assert mv.flow_field(row, [(0, 0)], limit=limit).cost[0, steps] == limit


def test_steps_are_still_refused(maze):
    with pytest.raises(mv.MazeError, match="every move to cost 1"):
        mv.count_steps(maze.map, maze.start, maze.goal)
    with pytest.raises(mv.MazeError, match="every move to cost 1"):
        mv.distance_field(maze.map, maze.start)


@pytest.mark.parametrize("strategy", mv.STRATEGIES)
def test_every_strategy_searches_as_it_does_without_a_spacing(strategy):
    plain = mv.generate("dfs", 11)
    spaced = mv.Maze(mv.Map(plain.walls, spacing=0.05), plain.start, plain.goal)
    found, expected = (mv.solve(each, strategy=strategy, path=True) for each in (spaced, plain))
    assert (found.moves, found.expanded) == (expected.moves, expected.expanded)
    assert found.cost == expected.steps / 20
    if strategy in ("queue", "jps", "astar", "frontier"):
        assert np.array_equal(*(mv.expansion_order(each, strategy) for each in (spaced, plain)))


def test_jump_points_on_a_file_in_metres(tmp_path):
    path = tmp_path / "room.txt"
    path.write_text("S...\n.##.\n...G\n", "utf-8")
    (solved,) = mv.solve_many([path], strategy="jps", spacing=0.05)
    assert (solved.steps, solved.cost) == (5, 0.25)
    with pytest.raises(mv.MazeError, match="jps cannot search spacing"):
        list(mv.solve_many([path], strategy="jps", spacing=(0.05, 0.1)))


def test_a_comparison_finds_every_search_right():
    plain = mv.generate("random20", 24)
    maze = mv.Maze(mv.Map(plain.walls, spacing=0.05, movement="octile"), plain.start, plain.goal)
    rows = mv.compare([maze], ["jps", "astar", "dijkstra", "csgraph"], repeats=1, prepared=True)
    assert [row.status for row in rows] == ["ok"] * 4


@pytest.mark.parametrize("costs", [(0.1, 0.1), (0.1, 7)])
def test_a_stack_whose_grids_each_have_one_cost(costs):
    values = np.broadcast_to(np.reshape(costs, (2, 1, 1)), (2, 9, 9))
    found = mv.least_cost(mv.Map(costs=values), (0, 0), (8, 8))
    np.testing.assert_allclose(found, np.multiply(costs, 16), 1e-15)


def test_a_map_keeps_what_it_prepares_and_a_copy_does_not_share_it():
    grid = grid_of(mv.Maze(mv.Map(np.zeros((5, 5), bool), spacing=2)))
    assert grid.base.keeps
    assert pickle.loads(pickle.dumps(grid)).base.keeps
    assert not grid.afresh().base.keeps
