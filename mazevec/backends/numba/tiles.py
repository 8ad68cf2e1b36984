"""Dijkstra's search over tiles of 16×8 cells, for four neighbours that pay for the cell entered.

Within a tile no order is kept. A *sweep* goes down or up its rows, and gives each whole row

    best = min(best, cost + min(above, below, left, right))

until nothing changes. That is a dozen sweeps on rough ground, but each takes a few vector
instructions a row, where a queue would take as many a cell (Jeong and Whitaker, 2008).

A settled tile then *wakes* each tile beside it in which it could improve a cell. That tile's key is
the least such cost, plus an estimate of the rest if there is a goal. The tile of least key goes
next, so every visit makes a cell of its rim final, and most tiles are visited once or twice.
Rounding keeps sums in order, so the costs are to the last bit those of a search by cells.

A ring of unreached tiles lies round the grid. A tile is laid only when the wave comes near.
"""

import math
from typing import NamedTuple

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
from mazevec.backends.numba.words import ALL, ONE, ZERO, U, Word, choose
from mazevec.model.arguments import Cell

HEIGHT, WIDTH = 16, LANES


class Tiles(NamedTuple):
    """The memory for searching the grids of one shape, and their costs."""

    singles: NDArray[np.floating]  # the grid's costs are in one of these
    doubles: NDArray[np.floating]
    costs: NDArray[np.float64]  # those of the tile in hand; inf beyond the grid
    best: NDArray[np.float64]  # the cost so far of each index; inf if it is unreached
    keys: NDArray[np.float64]  # a tree: node k is the lesser of 2k and 2k + 1; leaves are tiles
    winners: NDArray[np.uint32]  # for each node, the tile that its key came from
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
def cost_at(tiles: Tiles, place: Word) -> float:
    """Return the cost of a cell, counted from the first of all layers."""
    return float(tiles.singles[place] if len(tiles.singles) else tiles.doubles[place])


@helper
def lay(tiles: Tiles, top: int, left: int) -> None:
    """Make the tile with this corner unreached, unless that is done."""
    tile = U(_tile_at(tiles, top, left))
    if tiles.is_laid[tile]:
        return
    tiles.laid[0] += 1
    tiles.laid[tiles.laid[0]], tiles.is_laid[tile] = tile, True
    for row in range(top, top + HEIGHT):
        store(tiles.best, index_at(tiles, row, left), repeat(math.inf))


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
        tiles.keys[node], tiles.winners[node], node = key, tile, node >> ONE


@inline
def _take_least(tiles: Tiles) -> int:
    """Return the tile of least key, and put it to sleep."""
    keys, winners = tiles.keys, tiles.winners
    tile = winner = winners[1]
    node, key = U(len(keys) // 2) + U(tile), math.inf
    while node:
        keys[node], winners[node] = key, winner
        winner = choose(keys[node ^ ONE] < key, winners[node ^ ONE], winner)
        key, node = lesser(keys[node ^ ONE], key), node >> ONE
    return int(tile)


@helper
def add_source(tiles: Tiles, layout: Layout, layer: int, place: int, pays: bool) -> None:
    """Let the wave begin at a cell too: for nothing, or if it `pays`, for that cell's cost."""
    row, col = divmod(place, layout.cols)
    lay(tiles, row - row % HEIGHT, col - col % WIDTH)
    cost = cost_at(tiles, U(layer * layout.rows * layout.cols + place))
    tiles.best[index_at(tiles, row, col)] = cost if pays else 0.0
    _wake(tiles, _tile_at(tiles, row, col), 0.0)


@inline
def _fetch_costs(tiles: Tiles, first: Word, cols: Word, height: int, width: int) -> None:
    """Fill `tiles.costs` for a tile that has so much of itself within the grid."""
    for row in range(HEIGHT):
        at, place = U(row * WIDTH), first + U(row) * cols
        if row >= height or width < WIDTH:
            store(tiles.costs, at, repeat(math.inf))
            for col in range(U(width if row < height else 0)):
                tiles.costs[at + col] = cost_at(tiles, place + col)
        elif len(tiles.singles):
            store(tiles.costs, at, widen(load(tiles.singles, place), np.float64))
        else:
            store(tiles.costs, at, load(tiles.doubles, place))


@inline
def _sweep(tiles: Tiles, at: Word, down: Word, upward: bool) -> bool:
    """Improve in turn the rows of the tile that begins at an index. Say if any cell changed."""
    best, changed, last = tiles.best, repeat(ZERO), U(HEIGHT - 1)
    at, row, way = (at + last * down, last, ALL) if upward else (at, ZERO, ONE)
    before, old = load(best, at - way * down), load(best, at)
    for _ in range(HEIGHT):
        after, cost = load(best, at + way * down), load(tiles.costs, row * U(WIDTH))
        beside = lesser(load(best, at - ONE), load(best, at + ONE))
        new = lesser(lesser(lesser(beside, after), before) + cost, old)
        store(best, at, new)
        changed |= view(new, np.uint64) ^ view(old, np.uint64)
        before, old, at, row = new, after, at + way * down, row + way
    return bool(any_set(changed))


@inline
def _wake_beside(
    tiles: Tiles, layout: Layout, layer: int, goal: Goal, cell: Cell, inward: Word, is_row: bool
) -> None:
    """Wake a tile if the row or column of its rim that begins at this cell can improve."""
    row, col = cell
    if not (0 <= row < layout.rows and 0 <= col < layout.cols):
        return
    best, at, key = tiles.best, index_at(tiles, row, col), math.inf
    place = U((layer * layout.rows + row) * layout.cols + col)
    aside = abs(row - goal.row) if is_row else abs(col - goal.col)
    along = float(col - goal.col if is_row else row - goal.row)
    for _ in range(min(WIDTH, layout.cols - col) if is_row else min(HEIGHT, layout.rows - row)):
        cost = best[at + inward] + cost_at(tiles, place)
        key = lesser(choose(cost < best[at], cost + goal.rate * abs(along), math.inf), key)
        at += ONE if is_row else U(tiles.across * WIDTH)
        place, along = place + (ONE if is_row else U(layout.cols)), along + 1
    _wake(tiles, _tile_at(tiles, row, col), key + goal.rate * aside)


@helper
def visit(tiles: Tiles, layout: Layout, layer: int, goal: Goal) -> int:
    """Settle the tile of least key, which is `tiles.keys[1]`, and wake those that it improves.

    Return how many of its cells lie within the grid.
    """
    band, column = divmod(_take_least(tiles), tiles.across)
    top, left, down = (band - 1) * HEIGHT, (column - 1) * WIDTH, U(tiles.across * WIDTH)
    first = U((layer * layout.rows + top) * layout.cols + left)
    height, width = min(layout.rows - top, HEIGHT), min(layout.cols - left, WIDTH)
    _fetch_costs(tiles, first, U(layout.cols), height, width)
    for rows, cols in ((-HEIGHT, 0), (HEIGHT, 0), (0, -WIDTH), (0, WIDTH)):
        lay(tiles, top + rows, left + cols)
    at = index_at(tiles, top, left)
    middle = at + U(WIDTH // 2)
    upward = tiles.best[middle + U(HEIGHT) * down] < tiles.best[middle - down]
    while _sweep(tiles, at, down, upward):
        upward = not upward
    _wake_beside(tiles, layout, layer, goal, (top - 1, left), down, True)
    _wake_beside(tiles, layout, layer, goal, (top + HEIGHT, left), ZERO - down, True)
    _wake_beside(tiles, layout, layer, goal, (top, left - 1), ONE, False)
    _wake_beside(tiles, layout, layer, goal, (top, left + WIDTH), ALL, False)
    return int(height * width)
