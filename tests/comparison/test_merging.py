"""`mazevec report` of several files."""

from pathlib import Path

from tests.comparison.rows import STORED, cells, chart_texts, describe, make_rows, write


def test_other_maps_and_other_strategies_join(cli):
    write(make_rows("astar", [10]), strategies=["astar"])
    write(make_rows("astar", [30], on="b"), "maps.jsonl")
    write(make_rows("mine", [5]), "mine.csv", strategies=["mine"], prepared=False)
    files = ["maps.jsonl", "mine.csv", "./r.csv"]
    lines = cells(cli, *files, "--wide")
    assert (lines[0][2:], lines[-2][2:], lines[-1][2:]) == (
        ["astar", "mine"],
        ["1×", "2.0×"],
        ["1×", ""],
    )
    result = cli("report", "r.csv", *files)
    assert (result.stderr, "differ" in result.stdout) == ("", False)


def test_differences_are_said_wherever_figures_go(cli):
    write(make_rows("astar", [10]), repeats=5, prepared=True)
    write(make_rows("mine", [5]), "s.csv", repeats=1)
    describe("r.csv", mazevec="0.5.0", cpu="Old")
    describe("s.csv", mazevec="0.5.1", cpu="New")
    result = cli("report", "r.csv", "s.csv")
    assert "the machines differ in cpu: Old in r.csv, New in s.csv" in result.stderr
    assert "the options differ in repeats: 5 in r.csv, 1 in s.csv" in result.stderr
    for shown in (result.stdout, " ".join(chart_texts(cli, "s.csv", "--chart", "time"))):
        assert "machines differ in cpu, mazevec version." in shown
        assert "options differ in prepared, repeats." in shown
    assert "Finding paths.\n" in result.stdout  # and not on prepared maps
    Path("s.csv.meta.json").unlink()
    assert "some runs are unknown" in cli("report", "r.csv", "s.csv").stdout


def test_a_figure_over_fewer_mazes_says_so(cli):
    write(make_rows("astar", [10, 20, 30]))
    write(make_rows("mine", [5]), "s.csv")
    assert [line[1] for line in cells(cli, "s.csv")[2:]] == ["ok", "1 ok, 2 not run"]
    assert cells(cli, "s.csv", "--wide")[2] == ["a", "3", "20", "5 (2 not run)"]


def test_a_second_run_of_a_strategy_stays_apart(cli):
    write(make_rows("mine", [10]))
    write(make_rows("mine", [5]), "new.csv")
    assert [(line[0], line[-1]) for line in cells(cli, "new.csv")[2:]] == [
        ("mine", "1×"),
        ("mine (new.csv)", "2.0×"),
    ]
    assert "new.csv runs mine on the same mazes again" in cli("report", "r.csv", "new.csv").stderr


def test_compiled_and_plain_times_are_never_pooled(cli):
    for name, on, compiled in (("r.csv", "a", False), ("s.csv", "b", True), ("t.csv", "c", True)):
        write(make_rows("astar", [10], on=on, compiled=compiled), name)
    assert cells(cli, "s.csv", "t.csv", "--wide")[:5] == [
        ["map", "queries", "astar", "astar (s.csv)†"],
        ["<strong>cells expanded</strong>", "", "", ""],
        ["a", "1", "10", ""],
        ["b", "1", "", "10"],
        ["c", "1", "", "10"],
    ]
    assert "s.csv runs astar compiled this time" in cli("report", "r.csv", "s.csv").stderr


def test_answers_to_different_questions_have_no_ratio(cli):
    write(make_rows("astar", [10], least_cost=4.0))
    write(make_rows("mine", [5], least_cost=2.8), "s.csv", movement="octile")
    assert [line[-1] for line in cells(cli, "s.csv")[2:]] == ["1×", ""]


def test_a_generated_maze_is_known_by_its_name(cli):
    for name, sizes, strategy in (("r.csv", "9", "queue"), ("s.csv", "7,9", "astar")):
        cli("compare", "--generate", f"dfs:{sizes}", "--strategy", strategy, "-o", name)
    _, title, _, astar, *_ = cells(cli, "s.csv", "--ratio", "expanded")
    assert title[0] == "<strong>dfs:9x9: 1 maze</strong>"
    assert any(cell.endswith("×") for cell in astar)


def test_every_stored_format_joins(cli):
    names = ["format-1/compare.jsonl", "format-2/compare.csv", "format-2/auto.csv"]
    names.append("format-3/compare.csv")
    result = cli("report", *(STORED / name for name in names), "--wide", "--plot", "c.pdf")
    assert (result.exit_code, "maze.txt" in result.stdout, "caves" in result.stdout) == (0, 1, 1)
