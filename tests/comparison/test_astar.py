"""`Search.astar`: a heuristic is enough to enter."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv

EXAMPLES = Path(__file__).parents[2] / "examples"


def without_walls(movement):
    """Return the heuristic of `astar`, as a user would write it."""
    lengths = {
        "straight": (1, 2, 3),
        "king": (1, 1, 1),
        "octile": (1, math.sqrt(2), math.sqrt(3)),
    }[movement]

    def estimate(cell, goal):
        gaps = [abs(a - b) for a, b in zip(cell, goal, strict=True)]
        most, middle, least = sorted([*gaps, 0], reverse=True)[:3]
        return (most - middle) * lengths[0] + (middle - least) * lengths[1] + least * lengths[2]

    return estimate


def zero(cell, goal):
    return 0


def run(maze, search, **options):
    return mv.compare([maze], search, repeats=1, memory=False, **options)[0]


def assert_same_search(maze, heuristic):
    ours, mine = mv.solve(maze, strategy="astar", path=True), mv.Search.astar(heuristic)
    found = mine.function(maze)
    assert (found.expanded, found.moves, found.cost) == (ours.expanded, ours.moves, ours.cost)
    return found.steps


@pytest.mark.parametrize("shape", [(30, 40), (6, 7, 8)])
@pytest.mark.parametrize(
    ("movement", "weighted"),
    [("straight", False), ("king", False), ("octile", False), ("straight", True), ("king", True)],
)
def test_the_same_heuristic_gives_the_same_search(shape, movement, weighted):
    rng, steps = np.random.default_rng(0), set()
    for density in (0, 0.2, 0.4, 0.75):
        costs = rng.integers(1, 4, shape) if weighted else None
        ground = mv.Map(rng.random(shape) < density, costs, movement=movement, ndim=len(shape))
        for start, goal in rng.choice(np.argwhere(~ground.walls), (5, 2)):
            steps.add(assert_same_search(mv.Maze(ground, start, goal), without_walls(movement)))
    assert max(steps) > 5


def test_the_same_search_on_a_real_map(data):
    mazes = list(mv.read_all(data / "movingai" / "den520d.map.scen", movement="octile"))
    assert all(assert_same_search(maze, without_walls("octile")) > 0 for maze in mazes[100::200])


@pytest.mark.parametrize("cost", [1e-30, 0.1, 1, 7e40])
def test_sums_that_differ_by_rounding_tie(cost):
    ground = mv.Map(costs=np.full((40, 60), cost), movement="octile")
    rng, estimate = np.random.default_rng(0), without_walls("octile")
    blurred = mv.Search.astar(lambda *ends: cost * estimate(*ends) * rng.normal(1, 1e-15))
    row = run(mv.Maze(ground), blurred)
    assert (row.status, row.expanded) == ("ok", 59)


def test_a_vast_penalty_hides_no_detour():
    costs = [[1, 1e15, 1, 4, 1], [np.inf, np.inf, 1, 1, 1]]
    maze = mv.Maze(mv.Map(costs=costs), goal=(0, 4))
    assert mv.Search.astar(without_walls("straight")).function(maze).moves == "RRDRRU"


def test_an_inconsistent_heuristic_opens_cells_again():
    rng = np.random.default_rng(0)
    for _ in range(20):
        maze = mv.Maze(mv.Map(costs=rng.uniform(1, 9, (9, 9)), movement=mv.Movement(pay="mean")))
        table = mv.cost_field(maze.map, maze.goal) * rng.integers(0, 2, maze.shape)
        found = mv.Search.astar(lambda cell, goal, table=table: table[cell]).function(maze)
        assert found.cost == pytest.approx(mv.solve(maze).cost)


@pytest.mark.parametrize(("bound", "status"), [(1, "wrong"), (9, "longer")])
def test_an_overestimate_is_caught_by_its_bound(bound, status):
    maze = mv.Maze(mv.Map(costs=[[1, 9, 1], [1, 1, 1]]), goal=(0, 2))
    hasty = mv.Search.astar(lambda *ends: 9 * without_walls("straight")(*ends), bound=bound)
    assert (run(maze, hasty).status, run(maze, hasty).cost) == (status, 10)


def test_a_row_says_what_ran():
    search = pickle.loads(pickle.dumps(mv.Search.astar(zero)))
    row = run(mv.parse("S.G"), search)
    assert (row.strategy, row.expanded, row.expanded_unit) == ("zero", 2, "cells")
    assert (row.compiled, row.bound, row.prepare_seconds) == (False, 1, None)
    assert (run(mv.Maze([[0]]), search).steps, run(mv.parse("S#G"), search).steps) == (0, -1)


def test_an_infinite_estimate_means_no_way():
    row = run(mv.parse("S..#G"), mv.Search.astar(lambda cell, goal: math.inf))
    assert (row.status, row.steps, row.expanded) == ("ok", -1, 1)


@pytest.mark.parametrize("value", [math.nan, -1, None, "2", np.ones(2)])
def test_an_estimate_that_is_no_cost_is_named(value):
    row = run(mv.parse("S.G"), mv.Search.astar(lambda cell, goal: value))
    assert (row.status, f"gave {value!r} for the cell (0, 1)" in row.note) == ("error", True)


def test_a_prepared_map_adds_to_its_set_up():
    search = mv.Search.astar(lambda *given: given[2][0], prepare=lambda ground: np.zeros(1000))
    maze = mv.Maze(np.zeros((100, 100)), goal=(1, 1))
    alone, both = (run(maze, search, prepared=prepared) for prepared in (False, True))
    assert (alone.status, both.status, alone.prepare_bytes) == ("ok", "ok", 8000)
    assert both.prepare_bytes > 8000 + 100 * 100


@pytest.mark.parametrize("movement", ["straight", "octile", "king"])
def test_the_example_landmarks_are_exact_and_save_work(movement):
    ground = mv.Map(np.random.default_rng(1).random((30, 30)) < 0.36, movement=movement)
    ends = np.random.default_rng(0).choice(np.argwhere(~ground.walls), (12, 2))
    lineup = ["astar", f"{EXAMPLES / 'landmarks.py'}:FOUR"]
    rows = mv.compare([mv.Maze(ground, *pair) for pair in ends], lineup, repeats=1, memory=False)
    assert {row.status for row in rows} == {"ok"}
    assert sum(row.expanded for row in rows[1::2]) < sum(row.expanded for row in rows[::2])
