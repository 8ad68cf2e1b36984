"""Any movement and costs: a field from one wave of `buckets`, and a path from two."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, index_of, lay_out
from mazevec.backends.numba.buckets import (
    Prices,
    Wave,
    add_source,
    advance,
    count_waiting,
    has_room,
    make_wave,
    turn,
    with_more_room,
)
from mazevec.backends.numba.jit import helper, inline, kernel, routine
from mazevec.backends.numba.moves import passes, tabulate
from mazevec.backends.numba.table import answer_all, compile_loop, write_cell
from mazevec.backends.numba.words import ONE, ZERO, U, Word, signed
from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED, Fields, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_NARROWER = 1 + 2.0**-20  # than the cheapest move, so that rounding keeps it out of its own bucket
MOST_BUCKETS = 2.0**50  # beyond this, adding the cheapest move may not change a sum
_NO_SINGLES, _NO_DOUBLES = np.frombuffer(b"", np.float32), np.frombuffer(b"", np.float64)
_LAYER = 4  # in `Space.state`, after the first and last index that each wave wrote to


class Space(NamedTuple):
    """The memory for searching the grids of one shape, and their costs."""

    moves: Any
    singles: NDArray[np.floating]  # the grid's costs are in one of these, or in neither
    doubles: NDArray[np.floating]
    costs: NDArray[np.float64]  # those of one layer, laid out
    from_start: NDArray[np.float64]
    from_goal: NDArray[np.float64]
    state: NDArray[np.int64]
    left: float  # see `Prices`
    cheapest: float
    dearest: float
    scale: float


def split_costs(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return flat singles and doubles, of which one is empty, so that one kernel takes either."""
    flat = values.reshape(-1)
    return (flat, _NO_DOUBLES) if values.dtype == np.float32 else (_NO_SINGLES, flat)


def _make_space(grid: Grid) -> Space:
    values: NDArray[Any]
    values, cheapest, dearest = grid.costs or (_NO_DOUBLES, 1, 1)
    size = lay_out(grid.shape).size
    return Space(
        tabulate(grid),
        *split_costs(values),
        np.empty(size),
        np.empty(size),
        np.empty(size),
        np.array([0, size - 1, 0, size - 1, -1], np.int64),
        0.5 if grid.movement.pay == "mean" else 0.0,
        float(cheapest),
        float(dearest),
        float(grid.scale),
    )


def _find_reached(space: Space, grid: Grid) -> Mask:
    nearer = np.minimum(space.from_start, space.from_goal)
    reached: Mask = lay_out(grid.shape).view(nearer)[0] < np.inf
    return reached


@inline
def _wipe(values: NDArray[np.float64], begin: int, end: int) -> None:
    for at in range(U(begin), U(max(begin, end))):
        values[at] = math.inf


@helper
def _lay_costs(space: Space, layout: Layout, bits: Bits, layer: int) -> None:
    if space.state[_LAYER] == layer:
        return
    space.state[_LAYER] = layer
    costs, end, cols = space.costs, 0, U(layout.cols)
    for line in range(layout.floors * layout.rows):
        at = U(index_of(layout, line * layout.cols))
        first = U((layer * layout.floors * layout.rows + line) * layout.cols)
        _wipe(costs, end, signed(at))
        end = signed(at + cols)
        if len(space.singles):
            for col in range(cols):
                costs[at + col] = space.singles[first + col]
        elif len(space.doubles):
            for col in range(cols):
                costs[at + col] = space.doubles[first + col]
        else:
            for col in range(cols):
                is_wall = bits[(first + col) >> U(6)] >> ((first + col) & U(63)) & ONE
                costs[at + col] = math.inf if is_wall else 1.0
    _wipe(costs, end, len(costs))


@routine
def _prices(space: Space, backward: bool) -> Prices:
    """A wave from the goal makes each move the other way, and so pays for the other cell."""
    left = 1 - space.left if backward else space.left
    per_bucket = _NARROWER / (space.cheapest * space.moves[0].length)
    return Prices(space.moves, space.costs, left, 1 - left, per_bucket)


@routine
def _begin(space: Space, layout: Layout, backward: bool) -> Wave:
    """Return an empty wave, after undoing what the last one in its memory wrote."""
    best = space.from_goal if backward else space.from_start
    first, last = space.state[2 * backward], space.state[2 * backward + 1]
    _wipe(best, first, last + 1)
    sides = layout.floors, layout.rows, layout.cols
    section = sides[0] * sides[1] * sides[2] // max(sides)
    return make_wave(best, _prices(space, backward), space.dearest, section)


@inline
def _end(space: Space, wave: Wave, backward: bool) -> None:
    space.state[2 * backward] = wave.state[0].first
    space.state[2 * backward + 1] = wave.state[0].last


@helper
def _converge(
    waves: tuple[Wave, Wave],
    prices: tuple[Prices, Prices],
    so_far: tuple[float, Word, int],
    budget: int,
) -> tuple[tuple[float, Word, int], bool]:
    """Advance the smaller wave until no meeting could be cheaper, or one needs more room.

    Return the best cost, the cell of that meeting and the cells expanded, and whether it is over.
    """
    best, meeting, expanded = so_far
    one, other = waves
    while has_room(one) and has_room(other):
        behind = (turn(one) + turn(other)) / prices[0].per_bucket
        if behind >= best or expanded > budget:
            return (best, meeting, expanded), True
        a, b = one.state[0], other.state[0]
        if count_waiting(other) < count_waiting(one):
            (taken, count), improved = advance(other, prices[1]), other.improved
        else:
            (taken, count), improved = advance(one, prices[0]), one.improved
        expanded += taken
        if a.first <= b.last and b.first <= a.last:
            for at in range(count):
                cell = U(improved[at])
                if one.best[cell] + other.best[cell] < best:
                    best, meeting = one.best[cell] + other.best[cell], cell
    return (best, meeting, expanded), False


@helper
def _step_back(best: NDArray[np.float64], prices: Prices, cell: Word) -> Word:
    """Return the neighbour from which a wave reached a cell most cheaply."""
    moves, costs = prices.moves, prices.costs
    least, before, around = math.inf, cell, ZERO
    for number in range(len(moves)):
        near = cell + moves[number].offset
        around |= U(costs[near] < math.inf) << U(number)
        price = moves[number].length * (prices.left * costs[near] + prices.entered * costs[cell])
        if best[near] + price < least and passes(moves[number], around):
            least, before = best[near] + price, near
    return before


@inline
def _count_back(best: NDArray[np.float64], prices: Prices, cell: Word) -> int:
    steps = 0
    while best[cell] > 0:
        cell, steps = _step_back(best, prices, cell), steps + 1
    return steps


@routine
def _meet(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, tuple[Word, int]]:
    """Return the steps, the cells expanded, and the cell where the waves met, with its steps."""
    _lay_costs(space, layout, bits, query.layer)
    forth, back = _prices(space, False), _prices(space, True)
    one, other = _begin(space, layout, False), _begin(space, layout, True)
    add_source(one, index_of(layout, query.start))
    add_source(other, index_of(layout, query.goal))
    so_far, is_over = (math.inf, ZERO, 0), False
    while not is_over:
        one = one if has_room(one) else with_more_room(one)
        other = other if has_room(other) else with_more_room(other)
        so_far, is_over = _converge((one, other), (forth, back), so_far, budget)
    _end(space, one, False)
    _end(space, other, True)

    best, meeting, expanded = so_far
    if best == math.inf:
        return NO_WAY, expanded, (meeting, 0)
    if best * forth.per_bucket > MOST_BUCKETS:  # the walk back could go round in circles
        return UNFINISHED, expanded, (meeting, 0)
    query.cost, middle = best / space.scale, _count_back(one.best, forth, meeting)
    return middle + _count_back(other.best, back, meeting), expanded, (meeting, middle)


@routine
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, meeting: tuple[Word, int], path: Path
) -> None:
    back = forth = meeting[0]
    from_start, from_goal = _prices(space, False), _prices(space, True)
    for step in range(meeting[1], -1, -1):
        write_cell(path, step, layout, signed(back))
        back = _step_back(space.from_start, from_start, back)
    for step in range(meeting[1] + 1, len(path)):
        forth = _step_back(space.from_goal, from_goal, forth)
        write_cell(path, step, layout, signed(forth))


_loop = compile_loop(Space, _meet, _retrace)


def answer(queries: Queries) -> bool:
    """Answer the queries, but for those where cheap moves vanish in the rounding of the sum."""
    return answer_all(queries, _make_space, _loop, _find_reached)


@helper
def _flood(wave: Wave, prices: Prices, limit: float) -> bool:
    """Advance until nothing within the limit is left, or room is short. Say whether it is over."""
    while has_room(wave):
        if not count_waiting(wave) or turn(wave) > limit * prices.per_bucket:
            return True
        advance(wave, prices)
    return False


@kernel
def _fill(
    space: Space,
    layout: Layout,
    bits: Bits,
    layers: Indices,
    sources: Indices,
    limit: float,
    backward: bool,
    out: NDArray[np.float64],
) -> None:
    prices, size, first = _prices(space, backward), out.shape[1], 0
    for field in range(len(layers)):
        _lay_costs(space, layout, bits, layers[field])
        wave = _begin(space, layout, backward)
        while first < len(sources) and sources[first] < (field + 1) * size:
            wave = wave if has_room(wave) else with_more_room(wave)
            add_source(wave, index_of(layout, sources[first] - field * size))
            first += 1
        while not _flood(wave, prices, limit * space.scale):
            wave = with_more_room(wave)
        _end(space, wave, backward)
        _copy_out(wave.best, layout, space.scale, limit, out[field])


@helper
def _copy_out(
    best: NDArray[np.float64], layout: Layout, scale: float, limit: float, out: NDArray[np.float64]
) -> None:
    for first in range(0, len(out), layout.cols):
        at = U(index_of(layout, first))
        for col in range(U(layout.cols)):
            cost = best[at + col] if scale == 1 else best[at + col] / scale
            out[U(first) + col] = cost if cost <= limit else math.inf


def fill(fields: Fields) -> bool:
    """Fill every field."""
    grid, limit = fields.grid, float(fields.limit)
    space, out = grid.borrow(_make_space), fields.room().reshape(-1, grid.cells)
    layout, backward = lay_out(grid.shape), bool(fields.backward)
    _fill(space, layout, grid.bits, fields.layers, fields.sources, limit, backward, out)
    grid.give_back(_make_space, space)
    return True
