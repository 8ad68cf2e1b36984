"""The table usual in papers: a line per map, a column per strategy, and a section per measure."""

import statistics
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from mazevec.comparison.reporting.captions import name_ratio
from mazevec.comparison.reporting.figures import (
    SIZE_UNITS,
    TIME_UNITS,
    as_count,
    choose_unit,
    rounded,
)
from mazevec.comparison.reporting.groups import by_strategy, count_mazes, name_mazes, split_briefly
from mazevec.comparison.reporting.optimality import find_suboptimal
from mazevec.comparison.reporting.standing import find_failed
from mazevec.comparison.reporting.summary import Line, View, summarise
from mazevec.comparison.reporting.table import (
    Name,
    Section,
    Table,
    format_ratio,
    format_work,
    make_caption,
)
from mazevec.comparison.reporting.units import CELLS
from mazevec.comparison.row import Row

Formatter: TypeAlias = Callable[[Line], str]

_RESOURCES = (
    ("peak memory", "peak_bytes", SIZE_UNITS),
    ("set-up", "prepare_seconds", TIME_UNITS),
    ("kept memory", "prepare_bytes", SIZE_UNITS),
)


def make_wide_table(rows: list[Row], view: View, options: Mapping[str, Any]) -> Table:
    """Return a table with a line for each map or group. An empty section is left out."""
    members = split_briefly(rows, view.by)
    names = list(by_strategy(rows))
    groups = {
        title: {line.strategy: line for line in summarise(group, view)}
        for title, group in members.items()
    }
    every = [line for lines in groups.values() for line in lines.values()]

    def make_section(title: str, formatter: Formatter, units: list[str]) -> Section:
        body = [
            [group, as_count(count_mazes(members[group]))]
            + [formatter(lines[name]) if name in lines else "" for name in names]
            for group, lines in groups.items()
        ]
        if units:
            body.insert(0, ["unit", "", *units])
        return Section(title, body)

    sections = [make_section(*measure) for measure in _list_measures(every, names, view)]
    compiled = {line.strategy for line in every if line.compiled}
    kind = view.by or ("map" if all(row.map for row in rows) else "group")
    suboptimal = find_suboptimal(rows)
    failed = find_failed(rows)
    header = [kind, name_mazes(rows)[1]]
    header += [Name(name, name in compiled, name in suboptimal, name in failed) for name in names]
    return Table(header, 1, sections, make_caption(rows, every, view, options))


def _list_measures(
    lines: list[Line], names: list[str], view: View
) -> Iterator[tuple[str, Formatter, list[str]]]:
    """Yield each section's title, the formatter of its cells, and its columns' units if needed."""
    if any(line.expanded is not None for line in lines):
        yield _choose_work(lines, names)
    unit, formatter = _choose_scale(lines, "seconds", TIME_UNITS)
    yield f"time ({unit})", _with_misses(formatter), []
    if any(line.ratio for line in lines if line.strategy != view.baseline):
        yield name_ratio(view), _with_misses(format_ratio), []
    if any(line.worst_ratio for line in lines):
        yield "worst cost ratio", _format_worst, []
    for title, measure, units in _RESOURCES:
        if any(getattr(line, measure) is not None for line in lines):
            unit, formatter = _choose_scale(lines, measure, units)
            yield f"{title} ({unit})", formatter, []


def _choose_work(lines: list[Line], names: list[str]) -> tuple[str, Formatter, list[str]]:
    """Describe the section on work. A column's unit is at its top, or if it varies in each cell."""
    units = {n: {line.unit for line in lines if line.strategy == n and line.unit} for n in names}

    def formatter(line: Line) -> str:
        return format_work(line) if len(units[line.strategy]) > 1 else as_count(line.expanded)

    if all(own <= {CELLS} for own in units.values()):
        return "cells expanded", _with_misses(formatter), []
    heads = ["varies" if len(own) > 1 else "".join(own) for own in units.values()]
    return "expanded", _with_misses(formatter), heads


def _choose_scale(
    lines: list[Line], measure: str, units: dict[str, float]
) -> tuple[str, Formatter]:
    """Return one unit for a measure of all the lines, and a function that writes it."""
    values = [getattr(line, measure) for line in lines]
    unit = choose_unit(statistics.median_low(list(filter(None, values)) or [1]), units)

    def formatter(line: Line) -> str:
        value = getattr(line, measure)
        return "" if value is None else rounded(value / units[unit])

    return unit, formatter


def _format_worst(line: Line) -> str:
    return f"{line.worst_ratio or 1:.3f}" if line.worst_ratio or line.seconds else ""


def _with_misses(formatter: Formatter) -> Formatter:
    """Wrap a formatter, so that a figure that leaves out some mazes says how many and why."""

    def format_all(line: Line) -> str:
        misses = {name: n for name, n in line.statuses.items() if name not in ("ok", "longer")}
        counts = ", ".join(f"{n:,} {name}" for name, n in misses.items())
        return f"{formatter(line)} ({counts})".lstrip() if counts else formatter(line)

    return format_all
