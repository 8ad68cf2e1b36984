"""Endpoints that come as lists: one list for all the grids, or one for each grid of a stack."""

from typing import Any

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.endpoints import (
    OUTSIDE,
    Indices,
    WallCount,
    as_cells,
    check_cell_shape,
    check_cells,
    locate_endpoints,
    to_flat_indices,
    wall_error,
)
from mazevec.model.grid import Grid
from mazevec.model.lazy import Lazy, open_lazy, placeholder
from mazevec.pipeline.call import Call


def take_lists(value: Any, role: str, grid: Grid) -> Any:
    """Return an array (K, ndim) for all the grids, or an array or a `Lazy` (B, K, ndim)."""
    ndim = len(grid.shape)
    value = open_lazy(value, role, 3)
    cells = placeholder(value) if isinstance(value, Lazy) else as_cells(value, role)
    if cells.ndim != 3 or grid.layers is None:
        return check_cells(cells, role, grid.shape, None).reshape(-1, ndim)
    if len(cells) != grid.layers:
        raise MazeError(
            f"{role}s has {len(cells)} lists of cells for a stack of {grid.layers} grids"
        )
    one_list = cells[0] if len(cells) else cells.reshape(0, cells.shape[2])
    check_cell_shape(one_list, role, ndim, None)
    return value if isinstance(value, Lazy) else cells


def check_listed_cells(part: Call) -> None:
    """Raise for a listed cell that is outside its grid, or on a wall unless the call allows it."""
    shape = part.grid.shape
    walls, layers = part.find_walls()
    layer_of_row = np.zeros((1, 1), np.int64) if layers is None else layers[:, None]
    located = {}
    for role, cells in part.lists.items():
        indices, on_wall = locate_endpoints(walls, layer_of_row, cells)
        located[role] = np.broadcast_to(indices, on_wall.shape), on_wall
        if OUTSIDE in indices:  # so each grid has its own list, or `take_lists` would have raised
            row = int((indices == OUTSIDE).any(axis=1).argmax())
            try:
                check_cells(cells[row], role, shape, layers=cells.shape[1])
            except MazeError as error:
                raise _name_grid(error, part, row) from None
    if part.allows_walls:
        return

    for role, (indices, on_wall) in located.items():
        if on_wall.any():
            row, item = divmod(int(on_wall.argmax()), on_wall.shape[1])
            counts = [WallCount.of(mask) for _, mask in located.values()]
            all_cells = () if part.is_stack else part.lists.values()
            found = wall_error(role, indices[row, item], shape, item, counts, all_cells)
            raise _name_grid(found, part, row)


def _name_grid(error: MazeError, part: Call, row: int) -> MazeError:
    return MazeError(f"grid {part.first + row}: {error}") if part.is_stack else error


def list_indices(call: Call, role: str) -> Indices:
    """Return the flat indices of a role's cells, with a row for each grid."""
    indices = to_flat_indices(call.lists[role], call.grid.shape)
    return np.broadcast_to(indices, (call.count, indices.shape[-1]))
