"""A map as a list of edges, for the peers that search graphs."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.movement import move_cost


def list_edges(costs: NDArray[Any], grid: Grid) -> tuple[NDArray[Any], ...]:
    """Return the flat indices at which each allowed move begins and ends, and the move's cost.

    `costs` is inf on walls. If the grid has no costs, it is instead true on open cells. Only the
    grid's rules are read, not its cells.
    """
    free = costs < np.inf if grid.rules.weighted else costs
    flat_indices = np.arange(grid.cells, dtype=np.int32).reshape(grid.shape)
    tails, heads, lengths = [], [], []
    origin = (0,) * costs.ndim
    for move in grid.moves:
        if move.delta < origin:
            continue  # it is the reverse of another move, and is added below
        at = functools.partial(_window, move.delta, grid.shape)
        allowed = free[at(origin)] & free[at(move.delta)]
        if move.needed:
            allowed &= sum(free[at(delta)] for delta in move.beside) >= move.needed
        tails.append(flat_indices[at(origin)][allowed])
        heads.append(tails[-1] + _offset(move.delta, grid.shape))
        lengths.append(np.broadcast_to(move.length, len(tails[-1])))
    tail, head = np.concatenate(tails + heads), np.concatenate(heads + tails)
    move_costs = np.ones(len(tail)) if grid.rules.unit else np.concatenate(lengths * 2)
    if grid.rules.weighted:
        move_costs = move_cost(move_costs, costs.take(tail), costs.take(head), grid.movement.pay)
    return tail, head, move_costs


@functools.lru_cache(256)
def _window(move: Cell, shape: tuple[int, ...], shift: Cell) -> tuple[slice, ...]:
    """Return slices for the cells from which a move stays on the grid, shifted by `shift`."""
    axes = zip(move, shape, shift, strict=True)
    return tuple(slice((step < 0) + by, size - (step > 0) + by) for step, size, by in axes)


def _offset(delta: Cell, shape: tuple[int, ...]) -> int:
    return sum(step * math.prod(shape[axis + 1 :]) for axis, step in enumerate(delta))
