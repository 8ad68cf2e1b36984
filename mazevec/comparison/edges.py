"""A map as a list of edges, for the rivals that search graphs."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.movement import move_cost


def list_edges(costs: NDArray[Any], grid: Grid) -> tuple[NDArray[Any], ...]:
    """Return the places where each allowed move begins and ends, and its price.

    `costs` is inf on walls; or, if the grid has none, true on open ground. Of the grid, only the
    rules are read.
    """
    free = costs < np.inf if grid.rules.weighted else costs
    places = np.arange(grid.cells, dtype=np.int32).reshape(grid.shape)
    tails, heads, prices = [], [], []
    for move in grid.moves:
        if move.delta < (origin := (0,) * costs.ndim):
            continue  # it is another move backwards
        at = functools.partial(_window, move.delta, grid.shape)
        allowed = free[at(origin)] & free[at(move.delta)]
        if move.needed:
            allowed &= sum(free[at(delta)] for delta in move.beside) >= move.needed
        tails.append(places[at(origin)][allowed])
        heads.append(tails[-1] + _offset(move.delta, grid.shape))
        prices.append(np.broadcast_to(move.length, len(tails[-1])))
    tail, head = np.concatenate(tails + heads), np.concatenate(heads + tails)
    price = np.ones(len(tail)) if grid.rules.unit else np.concatenate(prices * 2)
    if grid.rules.weighted:
        price = move_cost(price, costs.take(tail), costs.take(head), grid.movement.pay)
    return tail, head, price


@functools.lru_cache(256)
def _window(move: Cell, shape: tuple[int, ...], shift: Cell) -> tuple[slice, ...]:
    """Return the cells from which a move stays on the grid, each shifted."""
    axes = zip(move, shape, shift, strict=True)
    return tuple(slice((step < 0) + by, size - (step > 0) + by) for step, size, by in axes)


def _offset(delta: Cell, shape: tuple[int, ...]) -> int:
    return sum(step * math.prod(shape[axis + 1 :]) for axis, step in enumerate(delta))
