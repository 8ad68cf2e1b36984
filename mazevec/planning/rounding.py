"""Telling a tie that rounding has hidden from a path that really costs more.

A sum of costs is rounded at each move, so equally cheap paths can get slightly different totals.
`best_moves` and `path_mask(every=True)` first accept any difference that the longest possible path
could explain. That is quick but too generous, so the few inexact ties are then judged here, by the
moves of their own paths.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.model.move_rules import (
    find_neighbours,
    list_opposites,
    price_moves,
    select_given_costs,
)
from mazevec.model.ties import BASE_ROUNDINGS

Floats = NDArray[np.float64]


def find_false_ties(
    items: Items,
    rows: Indices,
    least: Floats,
    excess: Floats,
    measure: Callable[[int, Indices], Floats],
) -> Mask:
    """Return which of some paths cost more than the least, by more than rounding can explain.

    Args:
        items: What was searched.
        rows: The item of each path.
        least: The least cost between its endpoints.
        excess: How much more than that it seems to cost.
        measure: Given an item and the positions of some of its paths in these arrays, returns the
            rounding errors in each path's two sums. It may search, so it is called only if need be.
    """
    grid = items.grid
    rounding = least * sys.float_info.epsilon  # the most that one move adds to two sums' errors

    # A path's cost bounds its number of moves from both sides. That decides nearly every case.
    max_moves = least / grid.cheapest_move
    min_moves = least / _find_most_expensive_moves(items)[rows]
    is_false: Mask = excess > (BASE_ROUNDINGS + max_moves) * rounding
    doubtful = np.flatnonzero(~is_false & (excess > (BASE_ROUNDINGS + min_moves) * rounding))
    for row in np.unique(rows[doubtful]).tolist():
        own = doubtful[rows[doubtful] == row]
        is_false[own] = excess[own] > BASE_ROUNDINGS * rounding[own] + measure(row, own)
    return is_false


def _find_most_expensive_moves(items: Items) -> Floats:
    """Return the highest cost of a move for each item. Other grids of a stack do not affect it."""
    grid = items.grid
    longest = max(move.length for move in grid.moves)
    selected = select_given_costs(grid, items.list_layers())
    if selected is None:
        return np.full(items.count, longest)
    costs, rows = selected
    highest = costs.max(axis=1, where=costs < np.inf, initial=0).astype(np.float64)
    result: Floats = longest * highest[rows]
    return result


def sum_rounding_errors(grid: Grid, field: Floats, move: NDArray[np.int8], toward: bool) -> Floats:
    """Return, for each flat index of a single grid, the rounding errors along the cell's path.

    `field` and `move` are a flow from `make_flow`, with the same `toward`. The errors are added
    without their signs, so the total is a bound. It is 0 if every addition was exact.
    """
    field = field.reshape(-1)
    cells = np.flatnonzero(move >= 0)
    numbers = move.reshape(-1)[cells]
    nearer = find_neighbours(grid, cells, numbers)
    if toward:
        cost = price_moves(grid, cells, nearer, numbers)
    else:
        cost = price_moves(grid, nearer, cells, np.take(list_opposites(grid.moves), numbers))
    errors = np.zeros(grid.cells)
    errors[cells] = np.abs(field[cells] - field[nearer] - cost / grid.scale)

    # Pointer jumping: each round doubles the number of moves that a cell's total covers.
    ahead = np.arange(grid.cells)
    ahead[cells] = nearer
    while (more := errors[ahead]).any():
        errors += more
        ahead = ahead[ahead]
    return errors
