import csv
import dataclasses
import json
from pathlib import Path

import pytest
from PIL import Image

import mazevec as mv

MAZE = mv.parse("S#G\n...\n...")


def test_every_strategy_gets_a_full_row():
    rows = mv.compare([mv.generate("dfs", 15)], "all", repeats=2)
    assert [row.strategy for row in rows] == list(mv.STRATEGIES)
    for row in rows:
        assert (row.status, row.excess, row.steps, row.repeats) == ("ok", 0, row.optimum, 2)
        assert min(row.seconds, row.peak_bytes, row.expanded) > 0
        if row.strategy != "auto":
            assert row.expanded_unit == mv.STRATEGIES[row.strategy].expanded_unit
    compiled = {row.strategy for row in rows if row.compiled}
    assert compiled == {"auto", "detour", "flat-queue", "bidirectional", "astar", "jps", "greedy"}


def test_the_default_set_without_compiling():
    rows = mv.compare([MAZE], compile=False, repeats=1)
    assert {"queue", "wavefront", "astar"} <= {row.strategy for row in rows}
    assert not any(row.compiled for row in rows)


@pytest.mark.parametrize(
    ("search", "status", "note"),
    [
        (lambda maze: "DRRU", "ok", None),
        (lambda maze: mv.Solution(4, expanded=9), "ok", "only its count"),
        (lambda maze: mv.solve(maze, path=True), "ok", None),
        (lambda maze: "DDRRUU", "longer", None),
        (lambda maze: [(0, 0), (0, 1), (0, 2)], "wrong", "wall"),
        (lambda maze: None, "wrong", "no path"),
        (lambda maze: 4, "wrong", "a path is"),
        (lambda maze: mv.Solution(2), "wrong", "fewest is 4"),
        (lambda maze: mv.Solution(4.5), "wrong", "not a whole number"),
        (lambda maze: mv.Solution(4, path="DDRRUU"), "wrong", "its path has 6"),
        (lambda maze: 1 / 0, "error", "ZeroDivisionError"),
        (lambda maze: mv.solve(maze, budget=0), "over-budget", "budget"),
    ],
)
def test_a_users_search_is_judged_and_the_run_goes_on(search, status, note):
    mine, queue = mv.compare([MAZE], [search, "queue"], repeats=1)
    assert (mine.status, queue.status) == (status, "ok")
    assert mine.note is None if note is None else note in mine.note
    assert (mine.seconds is not None) == (status in ("ok", "longer"))


def test_what_is_left_out_is_said(cli):
    large = mv.generate("snake", 300)
    dilation, exhaustive = mv.compare([large], ["dilation", "exhaustive"], budget=10)
    assert (dilation.status, exhaustive.status) == ("skipped", "over-budget")
    cli("generate", "empty", 5, "--count", 40, "-o", "many.npz")
    with pytest.warns(UserWarning, match="4 of its 40"):
        rows = mv.compare(["many.npz", "missing.txt"], "queue", sample=4, repeats=1)
    assert [(row.index, row.status) for row in rows] == [
        (5, "ok"),
        (15, "ok"),
        (25, "ok"),
        (35, "ok"),
        (0, "error"),
    ]


@pytest.mark.usefixtures("scipy_engine")
def test_all_without_the_core():
    rows = mv.compare([MAZE], "all", repeats=1)
    assert {row.strategy for row in rows if row.status == "skipped"} == {"detour", "flat-queue"}


def test_the_command(cli):
    Path("mine_here.py").write_text("def stay(maze):\n    return [maze.start]\n")
    Path("z.map").write_text("type octile\nheight 1\nwidth 3\nmap\n...\n")
    Path("z.scen").write_text("version 1\n3 z.map 3 1 0 0 2 0 2\n")
    arguments = ["compare", "z.scen", "--generate", "dfs:9,15,rooms:20", "--repeats", 1]
    arguments += [
        "--strategy",
        "queue,astar,mine_here:stay",
        "-o",
        "rows.csv",
        "--plot",
        "chart.png",
    ]
    result = cli(*arguments)
    assert result.exit_code == 1
    assert all(
        word in result.stdout for word in ("dfs:15x15", "z.scen", "vs queue", "astar*", "1×")
    )
    assert "stay, wrong on 4 mazes" in result.stderr
    rows = list(csv.DictReader(Path("rows.csv").read_text().splitlines()))
    assert (len(rows), rows[-1]["bucket"]) == (12, "3")
    assert list(rows[0]) == [
        field.name for field in dataclasses.fields(mv.compare([MAZE], "queue")[0])
    ]
    assert "scipy" in json.loads(Path("rows.csv.meta.json").read_text())["machine"]["versions"]
    assert Image.open("chart.png").width > 500
    assert "--force" in cli(*arguments).stderr
    assert "cannot load" in cli("compare", "z.scen", "--strategy", "mine_here:gone").stderr


def test_a_failed_write_names_its_file(cli):
    resource = pytest.importorskip("resource")
    arguments = ["compare", "--generate", "dfs:9", "--seeds", 40, "--strategy", "queue"]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        result = cli(*arguments, "--repeats", 1, "-o", "rows.csv")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.exit_code, result.stderr) == (2, "mazevec: error: rows.csv: File too large\n")


def test_files_of_one_name_stay_apart(cli):
    for folder, moves in (("old", "LL"), ("new", "RR")):
        Path(folder).mkdir()
        Path(folder, "random.py").write_text(f"def search(maze): return {moves!r}")
        Path(folder, "m.txt").write_text("S.G")
    rows = mv.compare(["old/m.txt", "new/m.txt"], ["old/random.py:search", "new/random.py:search"])
    assert [row.status for row in rows] == ["wrong", "ok"] * 2
    assert {row.group for row in rows} == {"old/m.txt", "new/m.txt"}


def test_a_chart_never_replaces_an_input(cli):
    cli("generate", "dfs", 9, "-o", "m.png")
    assert cli("compare", "m.png", "--plot", "m.png").exit_code == 2
    assert mv.read("m.png") == mv.generate("dfs", 9)
