"""The named strategies on maps that are directed or wrap, against an explicit graph."""

import numpy as np
import pytest

import mazevec as mv
from mazevec import native
from tests.engines import needs_core, on_each_engine
from tests.explicit import draw_maze

ANY_MAP = ["bidirectional", "astar", "greedy", "dijkstra"]
UNIT_MOVES = ["queue", "frontier"]
DILATIONS = ["dilation", "wavefront"]
OPTIONS = {
    "exits": {"exits": np.ones((4, 3, 3), bool)},
    "move costs": {"move_costs": np.full((4, 3, 3), 2)},
    "wrap": {"wrap": True},
}


def draw_supported_maze(seed, name):
    if name in ANY_MAP:
        return draw_maze(seed)
    corners = "cut" if name in DILATIONS else ["avoid", "touch", "cut"][seed % 3]
    return draw_maze(seed, price="none", diagonal=("unit" if seed % 2 else None, corners))


@on_each_engine(ANY_MAP + UNIT_MOVES + DILATIONS)
def test_paths(name):
    for seed in range(40):
        maze, graph = draw_supported_maze(seed, name)
        found = mv.solve(maze, strategy=name, path=True)
        counted = mv.solve(maze, strategy=name)
        assert (found.strategy, found.steps, found.cost) == (name, counted.steps, counted.cost)
        assert found.steps == (-1 if found.path is None else len(found.path) - 1)
        if name == "greedy" and found.path is not None:
            assert found.path[[0, -1]].tolist() == [list(maze.start), list(maze.goal)]
            assert found.cost == pytest.approx(graph.price_path(found.path))
        else:
            graph.assert_best_path(maze.start, maze.goal, found.path, found.cost)


@needs_core
@pytest.mark.parametrize("strategy", ["bidirectional", "astar", "greedy"])
def test_python_and_the_core_expand_the_same_cells(strategy, monkeypatch):
    mazes = [draw_maze(seed)[0] for seed in range(100, 200)]
    compiled = [mv.solve(maze, strategy=strategy, path=True) for maze in mazes]
    monkeypatch.setattr(native, "core", None)
    assert [mv.solve(maze, strategy=strategy, path=True) for maze in mazes] == compiled


@pytest.mark.parametrize("strategy", ANY_MAP + UNIT_MOVES + DILATIONS)
def test_the_order_of_expansions(strategy):
    for seed in range(200, 215):
        maze, graph = draw_supported_maze(seed, strategy)
        order = mv.expansion_order(maze, strategy)
        costs = graph.field(maze.start)
        if strategy in ("queue", "dijkstra", "astar", "greedy", "frontier"):
            assert np.count_nonzero(order >= 0) == mv.solve(maze, strategy=strategy).expanded
        if strategy not in ("bidirectional", "astar", "greedy"):
            in_order = costs[order >= 0][order[order >= 0].argsort()]
            assert (np.diff(in_order) > -1e-9).all()
            assert (order[costs < costs[maze.goal] - 1e-9] >= 0).all()
        if strategy == "bidirectional":
            costs = np.minimum(costs, graph.field(maze.goal, toward=True))
        assert (costs[order >= 0] < np.inf).all()


@on_each_engine(ANY_MAP + UNIT_MOVES + DILATIONS)
def test_each_grid_of_a_stack_has_its_own_exits(name):
    exits = np.ones((3, 4, 1, 7), bool)
    exits[1:, 2, 0, 0] = False  # no step left across the seam
    exits[2, 3, 0, 3] = False  # nor the long way round
    rings = mv.Map(exits=exits, wrap=(False, True))
    assert mv.count_steps(rings, (0, 0), (0, 5), strategy=name).tolist() == [2, 5, -1]


@on_each_engine(ANY_MAP + UNIT_MOVES + DILATIONS)
def test_budgets(name):
    maze = mv.Maze(mv.Map(np.zeros((30, 30), bool), wrap=True), (0, 0), (15, 15))
    with pytest.raises(mv.BudgetExceeded):
        mv.solve(maze, strategy=name, budget=5)


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("option", OPTIONS)
@pytest.mark.parametrize("strategy", ["jps", "detour", "flat-queue", "backtrack", "exhaustive"])
def test_refusals(strategy, option):
    maze = mv.Maze(mv.Map(np.zeros((3, 3), bool), **OPTIONS[option]))
    with pytest.raises(mv.MazeError, match=f"{strategy} cannot search {option}; these can: auto"):
        mv.solve(maze, strategy=strategy)
