"""For a field with a limit, searching only the box round the source that is within reach."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import pack_bits


class Windows(NamedTuple):
    """Boxes of one shape, as a stack of small grids, and where they lie in the whole fields."""

    items: Items
    at: tuple[Indices, ...]  # each box's row in the output, then its first cell

    def paste(self, boxes: NDArray[Any], out: NDArray[Any]) -> None:
        """Write a value for each cell of each box into the whole fields."""
        _slide(out, boxes.shape[1:], writeable=True)[self.at] = boxes


def cut_windows(items: Items, limit: float) -> Windows | None:
    """Return a box round each item's source, unless that would save less than half the cells."""
    grid = items.grid
    radius = int(min(limit / grid.cheapest_move, grid.cells))
    if grid.rules.inexact_sums:
        radius += 1  # rounding may bring one more move within the limit
    shape = tuple(min(2 * radius + 1, side) for side in grid.shape)
    if 2 * math.prod(shape) > grid.cells:
        return None

    layers, (source_indices,), blocked = items.locate()
    rows = np.flatnonzero(~blocked)  # a source on a wall needs no box
    if not len(rows):
        return None
    layers = layers[rows]
    sources = np.array(np.unravel_index(source_indices[rows], grid.shape)).T
    # All the boxes have one shape, so one that would cross an edge is shifted inward.
    corners = (sources - radius).clip(0, np.subtract(grid.shape, shape))

    first = int(layers[0])
    if grid.layers is None:
        walls = grid.walls[None]
    else:
        walls = grid.unpack_layers(first, int(layers.max()) + 1)
    bits = pack_bits(_slide(walls, shape)[layers - first, *corners.T])
    costs = grid.costs
    if costs:
        values = _slide(costs.values.reshape(-1, *grid.shape), shape)[layers, *corners.T]
        values = np.ascontiguousarray(values)
        values.flags.writeable = False
        costs = costs._replace(values=values)
    boxes = Grid(bits, shape, len(rows), grid.movement, costs, grid.spacing)
    return Windows(Items(boxes, len(rows), (sources - corners,)), (rows, *corners.T))


def _slide(stack: NDArray[Any], shape: tuple[int, ...], writeable: bool = False) -> NDArray[Any]:
    """Return a view whose item `[layer, row, col]` is the box with that first cell."""
    axes: Any = tuple(range(1, stack.ndim))
    return sliding_window_view(stack, shape, axes, writeable=writeable)
