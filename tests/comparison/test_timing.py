"""No search gains from a query that it, or the processor, has met before."""

import json
import time
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.comparison import entrants, passes, trial
from tests.comparison.rows import STORED

FIELD = mv.Map(np.zeros((4, 5)))
MAZES = [mv.Maze(FIELD, (0, 0), (3, col), name=str(col)) for col in range(3)]


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when a test's search says so."""
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    return now


@pytest.fixture
def log(monkeypatch):
    """The distractions, and the runs of built-in strategies, in order."""
    events = []
    search = entrants.search

    def logged(maze, name, **options):
        events.append(f"{name}:{maze.name}" + ("+path" if options["path"] else ""))
        return search(maze, name, **options)

    monkeypatch.setattr(entrants, "search", logged)
    monkeypatch.setattr(passes, "distract_processor", lambda: events.append("|"))
    return events


@pytest.mark.parametrize("block", [2, 64])
def test_a_search_that_remembers_gains_what_it_would_in_one_pass(clock, monkeypatch, block):
    monkeypatch.setattr(trial, "_BLOCK_MAZES", block)
    last_goal = [None]

    def remembering(maze):
        clock[0] += 1 if maze.goal == last_goal[0] else 100
        last_goal[0] = maze.goal
        return mv.solve(maze, path=True)

    same_goal = mv.Maze(FIELD, (1, 1), MAZES[1].goal)
    rows = mv.compare([*MAZES[:2], same_goal, MAZES[2]], remembering)
    assert [(row.seconds, row.repeats) for row in rows] == [(100, 1), (100, 1), (1, 1), (100, 1)]


def test_compiling_is_off_the_clock_but_learning_a_map_is_on_it(clock):
    known = []

    def learning(maze):
        clock[0] += 1 if known else 1001
        if maze.map not in known:
            clock[0] += 50
            known.append(maze.map)
        return mv.solve(maze, path=True)

    assert [row.seconds for row in mv.compare(MAZES, learning)] == [51, 1, 1]


def test_built_in_strategies_repeat_pass_by_pass(log):
    def mine(maze):
        log.append(f"mine:{maze.name}")
        return mv.solve(maze, path=True)

    rows = mv.compare(MAZES[:2], ["queue", mine, "astar"], repeats=2, memory=False)
    assert " ".join(log).split(" | ") == [
        "queue:0+path queue:1+path astar:0+path astar:1+path",
        "queue:practice queue:0 queue:1",
        "mine:practice mine:0 mine:1",
        "astar:practice astar:0 astar:1",
        "astar:practice astar:0 astar:1",
        "queue:practice queue:0 queue:1",
    ]
    assert [(row.repeats, row.origin) for row in rows[:2]] == [(2, "built-in"), (1, "user")]


@pytest.mark.parametrize("wrong_on", [0, 2, 4])
def test_every_run_of_a_built_in_strategy_is_checked(monkeypatch, wrong_on):
    search = entrants.search
    runs = []

    def faulty(maze, name, **options):
        found = search(maze, name, **options)
        if maze.name != "practice":
            runs.append(maze)
        return found._replace(steps=1) if len(runs) == wrong_on + 1 else found

    monkeypatch.setattr(entrants, "search", faulty)
    (row,) = mv.compare(MAZES[:1], "queue", repeats=4)
    assert (row.status, row.seconds) == ("wrong", None)


def test_a_search_may_reuse_its_list():
    path = []

    def reusing(maze):
        path[:] = mv.solve(maze, path=True).path.tolist()
        return path

    assert [row.status for row in mv.compare(MAZES, reusing)] == ["ok"] * 3


def test_a_preparation_may_keep_its_map_in_a_global(monkeypatch):
    monkeypatch.setattr(trial, "_BLOCK_MAZES", 2)
    current = []

    def search(maze, prepared):
        return mv.solve(mv.Maze(current[-1], maze.start, maze.goal), path=True)

    mazes = [*MAZES, mv.parse("S#G\n..."), mv.generate("dfs", 9)]
    rows = mv.compare(mazes, mv.Search(search, prepare=current.append))
    assert [row.status for row in rows] == ["ok"] * 5


def test_a_search_that_fails_on_the_practice_map_is_not_blamed():
    answers = {"0": "DDD"}
    assert mv.compare(MAZES[:1], lambda maze: answers[maze.name])[0].status == "ok"


def test_the_method_is_stored_and_an_earlier_one_is_told_apart(cli):
    cli("compare", "--generate", "dfs:9", "--strategy", "queue", "-o", "r.csv")
    meta = json.loads(Path("r.csv.meta.json").read_text())
    assert "first meeting" in meta["method"]
    said = cli("report", "r.csv", STORED / "format-2/compare.csv").stderr
    assert "differ in timing: passes in r.csv, query by query in" in said
