"""Dijkstra's search over tiles of 16×8 cells, for four neighbours that pay for the cell entered.

Within a tile no order is kept. A *sweep* goes down or up its rows, and gives each whole row

    best = min(best, cost + min(above, below, left, right))

until nothing changes. That is a dozen sweeps on rough ground, but each takes a few vector
instructions a row, where a queue would take as many a cell (Jeong and Whitaker, 2008).

A settled tile then *wakes* each tile beside it in which it could improve a cell. That tile's key is
the least such cost, plus an estimate of the rest if there is a goal. The tile of least key goes
next, so every visit makes a cell of its rim final, and most tiles are visited once or twice.
Rounding keeps sums in order, so the costs are to the last bit those of a search by cells.

A ring of tiles that are all wall lies round the grid. A tile is laid only when the wave comes near.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.vectors import (
    LANES,
    any_set,
    lesser,
    load,
    repeat,
    store,
    view,
    widen,
)
from mazevec.backends.numba.words import ALL, ONE, ZERO, U, Word, choose, signed

HEIGHT, WIDTH = 16, LANES


class Tiles(NamedTuple):
    """The memory for searching the grids of one shape, and their costs."""

    singles: NDArray[np.floating]  # the grid's costs are in one of these
    doubles: NDArray[np.floating]
    costs: NDArray[np.float64]  # of each index; inf on walls and in the ring
    best: NDArray[np.float64]  # the cost so far of each index; inf if it is unreached
    keys: NDArray[np.float64]  # a tree: node k is the lesser of 2k and 2k + 1; leaves are tiles
    is_laid: NDArray[np.bool_]
    laid: NDArray[np.int64]  # how many tiles are laid, and then their numbers
    across: int  # tiles, with the ring
    cheapest: float


class Goal(NamedTuple):
    """The estimate from a cell is `rate` times its Manhattan distance to this one."""

    row: int
    col: int
    rate: float


def count_tiles(shape: tuple[int, ...]) -> tuple[int, int]:
    """Return the tiles down and across. An odd number across spreads a column over the cache."""
    return -(-shape[0] // HEIGHT) + 2, -(-shape[1] // WIDTH) + 2 | 1


@inline
def index_at(tiles: Tiles, row: int, col: int) -> Word:
    return U((row + HEIGHT) * tiles.across * WIDTH + col + WIDTH)


@inline
def _tile_at(tiles: Tiles, row: int, col: int) -> int:
    return (row // HEIGHT + 1) * tiles.across + col // WIDTH + 1


@inline
def _copy(values: Any, first: int, count: int, costs: NDArray[np.float64], at: Word) -> None:
    if count >= WIDTH:
        store(costs, at, widen(load(values, U(first)), np.float64))
    else:
        for col in range(WIDTH):
            costs[at + U(col)] = values[U(first + col)] if col < count else math.inf


@helper
def lay(tiles: Tiles, layout: Layout, layer: int, top: int, left: int) -> None:
    """Give the tile with this corner its costs, and make it unreached, unless that is done."""
    tile = U(_tile_at(tiles, top, left))
    if tiles.is_laid[tile]:
        return
    tiles.laid[0] += 1
    tiles.laid[tiles.laid[0]], tiles.is_laid[tile] = tile, True
    for row in range(top, top + HEIGHT):
        at, first = index_at(tiles, row, left), (layer * layout.rows + row) * layout.cols + left
        count = layout.cols - left if left >= 0 and 0 <= row < layout.rows else 0
        store(tiles.best, at, repeat(math.inf))
        if len(tiles.singles):
            _copy(tiles.singles, first, count, tiles.costs, at)
        else:
            _copy(tiles.doubles, first, count, tiles.costs, at)


@helper
def clear(tiles: Tiles) -> None:
    """Undo the last search."""
    keys = tiles.keys
    for tile in tiles.laid[1 : tiles.laid[0] + 1]:
        tiles.is_laid[tile], node = False, len(keys) // 2 + tile
        while keys[node] < math.inf:
            keys[node], node = math.inf, node // 2
    tiles.laid[0] = 0


@inline
def _wake(tiles: Tiles, tile: int, key: float) -> None:
    node = U(len(tiles.keys) // 2 + tile)
    while node and key < tiles.keys[node]:
        tiles.keys[node], node = key, node >> ONE


@inline
def _take_least(keys: NDArray[np.float64]) -> int:
    """Return the tile of least key, and put it to sleep."""
    node, leaves, key = ONE, U(len(keys) // 2), math.inf
    while node < leaves:
        node += node + U(keys[node + node + ONE] < keys[node + node])
    tile: int = signed(node - leaves)
    while node:
        keys[node] = key
        key, node = lesser(keys[node ^ ONE], key), node >> ONE
    return tile


@helper
def add_source(tiles: Tiles, layout: Layout, layer: int, place: int, pays: bool) -> None:
    """Let the wave begin at a cell too: for nothing, or if it `pays`, for that cell's cost."""
    row, col = divmod(place, layout.cols)
    lay(tiles, layout, layer, row - row % HEIGHT, col - col % WIDTH)
    at = index_at(tiles, row, col)
    tiles.best[at] = tiles.costs[at] if pays else 0.0
    _wake(tiles, _tile_at(tiles, row, col), 0.0)


@inline
def _sweep(tiles: Tiles, at: Word, ahead: Word) -> bool:
    """Improve a tile's rows in turn, and say whether any cell changed."""
    best, changed = tiles.best, repeat(ZERO)
    before, old = load(best, at - ahead), load(best, at)
    for _ in range(HEIGHT):
        after, beside = load(best, at + ahead), lesser(load(best, at - ONE), load(best, at + ONE))
        new = lesser(lesser(lesser(beside, after), before) + load(tiles.costs, at), old)
        store(best, at, new)
        changed = changed | view(new, np.uint64) ^ view(old, np.uint64)
        before, old, at = new, after, at + ahead
    return bool(any_set(changed))


@inline
def _wake_beside(tiles: Tiles, goal: Goal, row: int, col: int, inward: Word, is_row: bool) -> None:
    """Wake a tile if the row or column of its rim that begins at this cell can improve."""
    best, at, key = tiles.best, index_at(tiles, row, col), math.inf
    aside = abs(row - goal.row) if is_row else abs(col - goal.col)
    along = float(col - goal.col if is_row else row - goal.row)
    for step in range(WIDTH if is_row else HEIGHT):
        cost = best[at + inward] + tiles.costs[at]
        key = lesser(choose(cost < best[at], cost + goal.rate * abs(along + step), math.inf), key)
        at += ONE if is_row else U(tiles.across * WIDTH)
    _wake(tiles, _tile_at(tiles, row, col), key + goal.rate * aside)


@helper
def visit(tiles: Tiles, layout: Layout, layer: int, goal: Goal) -> None:
    """Settle the tile of least key, which is `tiles.keys[1]`, and wake those that it improves."""
    band, column = divmod(_take_least(tiles.keys), tiles.across)
    top, left, down = (band - 1) * HEIGHT, (column - 1) * WIDTH, U(tiles.across * WIDTH)
    for rows, cols in ((-HEIGHT, 0), (HEIGHT, 0), (0, -WIDTH), (0, WIDTH)):
        lay(tiles, layout, layer, top + rows, left + cols)
    first, last = index_at(tiles, top, left), index_at(tiles, top + HEIGHT - 1, left)
    upward = tiles.best[last + down + U(WIDTH // 2)] < tiles.best[first - down + U(WIDTH // 2)]
    while _sweep(tiles, last if upward else first, ZERO - down if upward else down):
        upward = not upward
    _wake_beside(tiles, goal, top - 1, left, down, True)
    _wake_beside(tiles, goal, top + HEIGHT, left, ZERO - down, True)
    _wake_beside(tiles, goal, top, left - 1, ONE, False)
    _wake_beside(tiles, goal, top, left + WIDTH, ALL, False)
