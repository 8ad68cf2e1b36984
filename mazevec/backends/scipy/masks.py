"""Masks of paths and of best moves, computed with arithmetic on whole stacks."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Queries
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices
from mazevec.model.items import NO_PATH, Items
from mazevec.model.masks import Mask
from mazevec.model.move_rules import clears_corners
from mazevec.model.movement import move_cost
from mazevec.model.ties import find_ceilings
from mazevec.model.wrap import read_neighbours


def mark_paths(queries: Queries, out: Mask) -> None:
    """Convert every stored cell to a position in the flattened masks, and set them all at once."""
    shape = queries.grid.shape
    sizes = queries.table["steps"] + 1
    order = np.argsort(queries.table["path_at"])  # the rows, in the order of their stored paths
    first_axis, *other_axes = queries.cells().T
    # One range of items has few enough cells for 32 bits.
    positions = np.repeat((order * shape[0]).astype(np.int32), sizes[order])
    positions += first_axis
    for coordinates, side in zip(other_axes, shape[1:], strict=True):
        positions *= side
        positions += coordinates
    out.reshape(-1)[positions.astype(np.intp)] = True


class InexactTies(NamedTuple):
    """The cells from which one move was marked, although it seems to cost a little too much."""

    move: int
    positions: Indices  # in the flattened stack
    excess: NDArray[np.float64]


def find_downhill(items: Items, stack: NDArray[Any], out: Mask) -> list[InexactTies]:
    """Mark each move that lowers the distance by its own cost, in a stack of fields.

    Where sums are rounded, the tolerance is that of a path through every cell. The moves that
    needed it are returned, for the caller to judge more closely.

    Each move compares the whole flattened stack with itself at an offset. That pairs the cells of
    one edge of a grid with those of the opposite edge, so that edge is cleared afterwards. A grid
    that wraps needs the right cells there, so it is compared with a rolled copy.
    """
    grid = items.grid
    layers = items.list_layers()
    fields = stack.reshape(-1)
    out = out.reshape(items.count, -1, *grid.shape)
    unit = grid.rules.unit
    margin = sum(math.prod(grid.shape[axis:]) for axis in (1, 2, 3))  # covers any move's offset

    def add_margins(flat: NDArray[Any]) -> NDArray[Any]:
        padded = np.zeros(len(flat) + 2 * margin, flat.dtype)
        padded[margin:-margin] = flat
        return padded

    def shifted(padded: NDArray[Any], delta: Cell) -> NDArray[Any]:
        if grid.wrap:
            grids = padded[margin:-margin].reshape(stack.shape)
            return np.ravel(read_neighbours(grids, delta, grid.wrap, 0))
        first = margin + sum(step * math.prod(grid.shape[k + 1 :]) for k, step in enumerate(delta))
        return padded[first : first + len(fields)]

    reached = fields >= 0 if unit else fields < np.inf
    directions = grid.directions
    permitted = directions.select_permitted(layers) if directions else None
    move_costs = directions.select_costs(layers) if directions and not unit else None
    if unit and directions:
        distances = add_margins(fields)
        wanted = np.where(fields > 0, fields - 1, NO_PATH - 1)  # no cell has the second
    elif unit:
        # Neighbours differ by one step at most, so it is enough to compare the low seven bits. An
        # unreached cell is 255 in `distances`, and from 128 to 254 in `wanted`: it matches nothing.
        unreached = reached.view(np.uint8) - np.uint8(1)
        steps = fields.astype(np.uint8) & 127
        distances = add_margins(steps | unreached)
        wanted = ((steps - np.uint8(1)) & 127) | (unreached & 128)
    else:
        ceilings = find_ceilings(grid, layers, fields.reshape(-1, grid.cells), grid.cells).ravel()
        distances = add_margins(fields)
        costs = grid.select(layers)[1]
        padded_costs = None if costs is None else add_margins(costs.reshape(-1).astype(np.float64))
    if grid.rules.checks_corners:
        # A cell beside a diagonal is one straight move away. So unless the grid is directed, it has
        # been reached if it is open.
        passable = add_margins(~grid.select(layers)[0].reshape(-1) if directions else reached)

    inexact = []
    for number, move in enumerate(grid.moves):
        after_move = shifted(distances, move.delta)
        if unit:
            best = after_move == wanted
        else:
            cost: Any = move.scaled_length(grid.scale) / grid.scale
            if padded_costs is not None:
                left = padded_costs[margin:-margin]
                entered = shifted(padded_costs, move.delta)
                cost = move_cost(cost, left, entered, grid.movement.pay)
            elif move_costs is not None:
                cost = move_costs[:, number].reshape(-1)
            total = after_move + cost
            best = (total <= ceilings) & (after_move <= fields)
        if move.needed:
            best &= clears_corners(move, functools.partial(shifted, passable))
        best = best.reshape(stack.shape)
        if permitted is not None:
            best &= permitted[:, number]
        for axis, step in enumerate(move.delta):
            if step and not (grid.wrap and grid.wrap[axis]):
                edge = -1 if step > 0 else 0  # from which this move would leave the grid
                best.swapaxes(0, axis + 1)[edge] = False
        out[:, number] = best
        if grid.rules.inexact_sums:
            positions = np.flatnonzero(best.reshape(-1) & (total > fields))
            if len(positions):
                inexact.append(InexactTies(number, positions, total[positions] - fields[positions]))
    return inexact
