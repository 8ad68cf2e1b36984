"""Checking arrays of ends."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask

Cells: TypeAlias = NDArray[np.int64]
OnWall: TypeAlias = Literal["raise", "unreachable"]


def check_on_wall(on_wall: str) -> None:
    if on_wall not in ("raise", "unreachable"):
        raise MazeError(f"on_wall must be 'raise' or 'unreachable', not {on_wall!r}")


def as_ends(value: ArrayLike, role: str, shape: tuple[int, ...]) -> Cells:
    """Return one cell of shape (2,), or many of shape (K, 2), inside grids of the given shape."""
    try:
        cells: NDArray[Any] = np.asarray(value)
    except ValueError:
        cells = np.asarray(None)
    if cells.shape == (0,):
        cells = cells.reshape(0, 2)
    if (
        cells.ndim not in (1, 2)
        or cells.shape[-1] != 2
        or (cells.size and cells.dtype.kind not in "iu")
    ):
        raise MazeError(
            f"{role} must be integers (row, col) of shape (2,) or (K, 2), "
            f"not {cells.dtype} of shape {cells.shape}"
        )
    if len(shape) == 3 and cells.ndim == 2 and len(cells) != shape[0]:
        raise MazeError(f"{role} has {len(cells)} cells for a stack of {shape[0]} grids")
    listed = cells.astype(np.int64, copy=False).reshape(-1, 2)
    if (outside := is_outside(listed, shape[-2:])).any():
        item = int(outside.argmax())
        raise MazeError(
            f"{describe(role, cells.reshape(-1, 2)[item], item if cells.ndim == 2 else None)} "
            f"is outside the {shape[-2]}x{shape[-1]} grid"
        )
    return listed.reshape(cells.shape)


def describe(role: str, cell: Cells, item: int | None) -> str:
    """Name one end of one item in a message."""
    return f"{'' if item is None else f'item {item}: '}{role} {tuple(cell.tolist())}"


def is_outside(cells: Cells, shape: tuple[int, ...]) -> Mask:
    unsigned = cells.view(np.uint64)  # a negative number is huge here
    return (unsigned[:, 0] >= shape[0]) | (unsigned[:, 1] >= shape[1])


def is_on_wall(grid: Grid, stacked: bool, cells: Cells) -> Mask:
    """Say of each cell whether it is a wall: in the one grid, or in its own layer."""
    at = cells[:, 0] * grid.cols + cells[:, 1]
    if stacked:
        at += np.arange(0, len(cells) * grid.cells, grid.cells)
    walled: Mask = grid.bits.view(np.uint8)[at >> 3] >> (at & 7) & 1 == 1
    return walled


def find_walled(
    grid: Grid, stacked: bool, cells: Cells, role: str, on_wall: OnWall, first: int | None
) -> Mask:
    """Return `is_on_wall`, or raise for such a cell. `first` numbers the first item."""
    walled = is_on_wall(grid, stacked, cells)
    if on_wall == "raise" and walled.any():
        at = int(walled.argmax())
        raise MazeError(
            f"{describe(role, cells[at], None if first is None else first + at)} is on a wall; "
            "on_wall='unreachable' gives -1 for it"
        )
    return walled
