"""Sets of cells as endpoints. A boolean mask stands for any of its true cells that are open."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask


def is_set(endpoint: Any) -> bool:
    """Return whether an endpoint is a mask, and not a cell or an array of cells."""
    return type(endpoint) is not tuple and endpoint.dtype.kind == "b"


def check_set_shape(mask: NDArray[Any], role: str, grid: Grid) -> None:
    """Raise unless a mask is shaped like one grid, or is a stack with one for each item."""
    ndim = len(grid.shape)
    items = mask.shape[:-ndim]
    fits_items = len(items) <= 1 if grid.layers is None else items in ((), (grid.layers,))
    if mask.shape[-ndim:] == grid.shape and fits_items:
        return
    sides = ", ".join(map(str, grid.shape))
    raise MazeError(
        f"{role} is boolean, so it is a set of cells and must have shape {grid.shape} or "
        f"({grid.layers or 'K'}, {sides}), not {mask.shape}; cells are given as integers"
    )


def find_walled_sets(masks: Mask, walls: Mask) -> Mask:
    """Return whether each of some flattened masks has true cells, all of which are on walls."""
    return np.logical_and(masks.any(axis=1), ~(masks & ~walls).any(axis=1))


def walled_set_error(role: str, item: int | None) -> MazeError:
    """Build the error for a set whose cells are all on walls."""
    name = role if item is None else f"item {item}: {role}"
    return MazeError(
        f"{name} is a mask whose true cells are all on walls, so it or the walls may be inverted: "
        "in walls, true is a wall; on_wall='unreachable' gives no path for it"
    )


def mask_cells(indices: NDArray[np.int64], cells: int) -> Mask:
    """Return a flattened mask for each flat index, which is true only there."""
    masks = np.zeros((len(indices), cells), np.bool_)
    masks[np.arange(len(indices)), indices] = True
    return masks
