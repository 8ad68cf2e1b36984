"""Searching only the box round each source that a limit lets its wave reach."""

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
    """The boxes of one shape, as items of their own, and where they belong."""

    items: Items
    at: tuple[Indices, ...]  # each box's field, and its first cell

    def paste(self, boxes: NDArray[Any], out: NDArray[Any]) -> None:
        """Write a value for each cell of each box into the whole fields."""
        _slide(out, boxes.shape[1:], writeable=True)[self.at] = boxes


def cut_windows(items: Items, limit: float) -> Windows | None:
    """Return the boxes round the items' sources, unless that would save little."""
    grid = items.grid
    cheapest = grid.cheapest_move
    radius = int(min(limit / cheapest, grid.cells)) + grid.rules.inexact_sums  # sums are rounded
    shape = tuple(min(2 * radius + 1, side) for side in grid.shape)
    if 2 * math.prod(shape) > grid.cells:
        return None
    layers, (places,), blocked = items.locate()
    if not len(field := np.flatnonzero(~blocked)):
        return None
    cells = np.array(np.unravel_index(places[field], grid.shape)).T
    corners = (cells - radius).clip(0, np.subtract(grid.shape, shape))  # a box slides in at an edge
    layers, first = layers[field], int(layers[0])
    if grid.layers is None:
        walls = grid.walls[None]
    else:
        walls = grid.unpack_layers(first, int(layers.max()) + 1)
    bits, costs = pack_bits(_slide(walls, shape)[layers - first, *corners.T]), grid.costs
    if costs:
        values = _slide(costs.values.reshape(-1, *grid.shape), shape)[layers, *corners.T]
        values = np.ascontiguousarray(values)
        values.flags.writeable = False
        costs = costs._replace(values=values)
    boxes = Grid(bits, shape, len(field), grid.movement, costs, grid.spacing)
    return Windows(Items(boxes, len(field), (cells - corners,)), (field, *corners.T))


def _slide(stack: NDArray[Any], shape: tuple[int, ...], writeable: bool = False) -> NDArray[Any]:
    """Return a view whose item `[layer, row, col]` is the box with that first cell."""
    axes: Any = tuple(range(1, stack.ndim))
    return sliding_window_view(stack, shape, axes, writeable=writeable)
