"""`check_path` and `Solution.moves` with exits, move costs and wrap."""

import numpy as np
import pytest

import mazevec as mv
from tests.explicit import draw_maze

TORUS = mv.Map(np.zeros((3, 5), bool), wrap=True)


@pytest.mark.usefixtures("either_engine")
def test_our_own_paths_are_optimal_as_cells_and_as_letters():
    for seed in range(60):
        maze, _ = draw_maze(seed)
        found = mv.solve(maze, path=True)
        if found.path is not None:
            verdict = mv.check_path(maze, found.path)
            assert (verdict.optimal, verdict.cost) == (True, pytest.approx(found.cost))
            assert mv.check_path(maze, found.moves) == verdict


def test_random_walks():
    valid = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        maze, graph = draw_maze(seed)
        walk = np.cumsum([maze.start, *rng.choice(graph.deltas, 3)], axis=0) % maze.shape
        if maze.walls[tuple(walk[-1])]:
            continue
        cost = graph.price_path(walk)
        verdict = mv.check_path(mv.Maze(maze.map, walk[0], walk[-1]), walk)
        assert (verdict.valid, verdict.cost) == (cost < np.inf, pytest.approx(cost))
        valid += verdict.valid
    assert 20 < valid < 150


def test_letters_across_seams():
    found = mv.solve(mv.Maze(TORUS, (0, 0), (2, 4), movement="king"), path=True)
    assert (found.path.tolist(), found.moves) == ([[0, 0], [2, 4]], "(UL)")
    assert mv.solve(mv.Maze(TORUS, (2, 4), (2, 1)), path=True).moves == "RR"
    verdict = mv.check_path(mv.Maze(TORUS, (0, 0), (0, 1)), "R" * 11)
    assert (verdict.valid, verdict.optimal, verdict.cost) == (True, False, 11)


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("U", "step 1 leaves the grid at (-1, 0)"),
        ([(0, 0), (2, 0)], "step 1 goes from (0, 0) to (2, 0), which is not one move"),
        ([(0, 0), (0, 3)], "step 1 goes from (0, 0) to (0, 3), which is not one move"),
        ([(0, 0), (0, -1)], "step 1 leaves the grid at (0, -1)"),
        ("L", "step 1 runs into the wall at (0, 4)"),
        ("(DL)", "step 1 cuts a corner between (0, 0) and (1, 4)"),
        ("DRR", "step 2 makes the move R from (1, 0), where it is forbidden"),
        ("RR", "step 2 makes the move R from (0, 1), where it is forbidden"),
    ],
)
def test_problems(path, problem):
    walls = np.zeros((3, 5), bool)
    exits = np.ones((8, 3, 5), bool)
    costs = np.ones((8, 3, 5))
    walls[0, 4] = True
    exits[3, 1, 0] = False
    costs[3, 0, 1] = np.inf
    grid_map = mv.Map(walls, exits=exits, move_costs=costs, wrap=(False, True), movement="octile")
    assert mv.check_path(mv.Maze(grid_map), path).problem == problem
