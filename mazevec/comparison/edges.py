"""A map as a list of edges, for the peers that search graphs."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.movement import move_cost
from mazevec.model.wrap import Wrap


def list_edges(costs: NDArray[Any], grid: Grid) -> tuple[NDArray[Any], ...]:
    """Return the flat indices at which each allowed move begins and ends, and the move's cost.

    `costs` is inf on walls. If the grid has no costs, it is instead true on open cells. Only the
    grid's rules and directions are read, not its cells.
    """
    free = costs < np.inf if grid.rules.weighted else costs
    flat_indices = np.arange(grid.cells, dtype=np.int32).reshape(grid.shape)
    wrap = grid.wrap or (False,) * costs.ndim
    if grid.wrap:  # a copy of the opposite edge beyond each seam makes its moves ordinary ones
        margins = [(int(wraps),) * 2 for wraps in wrap]
        free, flat_indices = (np.pad(cells, margins, "wrap") for cells in (free, flat_indices))
    tails, heads, lengths = [], [], []
    forward = []
    origin = (0,) * costs.ndim
    for move in grid.moves:
        if move.delta < origin:
            continue  # it is the reverse of another move, and is added below
        at = functools.partial(_window, move.delta, grid.shape, wrap)
        allowed = free[at(origin)] & free[at(move.delta)]
        if move.needed:
            allowed &= sum(free[at(delta)] for delta in move.beside) >= move.needed
        tails.append(flat_indices[at(origin)][allowed])
        if grid.wrap:
            heads.append(flat_indices[at(move.delta)][allowed])
        else:
            heads.append(tails[-1] + _offset(move.delta, grid.shape))
        forward.append(move.delta)
        lengths.append(np.broadcast_to(move.length, len(tails[-1])))
    tail, head = np.concatenate(tails + heads), np.concatenate(heads + tails)
    move_costs = np.ones(len(tail)) if grid.rules.unit else np.concatenate(lengths * 2)
    if grid.rules.weighted:
        move_costs = move_cost(move_costs, costs.take(tail), costs.take(head), grid.movement.pay)
    if not grid.directions:
        return tail, head, move_costs

    deltas = [move.delta for move in grid.moves]
    backward = [tuple(-step for step in delta) for delta in forward]
    numbers = np.repeat(list(map(deltas.index, forward + backward)), list(map(len, tails + heads)))
    positions = numbers * grid.cells + tail  # in the planes of the directions
    if grid.move_costs:
        move_costs = grid.move_costs.values.take(positions).astype(np.float64)
    permitted = ~grid.directions.forbidden.unpack().take(positions)
    return tail[permitted], head[permitted], move_costs[permitted]


@functools.lru_cache(256)
def _window(move: Cell, shape: tuple[int, ...], wrap: Wrap, shift: Cell) -> tuple[slice, ...]:
    """Return slices for the cells from which a move stays on the grid, shifted by `shift`.

    On a periodic axis those are all the cells, and the array has one more at each end.
    """
    return tuple(
        slice(1 + by, 1 + size + by) if wraps else slice((step < 0) + by, size - (step > 0) + by)
        for step, size, wraps, by in zip(move, shape, wrap, shift, strict=True)
    )


def _offset(delta: Cell, shape: tuple[int, ...]) -> int:
    return sum(step * math.prod(shape[axis + 1 :]) for axis, step in enumerate(delta))
