"""A grid's moves and costs in the padded layout: all that a search over any movement needs.

A search expands a cell like this:

    for move, offset in moves_from(terrain, cell):
        neighbour = cell + offset
        if terrain.free[neighbour]:
            total = so_far + step_cost(terrain, cell, neighbour, move)
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.exits import NO_WORDS, Offsets, Steps, find_exits, get_offsets, needs_words
from mazevec.backends.layout import Layout, cell_at, make_layout
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.movement import Move, move_cost

_NO_COSTS = np.empty(0, np.float64)


class Terrain(NamedTuple):
    """A grid's padded arrays, which never change. Costs are in units of 1 / `Grid.scale`."""

    layout: Layout
    free: Any  # true on open cells
    exits: Any  # the words of `exits.py`; empty unless the rules need them
    costs: Any  # of each cell; empty if all cost 1
    move_costs: Any  # of each move from each cell, as (M, size); empty if there are none
    offsets: Offsets
    lengths: Any  # of each move
    pay: str  # as in `Movement`
    rates: tuple[float, float, float]  # for `estimate`; the first is the cost of the cheapest move
    spans: tuple[float, ...]  # for `estimate`; empty unless the grid has a spacing
    wrap: tuple[bool, ...]  # for `estimate`: of floors, rows and columns; empty if none wraps


def make_terrain(grid: Grid) -> Terrain:
    """Return the terrain of a single grid."""
    costs = grid.costs.values if grid.costs and grid.rules.weighted else None
    return _pad_terrain(grid, np.zeros(1, np.int64), grid.unpack(), costs, False)


def make_backward_exits(grid: Grid) -> NDArray[np.uint32]:
    """Return the `exits` of a single grid's terrain for a backward search."""
    free = make_layout(grid.shape).pad(~grid.unpack(), False)
    return find_exits(grid, np.zeros(1, np.int64), free, backward=True)


def stack_terrain(grid: Grid, layers: Indices, backward: bool = False) -> Terrain:
    """Return the terrain of some layers, one after another. `backward` applies to its `exits`."""
    return _pad_terrain(grid, layers, *grid.select(layers), backward)


def _pad_terrain(
    grid: Grid, layers: Indices, walls: NDArray[Any], costs: NDArray[Any] | None, backward: bool
) -> Terrain:
    layout = make_layout(grid.shape)
    free = layout.pad(~walls, False)
    exits = find_exits(grid, layers, free, backward) if needs_words(grid.rules) else NO_WORDS
    padded_costs = _NO_COSTS if costs is None else layout.pad(costs, np.inf, np.float64)
    move_costs = _pad_move_costs(grid, layers) if grid.rules.has_move_costs else _NO_COSTS
    lengths, rates = tabulate_lengths(grid.moves, grid.scale)
    paid = grid.given_costs
    cheapest = paid.cheapest if paid else 1
    if grid.spacing:
        rates = (grid.cheapest_move, 0, 0)
        spans = tuple(span * cheapest for span in _measure_spans(grid))
    else:
        rates = tuple(rate * cheapest for rate in rates)
        spans = ()
    wrap = (False, *grid.wrap)[-3:] if grid.wrap else ()
    return Terrain(
        layout, free, exits, padded_costs, move_costs, get_offsets(grid),
        lengths, grid.movement.pay, rates, spans, wrap,
    )  # fmt: skip


def _pad_move_costs(grid: Grid, layers: Indices) -> NDArray[np.floating]:
    assert grid.directions is not None
    planes = grid.directions.select_costs(layers)
    assert planes is not None
    by_move = planes.swapaxes(0, 1).reshape(-1, *grid.shape)
    return make_layout(grid.shape).pad(by_move, np.inf).reshape(len(grid.moves), -1)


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
def tabulate_lengths(moves: tuple[Move, ...], scale: int) -> tuple[NDArray[np.float64], Any]:
    """Return the `lengths` and `rates` of a terrain whose cheapest cell costs 1."""
    lengths = [move.scaled_length(scale) for move in moves]
    # The length of a step along one, two and three axes at once.
    by_axes = {sum(map(abs, move.delta)): move.scaled_length(scale) for move in moves}
    one, two, three = (by_axes.get(axes, axes * lengths[0]) for axes in (1, 2, 3))
    return np.array(lengths), (one, two - one, three - two)


def offsets_named(grid: Grid, names: str) -> list[int]:
    """Return the offsets of straight moves, for a search that tries them in an order of its own."""
    deltas = {move.name: move.delta for move in grid.moves}
    return [make_layout(grid.shape).offset(deltas[name]) for name in names]


def as_plain(terrain: Terrain) -> Terrain:
    """Replace the arrays by memoryviews, whose items Python reads several times faster."""
    return Terrain._make(item.data if isinstance(item, np.ndarray) else item for item in terrain)


def moves_from(terrain: Terrain, cell: int) -> Steps:
    """Return the number and the offset of each move that is allowed, if it ends on an open cell."""
    if len(terrain.exits):
        return terrain.offsets.allowed[terrain.exits[cell]]
    return terrain.offsets.steps


def step_cost(terrain: Terrain, cell: int, neighbour: int, move: int) -> float:
    """Return the cost of the move from `cell` to `neighbour`."""
    cost: float = terrain.lengths[move]
    if len(terrain.costs):
        cost = move_cost(cost, terrain.costs[cell], terrain.costs[neighbour], terrain.pay)
    elif len(terrain.move_costs):
        cost = terrain.move_costs[move, cell]
    return cost


def step_costs(
    terrain: Terrain, cells: Indices, neighbours: Indices, moves: Indices
) -> NDArray[Any]:
    """Return `step_cost` for arrays of moves, on a terrain that holds arrays."""
    costs = step_cost(terrain, cells, neighbours, moves)  # type: ignore[arg-type]
    return np.asarray(costs, np.float64)


def estimate(terrain: Terrain, cell: int, goal: tuple[int, int, int]) -> float:
    """Return A*'s heuristic: the cost to the goal with no walls, if every cell were the cheapest.

    Such a path moves along all three axes until one is done, then along two, and then along one.
    So each step on the longest axis costs the first rate, and each step on the two shorter axes
    adds the second or the third. With straight moves that is the Manhattan distance. With a
    spacing, it also matters which axis is which. A periodic axis is crossed the shorter way round.
    """
    floor, row, col = cell_at(terrain.layout, cell)
    floors = abs(floor - goal[0])
    rows = abs(row - goal[1])
    cols = abs(col - goal[2])
    if terrain.wrap:
        layout = terrain.layout
        wraps_floors, wraps_rows, wraps_cols = terrain.wrap
        floors = min(floors, layout.floors - floors) if wraps_floors else floors
        rows = min(rows, layout.rows - rows) if wraps_rows else rows
        cols = min(cols, layout.cols - cols) if wraps_cols else cols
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
