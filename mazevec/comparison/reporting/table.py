"""The contents of a comparison's table, as plain text that `markup` then lays out."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Self

from mazevec.comparison.reporting import captions
from mazevec.comparison.reporting.figures import as_count, as_ratio, as_size, as_time, rounded
from mazevec.comparison.reporting.groups import make_title, split
from mazevec.comparison.reporting.optimality import describe_suboptimal, find_suboptimal
from mazevec.comparison.reporting.standing import describe_failed, find_failed
from mazevec.comparison.reporting.summary import Line, View, summarise
from mazevec.comparison.reporting.units import CELLS, MIXED, UNKNOWN
from mazevec.comparison.row import Row


class Name(str):
    """A strategy's name, which says how it is to be marked. Each markup has its own signs."""

    compiled: bool
    suboptimal: bool
    failed: bool

    def __new__(cls, text: str, compiled: bool, suboptimal: bool, failed: bool) -> Self:
        name = super().__new__(cls, text)
        name.compiled = compiled
        name.suboptimal = suboptimal
        name.failed = failed
        return name


class Section(NamedTuple):
    title: str
    lines: list[list[str]]


class Table(NamedTuple):
    header: list[str]
    text_columns: int  # the number of leading columns that hold text; the rest hold figures
    sections: list[Section]
    caption: list[str]  # its sentences


def make_table(rows: list[Row], view: View, options: Mapping[str, Any]) -> Table:
    """Give each group a section, with one line per strategy. An empty column is left out."""
    members = split(rows, view.by)
    groups = {name: summarise(group, view) for name, group in members.items()}
    suboptimal = find_suboptimal(rows)
    failed = find_failed(rows)
    cells = {
        name: [_cells(line, view, suboptimal, failed) for line in lines]
        for name, lines in groups.items()
    }
    every = [line for lines in cells.values() for line in lines]
    header = [column for column in every[0] if any(line[column] for line in every)]
    sections = [
        Section(make_title(name, members[name]), [[line[key] for key in header] for line in lines])
        for name, lines in cells.items()
    ]
    all_lines = [line for lines in groups.values() for line in lines]
    return Table(header, 2, sections, make_caption(rows, all_lines, view, options))


def make_caption(
    rows: list[Row], lines: Sequence[Line], view: View, options: Mapping[str, Any]
) -> list[str]:
    """Return the caption's sentences. `options` are those of the run."""
    return [
        *captions.describe_task(options),
        *captions.describe_figures(rows, lines, view),
        *captions.describe_published(rows),
        *captions.describe_baseline(rows, view),
        *view.caveats,
        *describe_failed(rows),
        *describe_suboptimal(find_suboptimal(rows)),
    ]


def format_work(line: Line) -> str:
    count = as_count(line.expanded)
    if line.unit in (None, CELLS):
        return count
    return f"{count} ({line.unit})" if line.unit in (MIXED, UNKNOWN) else f"{count} {line.unit}"


def format_ratio(line: Line) -> str:
    interval = " [{}, {}]".format(*map(rounded, line.interval)) if line.interval else ""
    mark = captions.UNLIKE if line.unlike else ""
    return as_ratio(line.ratio) + interval + mark


def _cells(
    line: Line, view: View, suboptimal: Collection[str], failed: Collection[str]
) -> dict[str, str]:
    strategy = line.strategy
    statuses = line.statuses
    counted = (name if len(statuses) == 1 else f"{n:,} {name}" for name, n in statuses.items())
    ratio = f"vs {view.baseline}" if view.ratio == "time" else f"work vs {view.baseline}"
    return {
        "strategy": Name(strategy, line.compiled, strategy in suboptimal, strategy in failed),
        "result": ", ".join(counted),
        "excess": "" if line.excess is None else f"{line.excess:,.1f}".removesuffix(".0"),
        "cost ratio": "" if line.cost_ratio is None else f"{line.cost_ratio:.3f}",
        "worst": f"{line.worst_ratio:.3f}" if line.worst_ratio else "",
        "bound": f"{line.bound:g}" if line.bound else "",
        "expanded": format_work(line),
        "time": as_time(line.seconds),
        "spread": f"{line.spread / line.seconds:.0%}" if line.spread and line.seconds else "",
        ratio: format_ratio(line),
        "memory": as_size(line.peak_bytes),
        "set-up": as_time(line.prepare_seconds),
        "kept": as_size(line.prepare_bytes),
    }
