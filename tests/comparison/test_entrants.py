"""Names, promises, preparation and peers."""

import importlib.util
import pickle
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.comparison.peers import PEERS

MAZE = mv.parse("S#G\n...\n...")
EXAMPLES = Path(__file__).parents[2] / "examples"


def walk(maze, moves="DRRU"):
    return moves


def names(strategies):
    return [row.strategy for row in mv.compare([MAZE], strategies, repeats=1, memory=False)]


def test_a_mapping_names_its_searches():
    lineup = {"short": walk, "long": partial(walk, moves="DDRRUU"), "A*": "astar"}
    rows = mv.compare([MAZE], lineup, repeats=1)
    assert [(row.strategy, row.steps) for row in rows] == [("short", 4), ("long", 6), ("A*", 4)]
    assert (rows[2].expanded_unit, rows[2].bound) == ("cells", 1)
    assert names(["queue", {"mine": walk}, mv.Search(walk)]) == ["queue", "mine", "walk"]


def test_a_mapping_of_other_things_counts_by_its_keys():
    assert names(mv.STRATEGIES) == list(mv.STRATEGIES)
    assert names({"queue": "the baseline", walk: 1}) == ["queue", "walk"]


def test_a_function_keeps_its_name_where_that_is_free():
    def dijkstra(maze):
        return "DRRU"

    assert names([walk, walk]) == ["walk", "walk (2)"]
    assert names([dijkstra]) == ["dijkstra (1)"]
    assert names([dijkstra, "dijkstra"]) == ["dijkstra (1)", "dijkstra"]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: names(["queue", {"queue": walk}]), "two strategies are called queue"),
        (lambda: names({"every": "all"}), "two strategies are called every"),
        (lambda: names({1.5: walk}), "must be text"),
        (lambda: names("nano_astar"), "the peers nano-astar"),
        (lambda: names("math:pi"), "is not a function"),
        (lambda: names({}), "no strategy"),
        (lambda: mv.Search("astar"), "needs a function"),
        (lambda: mv.Search(walk, prepare=True), "prepare must be"),
        (lambda: mv.Search(walk, compiled="yes"), "compiled must be"),
        (lambda: mv.Search(walk, unit=""), "unit must name"),
        (lambda: mv.Search.astar("octile"), "a heuristic is a function"),
        (lambda: mv.Search(walk, bound=0.5), "from 1 to inf"),
        (lambda: mv.Search(walk, bound=float("nan")), "from 1 to inf"),
    ],
)
def test_a_bad_lineup_is_refused(attempt, message):
    with pytest.raises(mv.MazeError, match=message):
        attempt()


@pytest.mark.parametrize(
    ("bound", "status"), [(1, "wrong"), (1.49, "wrong"), (1.5, "longer"), (np.inf, "longer")]
)
def test_a_search_is_judged_by_its_own_claim(bound, status):
    (row,) = mv.compare([MAZE], mv.Search(partial(walk, moves="DDRRUU"), bound=bound), repeats=1)
    assert (row.status, row.cost_ratio, row.bound or np.inf) == (status, 1.5, bound)


def test_preparation_runs_once_a_map_and_is_measured_apart():
    prepared = []

    def prepare(grid_map):
        prepared.append(grid_map)
        time.sleep(0.01)
        return grid_map, np.zeros(100_000)

    def search(maze, made):
        assert made[0] == maze.map
        return mv.solve(maze, path=True)

    other = mv.parse("S..\n..G")
    mazes = [MAZE, other, mv.Maze(MAZE.walls, (2, 2)), mv.Maze(MAZE.walls, movement="king")]
    rows = mv.compare(mazes, mv.Search(search, prepare=prepare), repeats=1)
    prepared = [grid_map for grid_map in prepared if grid_map.shape != (12, 12)]  # the warm-ups
    assert prepared == [MAZE.map, other.map, mazes[3].map]
    assert rows[0].prepare_seconds == rows[2].prepare_seconds >= 0.01
    for row in rows:
        assert (row.status, row.prepare_bytes // 1000) == ("ok", 800)
        assert row.peak_bytes < 800_000


@pytest.mark.parametrize("load", ["import slow_table", "importlib.import_module('slow_table')"])
def test_imports_are_off_the_clock_of_a_preparation(load, tmp_path, monkeypatch):
    now, clock = [0], time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + now[0])
    monkeypatch.setattr(time, "now", now, raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "slow_table.py").write_text("import time, slow_part\ntime.now[0] += 20_000")
    (tmp_path / "slow_part.py").write_text("import time\ntime.now[0] += 40_000")

    def prepare(grid_map):
        now[0] += 1000
        exec(load)
        now[0] += 2000

    (row,) = mv.compare([MAZE], mv.Search(lambda *_: "DRRU", prepare=prepare), repeats=1)
    del sys.modules["slow_table"], sys.modules["slow_part"]
    assert (row.prepare_seconds // 1000, now[0] > 60_000) == (3, True)


@pytest.mark.parametrize("compiled", [None, False, True])
def test_a_search_says_how_it_runs_and_what_it_counts(compiled):
    def count(maze):
        return mv.Solution(4, path="DRRU", expanded=7)

    lineup = [mv.Search(own, compiled=compiled, unit="tiles") for own in (count, walk)]
    rows = mv.compare([MAZE], lineup, repeats=1)
    assert [(row.compiled, row.expanded_unit) for row in rows] == [
        (compiled, "tiles"),
        (compiled, None),
    ]
    assert (rows[0].peak_bytes is None) == bool(compiled)


def test_a_released_searchs_pickle_loads():
    search = pickle.loads(
        (Path(__file__).parents[1] / "stored/pickles/search-0.4.0.pickle").read_bytes()
    )
    assert search == mv.Search(len, prepare=id, bound=2)


def test_a_failed_preparation_marks_its_rows_and_is_not_tried_again():
    tries = []
    broken = mv.Search(walk, prepare=lambda grid_map: tries.append(grid_map) + 1)
    rows = mv.compare([MAZE, MAZE], [broken, "queue"], repeats=1)
    assert ([row.status for row in rows], tries.count(MAZE.map)) == (["error", "ok"] * 2, 1)
    assert rows[2].note.startswith("in preparing, TypeError")


def test_built_in_strategies_are_prepared_only_on_request(monkeypatch):
    from mazevec.backends import terrain

    laid, pad_terrain = [], terrain._pad_terrain

    def counting(grid, *arrays):
        if grid.shape == (100, 100):
            laid.append(grid)
        return pad_terrain(grid, *arrays)

    monkeypatch.setattr(terrain, "_pad_terrain", counting)
    grid_map = mv.Map(np.zeros((100, 100)), movement="octile")
    mazes = [mv.Maze(grid_map, (0, 0), (3, col)) for col in range(3)]

    def count_set_ups(**options):
        laid.clear()
        return mv.compare(mazes, "dijkstra", **options), len(laid)

    (rows, few), (_, more) = (count_set_ups(prepared=True, repeats=n) for n in (1, 9))
    assert few == more
    assert all(row.prepare_seconds > 0 and row.prepare_bytes > 10_000 for row in rows)
    rows, every = count_set_ups(repeats=9)
    assert (every > 27, rows[0].prepare_seconds) == (True, None)


def test_no_run_inherits_a_map_that_another_has_used():
    maps = []
    mv.compare([MAZE], lambda maze: maps.append(maze.map) or "DRRU", repeats=2)
    assert len({id(grid_map._grid) for grid_map in maps}) == len(maps) == 3


@pytest.mark.parametrize("name", PEERS)
def test_a_peer_joins_where_it_is_exact(name):
    pytest.importorskip(PEERS[name].module)
    mazes = [mv.Maze(MAZE.walls, movement=movement) for movement in ("octile", "king")]
    rows = mv.compare(mazes, name, repeats=1)
    offered = {"nano-astar": [0], "semita": [0], "csgraph": [0, 1], "networkx": [0, 1]}
    for number, row in enumerate(rows):
        if number in offered.get(name, [1]):
            assert (row.status, row.bound, row.prepare_seconds > 0) == ("ok", 1, True)
            assert (row.peak_bytes is None) == row.compiled
        else:
            assert (row.status, "csgraph" in row.note) == ("skipped", True)


def test_a_missing_peer_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(mv.MazeError, match="pip install tcod"):
        names("tcod")


def test_the_example_sweep_keeps_its_bounds():
    sweep = f"{EXAMPLES / 'weighted_astar.py'}:SWEEP"
    with pytest.warns(UserWarning, match="evenly spread"):
        rows = mv.compare(
            EXAMPLES / "caves.map.scen", sweep, movement="octile", sample=4, repeats=1, memory=False
        )
    assert [(row.strategy, row.bound) for row in rows[:2]] == [
        ("weighted A* (1.1)", 1.1),
        ("weighted A* (1.5)", 1.5),
    ]
    assert {row.status for row in rows} == {"ok", "longer"}


def test_a_search_in_a_file_goes_by_its_name_there(cli):
    Path("mine.py").write_text("import mazevec as mv\nquick = mv.Search(lambda maze: 'DRRU')")
    assert names("mine.py:quick") == ["quick"]


def test_rows_survive_pickling():
    rows = mv.compare([MAZE], "queue", repeats=1)
    assert pickle.loads(pickle.dumps(rows)) == rows
