"""The padded, flat form of a grid, in which a neighbour is an offset that needs no bounds check.

Each row is followed by padding, which also lies just before the next row, and so guards both sides.
Likewise a row of padding lies between two floors, and enough lies before and after the whole. Here
are the indices of a 2×3 grid, whose `width` is 4 and whose `origin` is 5:

    .  .  .  .
    .  5  6  7        up is -4, and down +4
    .  9 10 11        left is -1, and right +1
    .  .  .  .
    .

Index 0 is always padding, so it can stand for "no cell".
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell
from mazevec.model.masks import name_shape
from mazevec.model.solution import Path


class Layout(NamedTuple):
    """Where a grid's cells lie in the flat array. A grid of two dimensions has one floor."""

    ndim: int
    floors: int
    rows: int
    cols: int
    width: int  # from one row to the next
    area: int  # from one floor to the next
    origin: int  # the index of the first cell
    size: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.floors, self.rows, self.cols)[-self.ndim :]

    @property
    def strides(self) -> tuple[int, ...]:
        return (self.area, self.width, 1)[-self.ndim :]

    @property
    def cells(self) -> int:
        return self.floors * self.rows * self.cols

    def offset(self, delta: Cell) -> int:
        """Return what a move adds to an index."""
        return sum(side * stride for side, stride in zip(delta, self.strides, strict=True))

    def pad(self, grids: NDArray[Any], padding: Any, dtype: Any = None) -> NDArray[Any]:
        """Return a grid, or the grids of a stack one after another, in the flat form."""
        size = self.size * (len(grids) if grids.ndim > self.ndim else 1)
        dtype = dtype or grids.dtype
        flat = np.full(size, padding, dtype) if padding else np.zeros(size, dtype)
        self.view(flat)[...] = grids
        return flat

    def view(self, flat: NDArray[Any]) -> NDArray[Any]:
        """Return the cells of a flat array without their padding, as a stack."""
        ndim, floors, rows, cols, width, area, origin, size = self
        item, shape = flat.itemsize, (len(flat) // size, floors, rows, cols)
        strides = size * item, area * item, width * item, item
        cells = np.ndarray(shape, flat.dtype, flat, origin * item, strides)
        return cells if ndim == 3 else cells[:, 0]

    def to_path(self, indices: Any) -> Path:
        """Turn indices into cells."""
        path = np.empty((len(indices), self.ndim), np.int32)
        rest = np.subtract(indices, self.origin)
        if self.ndim == 3:
            path[:, 0], rest = np.divmod(rest, self.area)
        path[:, -2], path[:, -1] = np.divmod(rest, self.width)
        return path


@functools.lru_cache(256)
def make_layout(shape: tuple[int, ...]) -> Layout:
    """Return the layout of grids of a shape. Every index fits 32 bits.

    >>> make_layout((2, 3))
    Layout(ndim=2, floors=1, rows=2, cols=3, width=4, area=12, origin=5, size=17)
    """
    floors, rows, cols = (1, *shape)[-3:]
    # Near a power of two, the cells of a column would all compete for the same few places in the
    # processor's cache. So a long row is an odd multiple of 16.
    width = cols + 1 if cols < 256 else (cols // 16 + 1 | 1) * 16
    area = (rows + 1) * width
    origin = area * (len(shape) == 3) + width + 1
    size = origin + (floors - 1) * area + (rows - 1) * width + cols + origin
    if size >= 1 << 32:
        raise MazeError(f"a {name_shape(shape)} volume is too thin; leave out its axes of length 1")
    return Layout(len(shape), floors, rows, cols, width, area, origin, size)


def index_at(layout: Layout, floor: Any, row: Any, col: Any) -> Any:
    """Return the index of a cell, or of arrays of them."""
    return layout.origin + floor * layout.area + row * layout.width + col


def index_of(layout: Layout, place: Any) -> Any:
    """Return the index of a place, or of an array of them: add the padding that lies before it."""
    line = place // layout.cols
    floor = line // layout.rows
    return layout.origin + place + line * (layout.width - layout.cols) + floor * layout.width


def cell_at(layout: Layout, index: int) -> tuple[int, int, int]:
    """Return the floor, row and column of an index."""
    floor, rest = 0, index - layout.origin
    if layout.floors > 1:
        floor, rest = divmod(rest, layout.area)
    row, col = divmod(rest, layout.width)
    return floor, row, col
