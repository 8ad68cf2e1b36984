"""`expansion_order` shows what each strategy really does."""

import numpy as np
import pytest

import mazevec as mv

ONE_BY_ONE = ["queue", "dijkstra", "bidirectional", "astar", "jps", "greedy", "backtrack"]
CAVES = mv.generate("caves", 40, seed=3)


def list_mazes():
    rng = np.random.default_rng(5)
    for shape in [(14, 17), (3, 5, 6)]:
        for movement in ("straight", "king", "octile"):
            for weighted in (False, True):
                walls = rng.random(shape) < 0.2
                walls.flat[[0, -1]] = False
                costs = rng.integers(1, 5, shape) if weighted else None
                yield mv.Maze(mv.Map(walls, costs, movement=movement, ndim=len(shape)))


@pytest.mark.parametrize("strategy", ONE_BY_ONE)
def test_it_has_the_expansions_that_solve_counts(strategy):
    searched = 0
    for maze in [CAVES, *list_mazes()]:
        try:
            found = mv.solve(maze, strategy=strategy)
        except mv.MazeError:
            with pytest.raises(mv.MazeError, match="cannot search"):
                mv.expansion_order(maze, strategy)
            continue
        searched += 1
        order = mv.expansion_order(maze, strategy)
        assert (order.dtype, order.shape, order[maze.start]) == (np.int32, maze.shape, 0)
        assert (order[maze.walls] == -1).all()
        steps = np.sort(order[order >= 0])
        assert (np.diff(steps) > 0).all()
        if strategy != "bidirectional":  # whose two halves may expand the same cell
            assert len(steps) == found.expanded
        assert found.expanded - 2 <= steps[-1] + 1 <= found.expanded
    assert searched >= 2


@pytest.mark.parametrize("strategy", ["queue", "astar", "greedy", "jps", "bidirectional"])
@pytest.mark.parametrize("movement", ["straight", "king"])
def test_a_cell_is_reached_before_it_is_expanded_on_this_engine(strategy, movement):
    from mazevec.api.solving import search

    maze = mv.Maze(CAVES.walls, CAVES.start, CAVES.goal, movement=movement)
    expanded = mv.expansion_order(maze, strategy) >= 0
    assert search(maze, strategy, watch=True).reached[expanded].all()


def test_the_queue_goes_by_distance_and_astar_by_its_estimate():
    distance = mv.distance_field(CAVES.walls, CAVES.start)
    to_go = np.abs(np.indices(CAVES.shape) - np.reshape(CAVES.goal, (2, 1, 1))).sum(axis=0)
    for strategy, priority in (("queue", distance), ("astar", distance + to_go)):
        order = mv.expansion_order(CAVES, strategy)
        in_order = priority[order >= 0][order[order >= 0].argsort()]
        assert (np.diff(in_order) >= 0).all()
        assert order[CAVES.goal] == -1


@pytest.mark.parametrize("strategy", ["wavefront", "frontier", "dilation"])
@pytest.mark.parametrize("maze", [CAVES, mv.parse("S.#G\n..#.")])
def test_a_wave_takes_a_ring_at_a_time(strategy, maze):
    order = mv.expansion_order(maze, strategy)
    distance = mv.distance_field(maze.walls, maze.start)
    assert np.array_equal(order, np.where(distance <= order.max(), distance, -1))
    work = order.max() + 1 if strategy == "dilation" else (order >= 0).sum()
    assert work == mv.solve(maze, strategy=strategy).expanded


def test_a_heuristic_of_your_own():
    own = mv.Search.astar(lambda cell, goal: abs(cell[0] - goal[0]) + abs(cell[1] - goal[1]))
    assert np.array_equal(mv.expansion_order(CAVES, own), mv.expansion_order(CAVES, "astar"))


@pytest.mark.parametrize("strategy", ["queue", "wavefront", "frontier"])
def test_nothing_is_expanded_if_the_start_is_the_goal(strategy):
    assert mv.expansion_order(mv.Maze([[0, 0]], goal=(0, 0)), strategy).tolist() == [[-1, -1]]


def test_walls_between_cells():
    maze = mv.parse("+---+---+\n| S | G |\n+   +   +\n|       |\n+---+---+")
    assert mv.expansion_order(maze, "queue").tolist() == [[0, -1], [2, 4]]


@pytest.mark.parametrize("strategy", ["auto", "detour", "flat-queue", "exhaustive", "csgraph", len])
def test_a_strategy_with_no_order_says_so(strategy):
    with pytest.raises(mv.MazeError, match=r"has no order of cells to show; these have: queue"):
        mv.expansion_order(CAVES, strategy)


@pytest.mark.parametrize("strategy", ["astar", "frontier"])
def test_a_budget(strategy):
    with pytest.raises(mv.BudgetExceeded, match="budget of 3"):
        mv.expansion_order(CAVES, strategy, budget=3)
