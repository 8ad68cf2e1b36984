"""The flat-queue kernel: a breadth-first wave from each end, one cell at a time.

The waves take turns, and the one with the smaller frontier goes next. Both close the cells that
they reach, so for the length of a turn the resting wave's frontier is opened again: if the moving
wave closes any of it, they have met.

A turn may end in the middle of a level. The first meeting is still the best: any other is at most
one step shorter, and on a grid all paths between two cells have lengths of the same parity.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, index_at, lay_out
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.jit import helper, inline, routine
from mazevec.backends.numba.retrace import retrace
from mazevec.backends.numba.spread import (
    CELL,
    HALF,
    QUEUE_SIZE,
    Cells,
    Queue,
    distance_of,
    follow_corridor,
    make_cells,
    make_room,
    open_box,
    spread,
)
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.words import ONE, TWO, ZERO, U, Word, signed
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_FROM_START, _FROM_GOAL = ONE << HALF, TWO << HALF
_TURN = U(512)  # cells; the turn also grows with the frontier that has to be opened for it
_NO_STAMPS, _UNUSED = np.empty(0, np.uint8), np.array([0, 0, 0, 0, -1], np.int64)


class Space(NamedTuple):
    """The memory for searching the grids of one shape, one after another."""

    cells: Cells
    stamps: Cells  # empty if no paths are wanted
    last: NDArray[np.int64]  # the box that the last search may have changed, and then its layer


def _make_space(grid: Grid, trace: bool = False) -> Space:
    layout = lay_out(grid.shape)
    stamps = np.zeros(layout.size, np.uint8) if trace else _NO_STAMPS
    return Space(make_cells(layout), stamps, _UNUSED.copy())


def _make_tracing_space(grid: Grid) -> Space:
    return _make_space(grid, True)


def _find_reached(space: Space, grid: Grid) -> Mask:
    layout = lay_out(grid.shape)
    reached: Mask = (layout.view(space.cells[: layout.size])[0] == 0) & ~grid.unpack()
    return reached


@helper
def _reset(space: Space, layout: Layout, bits: Bits, layer: int) -> None:
    """Open a layer's ground, and wipe the stamps. On the same layer, only one box needs it."""
    last = space.last
    box = last[0], last[1], last[2], last[3]
    for row in range(box[0], box[1] if len(space.stamps) else 0):
        first = U(index_at(layout, 0, row, box[2]))
        for at in range(first, first + U(box[3] - box[2])):
            space.stamps[at] = 0
    if layer != last[4]:
        for at in range(len(space.cells) if last[4] >= 0 else 0):
            space.cells[at] = 0
        box, last[4] = (0, layout.rows, 0, layout.cols), layer
    open_box(space.cells, layout, bits, layer, box)


@inline
def _set(cells: Cells, queue: Queue, head: Word, tail: Word, value: int) -> Word:
    """Write `value` to the queue's cells, and return the sum of what they held."""
    total = ZERO
    for k in range(head, tail):
        total += U(cells[queue[k] & CELL])
        cells[queue[k] & CELL] = value
    return total


@helper
def _first_meeting(cells: Cells, arrivals: Queue, resting: Queue) -> tuple[Word, Word]:
    """Return the first arrival at a cell of the resting frontier, and that cell's own entry."""
    _set(cells, resting, ZERO, U(len(resting)), 1)
    for arrival in arrivals:
        if cells[arrival & CELL]:
            _set(cells, resting, ZERO, U(len(resting)), 0)
            for entry in resting:
                if entry & CELL == arrival & CELL:
                    return arrival, entry
    return ZERO, ZERO


@routine
def _meet(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, tuple[Word, Word]]:
    """Return the steps, the cells expanded, and each wave's entry for the cell where they met."""
    cells, stamps, last = space
    width = U(layout.width)
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    _reset(space, layout, bits, query.layer)
    queue, rest = np.empty(QUEUE_SIZE, np.uint64), np.empty(QUEUE_SIZE, np.uint64)
    queue[0] = U(index_at(layout, 0, *start)) + _FROM_START
    rest[0] = U(index_at(layout, 0, *goal)) + _FROM_GOAL
    cells[queue[0] & CELL] = cells[rest[0] & CELL] = 0
    head, tail, rest_head, rest_tail = ZERO, ONE, ZERO, ONE
    steps, expanded, radius, ours, theirs = UNFINISHED, 0, 0, ZERO, ZERO
    while steps == UNFINISHED and expanded <= budget:
        if tail - head >= rest_tail - rest_head:
            queue, rest = rest, queue
            head, tail, rest_head, rest_tail = rest_head, rest_tail, head, tail
        resting = rest_tail - rest_head
        count = min(_TURN, U(expanded + 16)) + U(8) * resting  # short turns first, for near goals
        queue, head, tail = make_room(queue, head, tail, count)
        if tail - head == ONE:
            _set(cells, rest, rest_head, rest_tail, 2)
            entry = follow_corridor(cells, stamps, queue[head], width)
            expanded += distance_of(entry) - distance_of(queue[head])
            queue[head] = entry
        _set(cells, rest, rest_head, rest_tail, 1)
        old_head, old_tail = head, tail
        head, tail, doubles = spread(cells, stamps, queue, head, tail, count, width)
        expanded += signed(head - old_head - doubles)
        radius = max(radius, distance_of(queue[tail - ONE]))
        if _set(cells, rest, rest_head, rest_tail, 0) != resting:
            ours, theirs = _first_meeting(cells, queue[old_tail:tail], rest[rest_head:rest_tail])
            steps = distance_of(ours) + distance_of(theirs)
        elif head == tail:
            steps = NO_WAY
    last[0] = max(min(start[0], goal[0]) - radius, 0)
    last[1] = min(max(start[0], goal[0]) + radius + 1, layout.rows)
    last[2] = max(min(start[1], goal[1]) - radius, 0)
    last[3] = min(max(start[1], goal[1]) + radius + 1, layout.cols)
    if ours & _FROM_GOAL:
        ours, theirs = theirs, ours
    query.cost = steps  # for a map with diagonals that can nowhere be made
    return steps, expanded, (ours, theirs)


@helper
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, meeting: tuple[Word, Word], path: Path
) -> None:
    retrace(space.stamps, layout.width, meeting[0], meeting[1], path)


_loop = compile_loop(Space, _meet, _retrace)
answer = Search(_make_space, _loop, _find_reached, make_tracing=_make_tracing_space)
