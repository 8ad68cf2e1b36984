"""The unit in which a strategy counts its work, over many rows."""

from collections.abc import Iterable

from mazevec.comparison.row import Row

CELLS = "cells"
MIXED = "mixed units"
UNKNOWN = "unknown unit"

_DISPLAY_NAMES = {None: UNKNOWN, "mixed": MIXED}


def find_unit(rows: Iterable[Row]) -> str | None:
    """Return the unit of the rows that were timed, or None if they count no work."""
    counted = (row.expanded_unit for row in rows if row.seconds and row.expanded)
    units = {_DISPLAY_NAMES.get(unit, unit) for unit in counted}
    return MIXED if len(units) > 1 else next(iter(units), None)


def are_unlike(rows: list[Row], baseline: list[Row]) -> bool:
    """Return whether two strategies count their work in different, mixed or unknown units."""
    units = {find_unit(rows), find_unit(baseline)}
    if rows is baseline or None in units:
        return False
    return len(units) > 1 or bool(units & {MIXED, UNKNOWN})
