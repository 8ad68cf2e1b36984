"""A grid's moves and costs in the flat layout: all that a search over any movement has to know.

allowed = exits_of(terrain, cell)
for move in range(len(terrain.offsets)):
    near = cell + terrain.offsets[move]
    if terrain.free[near] and allowed >> move & 1:
        ... price(terrain, cell, near, move) ... estimate(terrain, near, goal) ...
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, cell_at, lay_out
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.movement import Move, Movement, list_moves

_NO_EXITS, _NO_COSTS = np.empty(0, np.uint32), np.empty(0, np.float64)


class Terrain(NamedTuple):
    """The arrays are flat, and never change. Costs count in units of 1 / `Grid.scale`."""

    layout: Layout
    free: Any  # true on open ground
    exits: Any  # bit k is set if move k is allowed from a cell; empty if corners do not matter
    costs: Any  # of each cell; empty if all cost 1
    offsets: Any  # of each move
    lengths: Any  # of each move
    mean: bool  # whether a move pays for both its cells
    rates: tuple[float, float, float]  # see `estimate`


def make_terrain(grid: Grid, free: Mask | None = None) -> Terrain:
    """Lay out a lone grid. A back end that has a quicker way to `free` may give it."""
    costs = grid.costs.values if grid.costs and grid.rules.weighted else None
    free = lay_out(grid.shape).pad(~grid.unpack(), False) if free is None else free
    return _assemble(grid, free, costs)


def lay_terrain(grid: Grid, walls: Mask, costs: NDArray[Any] | None) -> Terrain:
    """Lay out the walls and costs of some of a grid's layers, one after another."""
    return _assemble(grid, lay_out(grid.shape).pad(~walls, False), costs)


def _assemble(grid: Grid, free: Mask, costs: NDArray[Any] | None) -> Terrain:
    layout = lay_out(grid.shape)
    offsets, lengths, rates = tabulate_moves(grid.movement, layout, grid.scale)
    exits = find_exits(free, layout, grid.moves) if grid.rules.minds_corners else _NO_EXITS
    flat_costs = _NO_COSTS if costs is None else layout.pad(costs, np.inf, np.float64)
    if grid.costs:
        rates = tuple(rate * grid.costs.cheapest for rate in rates)
    mean = grid.movement.pay == "mean"
    return Terrain(layout, free, exits, flat_costs, offsets, lengths, mean, rates)


@functools.lru_cache(256)
def tabulate_moves(
    movement: Movement, layout: Layout, scale: int
) -> tuple[NDArray[np.int64], NDArray[np.float64], Any]:
    """Return the `offsets`, `lengths` and `rates` of a terrain whose cheapest cell costs 1."""
    moves = list_moves(movement, layout.ndim)
    lengths = [move.scaled_length(scale) for move in moves]
    across = {sum(map(abs, move.delta)): size for move, size in zip(moves, lengths, strict=True)}
    one, two, three = (across.get(axes, axes * lengths[0]) for axes in (1, 2, 3))
    offsets = np.array([layout.offset(move.delta) for move in moves], np.int64)
    return offsets, np.array(lengths), (one, two - one, three - two)


def offsets_named(grid: Grid, names: str) -> list[int]:
    """Return the offsets of straight moves, for a search that tries them in an order of its own."""
    deltas = {move.name: move.delta for move in grid.moves}
    return [lay_out(grid.shape).offset(deltas[name]) for name in names]


def find_exits(free: Mask, layout: Layout, moves: tuple[Move, ...]) -> NDArray[np.uint32]:
    """Return, for each index, a bit for each move that is allowed from it. Moves are reversible."""
    inner, cells = slice(layout.origin, len(free) - layout.origin), free.view(np.uint8)

    def shifted(delta: tuple[int, ...]) -> NDArray[np.uint8]:
        offset = layout.offset(delta)
        return cells[inner.start + offset : inner.stop + offset]

    exits = np.zeros(len(free), np.uint32)
    for first in range(0, len(moves), 8):  # in bytes, which NumPy handles four times as fast
        octet = np.zeros_like(cells[inner])
        for bit, move in enumerate(moves[first : first + 8]):
            allowed = shifted(move.delta)
            if move.needed:
                combine = np.bitwise_and if move.needed == len(move.beside) else np.bitwise_or
                allowed = allowed & functools.reduce(combine, map(shifted, move.beside))
            octet |= allowed * np.uint8(1 << bit)
        exits[inner] |= np.left_shift(octet, first, dtype=np.uint32)
    return exits


def as_plain(terrain: Terrain) -> Terrain:
    """Return it with memoryviews, whose items Python reads several times faster than an array's."""
    return Terrain._make(item.data if isinstance(item, np.ndarray) else item for item in terrain)


def exits_of(terrain: Terrain, cell: int) -> int:
    """Return a bit for each move that the corners round a cell allow."""
    return int(terrain.exits[cell]) if len(terrain.exits) else -1


def price(terrain: Terrain, cell: int, near: int, move: int) -> float:
    """Return what the move from `cell` to `near` costs."""
    length: float = terrain.lengths[move]
    if not len(terrain.costs):
        return length
    entered: float = terrain.costs[near]
    return length * ((terrain.costs[cell] + entered) / 2 if terrain.mean else entered)


def estimate(terrain: Terrain, cell: int, goal: tuple[int, int, int]) -> float:
    """Return the cost to the goal if there were no walls, and every cell were the cheapest.

    That way takes the longest diagonals first. So each step along the longest axis costs one rate,
    and each along the two shorter axes adds another. With straight moves it is Manhattan distance.
    """
    floor, row, col = cell_at(terrain.layout, cell)
    a, b, c = abs(floor - goal[0]), abs(row - goal[1]), abs(col - goal[2])
    longest, shortest = max(a, b, c), min(a, b, c)
    first, second, third = terrain.rates
    return first * longest + second * (a + b + c - longest - shortest) + third * shortest
