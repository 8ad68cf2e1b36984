"""A grid's moves and costs in the padded layout: all that a search over any movement needs.

A search expands a cell like this:

    allowed = exits_of(terrain, cell)
    for move, offset in enumerate(terrain.offsets):
        neighbour = cell + offset
        if terrain.free[neighbour] and (allowed >> move) & 1:
            total = so_far + step_cost(terrain, cell, neighbour, move)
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

_NO_EXITS = np.empty(0, np.uint32)
_NO_COSTS = np.empty(0, np.float64)


class Terrain(NamedTuple):
    """A grid's padded arrays, which never change. Costs are in units of 1 / `Grid.scale`."""

    layout: Layout
    free: Any  # true on open cells
    exits: Any  # bit k is set if move k is allowed from a cell; empty if corners do not matter
    costs: Any  # of each cell; empty if all cost 1
    offsets: Any  # of each move
    lengths: Any  # of each move
    pay: str  # as in `Movement`
    rates: tuple[float, float, float]  # for `estimate`; the first is the cost of the cheapest move
    spans: tuple[float, ...]  # for `estimate`; empty unless the grid has a spacing


def make_terrain(grid: Grid) -> Terrain:
    """Return the terrain of a single grid."""
    costs = grid.costs.values if grid.costs and grid.rules.weighted else None
    return pad_terrain(grid, grid.unpack(), costs)


def pad_terrain(grid: Grid, walls: Mask, costs: NDArray[Any] | None) -> Terrain:
    """Return a terrain with the walls and costs of some of a grid's layers, one after another."""
    layout = make_layout(grid.shape)
    free = layout.pad(~walls, False)
    offsets, lengths, rates = tabulate_moves(grid.movement, layout, grid.scale, grid.spacing)
    exits = find_exits(free, layout, grid.moves) if grid.rules.checks_corners else _NO_EXITS
    padded_costs = _NO_COSTS if costs is None else layout.pad(costs, np.inf, np.float64)
    cheapest = grid.costs.cheapest if grid.costs else 1
    if grid.spacing:
        rates = (grid.cheapest_move, 0, 0)
        spans = tuple(span * cheapest for span in _measure_spans(grid))
    else:
        rates = tuple(rate * cheapest for rate in rates)
        spans = ()
    pay = grid.movement.pay
    return Terrain(layout, free, exits, padded_costs, offsets, lengths, pay, rates, spans)


def _measure_spans(grid: Grid) -> list[float]:
    """Return the distance to a cell that is one step away along each of a set of axes.

    The list is indexed by the set, with a bit for each axis: 1 for columns, 2 for rows and 4 for
    floors. Where no single move covers a set, the distance is that of its parts.
    """
    spans = [0.0] * 8
    for axes in range(1, 8):
        lowest_axis = axes & -axes
        spans[axes] = spans[lowest_axis] + spans[axes ^ lowest_axis]
        for move in grid.moves:
            if axes == sum(abs(step) << bit for bit, step in enumerate(move.delta[::-1])):
                spans[axes] = move.length
    return spans


@functools.lru_cache(256)
def tabulate_moves(
    movement: Movement, layout: Layout, scale: int, spacing: tuple[float, ...] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.float64], Any]:
    """Return the `offsets`, `lengths` and `rates` of a terrain whose cheapest cell costs 1."""
    moves = list_moves(movement, layout.ndim, spacing)
    lengths = [move.scaled_length(scale) for move in moves]
    # The length of a step along one, two and three axes at once.
    by_axes = {sum(map(abs, move.delta)): move.scaled_length(scale) for move in moves}
    one, two, three = (by_axes.get(axes, axes * lengths[0]) for axes in (1, 2, 3))
    offsets = np.array([layout.offset(move.delta) for move in moves], np.int64)
    return offsets, np.array(lengths), (one, two - one, three - two)


def offsets_named(grid: Grid, names: str) -> list[int]:
    """Return the offsets of straight moves, for a search that tries them in an order of its own."""
    deltas = {move.name: move.delta for move in grid.moves}
    return [make_layout(grid.shape).offset(deltas[name]) for name in names]


def find_exits(free: Mask, layout: Layout, moves: tuple[Move, ...]) -> NDArray[np.uint32]:
    """Return, for each padded index, a bit for each move that is allowed from it."""
    inner = slice(layout.origin, len(free) - layout.origin)
    cells = free.view(np.uint8)

    def shifted(delta: tuple[int, ...]) -> NDArray[np.uint8]:
        offset = layout.offset(delta)
        return cells[inner.start + offset : inner.stop + offset]

    exits = np.zeros(len(free), np.uint32)
    # Gather eight moves at a time in bytes, which NumPy handles four times as fast.
    for first in range(0, len(moves), 8):
        bits = np.zeros_like(cells[inner])
        for bit, move in enumerate(moves[first : first + 8]):
            allowed = shifted(move.delta)
            if move.needed:
                combine = np.bitwise_and if move.needed == len(move.beside) else np.bitwise_or
                allowed = allowed & functools.reduce(combine, map(shifted, move.beside))
            bits |= allowed * np.uint8(1 << bit)
        exits[inner] |= np.left_shift(bits, first, dtype=np.uint32)
    return exits


def as_plain(terrain: Terrain) -> Terrain:
    """Replace the arrays by memoryviews, whose items Python reads several times faster."""
    return Terrain._make(item.data if isinstance(item, np.ndarray) else item for item in terrain)


def exits_of(terrain: Terrain, cell: int) -> int:
    """Return a bit for each move that the corners around a cell allow."""
    return int(terrain.exits[cell]) if len(terrain.exits) else -1


def step_cost(terrain: Terrain, cell: int, neighbour: int, move: int) -> float:
    """Return the cost of the move from `cell` to `neighbour`."""
    cost: float = terrain.lengths[move]
    if len(terrain.costs):
        cost = move_cost(cost, terrain.costs[cell], terrain.costs[neighbour], terrain.pay)
    return cost


def step_costs(
    terrain: Terrain, cells: Indices, neighbours: Indices, moves: Indices
) -> NDArray[Any]:
    """Return `step_cost` for arrays of moves, on a terrain that holds arrays."""
    return np.asarray(step_cost(terrain, cells, neighbours, moves))  # type: ignore[arg-type]


def estimate(terrain: Terrain, cell: int, goal: tuple[int, int, int]) -> float:
    """Return A*'s heuristic: the cost to the goal with no walls, if every cell were the cheapest.

    Such a path moves along all three axes until one is done, then along two, and then along one.
    So each step on the longest axis costs the first rate, and each step on the two shorter axes
    adds the second or the third. With straight moves that is the Manhattan distance. With a
    spacing, it also matters which axis is which.
    """
    floor, row, col = cell_at(terrain.layout, cell)
    floors = abs(floor - goal[0])
    rows = abs(row - goal[1])
    cols = abs(col - goal[2])
    spans = terrain.spans
    if spans:
        by_length = sorted(((floors, 4), (rows, 2), (cols, 1)))  # with each axis's bit in `spans`
        (shortest, shortest_axis), (middle, _), (longest, longest_axis) = by_length
        return (
            spans[0b111] * shortest
            + spans[0b111 ^ shortest_axis] * (middle - shortest)
            + spans[longest_axis] * (longest - middle)
        )
    longest = max(floors, rows, cols)
    shortest = min(floors, rows, cols)
    middle = floors + rows + cols - longest - shortest
    first, second, third = terrain.rates
    return first * longest + second * middle + third * shortest
