"""Checking endpoints, and converting them to flat indices.

A cell's *flat index* is its number within its grid, counted in reading order. An endpoint is valid
if it is inside the grid and not on a wall. `locate_endpoint` checks that for one cell, and
`locate_endpoints` for an array of cells. The rest of this file checks the type and shape of
endpoint arguments, and builds the error messages.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.arguments import AXES, Cell
from mazevec.model.devices import copy_or_refuse, is_on_gpu
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask, name_shape
from mazevec.tensors import check_tensor

Indices: TypeAlias = NDArray[np.int64]
OnWall: TypeAlias = Literal["raise", "unreachable"]
Walls: TypeAlias = Grid | NDArray[Any]  # packed, or a stack (B, H, W) as the user gave it

ON_WALL = ("raise", "unreachable")
OUTSIDE = -1  # the flat index of a cell that is outside the grid

_MIN_FLATTENED_CELLS = 25  # a shorter row is unlikely to be a flattened grid


def locate_endpoint(grid: Grid, cell: Cell, role: str) -> int:
    """Return the flat index of a cell of a single grid. Raise if it is outside or on a wall.

    `role` is what the message calls the cell, such as "start".
    """
    index = 0
    for coordinate, side in zip(cell, grid.shape, strict=True):
        if not 0 <= coordinate < side:
            raise MazeError(_describe_outside(role, cell, grid.shape))
        index = index * side + coordinate
    if (grid.bits.item(index >> 6) >> (index & 63)) & 1:
        raise MazeError(_describe_on_wall(role, cell))
    return index


def locate_endpoints(
    walls: Walls, layers: Indices | int, cells: NDArray[Any]
) -> tuple[Indices, Mask]:
    """Return the flat indices of an array of cells, and which of the cells are on a wall.

    `layers` says in which grid of a stack each cell lies, and is broadcast against the cells. A
    cell that is outside the grid gets the index `OUTSIDE`, and does not count as on a wall.
    """
    indices = to_flat_indices(cells, _grid_shape(walls))
    return indices, is_on_wall(walls, layers, indices) & (indices != OUTSIDE)


def to_flat_indices(cells: NDArray[Any], shape: tuple[int, ...]) -> Indices:
    """Return the flat indices of cells (..., ndim), with `OUTSIDE` for those outside the grid.

    >>> to_flat_indices(np.array([(1, 2), (0, 5)]), (2, 5))
    array([ 7, -1])
    """
    cells = cells.astype(np.int64, copy=False)
    indices = np.zeros(cells.shape[:-1], np.int64)
    outside = np.zeros(cells.shape[:-1], np.bool_)
    for axis, side in enumerate(shape):
        coordinates = cells[..., axis]
        outside |= coordinates.view(np.uint64) >= side  # unsigned, so a negative number is huge
        indices *= side
        indices += coordinates
    indices[outside] = OUTSIDE
    return indices


def is_on_wall(walls: Walls, layers: Indices | int, indices: Indices) -> Mask:
    """Return whether the cell at each flat index, in its own layer, is a wall."""
    if isinstance(walls, Grid):
        bit = layers * walls.cells + indices
        values = (walls.bits.view(np.uint8)[bit >> 3] >> (bit & 7)) & 1
    else:
        rows, cols = np.divmod(indices, walls.shape[-1])
        values = walls[layers, rows, cols]
    on_wall: Mask = values == 1
    return on_wall


def _grid_shape(walls: Walls) -> tuple[int, ...]:
    return walls.shape if isinstance(walls, Grid) else walls.shape[1:]


def as_cells(value: ArrayLike, role: str) -> NDArray[Any]:
    """Convert an argument to an array. Ragged rows give one that `check_cell_shape` refuses."""
    try:
        return np.asarray(value)
    except ValueError:
        return np.asarray(None)
    except (TypeError, RuntimeError):
        check_tensor(value, role)
        raise


def check_cell_shape(cells: NDArray[Any], role: str, ndim: int, layers: int | None) -> NDArray[Any]:
    """Return `cells` if it has the type and shape of one cell, or of K cells.

    For a stack, K must be the number of `layers`. No value is read, so the array may be on a GPU.
    """
    if cells.shape == (0,):
        cells = cells.reshape((0, ndim))
    holds_integers = cells.dtype.kind in "iu" or not cells.size
    if cells.ndim not in (1, 2) or cells.shape[-1] != ndim or not holds_integers:
        message = (
            f"{role} must be integers {AXES[ndim]} of shape ({ndim},) or (K, {ndim}), "
            f"not {cells.dtype} of shape {cells.shape}"
        )
        if ndim == 2 and cells.shape[-1:] == (3,):
            message += "; a volume is Map(walls, ndim=3)"
        elif cells.dtype.kind == "U" and not cells.ndim:
            message += "; here a face is a boolean mask that is true on its cells"
        elif cells.dtype.kind == "b":
            message += "; np.argwhere lists the cells of a mask"
        elif cells.ndim >= ndim and cells.dtype.kind in "iuf" and cells.shape[-1] != ndim:
            message += "; a set of cells is a boolean mask, such as grid == 1"
        raise MazeError(message)
    if layers is not None and cells.ndim == 2 and len(cells) != layers:
        raise MazeError(f"{role} has {len(cells)} cells for a stack of {layers} grids")
    return cells


def check_cells(
    value: ArrayLike, role: str, shape: tuple[int, ...], layers: int | None, first_item: int = 0
) -> NDArray[Any]:
    """Return one cell or K cells as an array, without copying. Raise if one is outside the grid.

    An error counts the K cells from `first_item`.
    """
    if is_on_gpu(value):
        value = copy_or_refuse(value, role, "the walls are searched on the CPU")
    cells = check_cell_shape(as_cells(value, role), role, len(shape), layers)

    # Minima and maxima are much cheaper than flat indices, and usually show that all are inside.
    if not cells.size or 0 <= cells.min() <= cells.max() < min(shape):
        return cells
    rows = cells.reshape(-1, len(shape))
    if all(0 <= axis.min() <= axis.max() < side for axis, side in zip(rows.T, shape, strict=True)):
        return cells

    row = int((to_flat_indices(rows, shape) == OUTSIDE).argmax())
    item = first_item + row if cells.ndim == 2 else None
    message = _describe_outside(_name_endpoint(role, item), tuple(rows[row].tolist()), shape)
    if layers is None:
        message += _advise_reshape(shape, [rows])
    raise MazeError(message)


class WallCount(NamedTuple):
    """How many of the endpoints of one role are on walls."""

    on_walls: int
    total: int

    @classmethod
    def of(cls, on_wall: Mask) -> Self:
        return cls(int(np.count_nonzero(on_wall)), on_wall.size)


def looks_inverted(counts: Collection[WallCount]) -> bool:
    """Return whether the walls are probably inverted: most endpoints of each role are on them."""
    several = sum(count.total for count in counts) > 1
    return several and all(2 * count.on_walls > count.total for count in counts)


def check_endpoints(
    walls: Walls,
    layers: Indices | None,
    endpoints: Mapping[str, Any],
    first_item: int | None,
) -> None:
    """Raise for the first endpoint that is outside the grid, or else for the first on a wall.

    Args:
        walls: One grid, or a stack.
        layers: The layer of each item in the stack, or None for one grid.
        endpoints: For each role, one cell or a cell for each item.
        first_item: The number that an error gives the first item, or None to name no item.
    """
    shape = _grid_shape(walls)
    count = None if layers is None else len(layers)
    located = {}
    for role, value in endpoints.items():
        cells = check_cells(value, role, shape, count, first_item or 0)
        located[role] = locate_endpoints(walls, 0 if layers is None else layers, cells)

    on_wall = np.column_stack(np.broadcast_arrays(*(mask for _, mask in located.values())))
    if not on_wall.any():
        return
    row, column = divmod(int(on_wall.argmax()), len(located))
    role = list(located)[column]
    raise wall_error(
        role,
        np.broadcast_to(located[role][0], len(on_wall))[row],
        shape,
        item=None if first_item is None else first_item + row,
        counts=[WallCount.of(mask) for _, mask in located.values()],
        single_grid_endpoints=endpoints.values() if layers is None else (),
    )


def wall_error(
    role: str,
    index: int,
    shape: tuple[int, ...],
    item: int | None,
    counts: Collection[WallCount],
    single_grid_endpoints: Collection[ArrayLike] = (),
) -> MazeError:
    """Build the error of an array call for the endpoint at a flat index, which is on a wall.

    The last two arguments describe all the call's endpoints, and decide what the message advises.
    It suggests `on_wall` only if the walls look neither flattened nor inverted, since that option
    would hide either mistake and give wrong answers.
    """
    cell = tuple(map(int, np.unravel_index(index, shape)))
    advice = _advise_reshape(shape, single_grid_endpoints) if single_grid_endpoints else ""
    if not advice and looks_inverted(counts):
        advice = (
            ", as most endpoints are, so the mask may be inverted: "
            "true is a wall, and false is an open cell"
        )
    if not advice:
        effect = "ignores it" if role in ("nearest", "labels") else "gives no path for it"
        advice = f"; on_wall='unreachable' {effect}"
    return MazeError(_describe_on_wall(_name_endpoint(role, item), cell) + advice)


def _advise_reshape(shape: tuple[int, ...], endpoints: Iterable[ArrayLike]) -> str:
    """Return advice if a single grid looks like a stack whose grids were flattened into rows.

    It looks so if all the endpoints fit in a grid with as many cells as one row, and if there is
    one more sign: there is an endpoint for each row, or the endpoints span exactly such a grid, or
    that grid would be a square while this one is not.
    """
    if len(shape) != 2 or shape[1] < _MIN_FLATTENED_CELLS:
        return ""
    by_role = [np.reshape(cells, (-1, 2)) for cells in endpoints]
    all_cells = np.vstack(by_role)
    if all_cells.min() < 0:
        return ""
    grids, cells = shape
    rows, cols = (int(highest) + 1 for highest in all_cells.max(axis=0))
    one_for_each_row = grids > 1 and grids in map(len, by_role)
    side = math.isqrt(cells)
    fit_a_square = side * side == cells and max(rows, cols) <= side
    span_a_grid = rows * cols == cells and 1 < rows < cells
    if fit_a_square and (one_for_each_row or grids != cells):
        sides = f"{side}, {side}"
    elif span_a_grid or (one_for_each_row and rows * cols <= cells):
        sides = "rows, cols"
    else:
        return ""
    return (
        f"; the walls are read as one grid, so if they are {grids:,} flattened ones, "
        f"pass walls.reshape(-1, {sides})"
    )


def _name_endpoint(role: str, item: int | None) -> str:
    return role if item is None else f"item {item}: {role}"


def _describe_on_wall(name: str, cell: Cell) -> str:
    return f"{name} {cell} is on a wall"


def _describe_outside(name: str, cell: Cell, shape: tuple[int, ...]) -> str:
    axes = AXES[len(shape)].strip("()")
    return (
        f"{name} {cell} is outside the {name_shape(shape)} grid (cells are {axes}, counted from 0)"
    )
