"""`nearest=`: masks of sources or goals."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import Call
from mazevec.api.field_checks import check_nearest
from mazevec.model.ends import is_on_wall, refuse_wall
from mazevec.model.items import Items
from mazevec.model.masks import Mask, as_grids, as_mask


def as_marks(nearest: ArrayLike, call: Call) -> NDArray[Any]:
    """Return a mask for each grid, without reading them."""
    masks = as_grids(nearest, "nearest", ndim=len(call.grid.shape), stack=True)
    check_nearest(masks.shape, call.shape, call.grid.shape)
    return np.broadcast_to(masks, call.shape)


def cut_marks(part: Items, masks: NDArray[Any]) -> Mask:
    """Return the masks of a range, checked. A lone grid has one, whatever its items."""
    own = masks if part.grid.layers is None else masks[part.span]
    marks = np.ascontiguousarray(as_mask(own, "nearest"))
    check_marks(part, marks, "nearest")
    return marks


def check_marks(part: Items, marks: Mask, role: str) -> None:
    """Raise for a mark on a wall, unless the call allows that."""
    if part.passes_walls:
        return
    field, place = np.divmod(np.flatnonzero(marks), part.grid.cells)
    if (walled := is_on_wall(part.grid, part.list_layers()[field], place)).any():
        at, mostly = walled.argmax(), 2 * np.count_nonzero(walled) > len(walled) > 1
        is_stack = part.grid.layers is not None and isinstance(part.span, slice)
        item = getattr(part.span, "start", 0) + int(field[at]) if is_stack else None
        raise refuse_wall(role, place[at], part.grid.shape, item, bool(mostly))
