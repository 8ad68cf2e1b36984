"""Suboptimal strategies are marked, and charts set their paths and memory against time."""

import pytest
from matplotlib.figure import Figure

from mazevec.comparison.reporting.groups import by_strategy
from mazevec.comparison.reporting.panels import Style
from mazevec.comparison.reporting.standing import find_standing
from mazevec.comparison.reporting.trade_offs import draw_trade_off
from tests.comparison.rows import cells, chart_texts, make_rows, write


def lineup():
    def kept(seconds, size):
        return {"prepare_seconds": seconds, "prepare_bytes": size}

    return [
        *make_rows("astar", [100, 300], cost_ratio=1.0),
        *make_rows("table", [20, 20], cost_ratio=1.0, **kept(5.0, 10**6)),
        *make_rows("bloated", [50, 50], status="longer", cost_ratio=1.5, **kept(1.0, 10**8)),
        *make_rows("quick", [1, 3], status="longer", cost_ratio=5.2, **kept(9.0, None)),
    ]


@pytest.mark.parametrize("flags", [[], ["--wide"]])
@pytest.mark.parametrize("chart", ["time", "work", "speed-up", "cost", "memory"])
def test_every_chart_marks_the_suboptimal(cli, chart, flags):
    write(lineup())
    texts = chart_texts(cli, "--chart", chart, *flags)
    assert {"quick§", "bloated§", "table"} <= {*texts}
    assert "5.200× for quick" in " ".join(texts)


@pytest.mark.parametrize("flags", [[], ["--wide"]])
def test_every_table_marks_the_suboptimal(cli, flags):
    write(lineup())
    shown = {cell for line in cells(cli, *flags) for cell in line}
    assert {"quick§", "bloated§", "table", "astar"} <= shown
    text = cli("report", "r.csv", *flags).stdout
    assert ("quick§" in text, "§ is suboptimal" in text) == (True, True)
    latex = cli("report", "r.csv", "--format", "latex", *flags).stdout
    assert r"quick\textsuperscript{\S}" in latex


def test_rows_with_only_steps_are_marked_too(cli):
    write(make_rows("greedy", [1], status="longer", steps=30, optimum=20))
    assert "1.500× for greedy" in cli("report", "r.csv").stdout


@pytest.mark.parametrize(
    ("kind", "front"),
    [
        ("cost", ["quick", "table"]),
        ("set-up", ["quick", "table", "bloated", "astar"]),
        ("kept", ["table", "astar"]),
    ],
)
def test_the_pareto_front(kind, front):
    panel = Figure().subplots()
    styled = {Style(name, "k", "o"): rows for name, rows in by_strategy(lineup()).items()}
    draw_trade_off(panel, styled, find_standing(lineup(), []), kind, "median")
    names = panel.get_legend().get_texts()
    assert [name.get_text() for name in names if name.get_fontweight() == "bold"] == front
    seconds = {"quick": 0.002, "table": 0.02, "bloated": 0.05, "astar": 0.2}
    assert panel.lines[-1].get_xdata()[1:-1] == pytest.approx([seconds[name] for name in front])


def test_the_memory_chart_needs_a_set_up(cli):
    write(make_rows("astar", [1]))
    assert "--prepared" in cli("report", "r.csv", "--plot", "c.png", "--chart", "memory").stderr


def test_the_wide_table_has_memory(cli):
    write(make_rows("mine", [1], peak_bytes=3000, prepare_seconds=1.0, prepare_bytes=2 * 10**6))
    assert [line[0][8:-9] or line[-1] for line in cells(cli, "--wide")[-6:]] == [
        *("peak memory (kB)", "3.0"),
        *("set-up (s)", "1"),
        *("kept memory (MB)", "2.0"),
    ]


@pytest.mark.parametrize("flags", [[], ["--wide"]])
def test_no_search_of_the_users_is_left_out(cli, flags):
    built_in = ["queue", "auto", "astar", "greedy"]
    own = ["jps", *(f"mine {k}" for k in range(7))]  # a user may take a built-in strategy's name
    rows = []
    for at, name in enumerate([*built_in, *own]):
        rows += make_rows(name, [at + 1] * 2, origin="user" if name in own else "built-in")
    write(rows + make_rows("broken", [1], status="error", seconds=None, origin="user"))
    texts = chart_texts(cli, "--chart", "time", *flags)
    assert ({*own, "queue"} <= {*texts}, "astar" in texts) == (True, False)
    assert "no valid run to show for broken" in " ".join(texts)
