"""A grid's moves and costs in the flat layout: all that a search over any movement has to know.

allowed = exits_of(terrain, cell)
for move in range(len(terrain.offsets)):
    near = cell + terrain.offsets[move]
    if terrain.free[near] and allowed >> move & 1:
        ... step_cost(terrain, cell, near, move) ... estimate(terrain, near, goal) ...
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, cell_at, make_layout
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.movement import Move, Movement, list_moves, move_cost

_NO_EXITS, _NO_COSTS = np.empty(0, np.uint32), np.empty(0, np.float64)


class Terrain(NamedTuple):
    """The arrays are flat, and never change. Costs count in units of 1 / `Grid.scale`."""

    layout: Layout
    free: Any  # true on open ground
    exits: Any  # bit k is set if move k is allowed from a cell; empty if corners do not matter
    costs: Any  # of each cell; empty if all cost 1
    offsets: Any  # of each move
    lengths: Any  # of each move
    pay: str  # as in `Movement`
    rates: tuple[float, float, float]  # see `estimate`; the first is the cheapest move
    spans: tuple[float, ...]  # likewise; empty unless the grid has a spacing


def make_terrain(grid: Grid) -> Terrain:
    """Lay out a lone grid."""
    costs = grid.costs.values if grid.costs and grid.rules.weighted else None
    return pad_terrain(grid, grid.unpack(), costs)


def pad_terrain(grid: Grid, walls: Mask, costs: NDArray[Any] | None) -> Terrain:
    """Lay out the walls and costs of some of a grid's layers, one after another."""
    layout = make_layout(grid.shape)
    free = layout.pad(~walls, False)
    offsets, lengths, rates = tabulate_moves(grid.movement, layout, grid.scale, grid.spacing)
    exits = find_exits(free, layout, grid.moves) if grid.rules.checks_corners else _NO_EXITS
    flat_costs = _NO_COSTS if costs is None else layout.pad(costs, np.inf, np.float64)
    cheapest = grid.costs.cheapest if grid.costs else 1
    rates = (grid.cheapest_move, 0, 0) if grid.spacing else tuple(rate * cheapest for rate in rates)
    spans = tuple(span * cheapest for span in _measure_spans(grid)) if grid.spacing else ()
    pay = grid.movement.pay
    return Terrain(layout, free, exits, flat_costs, offsets, lengths, pay, rates, spans)


def _measure_spans(grid: Grid) -> list[float]:
    """Return the length of one step along each set of axes, with the columns as bit 0."""
    spans = [0.0] * 8
    for axes in range(1, 8):
        spans[axes] = spans[axes & -axes] + spans[axes & axes - 1]
        for move in grid.moves:
            if axes == sum(abs(side) << bit for bit, side in enumerate(move.delta[::-1])):
                spans[axes] = move.length
    return spans


@functools.lru_cache(256)
def tabulate_moves(
    movement: Movement, layout: Layout, scale: int, spacing: tuple[float, ...] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.float64], Any]:
    """Return the `offsets`, `lengths` and `rates` of a terrain whose cheapest cell costs 1."""
    moves = list_moves(movement, layout.ndim, spacing)
    lengths = [move.scaled_length(scale) for move in moves]
    across = {sum(map(abs, move.delta)): size for move, size in zip(moves, lengths, strict=True)}
    one, two, three = (across.get(axes, axes * lengths[0]) for axes in (1, 2, 3))
    offsets = np.array([layout.offset(move.delta) for move in moves], np.int64)
    return offsets, np.array(lengths), (one, two - one, three - two)


def offsets_named(grid: Grid, names: str) -> list[int]:
    """Return the offsets of straight moves, for a search that tries them in an order of its own."""
    deltas = {move.name: move.delta for move in grid.moves}
    return [make_layout(grid.shape).offset(deltas[name]) for name in names]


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


def step_cost(terrain: Terrain, cell: int, near: int, move: int) -> float:
    """Return the cost of the move from `cell` to `near`."""
    cost: float = terrain.lengths[move]
    if len(terrain.costs):
        cost = move_cost(cost, terrain.costs[cell], terrain.costs[near], terrain.pay)
    return cost


def step_costs(terrain: Terrain, cell: Indices, near: Indices, move: Indices) -> NDArray[Any]:
    """Return `step_cost` for arrays of moves, on a terrain that holds arrays."""
    return np.asarray(step_cost(terrain, cell, near, move))  # type: ignore[arg-type]


def estimate(terrain: Terrain, cell: int, goal: tuple[int, int, int]) -> float:
    """Return the cost to the goal if there were no walls, and every cell were the cheapest.

    That way takes the longest diagonals first. So each step along the longest axis costs one rate,
    and each along the two shorter axes adds another. With straight moves it is Manhattan distance.
    With a spacing, it matters which axes those are.
    """
    floor, row, col = cell_at(terrain.layout, cell)
    a, b, c = abs(floor - goal[0]), abs(row - goal[1]), abs(col - goal[2])
    if spans := terrain.spans:
        (least, one), (middle, _), (most, last) = sorted(((a, 4), (b, 2), (c, 1)))
        return spans[7] * least + spans[7 ^ one] * (middle - least) + spans[last] * (most - middle)
    longest, shortest = max(a, b, c), min(a, b, c)
    first, second, third = terrain.rates
    return first * longest + second * (a + b + c - longest - shortest) + third * shortest
