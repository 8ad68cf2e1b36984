"""`mazevec report`: tables and charts from stored rows."""

import csv
import json
import pickle
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from mazevec.comparison.row import Row
from mazevec.comparison.stored import read_rows
from mazevec.results.meta import write_meta
from tests.comparison.rows import COLUMNS, STORED, cells, describe, write

ODD_NAMES = [r"[a]_b & 50% #1 $x$ {\bad}", "*b* `c` |d| <i>e</i> ~^", '=[x](y) -- "ε"', "[red]z"]


def store(times, name="r.csv", **columns):
    """`times` has the seconds of each strategy, maze by maze; `columns` a value for each maze."""
    rows = [
        Row(
            **{"group": "a.scen", "source": "a.scen", "index": at, "status": "ok"}
            | {"strategy": strategy, "seconds": seconds, "expanded": round(seconds * 1000)}
            | {"expanded_unit": "cells"}
            | {column: values[at] for column, values in columns.items()}
        )
        for strategy, own in times.items()
        for at, seconds in enumerate(own)
    ]
    write(rows, name)
    return rows


def test_the_statistic_is_chosen_and_named(cli):
    store({"a": [1, 2, 9], "b": [0.5, 0.5, 1]})
    assert cells(cli)[2:] == [
        ["a", "ok", "2,000", "2.0 s", "1×"],
        ["b", "ok", "500", "500 ms", "4.0× [2.0, 9.0]"],
    ]
    assert cells(cli, "--stat", "mean")[3] == ["b", "ok", "667", "667 ms", "6.0× [2.0, 9.0]"]
    assert "Figures are medians" in cli("report", "r.csv").stdout
    assert "Figures are means" in cli("report", "r.csv", "--stat", "mean").stdout


def test_the_interval_is_seeded_paired_and_narrows_with_more_mazes(cli):
    def interval(count):
        slow = [10.0 ** (k % 5) for k in range(count)]
        store({"a": slow, "b": [time / (20 + 7 * k % 61) for k, time in enumerate(slow)]})
        assert cells(cli) == cells(cli)
        middle, low, high = map(float, re.findall(r"[\d.]+", cells(cli)[3][-1]))
        assert 20 < low < middle < high < 80
        return high - low

    assert interval(400) < interval(16) / 2


def test_the_baseline(cli):
    store({"a": [1], "dijkstra": [4], "queue": [8]})
    assert [line[-1] for line in cells(cli)] == ["vs queue", "", "8.0×", "2.0×", "1×"]
    assert cells(cli, "--strategy", "a,dijkstra")[0][-1] == "vs dijkstra"
    chosen = cells(cli, "--baseline", "a", "--strategy", "queue")
    assert [(line[0], line[-1]) for line in chosen[2:]] == [("a", "1×"), ("queue", "0.12×")]
    assert "choose from a, dijkstra, queue" in cli("report", "r.csv", "--baseline", "b").stderr


def test_a_wrong_baseline_is_refused_before_the_run(cli):
    result = cli("compare", "--generate", "dfs:9", "--baseline", "dijkstra", "-o", "r.csv")
    assert (result.exit_code, Path("r.csv").exists()) == (2, False)


@pytest.mark.parametrize(
    ("by", "titles"),
    [
        ("bucket", ["bucket 2: 2 queries", "bucket 10: 1 query"]),
        ("map", ["dao/a.map: 1 query", "b.map: 1 query", "city/a.map: 1 query"]),
        ("family", ["dao: 2 queries", "city: 1 query"]),
    ],
)
def test_grouping(cli, by, titles):
    store({"a": [1, 2, 3]}, bucket=[10, 2, 2], map=["dao/a.map", "dao/b.map", "city/a.map"])
    assert [line[0] for line in cells(cli, "--by", by)[1::2]] == [
        f"<strong>{title}</strong>" for title in titles
    ]


def test_set_up_counts_once_a_map(cli):
    store({"a": [1] * 4}, map=["m", "m", "m", "n"], prepare_seconds=[2, 2, 2, 10])
    assert cells(cli, "--stat", "mean")[2][-1] == "6.0 s"


def test_names_stay_text(cli):
    store({name: [1, 2] for name in [*ODD_NAMES, "two\nlines\x1b[0m"]}, bucket=[0, 1])
    shown = [*ODD_NAMES, r"two\nlines\x1b[0m"]
    assert [line[0] for line in cells(cli)[2:]] == shown
    text = cli("report", "r.csv", "--plot", "c.svg").stdout
    assert all(name in text for name in shown)
    assert "<!-- *b* `c` |d| &lt;i&gt;e&lt;/i&gt; ~^ -->" in Path("c.svg").read_text("utf-8")
    latex = cli("report", "r.csv", "--format", "latex").stdout
    assert "\n" + r"{}[a]\_b \& 50\% \#1 \$x\$ \{\textbackslash{}bad\} & ok" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(cli):
    store({name: [1e-5] * 9 for name in ODD_NAMES}, bucket=range(9), compiled=[True] * 9)
    short, long = (
        cli("report", "r.csv", "--format", "latex", "--by", by).stdout for by in ("map", "bucket")
    )
    short += cli("report", "r.csv", "--format", "latex", "--wide", "--ratio", "expanded").stdout
    assert ("begin{table*}" in short, "begin{longtable}" in long) == (True, True)
    head = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    Path("p.tex").write_text("\n".join([head, short, long, r"\end{document}"]), "utf-8")
    run = subprocess.run(["pdflatex", "-interaction=nonstopmode", "p.tex"], capture_output=True)
    assert run.returncode == 0, run.stdout


def test_a_narrow_terminal_loses_nothing(cli, monkeypatch):
    store({"a long name": [1, 2], "b": [3, 5]}, peak_bytes=[10**6] * 2)
    wide = cli("report", "r.csv").stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "45")
    narrow = cli("report", "r.csv").stdout
    assert set(wide.split()) - set(narrow.split()) == {max(wide.split(), key=len)}  # the rule
    assert max(len(line) for line in narrow.splitlines() if line.startswith(" ")) <= 45


def test_a_chart_has_few_lines_and_every_spread(cli):
    times = {f"s{k}": [k + 1, 2 * k + 2] for k in range(9)}
    store(times, bucket=[0, 1], origin=["built-in"] * 2)

    def named(*arguments):
        result = cli("report", "r.csv", "--plot", "c.svg", *arguments)
        return re.findall(r"<!-- (s\d) -->", Path("c.svg").read_text("utf-8")), result.stderr

    lines, said = named("--chart", "time")
    assert (len(lines), "s0" in lines, "lines for 6 of 9" in said) == (6, True, True)
    assert named("--chart", "speed-up") == ([f"s{k}" for k in range(1, 9)], "")
    assert "needs --plot" in cli("report", "r.csv", "--chart", "time").stderr


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
def test_the_report_repeats_what_compare_said(cli, name):
    said = cli("compare", "--generate", "dfs:9", "--seeds", 3, "--repeats", 2, "-o", name).stdout
    describe(name, mazevec="0.5.0")
    assert cli("report", name).stdout == said
    assert json.loads(Path(f"{name}.meta.json").read_text())["format"] == 3
    rows = store({name: [1.5] for name in ODD_NAMES}, name, compiled=[False], cost=[-1.0])
    assert read_rows(name)[0] == rows


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("format-1/compare.jsonl", ["maze.txt: 1 maze", "30 µs", "5.7 kB"]),
        ("format-2/compare.csv", ["weighted A* (1.5)", "set-up", "length on 3 of 3"]),
        ("format-3/compare.csv", ["greedy*§", "kept", "length on 3 of 3"]),
    ],
)
def test_stored_formats_open(cli, name, shown):
    result = cli("report", STORED / name, "--plot", "c.pdf")
    assert (result.exit_code, [text for text in shown if text not in result.stdout]) == (0, [])
    assert Path("c.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["format-2/compare.csv", "format-3/compare.csv"])
def test_columns_are_only_ever_added(name):
    stored = next(csv.reader((STORED / name).read_text().splitlines()))
    assert COLUMNS[: len(stored)] == stored


def test_a_released_rows_pickle_loads():
    row = pickle.loads((STORED / "pickles/0.1.0.pickle").read_bytes())["row"]
    assert (row.status, row.peak_bytes, row.cost, row.prepare_bytes) == ("ok", 5692, None, None)


def test_a_file_that_a_spreadsheet_saved_again(cli):
    store({"a": [1, 2]}, compiled=[True, True])
    clean = cli("report", "r.csv").stdout
    text = Path("r.csv").read_text().replace("True", "TRUE").replace("\n", ",mine\r\n")
    Path("r.csv").write_bytes(b"\xef\xbb\xbf" + text.rstrip().encode())
    assert cli("report", "r.csv").stdout == clean


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
def test_a_torn_last_row_and_a_lost_description_are_said(cli, name):
    store({"a": [1, 2, 3]}, name)
    Path(name).write_bytes(Path(name).read_bytes()[:-12])
    Path(f"{name}.meta.json").unlink()
    result = cli("report", name)
    assert (result.exit_code, "2 mazes" in result.stdout) == (0, True)
    assert ("unfinished" in result.stderr, "is missing" in result.stderr) == (True, True)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace(",", ";").encode(), "line 1: expected a header"),
        (lambda text: text.replace("2.5", "soon").encode(), "line 3: seconds cannot be 'soon'"),
        (lambda text: text.replace("2.5", "-1").encode(), "seconds cannot be '-1'"),
        (lambda text: text.replace("2.5", "2,5").encode(), "line 3: the row has"),
        (lambda text: text.replace(",ok,", ",fine,").encode(), "status cannot be 'fine'"),
        (lambda text: text.encode("utf-16"), "not UTF-8"),
        (lambda text: b"", "has no rows"),
    ],
)
def test_damage_is_named(cli, damage, message):
    store({"a": [1, 2.5, 3]})
    Path("r.csv").write_bytes(damage(Path("r.csv").read_text()))
    result = cli("report", "r.csv")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_other_results_are_refused(cli):
    assert "results of `batch`" in cli("report", STORED / "format-1/batch.csv").stderr
    store({"a": [1]})
    write_meta("r.csv", {"format": 99, "command": "compare"})
    assert "newer mazevec" in cli("report", "r.csv").stderr
