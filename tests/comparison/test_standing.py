"""A strategy gains nothing by failing or giving up, and does not change how the others look."""

from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from tests.comparison.rows import cells, chart_texts, make_rows, write

KIT_HEADER = "map,scen,experiment_id,path_size,path_length,ref_length,time_cost"
MISSES = {
    "wrong": ("(failed)", "quitter was wrong on 2 of 3 queries"),
    "error": ("(failed)", "quitter crashed on 2 of 3 queries"),
    "over-budget": ("(partial)", "quitter (2 over-budget)"),
    "skipped": ("(partial)", "quitter (2 skipped)"),
    "not run": ("(partial)", "quitter (2 not run)"),
}


def lineup(miss):
    """Return a quick search that answers only the easy query, and two that answer all three."""
    common = {"rows": 9, "cols": 9, "prepare_seconds": 1.0, "prepare_bytes": 1000}
    easy, *hard = make_rows("quitter", [1, 1, 1], **common)
    missed = [] if miss == "not run" else [replace(row, status=miss, seconds=None) for row in hard]
    *exact, longer = make_rows("greedy", [5, 50, 60], **common)
    longer = replace(longer, status="longer", cost_ratio=1.6)
    return [easy, *missed, *make_rows("astar", [10, 200, 300], **common), *exact, longer]


@pytest.fixture
def panels(cli, monkeypatch):
    """Return a function that runs `report` and returns the panels of its chart."""

    def draw(*arguments):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        result = cli("report", "r.csv", "--plot", "c.png", *arguments)
        assert result.exit_code == 0, result.stderr
        return figures[0].axes

    return draw


def front_of(panel):
    names = panel.get_legend().get_texts()
    return [name.get_text() for name in names if name.get_fontweight() == "bold"]


def points_of(panel):
    return [tuple(line.get_xydata()[0].round(6)) for line in panel.lines]


@pytest.mark.parametrize("miss", MISSES)
def test_a_quitter_wins_nothing_and_hides_nothing(panels, miss):
    write(lineup(miss))
    charts = ["--chart", "cost", "--chart", "memory", "--chart", "speed-up"]
    cost, set_up, kept, speed_up = panels(*charts)
    assert front_of(cost) == ["greedy§", "astar"]
    assert front_of(set_up) == front_of(kept) == ["greedy§"]
    assert {(0.05, 1.2), (0.05, 1.6), (0.2, 1.0)} <= {*points_of(cost)}
    ranked = [label.get_text() for label in speed_up.get_yticklabels()]
    assert ranked == ["greedy§", f"quitter {MISSES[miss][0]}"]
    assert speed_up.get_xlabel().startswith("speed-up over astar,")


@pytest.mark.parametrize("miss", MISSES)
def test_every_panel_marks_a_quitter(cli, miss):
    write(lineup(miss))
    mark, explanation = MISSES[miss]
    flags = [f"--chart={kind}" for kind in ("time", "work", "speed-up", "cost", "memory")]
    texts = chart_texts(cli, *flags, *(["--wide"] if miss in ("wrong", "skipped") else []))
    assert (texts.count(f"quitter {mark}"), texts.count("quitter")) == (6, 0)
    assert explanation in " ".join(texts)


@pytest.mark.parametrize("miss", ["wrong", "error"])
@pytest.mark.parametrize("flags", [[], ["--wide"]])
@pytest.mark.parametrize("markup", ["text", "markdown", "latex"])
def test_every_table_marks_the_failed(cli, markup, flags, miss):
    write(lineup(miss))
    table = cli("report", "r.csv", "--format", markup, *flags).stdout
    assert "quitter (failed)" in table
    assert MISSES[miss][1] in table


def test_failing_counts_on_every_map_and_giving_up_only_on_its_own(panels):
    other = make_rows("quitter", [1], on="b") + make_rows("astar", [9], on="b")
    for miss, winner in (("wrong", "astar"), ("skipped", "quitter")):
        write(lineup(miss) + other)
        assert front_of(panels("--chart", "cost")[1]) == [winner]


@pytest.mark.parametrize("miss", ["wrong", "over-budget"])
def test_the_fastest_line_is_not_a_quitters(cli, miss):
    rows = [replace(row, origin="built-in") for row in lineup(miss)]
    for k in range(4):
        rows += make_rows(f"mine {k}", [900] * 3, origin="user")
    write(rows)
    texts = chart_texts(cli, "--chart", "time")
    assert "greedy§" in texts
    assert f"quitter {MISSES[miss][0]}" not in texts


def test_a_quitter_is_the_baseline_only_by_choice(cli):
    write(lineup("wrong"))
    assert cells(cli)[0][-3] == "vs astar"
    warning = "Ratios cover only the queries on which quitter was timed."
    assert warning in cli("report", "r.csv", "--baseline", "quitter").stdout
    assert warning in " ".join(chart_texts(cli, "--baseline", "quitter"))


def test_a_maze_that_cannot_be_read_counts_against_nobody(cli, panels):
    Path("good.txt").write_text("S.\n.G\n", "utf-8")
    Path("bad.txt").write_text("S.\nS.\n", "utf-8")
    table = cli("compare", "good.txt", "bad.txt", "--strategy", "astar", "-o", "r.csv").stdout
    assert ("error" in table, "(failed)" in table) == (True, False)
    assert front_of(panels("--chart", "cost")[0]) == ["astar"]


def test_giving_up_on_a_whole_map_does_not_drop_it(panels):
    rows = make_rows("astar", [1]) + make_rows("astar", [1], on="b", status="skipped", seconds=None)
    write([replace(row, least_cost=5.0, published=5.0) for row in rows])
    lines = [KIT_HEADER, *(f"{on}.map,{on}.map.scen,0,2,5,5,9000000" for on in "ab"), ""]
    Path("entry.csv").write_text("\n".join(lines), "utf-8")
    assert front_of(panels("entry.csv", "--wide", "--chart", "cost")[0]) == ["entry†"]


def test_an_entrys_longer_paths_show_at_their_ratio(panels):
    lengths = [0.0, 10.0, 20.0]
    rows = zip(make_rows("astar", [1, 2, 3]), lengths, strict=True)
    write([replace(row, least_cost=length, published=length) for row, length in rows])
    for name, factor in (("loose", 1.3), ("short", 0.5)):
        lines = [KIT_HEADER]
        lines += [f"a.map,a.map.scen,{k},2,{factor * n},{n},1000" for k, n in enumerate(lengths)]
        # A scenario that only the entries ran does not make astar partial.
        lines += [f"b.map,b.map.scen,{k},2,5,5,9000" for k in range(4)]
        Path(f"{name}.csv").write_text("\n".join([*lines, ""]), "utf-8")
    (cost,) = panels("loose.csv", "short.csv", "--wide", "--chart", "cost")
    assert front_of(cost) == ["loose†§", "astar"]
    assert (1e-6, 1.3) in points_of(cost)
