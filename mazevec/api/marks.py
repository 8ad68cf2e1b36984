"""`nearest=`: masks of sources or goals."""

import inspect
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import Call
from mazevec.api.field_checks import check_nearest
from mazevec.model.endpoints import is_on_wall, refuse_wall
from mazevec.model.items import Items
from mazevec.model.masks import Mask, as_grids, as_mask


class PartOfMasks(np.ndarray[Any, Any]):
    """A range of a stack of masks. It says too little of the whole to be warned about."""


def as_marks(nearest: ArrayLike, call: Call) -> NDArray[Any]:
    """Return a mask for each grid. `cut_marks` checks their values."""
    masks = as_grids(nearest, "nearest", ndim=len(call.grid.shape), stack=True)
    check_nearest(masks.shape, call.shape, call.grid.shape)
    check_stack_of_marks(nearest, masks, len(call.grid.shape))
    return np.broadcast_to(masks, call.shape)


def check_stack_of_marks(given: object, masks: NDArray[Any], ndim: int) -> None:
    """Warn if `masks`, the array of what was `given`, is a stack that is likely a volume."""
    if masks.ndim > ndim and not isinstance(given, PartOfMasks):
        warn_if_volume(count_unmarked(masks), masks.shape)


def count_unmarked(masks: NDArray[Any]) -> int:
    """Count the grids of a stack that have no mark."""
    return len(masks) - int(np.count_nonzero(masks.any(axis=tuple(range(1, masks.ndim)))))


def warn_if_volume(unmarked: int, shape: tuple[int, ...]) -> None:
    """Warn the caller's own code if most grids of a stack of three axes have no mark."""
    if len(shape) != 3 or not 1 < shape[0] < 2 * unmarked:
        return
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("mazevec."):
        frame, level = frame.f_back, level + 1
    warnings.warn(
        f"three axes are a stack, and nearest has no true cell in {unmarked:,} of its "
        f"{shape[0]:,} grids; if this is one volume, pass Map(walls, ndim=3)",
        stacklevel=level,
    )


def cut_marks(part: Items, masks: NDArray[Any]) -> Mask:
    """Return the masks of a range, checked. A lone grid has one, whatever its items."""
    own = masks if part.grid.layers is None else masks[part.span]
    marks = np.ascontiguousarray(as_mask(own, "nearest"))
    check_marks(part, marks, "nearest")
    return marks


def check_marks(part: Items, marks: Mask, role: str) -> None:
    """Raise for a mark on a wall, unless the call allows that."""
    if part.allows_walls:
        return
    field, place = np.divmod(np.flatnonzero(marks), part.grid.cells)
    if (walled := is_on_wall(part.grid, part.list_layers()[field], place)).any():
        at, mostly = walled.argmax(), 2 * np.count_nonzero(walled) > len(walled) > 1
        is_stack = part.grid.layers is not None and isinstance(part.span, slice)
        item = getattr(part.span, "start", 0) + int(field[at]) if is_stack else None
        raise refuse_wall(role, place[at], part.grid.shape, item, bool(mostly))
