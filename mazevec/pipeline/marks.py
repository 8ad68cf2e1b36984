"""`nearest=`: masks whose true cells, the *marks*, are the sources or goals of a search."""

import inspect
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import WallCount, is_on_wall, wall_error
from mazevec.model.items import Items
from mazevec.model.masks import Mask, as_mask
from mazevec.pipeline.call import Call


def read_marks(call: Call, items: Items) -> Mask | None:
    """Return the checked `nearest` mask of each grid in a range, or None if the call has none."""
    nearest = call.grids.get("nearest")
    if nearest is None:
        return None
    if call.is_stack:
        nearest = np.broadcast_to(nearest, (call.count, *call.grid.shape))
    marks = np.ascontiguousarray(as_mask(nearest, "nearest"))
    check_marks(call, items, marks, "nearest")
    return marks


def check_marks(call: Call, items: Items, marks: Mask, role: str) -> None:
    """Raise for a mark on a wall, unless the call allows that."""
    if call.allows_walls:
        return
    rows, indices = np.divmod(np.flatnonzero(marks), call.grid.cells)
    on_wall = is_on_wall(items.grid, items.list_layers()[rows], indices)
    if on_wall.any():
        first = on_wall.argmax()
        item = call.first + int(rows[first]) if call.is_stack else None
        raise wall_error(role, indices[first], call.grid.shape, item, [WallCount.of(on_wall)])


def count_unmarked(masks: NDArray[Any]) -> int:
    """Count the grids of a stack that have no mark."""
    has_mark = masks.any(axis=tuple(range(1, masks.ndim)))
    return len(masks) - int(np.count_nonzero(has_mark))


def warn_if_volume(unmarked: int, shape: tuple[int, ...]) -> None:
    """Warn if most grids of a stack with three axes have no mark: it is probably one volume."""
    if len(shape) != 3 or not 1 < shape[0] < 2 * unmarked:
        return
    # Point the warning at the first caller outside this package.
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("mazevec."):
        frame = frame.f_back
        level += 1
    warnings.warn(
        f"three axes are a stack, and nearest has no true cell in {unmarked:,} of its "
        f"{shape[0]:,} grids; if this is one volume, pass Map(walls, ndim=3)",
        stacklevel=level,
    )
