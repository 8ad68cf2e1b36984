"""One query in each call, on a `Map` or an array."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mazevec as mv
from tests import oracle

SHAPES = [(1, 70), (70, 1), (12, 12), (50, 63), (40, 64), (40, 65), (170, 190)]


def sample(kind, shape, count=12):
    rng = np.random.default_rng(0)
    walls = rng.random(shape) < 0.05 if min(shape) == 1 else mv.generate(kind, shape).walls
    endpoints = rng.choice(np.argwhere(~walls), (count, 2)).tolist()
    return walls, [tuple(map(tuple, pair)) for pair in endpoints]


@pytest.mark.parametrize("strategy", ["auto", "detour", "flat-queue"])
@pytest.mark.parametrize("kind", ["random35", "dfs"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_map_reports_what_an_array_does(shape, kind, strategy):
    walls, pairs = sample(kind, shape)
    grid_map = mv.Map(walls)
    for pair in pairs:
        found = mv.solve(mv.Maze(grid_map, *pair), strategy=strategy)
        assert found.steps == oracle.steps(walls, *pair)
        assert found == mv.solve(mv.Maze(walls, *pair), strategy=strategy)
        assert mv.count_steps(grid_map, *pair, strategy=strategy) == found.steps
        assert mv.least_cost(grid_map, *pair, strategy=strategy) == found.cost


@pytest.mark.parametrize("kind", ["rooms", "dfs"])
@pytest.mark.parametrize("side", [30, 100, 300])
def test_a_budget_counts_the_work_of_every_kernel_that_tried(kind, side):
    whole = mv.generate(kind, side)
    maze = mv.Maze(whole.map, whole.start, whole.goal)
    found = mv.solve(maze)
    assert mv.solve(maze, budget=found.expanded) == found
    with pytest.raises(mv.BudgetExceeded):
        mv.solve(maze, budget=found.expanded // 2)


@pytest.mark.usefixtures("either_engine")
@pytest.mark.parametrize(
    "spell", [tuple, list, np.array, np.uint8, lambda cell: tuple(np.array(cell))]
)
def test_every_spelling_of_a_cell(spell):
    walls = np.array([[0, 1, 0], [0, 0, 0]])
    for grid_map in (walls, mv.Map(walls), pickle.loads(pickle.dumps(mv.Map(walls)))):
        steps = mv.count_steps(grid_map, spell((0, 0)), spell((0, 2)))
        assert (type(steps), steps) == (int, 4)
        assert mv.count_steps(grid_map, spell((0, 0)), spell((0, 2)), movement="king") == 2
        assert mv.distance_field(grid_map, spell((1, 2))).tolist() == [[3, -1, 1], [2, 1, 0]]
    volume = mv.Map([walls, walls], ndim=3)
    assert mv.count_steps(volume, spell((0, 0, 0)), spell((1, 0, 2))) == 5


@pytest.mark.parametrize(
    ("start", "options", "cause"),
    [
        ((0, 1), {}, r"start \(0, 1\) is on a wall"),
        ((-1, 0), {}, "outside"),
        ((0, 2), {}, "outside"),
        ((0.0, 0), {}, "integers"),
        ((0, 0, 0), {}, "integers"),
        ((0, 0), {"strategy": []}, "unknown strategy"),
        ((0, 0), {"on_wall": "skip"}, "on_wall"),
        ((0, 0), {"workers": 0}, "workers"),
        ((0, 0), {"device": "tpu"}, "device"),
        ((0, 0), {"movement": "octile"}, "every move to cost 1"),
    ],
)
def test_refusals_on_a_map(start, options, cause):
    with pytest.raises(mv.MazeError, match=cause):
        mv.count_steps(mv.Map([[0, 1], [0, 0]]), start, (1, 1), **options)


def test_threads_share_a_map():
    walls, pairs = sample("rooms", (300, 300), 400)
    grid_map, interval = mv.Map(walls), sys.getswitchinterval()
    expected = [mv.count_steps(walls, *pair) for pair in pairs]
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert (
                list(threads.map(lambda pair: mv.count_steps(grid_map, *pair), pairs)) == expected
            )
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    "keep", [lambda maze: maze, lambda maze: maze.map, lambda maze: maze.walls]
)
def test_later_mazes_change_nothing_that_is_kept_of_an_earlier_one(keep):
    """The core fills a small grid again once nothing refers to it."""
    stack = np.random.default_rng(0).random((40, 9, 11)) < 0.3
    stack[:, 0, 0] = stack[:, 8, 10] = False
    kept = []
    for number, walls in enumerate(stack):
        maze = mv.Maze(walls, (0, 0), (8, 10))
        assert mv.solve(maze).steps == oracle.steps(walls, (0, 0), (8, 10))
        if number % 3 == 0:
            assert np.array_equal(maze.walls, walls)
        if number % 4 == 0:
            kept.append(keep(maze))
    assert np.array_equal([getattr(each, "walls", each) for each in kept], stack[::4])
