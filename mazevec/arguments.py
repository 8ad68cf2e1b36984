"""Checks on the small arguments that several public functions share."""

import operator
from typing import Any, TypeAlias

from mazevec.errors import MazeError

Cell: TypeAlias = tuple[int, int]


def as_cell(value: Any, role: str) -> Cell:
    """Return `value` as a (row, col) pair of Python integers."""
    try:
        row, col = value
        return operator.index(row), operator.index(col)
    except (TypeError, ValueError):
        raise MazeError(f"{role} must be a (row, col) pair of integers, not {value!r}") from None


def as_count(value: Any, role: str, least: int = 0) -> int:
    """Return `value` as a Python integer that is no smaller than `least`."""
    try:
        count = operator.index(value)
    except TypeError:
        count = least - 1
    if count < least:
        raise MazeError(f"{role} must be a whole number from {least} up, not {value!r}")
    return count
