"""What only large or thin grids reach: straight jumps, lazy packing and diameters of loops."""

import numpy as np
import pytest

import mazevec as mv
from tests import oracle
from tests.engines import name_kernel, needs_core


def make_town(seed, shape=(520, 590)):
    """Return wide streets between blocks, and a sealed yard round (5, 5)."""
    rng, walls = np.random.default_rng(seed), np.zeros(shape, bool)
    for top, left, height, width in rng.integers((*shape, 200, 40), size=(25, 4)):
        walls[top : top + height, left : left + width] = True
    walls[:11, :11], walls[1:10, 1:10] = True, False
    return walls


def draw_endpoints(walls, count):
    return np.random.default_rng(0).choice(np.argwhere(~walls), count)


@needs_core
@pytest.mark.parametrize("seed", range(2))
def test_straight_moves_jump_in_a_town(seed):
    grid_map = mv.Map(make_town(seed))
    start, *goals = draw_endpoints(grid_map.walls, 40)
    field = oracle.distances(grid_map.walls, [start])
    mazes = [mv.Maze(grid_map, start, goal) for goal in [*goals, (5, 5)]]
    for maze in mazes:
        found = mv.solve(maze, path=True)
        assert found.steps == field[maze.goal]
        if found.steps >= 0:
            oracle.assert_walkable(maze, found)
    assert "jumps" in map(name_kernel, mazes)


@pytest.mark.parametrize("kind", ["town", "random20", "random35", "dfs"])
def test_an_array_that_is_packed_in_part_gives_the_paths_of_its_map(kind):
    walls = make_town(0) if kind == "town" else mv.generate(kind, (520, 590)).walls
    starts, goals = draw_endpoints(walls, 12).reshape(2, 6, 2)
    grid_map, stack = mv.Map(walls), np.array([walls] * 6)
    for start, goal, path in zip(starts, goals, mv.find_paths(stack, starts, goals), strict=True):
        expected = mv.find_paths(grid_map, start, goal)[0]
        assert np.array_equal(path, expected)
        assert np.array_equal(mv.find_paths(walls, start, goal)[0], expected)
        assert mv.count_steps(walls, start, goal) == len(expected) - 1
        assert mv.path_mask(walls, start, goal).sum() == len(expected)


def test_an_array_that_is_packed_in_part_names_a_bad_endpoint():
    walls = make_town(0)
    with pytest.raises(mv.MazeError, match=r"goal \(10, 3\) is on a wall"):
        mv.count_steps(walls, (5, 5), (10, 3))
    with pytest.raises(mv.MazeError, match=r"item 1: start \(10, 3\) is on a wall"):
        mv.find_paths(np.array([walls] * 2), [(5, 5), (10, 3)], (6, 6))
    assert mv.count_steps(walls, (5, 5), (10, 3), on_wall="unreachable") == -1


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize("extra", [None, (1, 20), (slice(1, 9), 20), (slice(1, -1), 20), (9, 9)])
def test_diameters_of_rings_with_spurs_chords_and_islands(extra):
    walls = np.pad(np.ones((68, 75), bool), 1)
    if extra:
        walls[extra] = False
    longest = max(mv.distance_field(walls, cell).max() for cell in np.argwhere(~walls))
    assert mv.diameter(walls) == longest
    assert mv.diameter([walls, walls[::-1]]).tolist() == [longest] * 2
