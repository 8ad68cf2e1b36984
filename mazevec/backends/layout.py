"""The padded layout: a grid as one array, in which a neighbour needs no bounds check.

A cell's *flat index* is its number in reading order. Its *padded index* is its position in this
layout, where every move is a fixed offset.

Each row is followed by padding, which also lies just before the next row, and so guards both sides.
Likewise a row of padding lies between two floors, and more lies before and after the whole grid.
Here are the padded indices of a 2×3 grid, whose `width` is 4 and whose `origin` is 5:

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
    """Where a grid's cells lie in the padded array. A grid of two dimensions has one floor."""

    ndim: int
    floors: int
    rows: int
    cols: int
    width: int  # the offset from one row to the next
    area: int  # the offset from one floor to the next
    origin: int  # the index of the first cell
    size: int  # the length of the whole array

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
        return sum(step * stride for step, stride in zip(delta, self.strides, strict=True))

    def pad(self, grids: NDArray[Any], padding: Any, dtype: Any = None) -> NDArray[Any]:
        """Copy a grid, or the grids of a stack one after another, into the padded layout."""
        size = self.size * (len(grids) if grids.ndim > self.ndim else 1)
        dtype = dtype or grids.dtype
        padded = np.full(size, padding, dtype) if padding else np.zeros(size, dtype)
        self.view(padded)[...] = grids
        return padded

    def view(self, padded: NDArray[Any]) -> NDArray[Any]:
        """Return the cells of a padded array without the padding, as a stack."""
        ndim, floors, rows, cols, width, area, origin, size = self
        itemsize = padded.itemsize
        shape = (len(padded) // size, floors, rows, cols)
        strides = (size * itemsize, area * itemsize, width * itemsize, itemsize)
        cells = np.ndarray(shape, padded.dtype, padded, origin * itemsize, strides)
        return cells if ndim == 3 else cells[:, 0]

    def to_path(self, indices: Any) -> Path:
        """Convert padded indices to the coordinates of cells."""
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
    # With a width near a power of two, the cells of a column would all compete for the same few
    # sets of the processor's cache. So a long row is padded to an odd multiple of 16.
    width = cols + 1 if cols < 256 else ((cols // 16 + 1) | 1) * 16
    area = (rows + 1) * width
    origin = width + 1  # the largest offset of a move
    if len(shape) == 3:
        origin += area
    size = origin + (floors - 1) * area + (rows - 1) * width + cols + origin
    if size >= 1 << 32:
        raise MazeError(f"a {name_shape(shape)} volume is too thin; leave out its axes of length 1")
    return Layout(len(shape), floors, rows, cols, width, area, origin, size)


def index_of(layout: Layout, flat: Any) -> Any:
    """Convert a flat index, or an array of them, to a padded one: add the padding before it."""
    rows_before = flat // layout.cols
    floor = rows_before // layout.rows
    return layout.origin + flat + rows_before * (layout.width - layout.cols) + floor * layout.width


def cell_at(layout: Layout, index: int) -> tuple[int, int, int]:
    """Return the floor, row and column of a padded index."""
    floor = 0
    rest = index - layout.origin
    if layout.floors > 1:
        floor, rest = divmod(rest, layout.area)
    row, col = divmod(rest, layout.width)
    return floor, row, col
