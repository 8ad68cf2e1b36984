"""What the table of a comparison says, as plain text that `markup` then lays out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mazevec.comparison.reporting.groups import entitle, maze_of, name_mazes, split
from mazevec.comparison.reporting.summary import CONFIDENCE, Line, View, summarise
from mazevec.comparison.row import Row

WORDS = 2  # the first columns hold words, and the rest figures


class Section(NamedTuple):
    title: str
    lines: list[list[str]]
    compiled: list[bool]  # for each line


class Table(NamedTuple):
    header: list[str]
    sections: list[Section]
    caption: list[str]  # its sentences


def make_table(rows: list[Row], view: View, options: Mapping[str, Any]) -> Table:
    """`options` are those of the run. A column that would be empty is left out."""
    members = split(rows, view.by)
    groups = {name: summarise(group, view) for name, group in members.items()}
    cells = {name: [_cells(line, view) for line in lines] for name, lines in groups.items()}
    every = [line for lines in cells.values() for line in lines]
    header = [column for column in every[0] if any(line[column] for line in every)]
    sections = [
        Section(
            entitle(name, members[name]),
            [[line[column] for column in header] for line in cells[name]],
            [line.compiled for line in lines],
        )
        for name, lines in groups.items()
    ]
    intervals = any(line.interval for lines in groups.values() for line in lines)
    caption = _describe_task(options) + _describe_figures(rows, view, header, intervals)
    return Table(header, sections, caption + _describe_published(rows))


def _cells(line: Line, view: View) -> dict[str, str]:
    statuses = line.statuses
    counted = (name if len(statuses) == 1 else f"{n:,} {name}" for name, n in statuses.items())
    unit = "" if line.unit in (None, "cells") else f" {line.unit}"
    worst = f"{line.worst_ratio:.3f}" if line.worst_ratio and line.worst_ratio > 1 else ""
    interval = " [{}, {}]".format(*map(rounded, line.interval)) if line.interval else ""
    return {
        "strategy": line.strategy,
        "result": ", ".join(counted),
        "excess": "" if line.excess is None else f"{line.excess:,.1f}".removesuffix(".0"),
        "cost ratio": "" if line.cost_ratio is None else f"{line.cost_ratio:.3f}",
        "worst": worst,
        "bound": f"{line.bound:g}" if line.bound and line.bound > 1 else "",
        "expanded": "" if line.expanded is None else f"{line.expanded:,.0f}{unit}",
        "time": as_time(line.seconds),
        "spread": f"{line.spread / line.seconds:.0%}" if line.spread and line.seconds else "",
        f"vs {view.baseline}": f"{rounded(line.speed_up)}×{interval}" if line.speed_up else "",
        "memory": _as_size(line.peak_bytes),
        "set-up": as_time(line.prepare_seconds),
        "kept": _as_size(line.prepare_bytes),
    }


def _describe_task(options: Mapping[str, Any]) -> list[str]:
    if "path" not in options:
        return []
    rules = [f"{options['movement']} movement"] if "movement" in options else []
    rules += [f"{name} {options[name]}" for name in ("corners", "pay") if name in options]
    rules += ["cell costs"] * bool(options.get("as_costs"))
    rules += ["prepared maps"] * bool(options.get("prepared"))
    task = "Finding paths" if options["path"] else "Finding lengths, not paths"
    return [f"{task} ({', '.join(rules)})." if rules else f"{task}."]


def _describe_figures(rows: list[Row], view: View, header: list[str], intervals: bool) -> list[str]:
    sentences = [f"Figures are {view.stat}s over the {name_mazes(rows)[1]} that were timed."]
    if f"vs {view.baseline}" in header:
        how = "median ratio of the times" if view.stat == "median" else "ratio of the mean times"
        interval = f", with its {CONFIDENCE:.0%} bootstrap interval" * intervals
        sentences.append(f"The speed-up over {view.baseline} is the {how}{interval}.")
    if "worst" in header:
        promise = ", and bound the most that a search allows itself" * ("bound" in header)
        sentences.append(f"Worst is the greatest ratio of a cost to the optimum{promise}.")
    if "set-up" in header:
        sentences.append("Set-up, and the memory that it keeps, are paid once a map.")
    return sentences


def _describe_published(rows: list[Row]) -> list[str]:
    agrees = {maze_of(row): row.published_agrees for row in rows if row.published is not None}
    if not agrees:
        return []
    matching = f"{sum(map(bool, agrees.values())):,} of {len(agrees):,} queries"
    only = "" if all(agrees.values()) else "only "
    return [f"The optimum matches the published length on {only}{matching}."]


def rounded(value: float) -> str:
    """Return two digits of a small number, and the whole part of a large one.

    >>> [rounded(value) for value in (0.00004321, 1, 1.04, 9.97, 1234.5)]
    ['0.000043', '1', '1.0', '10', '1,234']
    """
    if value >= 9.95 or value in (0, 1):
        return f"{value:,.0f}"
    return f"{value:.{1 - int(f'{value:.1e}'.partition('e')[2])}f}"


def as_time(seconds: float | None) -> str:
    return _scaled(seconds, ("µs", "ms", "s"), 1e6)


def _as_size(size: float | None) -> str:
    return _scaled(size, ("B", "kB", "MB", "GB"), 1)


def _scaled(value: float | None, units: tuple[str, ...], factor: float) -> str:
    if value is None:
        return ""
    power = sum(value * factor >= 0.9995 * 1000**k for k in range(1, len(units)))
    return f"{rounded(value * factor / 1000**power)} {units[power]}"
