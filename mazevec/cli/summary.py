"""Showing rows as a table, a chart and notes, for `mazevec compare` and `mazevec report`."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import click

from mazevec.cli.terminal import note, plural
from mazevec.comparison.reporting.chart import draw_chart
from mazevec.comparison.reporting.groups import maze_of
from mazevec.comparison.reporting.markup import MARKUPS, on_one_line
from mazevec.comparison.reporting.summary import View, choose_baseline
from mazevec.comparison.reporting.table import make_table
from mazevec.comparison.reporting.units import find_unit
from mazevec.comparison.reporting.wide import make_wide_table
from mazevec.comparison.row import Row
from mazevec.files import replacing


def present(
    rows: list[Row],
    view: View,
    options: Mapping[str, Any],
    plot: str | None,
    charts: Sequence[str],
    markup: str = "text",
) -> None:
    """Draw the chart, print the table, then add notes on what failed or was left out."""
    view = view._replace(baseline=view.baseline or choose_baseline(rows))
    try:
        if plot:  # first, since a closed pipe ends the command
            with replacing(plot) as out:
                draw_chart(rows, view, charts, out, plot[-3:].lower())
    finally:
        if rows:
            make = make_wide_table if view.wide else make_table
            table = MARKUPS[markup](make(rows, view, options))
            click.echo(_replace_unencodable(sys.stdout.encoding or "utf-8", table), nl=False)
        _write_notes(rows, view)


def _replace_unencodable(encoding: str, text: str) -> str:
    """Replace the signs that an encoding lacks with ASCII."""
    for sign, letter in (("µ", "u"), ("×", "x"), ("†", "+"), ("‡", "!"), ("§", "~")):
        if not sign.encode(encoding, "ignore"):
            text = text.replace(sign, letter)
    return text


def _write_notes(rows: list[Row], view: View) -> None:
    """Write a note for each kind of problem. Strategies with the same problem share one."""
    noted = defaultdict(list)
    for row in rows:
        if row.note:
            noted[row.strategy, row.status].append(row)
    remarks = defaultdict(list)
    for (strategy, status), (first, *others) in noted.items():
        mazes = plural(len(others) + 1, "maze")
        remarks[f"{status} on {mazes}, first {first.source}: {first.note}"].append(strategy)
    for remark, strategies in remarks.items():
        note(on_one_line(", ".join([*strategies, remark])))
    if differing := {maze_of(row): row for row in rows if row.published_agrees is False}:
        first = next(iter(differing.values()))
        note(
            f"the published length differs on {plural(len(differing), 'maze')}, first "
            f"{on_one_line(first.source)} at index {first.index}: it is {first.published}, "
            f"but the least cost is {first.least_cost}"
        )
    if view.ratio == "expanded" and not find_unit(r for r in rows if r.strategy == view.baseline):
        note(on_one_line(f"{view.baseline} counts no work for --ratio; choose another --baseline"))
    if view.by == "bucket" and all(row.bucket is None for row in rows):
        note("--by bucket changed nothing: only the rows of scenarios have buckets")
