"""`nearest=` and `labels=`, whose true cells are called *marks*.

They are sets of cells, with a stricter check than other sets: each mark must be open.
"""

import inspect
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import WallCount, is_on_wall, wall_error
from mazevec.model.items import Items
from mazevec.model.masks import Mask


def check_marks(items: Items, marks: Mask, role: str, first_item: int) -> None:
    """Raise for a mark on a wall, unless the items allow that.

    `marks` has a grid for each layer, or one for them all.
    """
    if items.allows_walls:
        return
    grid = items.grid
    rows, indices = np.divmod(np.flatnonzero(marks), grid.cells)
    layers = items.list_layers()
    if grid.layers is not None and marks.size == grid.cells:
        on_wall = is_on_wall(grid, layers[:, None], indices).reshape(-1)
        rows = np.arange(items.count).repeat(len(indices))
        indices = np.tile(indices, items.count)
    else:
        on_wall = is_on_wall(grid, 0 if grid.layers is None else layers[rows], indices)
    if on_wall.any():
        first = on_wall.argmax()
        item = None if grid.layers is None else first_item + int(rows[first])
        raise wall_error(role, indices[first], grid.shape, item, [WallCount.of(on_wall)])


def count_unmarked(masks: NDArray[Any]) -> int:
    """Count the grids of a stack that have no mark."""
    has_mark = masks.any(axis=tuple(range(1, masks.ndim)))
    return len(masks) - int(np.count_nonzero(has_mark))


def warn_if_volume(role: str, unmarked: int, shape: tuple[int, ...]) -> None:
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
        f"three axes are a stack, and {role} has no true cell in {unmarked:,} of its "
        f"{shape[0]:,} grids; if this is one volume, pass Map(walls, ndim=3)",
        stacklevel=level,
    )
