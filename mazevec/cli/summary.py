"""The table that `mazevec compare` prints."""

from collections import Counter

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mazevec.cli.terminal import note, plural
from mazevec.comparison.row import Row
from mazevec.comparison.summary import Line, summarise

_FIGURES = ("excess", "expanded", "time", "spread", "vs queue", "memory")


def print_summary(rows: list[Row], path: bool) -> None:
    """Print a table for each group, then say once what went wrong or was left out."""
    console = Console()
    console.width = max(console.width, 80) if console.is_terminal else 120
    for group, lines in summarise(rows).items():
        mazes = plural(lines[0].statuses.total(), "maze")
        title = Text(f"{group}: {mazes}, {'finding paths' if path else 'counting steps'}")
        table = Table(
            title=title,
            title_justify="left",
            box=box.SIMPLE_HEAD,
            collapse_padding=True,
            pad_edge=False,
        )
        table.add_column("strategy", no_wrap=True)
        table.add_column("result")
        for name in _FIGURES:
            table.add_column(name, justify="right", no_wrap=name != "expanded")
        for line in lines:
            table.add_row(*map(Text, _cells(line)))
        with console.capture() as drawn:  # Rich would take a closed pipe for a failure
            console.print(table, crop=False)
        click.echo(_spell_for(console.encoding, drawn.get()), nl=False)
    if any(row.compiled for row in rows):
        click.echo("* ran compiled")

    remarks = Counter((row.strategy, row.status) for row in rows if row.note)
    for (strategy, status), count in remarks.items():
        first = next(r for r in rows if r.note and (r.strategy, r.status) == (strategy, status))
        note(f"{strategy}, {status} on {plural(count, 'maze')}, first {first.source}: {first.note}")


def _spell_for(encoding: str, text: str) -> str:
    """Use plain letters for the signs that a code page lacks."""
    for sign, letter in (("µ", "u"), ("×", "x")):
        text = text if sign.encode(encoding, "ignore") else text.replace(sign, letter)
    return text


def _cells(line: Line) -> list[str]:
    counts = line.statuses
    unit = "" if line.unit in (None, "cells") else f" {line.unit}"
    return [
        line.strategy + "*" * line.compiled,
        ", ".join(status if len(counts) == 1 else f"{n} {status}" for status, n in counts.items()),
        "" if line.excess is None else f"{line.excess:,.0f}",
        "" if line.expanded is None else f"{line.expanded:,.0f}{unit}",
        _scaled(line.seconds, ("µs", "ms", "s"), 1e6),
        f"{line.spread / line.seconds:.0%}" if line.spread and line.seconds else "",
        "" if line.speed_up is None else f"{_rounded(line.speed_up)}×",
        _scaled(line.peak_bytes, ("B", "kB", "MB", "GB"), 1),
    ]


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _scaled(value: float | None, units: tuple[str, ...], factor: float) -> str:
    if value is None:
        return ""
    power = sum(value * factor >= 1000**k for k in range(1, len(units)))
    return f"{_rounded(value * factor / 1000**power)} {units[power]}"
