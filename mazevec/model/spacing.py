"""A cell's size along each axis."""

import numbers
from typing import Any, TypeAlias

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.movement import Movement

Spacing: TypeAlias = tuple[float, ...]  # None instead means 1 on every axis

LEAST, GREATEST = 1e-30, 1e30  # with the limits on costs, no square or sum leaves a float's range


def as_sides(given: Any) -> Spacing:
    """Return one number or several as floats, without checking their count against a grid."""
    array = np.array(given, object)
    sides = array.ravel().tolist()
    is_flat = array.ndim <= 1 and 1 <= len(sides) <= 3
    if not (
        is_flat and all(isinstance(s, numbers.Real) and not isinstance(s, bool) for s in sides)
    ):
        raise MazeError(f"spacing must be a number, or one for each axis, not {given!r}")
    if not all(LEAST <= side <= GREATEST for side in sides):
        raise MazeError(f"spacing must be from {LEAST:g} to {GREATEST:g}, not {given!r}")
    return tuple(map(float, sides))


def as_spacing(given: Any, ndim: int) -> Spacing | None:
    """Return a size for each axis, or None if all are 1."""
    if given is None:
        return None
    sides = as_sides(given)
    if len(sides) not in (1, ndim):
        raise MazeError(f"spacing has {len(sides)} numbers, but a grid has {ndim} axes")
    return None if set(sides) == {1} else sides * (ndim // len(sides))


def check_movement(movement: Movement) -> None:
    """Raise unless a movement can have a spacing."""
    if movement.diagonal == "unit":
        raise MazeError("unit diagonals take no spacing; use euclidean ones, as 'octile' has")


def name_spacing(spacing: Spacing) -> str:
    return " by ".join(f"{side:.10g}" for side in spacing)
