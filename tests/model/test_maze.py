import pickle

import numpy as np
import pytest

import mazevec as mv


def test_is_a_snapshot():
    walls = np.zeros((2, 3), bool)
    maze = mv.Maze(walls)
    walls[0, 1] = True
    assert not maze.walls.any()
    assert (maze.start, maze.goal) == ((0, 0), (1, 2))
    with pytest.raises(ValueError, match="WRITEABLE"):
        maze.walls.flags.writeable = True
    with pytest.raises(AttributeError):
        maze.start = (1, 1)


def test_equality_and_pickling():
    maze = mv.generate("random", (5, 70))
    copy = pickle.loads(pickle.dumps(maze))
    assert (copy, hash(copy), copy.name) == (maze, hash(maze), maze.name)
    assert maze != mv.Maze(maze.walls, maze.goal, maze.start)
    assert maze != mv.Maze(np.zeros((5, 70)), maze.start, maze.goal)


@pytest.mark.parametrize("order", "CF")
def test_a_grid_packed_in_several_bands(order):
    walls = np.asarray(np.random.default_rng(0).integers(2, size=(1501, 999)), order=order)
    walls[0, 0] = walls[-1, -1] = 0
    assert np.array_equal(mv.Maze(walls).walls, walls)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([[[0, 2]]], "make a mask"),
        ([[[0, np.nan]]], "holds nan"),
        ([[[0, 0.5]]], "holds 0.5"),
        ([[[0, None]]], "holds None"),
        ([[[0, 0], [0]]], "differ in length"),
        ([["S.", ".G"]], "mazevec.parse"),
        ([np.ma.masked_equal([[0, 1, 0]], 1)], "masked"),
        ([[0, 0]], "two axes"),
        ([np.zeros((2, 2, 2))], "two axes"),
        ([np.zeros((0, 3))], "empty"),
        ([np.broadcast_to(False, (40_000, 40_000))], "over the limit"),
        ([[[0, 0]], (0, -1)], r"start \(0, -1\) is outside"),
        ([[[0, 0]], (0, 0), (1, 0)], r"goal \(1, 0\) is outside"),
        ([[[0, 1]]], "goal .* on a wall"),
        ([[[0, 0]], (0.0, 1.0)], "pair of integers"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.Maze(*arguments)


def test_solve_checks_its_arguments():
    with pytest.raises(mv.MazeError, match="expected a Maze"):
        mv.solve(np.zeros((2, 2)))
    with pytest.raises(mv.MazeError, match="budget"):
        mv.solve(mv.parse("SG"), budget=-1)
