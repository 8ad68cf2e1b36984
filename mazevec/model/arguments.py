"""Checks on the small arguments that several public functions share."""

import operator
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np

from mazevec.errors import MazeError

Cell: TypeAlias = tuple[int, ...]  # (row, col), or (floor, row, col) in a volume

AXES = {2: "(row, col)", 3: "(floor, row, col)"}
_CELL_FORMS = {2: "a (row, col) pair of integers", 3: "three integers (floor, row, col)"}


def as_cell(value: Any, role: str, ndim: int = 2) -> Cell:
    """Return `value` as a tuple of `ndim` Python integers."""
    try:
        if type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind in "iu":
            cell = tuple(value.tolist())  # three times as fast as the general case
        else:
            cell = tuple(map(operator.index, value))
    except TypeError:
        cell = ()
    if len(cell) != ndim:
        if isinstance(value, np.ndarray) and value.ndim > 1 and value.dtype == np.bool_:
            raise MazeError(
                f"{role} must be one cell; for a set of cells, use an array call such as find_paths"
            )
        raise MazeError(f"{role} must be {_CELL_FORMS[ndim]}, not {value!r}")
    return cell


def as_count(value: Any, role: str, least: int = 0) -> int:
    """Return `value` as a Python integer that is no smaller than `least`."""
    try:
        count = operator.index(value)
    except TypeError:
        count = least - 1
    if count < least:
        raise MazeError(f"{role} must be a whole number from {least} up, not {value!r}")
    return count


def check_choice(value: object, role: str, choices: Collection[object]) -> None:
    """Raise unless `value` is one of `choices`."""
    if not (isinstance(value, str | int | None) and value in choices):
        *others, last = map(repr, choices)
        raise MazeError(f"{role} must be {', '.join(others)} or {last}, not {value!r}")
