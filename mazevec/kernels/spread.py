"""Breadth-first spreading over a flat grid of bytes: the engine of the flat queue and of fields.

A cell's byte is 1 while it is open and unreached. A closed row lies above and below the grid and
closed columns to its right, so a neighbour is an offset that needs no bounds check.

A queue entry holds a cell in its low half and a stamp in its high half: four times the cell's
distance, plus 1 or 2 to name the wave. With the distance in the entry there is no loop per level,
whose end the processor would keep mispredicting. A cell that leaves the queue writes its stamp to
the `trail`; an empty trail means that none is wanted.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.jit import helper, inline, kernel, shared
from mazevec.kernels.words import (
    ONE,
    TWO,
    ZERO,
    U,
    Word,
    open_cells,
    or_into_bytes,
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


@shared
def padded_width(cols: int) -> int:
    """Return the length of a row with its padding.

    A long row is an odd multiple of 16, so that a field's row is an odd number of cache lines. Near
    a power of two, the cells of a column would all compete for the same few places in the cache.
    """
    return cols + 1 if cols < 256 else (cols // 16 + 1 | 1) * 16


def padded_size(rows: int, cols: int) -> int:
    """Return the length of the flat grid, with room for `open_box` to write past its end."""
    return (rows + 2) * padded_width(cols) + 64


@inline
def flatten(row: int, col: int, cols: int) -> Word:
    """Return a cell's place in the flat grid."""
    return U((row + 1) * padded_width(cols) + col)


@inline
def distance_of(entry: Word) -> int:
    """Return the distance in a queue entry."""
    distance: int = signed(entry >> (HALF + TWO))
    return distance


@helper
def open_box(
    cells: Cells, bits: Bits, base: int, cols: int, box: tuple[int, int, int, int]
) -> None:
    """Open the cells that are not walls in a box: top, bottom, left, right, with ends excluded."""
    top, bottom, left, right = box
    for row in range(top, bottom):
        for col in range(left, right, 64):
            word = open_cells(bits, base + row * cols + col, right - col)
            or_into_bytes(cells, flatten(row, col, cols), word)


@kernel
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
def _look(cells: Cells, at: Word, width: Word) -> tuple[Word, Word, Word, Word]:
    """Return a cell's neighbours: up, left, right and down."""
    return U(cells[at - width]), U(cells[at - ONE]), U(cells[at + ONE]), U(cells[at + width])


@inline
def _push(queue: Queue, tail: Word, entry: Word, near: tuple[Word, ...], width: Word) -> Word:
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
    cells: Cells, trail: Any, queue: Queue, head: Word, tail: Word, stop: Word, width: Word
) -> tuple[Word, Word, Word]:
    while head < tail and head < stop:
        entry = queue[head]
        head += ONE
        at = entry & CELL
        if len(trail):
            trail[at] = entry >> HALF
            # A wide wave is in another page at every cell, which the processor cannot foresee.
            prefetch(trail, queue[min(head + U(24), tail - ONE)] & CELL)
        near = _look(cells, at, width)  # all four loads come first: a store would make them wait
        cells[at - width] = cells[at - ONE] = cells[at + ONE] = cells[at + width] = 0
        tail = _push(queue, tail, entry + STEP, near, width)
    return head, tail, ZERO


@inline
def _spread_narrow(
    cells: Cells, trail: Any, queue: Queue, head: Word, tail: Word, stop: Word, width: Word
) -> tuple[Word, Word, Word]:
    """In corridors, close a cell as it leaves the queue, and not as it enters.

    Then no store's address hangs on a neighbour's value, so the next cell's loads need not wait
    for it. Where two corridors join, a cell may enter twice; its second entry finds it closed.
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
            up, left, right, down = near = _look(cells, at, width)
            if not cells[at]:
                doubles += ONE
                continue
            cells[at] = 0
            if len(trail):
                trail[at] = entry >> HALF
            ways = up + left + right + down
            if ways <= ONE:  # forks are rare, so this branch is cheap
                queue[tail] = entry + STEP + (down - up) * width + right - left
                tail += ways
            else:
                tail = _push(queue, tail, entry + STEP, near, width)
    kept = head  # close the frontier again, and drop its doubles
    for k in range(head, tail):
        entry = queue[kept] = queue[k]
        kept += U(cells[entry & CELL])
        cells[entry & CELL] = 0
    return head, kept, doubles


@helper
def spread(
    cells: Cells, trail: Any, queue: Queue, head: Word, tail: Word, count: Word, width: Word
) -> tuple[Word, Word, Word]:
    """Spread up to `count` entries. Return head, tail, and how many of them were doubles."""
    if tail - head <= _NARROW:
        return _spread_narrow(cells, trail, queue, head, tail, head + count, width)
    return _spread_wide(cells, trail, queue, head, tail, head + count, width)


@helper
def dash(cells: Cells, trail: Any, entry: Word, width: Word) -> Word:
    """Follow a wave of one cell while it has exactly one way on, and return its last entry.

    A straight run needs no queue, and no step waits for the one before. A byte above 1 stops it.
    """
    at = entry & CELL
    while True:
        up, left, right, down = _look(cells, at, width)
        if up + down + left + right != ONE:
            return entry
        ahead, aside = (down - up) * width + right - left, ONE if up + down else width
        while True:
            if len(trail):
                trail[at] = entry >> HALF
            at += ahead
            entry += STEP + ahead
            cells[at] = 0
            if cells[at + ahead] != 1 or cells[at - aside] | cells[at + aside]:
                break
