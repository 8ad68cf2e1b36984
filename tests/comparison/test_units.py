"""No table, ratio or chart hides what was counted, or what was compiled."""

import shutil
from pathlib import Path

import pytest

import mazevec as mv
from mazevec.comparison.stored import read_rows
from tests.comparison.rows import STORED, cells, chart_texts, describe, make_rows, write
from tests.engines import needs_core

ASTAR = make_rows("astar", [100, 200])


@needs_core
def test_a_row_has_the_unit_that_its_search_counted():
    kinds = [("caves", "straight"), ("caves", "octile"), ("random35", "king"), ("dfs", "king")]
    made = [(mv.generate(kind, 201), movement) for kind, movement in kinds]
    mazes = [mv.Maze(maze.walls, maze.start, maze.goal, movement=how) for maze, how in made]
    rows = mv.compare(mazes, "auto", repeats=1)
    assert [row.expanded_unit for row in rows] == ["cells", "jump points", "words", "mixed"]


@pytest.mark.parametrize(
    ("unit", "work", "ratio"),
    [
        ("cells", "30", "0.20×"),
        ("words", "30 words", "0.20×‡"),
        ("mixed", "30 (mixed units)", "0.20×‡"),
        (["cells", "words"], "30 (mixed units)", "0.20×‡"),
        (None, "30 (unknown unit)", "0.20×‡"),
    ],
)
def test_a_table_names_units(cli, unit, work, ratio):
    write(ASTAR + make_rows("auto", [20, 40], unit))
    header, _, _, line = cells(cli, "--ratio", "expanded")
    assert (header[-1], line[2], line[-1].replace(" [0.20, 0.20]", "")) == (
        "work vs astar",
        work,
        ratio,
    )
    said = cli("report", "r.csv", "--ratio", "expanded").stdout
    assert ("different units" in said, "unless another unit" in said) == (unit != "cells",) * 2


@pytest.mark.parametrize(("unit", "unlike"), [("words", False), ("mixed", True), (None, True)])
def test_only_a_known_unit_is_like_itself(cli, unit, unlike):
    write(make_rows("a", [10], unit) + make_rows("b", [5], unit))
    ratios = [line[-1] for line in cells(cli, "--ratio", "expanded")[2:]]
    assert ratios == ["1×", "0.50×" + "‡" * unlike]


def test_work_over_a_baseline_that_counts_none(cli):
    write([*make_rows("peer", [1], expanded_unit=None, seconds=1), *ASTAR])
    Path("r.csv").write_text(Path("r.csv").read_text().replace("peer,ok,,,,1,", "peer,ok,,,,,"))
    result = cli("report", "r.csv", "--ratio", "expanded", "--baseline", "peer")
    assert "peer counts no work" in result.stderr


@pytest.mark.parametrize("flags", [[], ["--wide"]])
def test_a_chart_names_units(cli, flags):
    write(ASTAR + make_rows("auto", [20, 40], ["cells", "words"]))
    texts = chart_texts(cli, "--ratio", "expanded", *flags)
    assert {"auto", "auto (mixed units)", "auto (mixed units)‡"} <= {*texts}
    assert "work relative to astar, query by query" in texts
    assert "‡ marks a ratio of different units" in " ".join(texts)


@pytest.mark.parametrize("described", [True, False])
def test_an_earlier_releases_auto_has_no_known_unit(cli, described):
    shutil.copy(STORED / "format-2/auto.csv", "r.csv")  # "ours" is `auto` under another name
    if described:
        shutil.copy(STORED / "format-2/auto.csv.meta.json", "r.csv.meta.json")
    assert [(line[0], line[3]) for line in cells(cli)[2:]] == [
        ("astar†", "187"),
        ("jps†", "10 jump points"),
        ("auto†", "6 (unknown unit)"),
        ("ours†", "6 (unknown unit)"),
    ]


@pytest.mark.parametrize(
    ("release", "unit"), [("0.4.0", None), ("0.5.0", "cells"), ("0.10.1", "cells")]
)
def test_the_release_tells_whether_cells_are_true(cli, release, unit):
    write(make_rows("auto", [5]))
    describe("r.csv", mazevec=release)
    assert read_rows("r.csv").rows[0].expanded_unit == unit


@pytest.mark.parametrize("compile", [True, False])
def test_a_caption_says_that_compiling_was_off(cli, compile):
    write(ASTAR, compile=compile)
    assert ("in plain Python" in cli("report", "r.csv").stdout) != compile


@pytest.mark.parametrize(("baseline", "warned"), [("plain", True), ("fast", False), ("own", False)])
def test_a_plain_baseline_is_said(cli, baseline, warned):
    how = {"plain": False, "fast": True, "own": None}
    write([row for name in how for row in make_rows(name, [1, 2], compiled=how[name])])
    texts = chart_texts(cli, "--baseline", baseline, "--chart", "speed-up")
    table = cli("report", "r.csv", "--baseline", baseline).stdout
    assert ("is plain Python" in " ".join(texts), "is plain Python" in table) == (warned, warned)
    assert ("fast†" in " ".join(texts), "† ran compiled" in " ".join(texts)) == (True, True)
