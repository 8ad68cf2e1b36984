"""`mazevec report --wide`."""

import dataclasses

from tests.comparison.rows import cells, chart_texts, make_rows, write


def sections(cli, *arguments):
    header, *lines = cells(cli, "--wide", *arguments)
    found = {"": header}
    for line in lines:
        if line[0].startswith("<strong>"):
            found[line[0][8:-9]] = section = []
        else:
            section.append(line)
    return found


def two_maps():
    return [
        *make_rows("astar", [100, 200, 300]),
        *make_rows("jps", [1, 2, 3], "jump points", compiled=True, prepare_seconds=2e-5),
        *make_rows("astar", [4000], on="b"),
        *make_rows("jps", [400], "jump points", on="b", compiled=True, prepare_seconds=4e-5),
    ]


def test_a_line_a_map_and_a_column_a_strategy(cli):
    write(two_maps())
    assert sections(cli) == {
        "": ["map", "queries", "astar", "jps†"],
        "expanded": [
            ["unit", "", "cells", "jump points"],
            ["a", "3", "200", "2"],
            ["b", "1", "4,000", "400"],
        ],
        "time (ms)": [["a", "3", "200", "2.0"], ["b", "1", "4,000", "400"]],
        "speed-up over astar": [["a", "3", "1×", "100×"], ["b", "1", "1×", "10×"]],
        "set-up (µs)": [["a", "3", "", "20"], ["b", "1", "", "40"]],
    }
    pooled = sections(cli, "--ratio", "expanded", "--by", "family", "--stat", "mean")
    assert pooled["work relative to astar"] == [["files", "4", "1×", "0.088×‡"]]


def test_a_unit_that_changes_down_a_column(cli):
    write(make_rows("auto", [5], "words") + make_rows("auto", [7], on="b"))
    assert [line[-1] for line in sections(cli)["expanded"]] == ["varies", "5 words", "7"]


def test_misses_and_longer_paths_are_shown(cli):
    right, wrong = make_rows("mine", [10, 20], status="longer", cost_ratio=1.25)
    wrong = dataclasses.replace(wrong, status="wrong", seconds=None, cost_ratio=1.5)
    skipped = make_rows("mine", [1], on="b", status="skipped", seconds=None)
    write([*make_rows("astar", [30, 50]), right, wrong, *skipped])
    found = sections(cli)
    assert found["cells expanded"] == [
        ["a", "2", "40", "10 (1 wrong)"],
        ["b", "1", "", "(1 skipped)"],
    ]
    assert found["worst cost ratio"] == [["a", "2", "1.000", "1.500"], ["b", "1", "", ""]]


def test_a_chart_says_that_it_leaves_misses_out(cli):
    right, other = make_rows("mine", [10, 20])
    wrong = dataclasses.replace(other, status="wrong", seconds=None)
    for last in (other, wrong):
        write([*make_rows("astar", [30, 50]), right, last])
        said = "Not every strategy was timed on every query." in " ".join(
            chart_texts(cli, "--wide")
        )
        assert said == (last is wrong)


def test_labels_that_would_touch_are_thinned(cli):
    write(make_rows("s", [1000], on="a map with quite a long name") + make_rows("s", [10**7]))
    marks = [text for text in chart_texts(cli, "--wide", "--chart", "work") if ",000" in text]
    assert 2 <= len(marks) <= 3


def test_the_chart_has_a_row_a_map(cli):
    write(two_maps() + make_rows("_$mine$", [9], on="b"))
    texts = chart_texts(cli, "--wide")
    assert [texts.count(name) for name in ("a", "b", "jps†", "_$mine$ (partial)")] == [2, 2, 2, 3]
