"""Breadth-first spreading over a flat grid of bytes: the engine of the flat queue and of fields.

The bytes lie as `backends.layout` says, and a cell's is 1 while it is open and unreached.

A queue entry holds a cell's index in its low half and a *stamp* in its high half: four times the
cell's distance, plus 1 or 2 to name the wave. With the distance in the entry there is no loop per
level, whose end the processor would keep mispredicting. A cell that leaves the queue writes its
stamp to `stamps`, unless that array is empty.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, index_at
from mazevec.backends.numba.jit import helper, inline, routine
from mazevec.backends.numba.words import (
    ONE,
    TWO,
    ZERO,
    U,
    Word,
    mark_bytes,
    open_cells,
    prefetch,
    signed,
)
from mazevec.model.masks import Bits

Cells: TypeAlias = NDArray[np.uint8]
Queue: TypeAlias = NDArray[np.uint64]

CELL, HALF = U(2**32 - 1), U(32)
STEP = U(4) << HALF
QUEUE_SIZE = 8192

_NARROW = U(12)  # a frontier of at most this many cells is taken to be in corridors


def make_cells(layout: Layout) -> Cells:
    """Return the bytes of a grid, all closed, with room for `open_box` to write past their end."""
    return np.zeros(layout.size + 64, np.uint8)


@inline
def distance_of(entry: Word) -> int:
    """Return the distance in a queue entry."""
    distance: int = signed(entry >> (HALF + TWO))
    return distance


@helper
def open_box(
    cells: Cells, layout: Layout, bits: Bits, layer: int, box: tuple[int, int, int, int]
) -> None:
    """Open the cells that are not walls in a box: top, bottom, left, right, with ends excluded.

    In a volume the box goes through every floor.
    """
    top, bottom, left, right = box
    for floor in range(layout.floors):
        for row in range(top, bottom):
            first = ((layer * layout.floors + floor) * layout.rows + row) * layout.cols
            for col in range(left, right, 64):
                word = open_cells(bits, first + col, right - col)
                mark_bytes(cells, U(index_at(layout, floor, row, col)), word, np.uint8(1))


@routine
def make_room(queue: Queue, head: Word, tail: Word, count: Word) -> tuple[Queue, Word, Word]:
    """Return a queue, head and tail with room to spread `count` cells.

    Sliding back to the front keeps the queue in the cache; it grows only for a huge frontier.
    """
    needed = U(4) * count + U(4)
    if tail + needed <= U(len(queue)):
        return queue, head, tail
    size = tail - head
    wanted = U(2) * size + needed
    roomy = queue if wanted <= U(len(queue)) else np.empty(U(2) * wanted, np.uint64)
    for k in range(size):
        roomy[k] = queue[head + U(k)]
    return roomy, ZERO, size


@inline
def look(cells: Cells, at: Word, width: Word) -> tuple[Word, Word, Word, Word]:
    """Return a cell's neighbours: up, left, right and down."""
    return U(cells[at - width]), U(cells[at - ONE]), U(cells[at + ONE]), U(cells[at + width])


@inline
def push(queue: Any, tail: Word, entry: Word, near: tuple[Word, ...], width: Word) -> Word:
    """Write every neighbour, and keep it by moving the tail: there is no branch to mispredict."""
    up, left, right, down = near
    queue[tail] = entry - width
    tail += up
    queue[tail] = entry - ONE
    tail += left
    queue[tail] = entry + ONE
    tail += right
    queue[tail] = entry + width
    return tail + down


@inline
def _spread_wide(
    cells: Cells, stamps: Any, queue: Queue, head: Word, tail: Word, stop: Word, width: Word
) -> tuple[Word, Word, Word]:
    while head < tail and head < stop:
        entry = queue[head]
        head += ONE
        at = entry & CELL
        if len(stamps):
            stamps[at] = entry >> HALF
            # A wide wave is in another page at every cell, which the processor cannot foresee.
            prefetch(stamps, queue[min(head + U(24), tail - ONE)] & CELL)
        near = look(cells, at, width)  # all four loads come first: a store would make them wait
        cells[at - width] = cells[at - ONE] = cells[at + ONE] = cells[at + width] = 0
        tail = push(queue, tail, entry + STEP, near, width)
    return head, tail, ZERO


@inline
def _spread_narrow(
    cells: Cells, stamps: Any, queue: Queue, head: Word, tail: Word, stop: Word, width: Word
) -> tuple[Word, Word, Word]:
    """In corridors, close a cell as it leaves the queue, and not as it enters.

    With a frontier of a few cells, the next cell is often the one that was just written to the
    queue. `_spread_wide` would store to that cell's neighbours before reading them, at addresses
    that are not known until the last cell's reads are in, and the processor would stall. Here the
    only store is to the cell in hand.

    The price is that where two corridors join, a cell may enter the queue twice. Its second entry,
    a *double*, finds it closed. Between calls the frontier is closed, so it is opened first.
    """
    doubles = ZERO
    for k in range(head, tail):
        cells[queue[k] & CELL] = 1
    while head < tail and head < stop:
        upcoming, waiting = queue[head], True
        while waiting:
            entry, head = upcoming, head + ONE
            upcoming, waiting = queue[head], head < tail and head < stop  # read before any store
            at = entry & CELL
            up, left, right, down = near = look(cells, at, width)
            if not cells[at]:
                doubles += ONE
                continue
            cells[at] = 0
            if len(stamps):
                stamps[at] = entry >> HALF
            ways = up + left + right + down
            if ways <= ONE:  # forks are rare, so this branch is cheap
                queue[tail] = entry + STEP + (down - up) * width + right - left
                tail += ways
            else:
                tail = push(queue, tail, entry + STEP, near, width)
    kept = head  # close the frontier again, and drop its doubles
    for k in range(head, tail):
        entry = queue[kept] = queue[k]
        kept += U(cells[entry & CELL])
        cells[entry & CELL] = 0
    return head, kept, doubles


@helper
def spread(
    cells: Cells, stamps: Any, queue: Queue, head: Word, tail: Word, count: Word, width: Word
) -> tuple[Word, Word, Word]:
    """Spread up to `count` entries. Return head, tail, and how many of them were doubles."""
    if tail - head <= _NARROW:
        return _spread_narrow(cells, stamps, queue, head, tail, head + count, width)
    return _spread_wide(cells, stamps, queue, head, tail, head + count, width)


@helper
def follow_corridor(cells: Cells, stamps: Any, entry: Word, width: Word) -> Word:
    """Follow a wave of one cell while it has exactly one way on, and return its last entry.

    A straight run needs no queue, and no step waits for the one before. A byte above 1 stops it.
    """
    at = entry & CELL
    while True:
        up, left, right, down = look(cells, at, width)
        if up + down + left + right != ONE:
            return entry
        ahead, aside = (down - up) * width + right - left, ONE if up + down else width
        while True:
            if len(stamps):
                stamps[at] = entry >> HALF
            at += ahead
            entry += STEP + ahead
            cells[at] = 0
            if cells[at + ahead] != 1 or cells[at - aside] | cells[at + aside]:
                break
