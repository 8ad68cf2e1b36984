"""Entries of the Grid-based Path Planning Competition: their paths, memory and `result.csv`."""

import ctypes
import datetime
import math
import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import mazevec as mv
from mazevec.comparison import waypoints
from mazevec.comparison.merging import merge_runs
from mazevec.model.maze import grid_of
from tests.comparison.rows import cells, chart_texts

EXAMPLES = Path(__file__).parents[2] / "examples"
ROOM = mv.parse("S....\n.....\n..#..\n....G", movement="octile")
LEAST = 3 + 2 * math.sqrt(2)
TURNS = [(0, 0), (0, 2), (2, 4), (3, 4)]
HEADER = (
    "map,scen,experiment_id,path_size,path_length,ref_length,time_cost,20steps_cost,max_step_time"
)


@pytest.mark.parametrize(
    ("answer", "status", "note"),
    [
        (TURNS, "ok", None),
        (np.array(TURNS, np.uint16), "ok", None),
        (mv.Solution(3, path=TURNS), "ok", None),
        (mv.Solution(5, path=TURNS, cost=LEAST), "ok", None),
        (mv.Solution(4, path=TURNS), "wrong", "says 4 steps, but its path has 5"),
        (mv.Solution(3, path=TURNS, cost=4), "wrong", "says that it costs 4"),
        ([(0, 0), (3, 0), (3, 4)], "longer", None),
        ([(0, 0), (3, 3), (3, 4)], "wrong", "wall at (2, 2)"),
        ([(0, 0), (0, 1), (3, 4)], "wrong", "cuts a corner"),
        ([(0, 0), (3, 4)], "wrong", "from (0, 0) to (3, 4), which is not one move"),
        ([(0, 0), (0, 0), *TURNS[1:]], "wrong", "not one move"),
        ([(0, 0), (0, 10**15), (3, 4)], "wrong", "not one move"),
        ([], "wrong", "found no path"),
    ],
)
def test_a_path_may_list_only_its_turning_points(answer, status, note):
    (row,) = mv.compare([ROOM], lambda maze: answer)
    assert row.status == status
    assert row.note is None if note is None else note in row.note
    if status == "ok":
        assert (row.steps, row.cost) == (5, pytest.approx(LEAST))


def test_runs_follow_the_maps_movement():
    volume = mv.Map(np.zeros((3, 3, 3)), ndim=3, movement="king")
    mazes = [mv.Maze(np.zeros((3, 3))), mv.Maze(volume)]
    rows = mv.compare(mazes, lambda maze: [maze.start, maze.goal])
    assert [(row.status, row.steps) for row in rows] == [("wrong", 2), ("ok", 2)]


def test_two_cells_that_are_one_move_apart_are_not_a_run():
    across = np.array([(0, 0), (0, 4)])
    assert len(waypoints.fill_runs(grid_of(ROOM), across)) == 5
    assert len(waypoints.fill_runs(grid_of(ROOM).afresh(wrap=True), across)) == 2


def test_the_path_from_a_cell_to_itself_may_be_empty():
    rows = mv.compare([mv.Maze(ROOM.map, (1, 1), (1, 1))], [lambda maze: [], lambda maze: None])
    assert [row.status for row in rows] == ["ok", "wrong"]


@pytest.mark.parametrize(
    ("prepared", "options", "kilobytes", "has_peak"),
    [
        (0x7F00_0000_0000, {}, None, False),
        ((ctypes.c_void_p(8), np.zeros(1000)), {}, None, False),
        ((datetime.datetime_CAPI, np.zeros(1000)), {}, None, False),
        (np.zeros(1000), {"compiled": True}, None, False),
        (0x7F00_0000_0000, {"kept": lambda handle: 5e6}, 5000, False),
        ({"table": np.zeros(1000), "scale": np.float32(2)}, {}, 8, True),
        (7, {"compiled": False}, 0, True),
    ],
)
def test_memory_that_python_cannot_see_is_blank(prepared, options, kilobytes, has_peak):
    search = mv.Search(lambda *_: TURNS, prepare=lambda _: prepared, **options)
    (row,) = mv.compare([ROOM], search)
    assert (row.status, row.prepare_seconds > 0) == ("ok", True)
    assert (row.prepare_bytes and row.prepare_bytes // 1000) == kilobytes
    assert (row.peak_bytes is not None) == has_peak


def test_a_bad_kept_is_named():
    (row,) = mv.compare([ROOM], mv.Search(len, prepare=id, kept=lambda handle: "1 MB"))
    assert (row.status, "kept must return a number of bytes" in row.note) == ("error", True)
    with pytest.raises(mv.MazeError, match="needs a prepare"):
        mv.Search(len, kept=id)
    with pytest.raises(mv.MazeError, match="kept must be a function"):
        mv.Search(len, prepare=id, kept=5000)


@pytest.fixture
def ours(cli):
    """Run `astar` on a scenario whose lengths are √2, 1, none and 0."""
    Path("maps").mkdir()
    Path("maps/z.map").write_text("type octile\nheight 2\nwidth 4\nmap\n..@.\n..@.\n")
    queries = ["1 1 1.41421", "1 0 1", "3 0 0", "0 0 0"]
    lines = (f"{bucket} z.map 4 2 0 0 {query}\n" for bucket, query in enumerate(queries))
    Path("maps/z.scen").write_text("version 1\n" + "".join(lines))

    def run(*flags):
        flags = flags or ("--movement", "octile", "--path", "--prepared")
        cli("compare", "maps/z.scen", "--strategy", "astar", "-o", "r.csv", "--force", *flags)

    run()
    return run


def write_kit(name, *rows, scenario="../data/z.scen"):
    lines = (f"../data/z.map,{scenario},{row},7,7\n" for row in rows)
    Path(name).write_text(HEADER + "\n" + "".join(lines))


RIGHT = ["0,2,1.414213562,1.41421,2500", "1,2,1.0,1,1500", "2,0,0,0,900", "3,0,0,0,100"]


def test_the_kits_rows_join_ours(cli, ours):
    write_kit("mine.csv", *reversed(RIGHT))
    rows = [row for row in merge_runs(["mine.csv", "r.csv"]).rows if row.strategy == "mine"]
    assert [(row.index, row.bucket, row.status, row.seconds, row.cost) for row in rows] == [
        (3, 3, "ok", 1e-7, 0),
        (2, 2, "ok", 9e-7, -1),
        (1, 1, "ok", 1.5e-6, 1),
        (0, 0, "ok", 2.5e-6, pytest.approx(math.sqrt(2))),
    ]
    _, title, _, mine = cells(cli, "mine.csv")
    assert (title[0], mine[:2]) == ("<strong>z.scen: 4 queries</strong>", ["mine†", "ok"])
    assert any("×" in cell for cell in mine)
    result = cli("report", "r.csv", "mine.csv")
    assert ("only their lengths were checked" in result.stdout, result.stderr) == (True, "")
    texts = chart_texts(cli, "mine.csv", "--chart", "memory")
    assert {"mine", "unknown"} <= {text.rstrip("†") for text in texts}


@pytest.mark.parametrize("files", [["r.csv", "mine.csv"], ["mine.csv"]])
def test_the_kits_lengths_are_judged(ours, files):
    write_kit("mine.csv", "0,3,2,1.41421,5", "1,0,0,1,5", "2,2,3,0,5", RIGHT[3])
    rows = [row for row in merge_runs(files).rows if row.strategy == "mine"]
    assert [row.status for row in rows] == ["longer", "wrong", "wrong", "ok"]
    assert (rows[0].cost_ratio, rows[1].seconds) == (pytest.approx(2**0.5, 1e-5), None)
    assert rows[1].note == "it found no path, but the least is 1"


def test_only_the_queries_that_we_ran_are_kept(cli, ours):
    ours("--movement", "octile", "--sample", 2)
    write_kit("mine.csv", *RIGHT)
    result = cli("report", "r.csv", "mine.csv")
    assert "leaving out 2 of the 4 queries in mine.csv" in result.stderr
    assert "z.scen: 2 queries" in result.stdout
    assert "only under --path --prepared" in result.stdout


def test_names_come_from_files_and_never_pool_with_ours(ours):
    Path("jump").mkdir()
    names = ["astar.csv", "jump/result.csv", "result.csv"]
    for name in names:
        write_kit(name, *RIGHT, scenario="other.scen")
    merged = merge_runs(["r.csv", *names])
    shown = list(dict.fromkeys(row.strategy for row in merged.rows))
    assert shown == ["astar", "astar.csv", "jump/result", "result"]
    assert "no other strategy ran other.scen" in merged.notes[0]


def test_joined_files_and_a_spreadsheets_changes(cli, ours):
    write_kit("mine.csv", *RIGHT)
    clean = cli("report", "r.csv", "mine.csv").stdout
    write_kit("a.csv", "0,2,1.4142136,1.41421,2.5E+03", RIGHT[1], scenario=r"C:\data\z.scen")
    write_kit("b.csv", *RIGHT[2:])
    text = "\ufeff" + Path("a.csv").read_text() + "\n" + Path("b.csv").read_text()
    Path("mine.csv").write_bytes(text.replace("\n", "\r\n").encode())
    assert cli("report", "r.csv", "mine.csv").stdout == clean


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            ["0,2,1.41421,1.41421,0.00003"],
            "line 2: time_cost must be a whole number of nanoseconds",
        ),
        (["0,2,far,1.41421,3"], "path_length must be a length"),
        (["0,2,7,7,3"], "they are different scenarios"),
        (["9,2,7,7,3"], "none of the queries"),
        ([RIGHT[0], RIGHT[0]], "experiment 0 of ../data/z.scen twice"),
        ([], "has no rows"),
    ],
)
def test_a_kits_file_that_cannot_join(cli, ours, rows, message):
    write_kit("mine.csv", *rows)
    result = cli("report", "r.csv", "mine.csv")
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_our_rows_must_be_for_the_same_question(cli, ours):
    write_kit("mine.csv", *RIGHT)
    shutil.copytree("maps", "more")
    cli("compare", "more/z.scen", "--movement", "octile", "--strategy", "jps", "-o", "s.csv")
    assert (
        "could be maps/z.scen or more/z.scen" in cli("report", "r.csv", "s.csv", "mine.csv").stderr
    )
    ours("--path")
    assert "with --movement octile" in cli("report", "r.csv", "mine.csv").stderr


def test_the_example_entry(cli, monkeypatch):
    scenario = str(EXAMPLES / "caves.map.scen")
    monkeypatch.setattr(sys, "argv", ["", "entry.csv", scenario])
    runpy.run_path(str(EXAMPLES / "outside_entry.py"), run_name="__main__")
    cli("compare", scenario, "--movement", "octile", "--strategy", "astar", "-o", "r.csv")
    assert cells(cli, "entry.csv")[3][:2] == ["entry†", "ok"]
