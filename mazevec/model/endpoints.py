"""Checking ends, and turning them into places: a cell's number in its grid, in reading order."""

import math
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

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

ON_WALL = ("raise", "unreachable")
OUTSIDE = -1  # in place of a place

_LEAST_FLATTENED = 25  # cells; a shorter row is unlikely to be a grid


def locate_endpoint(grid: Grid, cell: Cell, role: str) -> int:
    """Return the place of one end on a lone grid. Raise unless it is on open ground."""
    place = 0
    for index, side in zip(cell, grid.shape, strict=True):
        if not 0 <= index < side:
            raise _outside(role, cell, grid.shape)
        place = place * side + index
    if grid.bits.item(place >> 6) >> (place & 63) & 1:
        raise MazeError(_on_a_wall(role, cell))
    return place


def as_flat_indices(
    value: ArrayLike, role: str, shape: tuple[int, ...], layers: int | None
) -> Indices:
    """Return the place of one cell, with no axis, or those of K cells. All must be inside."""
    cells = check_cells(value, role, shape, layers)
    return to_flat_indices(cells.reshape(-1, len(shape)), shape).reshape(cells.shape[:-1])


def check_cells(
    value: ArrayLike, role: str, shape: tuple[int, ...], layers: int | None
) -> NDArray[Any]:
    """Return one cell or K cells as an array, with no copy. All must be inside."""
    if is_on_gpu(value):
        value = copy_or_refuse(value, role, "the walls are searched on the CPU")
    ndim = len(shape)
    cells = check_cell_shape(as_cells(value, role), role, ndim, layers)
    if not cells.size or 0 <= cells.min() <= cells.max() < min(shape):  # the quickest proof
        return cells
    listed = cells.reshape(-1, ndim)
    if all(0 <= own.min() <= own.max() < side for own, side in zip(listed.T, shape, strict=True)):
        return cells
    item = int(to_flat_indices(listed, shape).argmin())
    role = _of_item(role, item if cells.ndim == 2 else None)
    error = _outside(role, tuple(listed[item].tolist()), shape)
    raise MazeError(f"{error}{advise_reshape(shape, [listed]) if layers is None else ''}")


def as_cells(value: ArrayLike, role: str) -> NDArray[Any]:
    """Return an array for `check_cell_shape`, which will refuse that of ragged rows."""
    try:
        return np.asarray(value)
    except ValueError:
        return np.asarray(None)
    except (TypeError, RuntimeError):
        check_tensor(value, role)
        raise


def check_cell_shape(cells: NDArray[Any], role: str, ndim: int, layers: int | None) -> NDArray[Any]:
    """Return an array of one cell or K cells. No value is read, so it may be on a GPU."""
    if cells.shape == (0,):
        cells = cells.reshape((0, ndim))
    whole = cells.dtype.kind in "iu" or not cells.size
    if cells.ndim not in (1, 2) or cells.shape[-1] != ndim or not whole:
        advice = "; a volume is Map(walls, ndim=3)" * (cells.shape[-1:] == (ndim + 1,) == (3,))
        raise MazeError(
            f"{role} must be integers {AXES[ndim]} of shape ({ndim},) or (K, {ndim}), "
            f"not {cells.dtype} of shape {cells.shape}{advice}"
        )
    if layers is not None and cells.ndim == 2 and len(cells) != layers:
        raise MazeError(f"{role} has {len(cells)} cells for a stack of {layers} grids")
    return cells


def to_flat_indices(cells: NDArray[Any], shape: tuple[int, ...]) -> Indices:
    """Return the places of cells (K, ndim), with `OUTSIDE` for those that have none.

    >>> to_flat_indices(np.array([(1, 2), (0, 5)]), (2, 5))
    array([ 7, -1])
    """
    places, outside = np.zeros(len(cells), np.int64), np.zeros(len(cells), np.bool_)
    for indices, side in zip(cells.astype(np.int64, copy=False).T, shape, strict=True):
        outside |= indices.view(np.uint64) >= side  # a negative number is huge here
        places *= side
        places += indices
    places[outside] = OUTSIDE
    return places


def is_on_wall(grid: Grid, layers: Indices | int, places: Indices) -> Mask:
    """Say of each place, in its own layer, whether it is a wall."""
    at = layers * grid.cells + places
    walled: Mask = grid.bits.view(np.uint8)[at >> 3] >> (at & 7) & 1 == 1
    return walled


def refuse_wall(
    role: str,
    place: int,
    shape: tuple[int, ...],
    item: int | None,
    mostly: bool = False,
    reshape: str = "",
) -> MazeError:
    """Return the error of an array call that found an end on a wall, as `mostly` the others are.

    The advice of `advise_reshape` comes before any other, which would lead to wrong answers.
    """
    cell = tuple(map(int, np.unravel_index(place, shape)))
    effect = "passes over it" if role in ("nearest", "labels") else "gives no way for it"
    advice = (
        ", as most ends are, so the mask may be inverted: true is a wall, and false is open ground"
        if mostly
        else f"; on_wall='unreachable' {effect}"
    )
    return MazeError(_on_a_wall(_of_item(role, item), cell) + (reshape or advice))


def advise_reshape(shape: tuple[int, ...], ends: Iterable[ArrayLike]) -> str:
    """Return advice if a lone grid and its bad ends look like a stack of flattened grids.

    The ends must fit a grid of one row's cells. Either there are some for each row, or that grid
    is a square and this one is not.
    """
    listed = [np.reshape(cells, (-1, len(shape))) for cells in ends]
    if len(shape) != 2 or shape[1] < _LEAST_FLATTENED or (every := np.vstack(listed)).min() < 0:
        return ""
    (count, cells), (rows, cols) = shape, (int(most) + 1 for most in every.max(axis=0))
    one_each, side = count > 1 and count in map(len, listed), math.isqrt(cells)
    if side * side == cells and max(rows, cols) <= side and (one_each or count != cells):
        sides = f"{side}, {side}"
    elif (rows * cols == cells and 1 < rows < cells) or (one_each and rows * cols <= cells):
        sides = "rows, cols"
    else:
        return ""
    return (
        f"; the walls are read as one grid, so if they are {count:,} flattened ones, "
        f"pass walls.reshape(-1, {sides})"
    )


def _of_item(role: str, item: int | None) -> str:
    return role if item is None else f"item {item}: {role}"


def _on_a_wall(role: str, cell: Cell) -> str:
    return f"{role} {cell} is on a wall"


def _outside(role: str, cell: Cell, shape: tuple[int, ...]) -> MazeError:
    return MazeError(
        f"{role} {cell} is outside the {name_shape(shape)} grid "
        f"(cells are {AXES[len(shape)][1:-1]}, counted from 0)"
    )
