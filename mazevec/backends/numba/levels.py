"""Breadth-first search a level at a time, for any moves that all cost 1: fields, and both ends.

A cell's byte is 0 on a wall and 1 while it is unreached. After that it names the wave that reached
it, plus twice the move by which it did. The queue keeps every cell that was reached, so that the
next search can open just those again.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, index_of, lay_out
from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.moves import first_eight, minds_corners, offset_of, passes, tabulate
from mazevec.backends.numba.spread import Cells, make_cells, open_box
from mazevec.backends.numba.table import answer_all, compile_loop, write_cell
from mazevec.backends.numba.words import ALL, ONE, ZERO, U, Word, choose, lowest_bit, signed
from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNLIMITED, Fields, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_FROM_START, _FROM_GOAL = U(64), U(128)
_LAYER, _FRONT, _BACK = range(3)


class Space(NamedTuple):
    """The memory for searching the grids of one shape, one after another."""

    moves: Any
    cells: Cells
    queue: NDArray[np.uint32]  # the start's wave fills it from the front, the goal's from the back
    state: NDArray[np.int64]  # the layer that is laid, and how much of each end is used


def _make_space(grid: Grid) -> Space:
    queue, state = np.empty(grid.cells + 2, np.uint32), np.array([-1, 0, 0], np.int64)
    return Space(tabulate(grid), make_cells(lay_out(grid.shape)), queue, state)


def _find_reached(space: Space, grid: Grid) -> Mask:
    layout = lay_out(grid.shape)
    reached: Mask = layout.view(space.cells[: layout.size])[0] > 1
    return reached


@helper
def _reset(space: Space, layout: Layout, bits: Bits, layer: int) -> None:
    _, cells, queue, state = space
    if layer == state[_LAYER] and state[_FRONT] + state[_BACK] < len(queue) // 16:
        for at in range(state[_FRONT]):
            cells[queue[at]] = 1
        for at in range(len(queue) - state[_BACK], len(queue)):
            cells[queue[at]] = 1
        return
    for at in range(len(cells) if state[_LAYER] >= 0 else 0):
        cells[at] = 0
    state[_LAYER] = layer
    open_box(cells, layout, bits, layer, (0, layout.rows, 0, layout.cols))


@inline
def _spread_by(
    space: Space, head: Word, tail: Word, step: Word, wave: Word, count: int, unrolled: bool
) -> tuple[Word, Word]:
    moves, cells, queue, _ = space
    eight, corners = first_eight(moves), not unrolled and minds_corners(moves)
    end, met, upcoming, spare = tail, ZERO, U(queue[head]), U(len(cells) - 1)
    while head != end:
        # All that is read comes before the writes to the queue, which would make it wait.
        cell, head = upcoming, head + step
        upcoming, around, fresh = U(queue[head]), ZERO, ZERO
        for number in range(count):
            byte = U(cells[cell + offset_of(moves, eight, number, unrolled)])
            if corners:
                around |= U(byte != 0) << U(number)
                byte = choose(passes(moves[number], around), byte, ZERO)
            met |= byte
            fresh |= (byte & ONE) << U(number)
        # Most cells have two fresh neighbours or fewer, so two are written without a branch. One
        # that is not there marks a spare byte, and is not kept in the queue.
        while True:
            rest, last = fresh & fresh - ONE, ONE << U(count - 1)
            one, two = lowest_bit(fresh | last), lowest_bit(rest | last)
            first, second = cell + moves[one].offset, cell + moves[two].offset
            cells[choose(fresh != 0, first, spare)] = wave + one + one
            cells[choose(rest != 0, second, spare)] = wave + two + two
            middle = tail + choose(fresh != 0, step, ZERO)
            queue[tail], queue[middle] = first, second
            tail, fresh = middle + choose(rest != 0, step, ZERO), rest & rest - ONE
            if not fresh:
                break
    return tail, met


@inline
def _spread(space: Space, head: Word, tail: Word, step: Word, wave: Word) -> tuple[Word, Word]:
    """Expand the level from `head` to `tail`. Return the new tail, and the bits of all bytes seen.

    With a constant number of moves, the compiler unrolls the loop over them.
    """
    count = len(space.moves)
    if count == 6:
        return _spread_by(space, head, tail, step, wave, 6, True)
    if count == 8 and not minds_corners(space.moves):
        return _spread_by(space, head, tail, step, wave, 8, True)
    return _spread_by(space, head, tail, step, wave, count, False)


@helper
def _find_meeting(
    space: Space, head: Word, tail: Word, step: Word, other: Word
) -> tuple[Word, Word]:
    """Return a cell of the level, and the other wave's cell that is one move from it."""
    moves, cells, queue, _ = space
    while head != tail:
        cell, around = U(queue[head]), ZERO
        head += step
        for number in range(len(moves)):
            near = cell + moves[number].offset
            around |= U(cells[near] != 0) << U(number)
            if cells[near] & other and passes(moves[number], around):
                return cell, near
    return ZERO, ZERO


@helper
def _meet(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, tuple[Word, Word, int]]:
    """Advance the smaller frontier until they touch.

    Return the steps, the cells expanded, and the two cells that touch, with the first one's steps.
    """
    _, cells, queue, state = space
    _reset(space, layout, bits, query.layer)
    last = U(len(queue) - 1)
    queue[0], queue[last] = index_of(layout, query.start), index_of(layout, query.goal)
    cells[queue[0]], cells[queue[last]] = _FROM_START, _FROM_GOAL
    # A wave is its head, tail, direction in the queue, mark and level.
    ours, theirs = (ZERO, ONE, ONE, _FROM_START, 0), (last, last - ONE, ALL, _FROM_GOAL, 0)
    steps, expanded, cell, near = NO_WAY, 0, ZERO, ZERO
    while ours[0] != ours[1] and expanded <= budget:
        if (theirs[1] - theirs[0]) * theirs[2] + U(4) < (ours[1] - ours[0]) * ours[2]:
            ours, theirs = theirs, ours
        head, tail, step, wave, level = ours
        expanded += signed((tail - head) * step)
        new_tail, met = _spread(space, head, tail, step, wave)
        ours = tail, new_tail, step, wave, level + 1
        if met & theirs[3]:
            cell, near = _find_meeting(space, head, tail, step, theirs[3])
            steps, ours = level + 1 + theirs[4], (tail, new_tail, step, wave, level)
            break
    if ours[3] == _FROM_GOAL:
        ours, theirs, cell, near = theirs, ours, near, cell
    state[_FRONT], state[_BACK] = ours[1], last - theirs[1]
    return steps, expanded, (cell, near, ours[4])


@helper
def _retrace(
    space: Space,
    layout: Layout,
    bits: Bits,
    query: Any,
    meeting: tuple[Word, Word, int],
    path: Path,
) -> None:
    back, forth, middle = meeting
    for step in range(middle, -1, -1):
        write_cell(path, step, layout, signed(back))
        back -= space.moves[space.cells[back] >> 1 & 31].offset
    for step in range(middle + 1, len(path)):
        write_cell(path, step, layout, signed(forth))
        forth -= space.moves[space.cells[forth] >> 1 & 31].offset


_loop = compile_loop(Space, _meet, _retrace)


def answer(queries: Queries) -> bool:
    """Answer every query."""
    return answer_all(queries, _make_space, _loop, _find_reached)


@inline
def _place_of(layout: Layout, index: Word) -> Word:
    """Undo `index_of`. Multiplying by a reciprocal is exact here, and far quicker than dividing."""
    rest = signed(index) - layout.origin
    floor = signed((rest + 0.5) * (1 / layout.area))
    line = signed((rest + 0.5) * (1 / layout.width))
    return U(rest - line * (layout.width - layout.cols) - floor * layout.cols)


@inline
def _write_level(layout: Layout, indices: Any, level: int, places: Any, distances: Any) -> None:
    """Find a batch of places before writing to any, so that the writes overlap."""
    for first in range(U(0), U(len(indices)), U(len(places))):
        count = min(U(len(places)), U(len(indices)) - first)
        for at in range(count):
            places[at] = _place_of(layout, U(indices[first + at]))
        for at in range(count):
            distances[places[at]] = level


@kernel
def _fill(
    space: Space,
    layout: Layout,
    bits: Bits,
    layers: Indices,
    sources: Indices,
    limit: int,
    out: NDArray[np.int32],
) -> None:
    _, cells, queue, state = space
    size, first, places = out.shape[1], 0, np.empty(1024, np.uint32)
    for field in range(len(layers)):
        _reset(space, layout, bits, layers[field])
        distances = out[field]
        distances[:] = NO_WAY
        head = tail = ZERO
        while first < len(sources) and sources[first] < (field + 1) * size:
            queue[tail] = index_of(layout, sources[first] - field * size)
            cells[queue[tail]] = _FROM_START
            tail += ONE
            first += 1
        level = 0
        while head != tail:
            _write_level(layout, queue[head:tail], level, places, distances)
            if level == limit:
                break
            head, tail = tail, _spread(space, head, tail, ONE, _FROM_START)[0]
            level += 1
        state[_FRONT], state[_BACK] = tail, 0


def fill(fields: Fields) -> bool:
    """Fill every field."""
    grid, limit = fields.grid, int(min(fields.limit, UNLIMITED))
    space, out = grid.borrow(_make_space), fields.room().reshape(-1, grid.cells)
    _fill(space, lay_out(grid.shape), grid.bits, fields.layers, fields.sources, limit, out)
    grid.give_back(_make_space, space)
    return True
