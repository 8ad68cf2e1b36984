"""Boiling a comparison's rows down to one line for each group and strategy."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from mazevec.comparison.row import Row


class Line(NamedTuple):
    """Medians over the mazes that were timed. The speed-up is a geometric mean of ratios."""

    strategy: str
    statuses: Counter[str]
    excess: float | None
    expanded: float | None
    unit: str | None
    seconds: float | None
    spread: float | None
    speed_up: float | None
    peak_bytes: float | None
    compiled: bool


def median(values: Iterable[float | None]) -> float | None:
    """Return the median of the values that are there."""
    present = [value for value in values if value is not None]
    return statistics.median(present) if present else None


def summarise(rows: list[Row]) -> dict[str, list[Line]]:
    """Return each group's lines, in the order of the rows."""
    baseline = {(row.source, row.index): row.seconds for row in rows if row.strategy == "queue"}
    groups: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        groups[row.group][row.strategy].append(row)

    def line(rows: list[Row]) -> Line:
        timed = [row for row in rows if row.seconds]
        pairs = ((baseline.get((row.source, row.index)), row.seconds) for row in timed)
        ratios = [base / seconds for base, seconds in pairs if base and seconds]
        return Line(
            rows[0].strategy,
            Counter(row.status for row in rows),
            median(row.excess for row in timed),
            median(row.expanded for row in timed),
            rows[0].expanded_unit,
            median(row.seconds for row in timed),
            median(row.spread for row in timed),
            statistics.geometric_mean(ratios) if ratios else None,
            median(row.peak_bytes for row in timed),
            any(row.compiled for row in timed),
        )

    return {group: list(map(line, strategies.values())) for group, strategies in groups.items()}
