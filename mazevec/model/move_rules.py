"""Whether a move is allowed, where it leads and what it costs, for many cells at once.

A move is allowed if it ends on an open cell, if it `clears_corners`, and if the grid's `Directions`
do not forbid it.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.movement import Move, move_cost


def clears_corners(move: Move, is_open: Callable[[Cell], NDArray[Any]]) -> NDArray[Any]:
    """Return whether enough cells are open beside a diagonal that needs some to be.

    `is_open` takes an offset, and says whether the cell there is open, for each starting cell.
    """
    combine = operator.and_ if move.needed == len(move.beside) else operator.or_
    return functools.reduce(combine, map(is_open, move.beside))


@functools.lru_cache(256)
def list_opposites(moves: tuple[Move, ...]) -> tuple[int, ...]:
    """Return, for each move, the number of the move that undoes it."""
    numbers = {move.delta: number for number, move in enumerate(moves)}
    return tuple(numbers[tuple(-step for step in move.delta)] for move in moves)


def find_neighbours(grid: Grid, cells: Indices, numbers: NDArray[Any]) -> Indices:
    """Return the flat index to which an allowed move leads from each of some flat indices."""
    deltas = np.array([move.delta for move in grid.moves])
    if grid.wrap:
        coordinates = np.unravel_index(cells, grid.shape) + deltas[numbers].T
        return np.asarray(np.ravel_multi_index(coordinates, grid.shape, "wrap"))
    strides = [grid.rows * grid.cols, grid.cols, 1][-len(grid.shape) :]
    neighbours: Indices = cells + (deltas @ strides)[numbers]
    return neighbours


def price_moves(
    grid: Grid, left: Indices, entered: Indices, numbers: NDArray[Any]
) -> NDArray[np.float64]:
    """Return what allowed moves between flat indices of a single grid cost, times `Grid.scale`."""
    if grid.move_costs:
        return np.asarray(grid.move_costs.values.reshape(-1, grid.cells)[numbers, left], np.float64)
    prices = np.take([move.scaled_length(grid.scale) for move in grid.moves], numbers)
    if grid.costs:
        costs = grid.costs.values.reshape(-1)
        left_costs, entered_costs = (costs[cells].astype(np.float64) for cells in (left, entered))
        prices = move_cost(prices, left_costs, entered_costs, grid.movement.pay)
    return np.asarray(prices)


def select_given_costs(grid: Grid, layers: Indices) -> tuple[NDArray[Any], Indices] | None:
    """Return the `costs` or `move_costs` of a range of layers, or None if there are neither.

    They are flattened, with one row for layers that share them. The second array has each layer's
    row. `layers` is in ascending order.
    """
    given = grid.given_costs
    if given is None:
        return None
    per_layer = grid.cells * (1 if grid.costs else len(grid.moves))
    rows = given.values.reshape(-1, per_layer)
    if len(rows) == 1:
        return rows, np.zeros_like(layers)
    return rows[layers[0] : layers[-1] + 1], layers - layers[0]
