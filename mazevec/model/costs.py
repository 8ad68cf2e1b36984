"""Checking the arrays that users give as costs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.errors import MazeError
from mazevec.model.masks import Bits, Mask, pack_bits

# Within these limits, no sum over a grid leaves a float's range, nor does a half or a reciprocal.
LEAST_COST, GREATEST_COST = 1e-100, 1e100


class InvalidCostError(MazeError):
    """A cost is not a number within those limits, or inf."""


class Costs(NamedTuple):
    """What each cell costs, with inf on walls, and the range of the open cells' costs."""

    values: NDArray[np.floating]  # read-only; float32 if the input's type fits that exactly
    cheapest: float
    highest: float


def take_costs(
    given: NDArray[Any], walls: Mask | None, ndim: int, move_names: Sequence[str] = ()
) -> tuple[Costs, Bits]:
    """Check and copy costs from `as_grids`. Also return the packed walls, with infinite costs.

    With `move_names`, they are `move_costs`, which have a grid for each of those moves.
    """
    role = "move_costs" if move_names else "costs"
    if given.dtype.kind in "bc":
        advice = "; a mask is given as exits" if move_names else "; a mask is given as walls"
        advice = advice if given.dtype.kind == "b" else ""
        raise MazeError(f"{role} must be real numbers, not {given.dtype}{advice}")
    if walls is not None and walls.shape != given.shape:
        raise MazeError(f"costs has shape {given.shape}, but walls has {walls.shape}")
    values = np.empty(given.shape, np.float32 if np.can_cast(given.dtype, np.float32) else float)
    mask = None if walls is None else np.ascontiguousarray(walls)
    copied = native.core.copy_costs(given, mask, values) if native.core else None
    bits, cheapest, highest = copied or _copy_costs(given, mask, values)
    if not (cheapest >= LEAST_COST and highest <= GREATEST_COST):  # a NaN fails this too
        exact = given if _is_extended(given) else values
        raise _invalid_cost_error(values, exact, ndim, move_names)
    values.flags.writeable = False
    if not highest:  # every cell is a wall
        cheapest = highest = 1
    return Costs(values, cheapest, highest), bits


def _is_extended(given: NDArray[Any]) -> bool:
    return given.dtype.kind == "f" and given.dtype.itemsize > 8


def _copy_costs(
    given: NDArray[Any], walls: Mask | None, out: NDArray[Any]
) -> tuple[Bits, float, float]:
    """Copy costs, with inf on walls. Return the infinite ones as bits, and the others' range."""
    try:
        with np.errstate(over="ignore"):
            np.copyto(out, given, "unsafe")
    except (TypeError, ValueError, OverflowError) as error:
        raise MazeError(f"costs must be real numbers: {error}") from None
    if _is_extended(given):  # a cost that overflowed is too large, and must not pass for a wall
        out[(out == np.inf) & (given != np.inf)] = np.finfo(np.float64).max
    if walls is not None:
        np.copyto(out, np.inf, where=walls)
    blocked = out == np.inf
    highest = (np.where(blocked, 0, out) if blocked.any() else out).max(initial=0)
    return pack_bits(blocked), float(out.min(initial=np.inf)), float(highest)


def is_valid_cost(values: NDArray[Any]) -> Mask:
    """Return where some numbers are within the limits, or are inf."""
    within = (values >= np.float64(LEAST_COST)) & (values <= np.float64(GREATEST_COST))
    is_valid: Mask = within | (values == np.inf)
    return is_valid


def _invalid_cost_error(
    values: NDArray[np.floating], exact: NDArray[Any], ndim: int, move_names: Sequence[str]
) -> MazeError:
    """Build the error for the first invalid cost in `values`. `exact` has it without rounding."""
    index = tuple(map(int, np.unravel_index(is_valid_cost(values).argmin(), values.shape)))
    value = exact[index]
    text = f"{value:g}" if exact is values else str(value)
    is_stack = len(index) > ndim + bool(move_names)
    layer = f"grid {index[0]}: " if is_stack else ""
    rule = f"from {LEAST_COST:g} to {GREATEST_COST:g}" if value > 0 else "above 0"
    what = f"the cell {index[-ndim:]}"
    infinite = "for a wall"
    if move_names:
        what = f"in move_costs, the move {move_names[index[-ndim - 1]]} from {what}"
        infinite = "to forbid the move"
    advice = "; np.ma.masked_invalid makes NaN count as inf" if np.isnan(value) else ""
    return InvalidCostError(
        f"{layer}{what} costs {text}; a cost must be {rule}, or inf {infinite}{advice}"
    )
