"""The flat-queue kernel: a breadth-first wave from each end, one cell at a time.

The waves take turns, and the one with the smaller frontier goes next. Both close the cells that
they reach, so for the length of a turn the resting wave's frontier is opened again: if the moving
wave closes any of it, they have met.

A turn may end in the middle of a level. The first meeting is still the best: any other is at most
one step shorter, and on a grid all paths between two cells have lengths of the same parity.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.jit import helper, inline, kernel
from mazevec.kernels.retrace import retrace
from mazevec.kernels.spread import (
    CELL,
    HALF,
    QUEUE_SIZE,
    Cells,
    Queue,
    dash,
    distance_of,
    flatten,
    make_room,
    open_box,
    padded_size,
    padded_width,
    spread,
)
from mazevec.kernels.status import NO_WAY, UNFINISHED
from mazevec.kernels.words import ONE, TWO, ZERO, U, Word, signed
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_FROM_START, _FROM_GOAL = ONE << HALF, TWO << HALF
_TURN = U(512)  # cells; the turn also grows with the frontier that has to be opened for it


class Floor(NamedTuple):
    cells: Cells
    trail: Cells
    stale: NDArray[np.int64]  # the box that the next search must open first
    rows: int
    cols: int


def make_floor(grid: Grid, trace: bool) -> Floor:
    """Reserve the memory for searching grids of one shape, with a trail if paths are wanted."""
    size = padded_size(*grid.shape)
    stale = np.array([0, grid.rows, 0, grid.cols], np.int64)
    cells, trail = np.zeros(size, np.uint8), np.zeros(size * trace, np.uint8)
    return Floor(cells, trail, stale, *grid.shape)


def reached_cells(floor: Floor, grid: Grid) -> Mask:
    """Return the cells that the last search reached."""
    closed = floor.cells[:-64].reshape(grid.rows + 2, -1) == 0
    reached: Mask = closed[1:-1, : grid.cols] & ~grid.unpack()
    return reached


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


@kernel
def _meet(
    floor: Floor, bits: Bits, base: int, start: Cell, goal: Cell, budget: int
) -> tuple[int, int, Word, Word]:
    """Return the steps, the cells expanded, and each wave's entry for the cell where they met."""
    cells, trail, stale, width = floor.cells, floor.trail, floor.stale, U(padded_width(floor.cols))
    open_box(cells, bits, base, floor.cols, (stale[0], stale[1], stale[2], stale[3]))
    queue, rest = np.empty(QUEUE_SIZE, np.uint64), np.empty(QUEUE_SIZE, np.uint64)
    queue[0] = flatten(start[0], start[1], floor.cols) + _FROM_START
    rest[0] = flatten(goal[0], goal[1], floor.cols) + _FROM_GOAL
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
            entry = dash(cells, trail, queue[head], width)
            expanded += distance_of(entry) - distance_of(queue[head])
            queue[head] = entry
        _set(cells, rest, rest_head, rest_tail, 1)
        old_head, old_tail = head, tail
        head, tail, doubles = spread(cells, trail, queue, head, tail, count, width)
        expanded += signed(head - old_head - doubles)
        radius = max(radius, distance_of(queue[tail - ONE]))
        if _set(cells, rest, rest_head, rest_tail, 0) != resting:
            ours, theirs = _first_meeting(cells, queue[old_tail:tail], rest[rest_head:rest_tail])
            steps = distance_of(ours) + distance_of(theirs)
        elif head == tail:
            steps = NO_WAY
    stale[0] = max(min(start[0], goal[0]) - radius, 0)
    stale[1] = min(max(start[0], goal[0]) + radius + 1, floor.rows)
    stale[2] = max(min(start[1], goal[1]) - radius, 0)
    stale[3] = min(max(start[1], goal[1]) + radius + 1, floor.cols)
    if ours & _FROM_GOAL:
        ours, theirs = theirs, ours
    return steps, expanded, ours, theirs


@kernel
def search(
    floor: Floor, bits: Bits, start: Cell, goal: Cell, budget: int, used: bool
) -> tuple[int, int, Path]:
    """Return the steps, the cells expanded, and the path, which is empty unless traced and found.

    `used` says that the floor has served a search before.
    """
    traced = len(floor.trail) > 0
    if traced and used:
        for row in range(floor.stale[0], floor.stale[1]):
            at = signed(flatten(row, 0, floor.cols))
            floor.trail[at + floor.stale[2] : at + floor.stale[3]] = 0
    steps, expanded, ours, theirs = _meet(floor, bits, signed(0), start, goal, budget)
    path = np.empty((steps + 1 if traced and steps >= 0 else 0, 2), np.int32)
    if len(path):
        retrace(floor.trail, padded_width(floor.cols), ours, theirs, path)
    return steps, expanded, path


@kernel
def count(
    floor: Floor,
    bits: Bits,
    stride: int,
    ends: NDArray[np.int64],
    steps: NDArray[np.int64],
    first: int,
    quota: int,
) -> int:
    """Answer the `UNFINISHED` queries from `first` on, as `detour.count` does."""
    for k in range(first, len(ends)):
        if quota < 0:
            return k
        if steps[k] == UNFINISHED:
            if stride:
                floor.cells[:] = 0
                floor.stale[0], floor.stale[1] = 0, floor.rows
                floor.stale[2], floor.stale[3] = 0, floor.cols
            start, goal = (ends[k, 0], ends[k, 1]), (ends[k, 2], ends[k, 3])
            found = _meet(floor, bits, k * stride, start, goal, signed(1 << 62))
            steps[k] = found[0]
            quota -= found[1]
    return len(ends)
