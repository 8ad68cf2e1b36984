"""Walls, validated and packed one bit a cell: the form in which every search receives them."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.arguments import Cell
from mazevec.errors import MazeError

Mask: TypeAlias = NDArray[np.bool_]
Bits: TypeAlias = NDArray[np.uint64]

MAX_CELLS = 1 << 30
_BAND_CELLS = 1 << 20


class Grid(NamedTuple):
    """One grid, or a stack of equal ones, end to end in reading order. A set bit is a wall.

    Rows are not aligned to words, so packing is a single pass whatever the shape. `bits` ends in
    a spare word, which lets a kernel read 64 bits from any cell.
    """

    bits: Bits
    rows: int
    cols: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    def unpack(self, layers: int = 1) -> Mask:
        """Return a fresh boolean array; the layers of a stack come one below the other."""
        flat = np.unpackbits(self.bits.view(np.uint8), count=layers * self.cells, bitorder="little")
        return flat.view(np.bool_).reshape(-1, self.cols)

    def is_wall(self, cell: Cell) -> bool:
        at = cell[0] * self.cols + cell[1]
        return bool(self.bits.item(at >> 6) >> (at & 63) & 1)

    def check_end(self, cell: Cell, role: str) -> None:
        """Raise unless `cell` is open ground."""
        if not (0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols):
            raise MazeError(
                f"{role} {cell} is outside the {self.rows}x{self.cols} grid "
                "(cells are row, col, counted from 0)"
            )
        if self.is_wall(cell):
            raise MazeError(f"{role} {cell} is on a wall")


def check_shape(rows: int, cols: int) -> None:
    """Raise unless a grid of this shape is allowed."""
    if rows < 1 or cols < 1:
        raise MazeError(f"the grid is empty: it is {rows}x{cols}")
    if rows * cols > MAX_CELLS:
        raise MazeError(f"a {rows}x{cols} grid is over the limit of {MAX_CELLS:,} cells")


def as_grids(values: ArrayLike, role: str = "walls", *, stack: bool = False) -> NDArray[Any]:
    """Return `values` as an array of one grid, or of a stack if allowed, without reading it."""
    if hasattr(values, "mask") and np.ma.is_masked(values):
        raise MazeError(f"{role} has masked cells; say what they are with {role}.filled(True)")
    if hasattr(values, "walls"):
        raise MazeError(f"{role} must be an array; for a Maze, pass maze.walls")
    try:
        array = np.asarray(values)
    except ValueError:
        raise MazeError(f"the rows of {role} differ in length") from None
    if array.dtype.kind not in "biufcO":
        raise MazeError(
            f"{role} must be boolean or 0 and 1, not {array.dtype}; "
            "read text with mazevec.parse, or make a mask such as grid == '#'"
        )
    if array.ndim != 2 and not (stack and array.ndim == 3):
        wanted = "two axes, or three for a stack" if stack else "two axes"
        raise MazeError(f"{role} must have {wanted}, but its shape is {array.shape}")
    check_shape(*array.shape[-2:])
    return array


def as_mask(values: NDArray[Any], role: str = "walls") -> Mask:
    """Return `values` as booleans, refusing anything that may be a cost or a probability."""
    if values.dtype == np.bool_:
        return values
    mask: Mask = values == 1
    known = mask | (values == 0)
    if not known.all():
        raise MazeError(
            f"{role} must be boolean or 0 and 1, but holds {values[~known][0]}; "
            "make a mask first, such as grid > 0.5 or grid == 255"
        )
    return mask


def pack(walls: NDArray[Any]) -> Grid:
    """Check the values of an array from `as_grids`, and take a snapshot of it."""
    parts = [np.packbits(as_mask(band).reshape(-1), bitorder="little") for band in _bands(walls)]
    octets = parts[0] if len(parts) == 1 else np.concatenate(parts)
    octets.resize(8 * (walls.size // 64 + 2), refcheck=False)  # in place, with zeros
    bits = octets.view(np.uint64)
    bits.flags.writeable = False
    return Grid(bits, *walls.shape[-2:])


def _bands(walls: NDArray[Any]) -> list[NDArray[Any]]:
    """Cut the array at byte boundaries of the result, so that temporary copies stay small."""
    if walls.flags.c_contiguous:
        if walls.dtype == np.bool_:  # it needs no copy
            return [walls]
        walls = walls.reshape(-1)
    step = 8 * max(1, _BAND_CELLS * len(walls) // (8 * walls.size))
    return [walls[top : top + step] for top in range(0, len(walls), step)]
