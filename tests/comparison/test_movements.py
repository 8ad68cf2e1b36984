"""Comparisons with diagonals, costs and volumes, and against a scenario's published lengths."""

import math
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.comparison.judging import agrees_with_published

OPEN = mv.Maze(np.zeros((3, 3)), movement="octile")
HILL = mv.Maze(mv.Map(costs=[[1, 9, 1], [1, 2, 1]]), (0, 0), (0, 2))


def write_scenario(*lengths):
    Path("z.map").write_text("type octile\nheight 2\nwidth 4\nmap\n..@.\n..@.\n")
    goals = ["1 1", "1 0", "3 0"]
    rows = (f"{k} z.map 4 2 0 0 {goals[k]} {length}\n" for k, length in enumerate(lengths))
    Path("z.scen").write_text("version 1\n" + "".join(rows))


@pytest.mark.parametrize(
    "movement", ["straight", "king", "octile", mv.Movement("unit", pay="mean")]
)
@pytest.mark.parametrize("shape", [(9, 11), (4, 5, 6)])
@pytest.mark.parametrize("weighted", [False, True])
def test_every_strategy_is_right_or_says_that_it_cannot(movement, shape, weighted):
    rng = np.random.default_rng(1)
    walls = rng.random(shape) < 0.15
    walls.flat[[0, -1]] = False
    costs = rng.uniform(0.5, 5, shape) if weighted else None
    maze = mv.Maze(mv.Map(walls, costs, movement=movement, ndim=len(shape)))
    least = mv.solve(maze).cost
    rows = mv.compare([maze], ["all", "csgraph"], repeats=1, budget=10_000, memory=False)
    assert {row.least_cost for row in rows} == {rows[0].least_cost}
    assert rows[0].least_cost == pytest.approx(least)
    for row in rows:
        assert (row.floors, row.rows, row.cols) == (None, *shape)[-3:]
        if row.status == "skipped":
            with pytest.raises(mv.MazeError, match="cannot search"):
                mv.solve(maze, strategy=row.strategy)
        elif row.strategy in ("greedy", "backtrack"):
            assert row.status == ("longer" if row.cost_ratio > 1 else "ok")
            assert row.cost_ratio == pytest.approx(row.cost / least)
        elif row.strategy != "exhaustive":
            assert (row.status, row.cost, row.cost_ratio) == ("ok", pytest.approx(least), 1)


@pytest.mark.parametrize(
    ("maze", "expected"),
    [
        (OPEN, "dijkstra bidirectional astar jps greedy auto"),
        (HILL, "dijkstra bidirectional astar greedy auto"),
        (
            mv.Maze([[0]], movement="king"),
            "queue wavefront frontier bidirectional astar jps greedy auto",
        ),
    ],
)
def test_the_default_set_suits_the_map(maze, expected):
    assert [row.strategy for row in mv.compare([maze], repeats=1)] == expected.split()


@pytest.mark.parametrize(
    ("maze", "answer", "status", "note"),
    [
        (HILL, "DRRU", "ok", None),
        (HILL, "RR", "longer", None),  # fewer steps, but more expensive
        (HILL, None, "wrong", "there is one that costs 5"),
        (HILL, mv.Solution(4, path="DRRU"), "ok", None),
        (HILL, mv.Solution(4, path="DRRU", cost=3), "wrong", "its path costs 5"),
        (HILL, mv.Solution(4), "wrong", "costs 4, but the least is 5"),
        (HILL, mv.Solution(4, cost=math.nan), "wrong", "not a number"),
        (OPEN, mv.Solution(2, cost=2 * math.sqrt(2) + 1e-14), "ok", "only its cost"),
        (OPEN, "R(DR)D", "longer", None),
        (OPEN, mv.Solution(-2), "wrong", "no path is -1"),
        (mv.parse("S#\n.G", movement="octile"), "(DR)", "wrong", "cuts a corner"),
        (mv.parse("S#G", movement="octile"), None, "ok", None),
        (mv.parse("S#G", movement="octile"), mv.Solution(2), "wrong", "there is no path"),
    ],
)
def test_answers_are_judged_by_cost(maze, answer, status, note):
    (row,) = mv.compare([maze], lambda maze: answer, repeats=1)
    assert (row.status, row.optimum, row.excess) == (status, None, None)
    assert row.note is None if note is None else note in row.note


def test_a_movement_applies_to_generated_mazes(cli):
    (row,) = mv.compare([mv.generate("empty", 4)], "astar", movement="king", repeats=1)
    assert (row.steps, row.optimum) == (3, 3)
    corner = mv.parse("S#\n.G", movement="octile")
    assert mv.compare([corner], "astar", corners="cut", repeats=1)[0].steps == 1
    result = cli("compare", "--generate", "empty:9", "--movement", "octile", "--repeats", 1)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "vs dijkstra" in result.stdout


def test_published_lengths_are_checked(cli):
    write_scenario("1.41421", "1", "0")
    rows = mv.compare("z.scen", "astar", movement="octile", repeats=1)
    assert [(row.published, row.published_agrees, row.map) for row in rows] == [
        (length, True, "z.map") for length in (1.41421, 1, 0)
    ]
    assert (rows[2].cost, rows[2].least_cost, rows[2].cost_ratio) == (-1, -1, None)
    for other in ({}, {"movement": "octile", "corners": "cut"}):
        assert {row.published for row in mv.compare("z.scen", "astar", **other)} == {None}


def test_a_disagreement_is_shown(cli):
    write_scenario("1.41421", "1.5")
    result = cli("compare", "z.scen", "--movement", "octile", "--strategy", "astar", "-o", "r.csv")
    assert result.exit_code == 1
    for shown in (result, cli("report", "r.csv")):
        assert "published length on only 1 of 2 queries" in shown.stdout
        assert "z.scen at index 1: it is 1.5, but the least cost is 1.0" in shown.stderr


@pytest.mark.parametrize(
    ("least", "published", "agrees"),
    [
        (122.18377, 122.184, True),
        (2.414214, 2.41, True),
        (2.414214, 2.42, False),
        (2.414214, 2.41621356, False),
        (194.4, 194, False),
        (math.inf, 0, True),
        (math.inf, 5, False),
        (5, 0, False),
    ],
)
def test_only_rounding_is_forgiven(least, published, agrees):
    assert agrees_with_published(least, published) is agrees


def test_a_real_scenario(data):
    scenario = data / "movingai" / "den520d.map.scen"
    with pytest.warns(UserWarning, match="evenly spread"):
        rows = mv.compare(scenario, "auto", movement="octile", sample=5, repeats=1)
    assert [(row.status, row.published_agrees) for row in rows] == [("ok", True)] * 5
