"""A wave of Dijkstra's search, on a ring of buckets in place of a heap (Dial, 1969).

A bucket holds the cells whose cost so far falls in one range, as wide as the cheapest move. So no
cell can improve another of its own bucket, and they are expanded together, in any order, by a loop
with no branch to mispredict. A cell that improves is listed again; expanding it twice changes
nothing.

The ring reaches only so far ahead, and a bucket holds only so much. What does not fit waits in a
`radix` heap. So any range of costs is exact.

Where costs span many powers of ten, few cells share a bucket. Then all wait in the heap, and some
of the cheapest are expanded together. Now and then one goes too soon, and so goes again.

The work is split into short loops, so that none reads after a write whose address is slow to find.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, routine
from mazevec.backends.numba.moves import first_eight, minds_corners, offset_of, passes
from mazevec.backends.numba.radix import Heap, enlarge, least_key, make_heap, push, room_in, take
from mazevec.backends.numba.words import ONE, ZERO, U, Word, choose, prefetch, signed

_STATE = np.dtype(
    [
        ("now", np.float64),  # the bucket in hand; a float, since costs may span 200 powers of ten
        ("slot", np.int64),  # its place in the ring
        ("in_ring", np.int64),
        ("draw", np.int64),  # cells to take from the heap at a time
        ("first", np.uint32),  # the least and greatest index that the wave has written to
        ("last", np.uint32),
    ],
    align=True,
)
_BATCH = 256  # cells expanded at a time
_MOST_DRAWN = 32  # from the heap at a time; a thin grid draws fewer, or most would go too soon
_CROWD = 4  # cells to a bucket, from which the ring is quicker than the heap
_MOST_BUCKETS, _MOST_ENTRIES = 512, 1 << 22
_NOWHERE = U(2**32 - 1)  # in the ring


class Prices(NamedTuple):
    """A move costs its length × (`left` × the cell it leaves + `entered` × the one it enters)."""

    moves: Any
    costs: NDArray[np.float64]  # of each index; inf on walls and padding
    left: float
    entered: float
    per_bucket: float  # buckets to a cost of 1


class Wave(NamedTuple):
    best: NDArray[np.float64]  # the cost so far of each index; inf if it is unreached
    ring: NDArray[np.uint32]  # a row a bucket
    sizes: NDArray[np.uint32]  # of each bucket
    heap: Heap
    improved: NDArray[np.uint32]
    buckets: NDArray[np.float64]  # of the improved cells, before rounding down
    notes: NDArray[np.uint32]  # from one loop to the next
    state: Any  # one record


@routine
def make_wave(best: NDArray[np.float64], prices: Prices, dearest: float, section: int) -> Wave:
    """Return an empty wave, given the dearest cost, and the cells in a cut across the grid."""
    reach = dearest * prices.moves[len(prices.moves) - 1].length * prices.per_bucket + 2
    buckets = 4
    while buckets < min(reach, _MOST_BUCKETS):
        buckets *= 2
    ring = np.empty((buckets, min(16 * section + 64, _MOST_ENTRIES // buckets) | 16), np.uint32)
    improved, state = np.empty(_BATCH * len(prices.moves) + 1, np.uint32), np.zeros(1, _STATE)
    state[0].first, state[0].draw = len(best), min(section + 1, _MOST_DRAWN)
    heap = make_heap(len(improved) + _BATCH)
    sizes, notes = np.zeros(buckets, np.uint32), np.empty_like(improved)
    return Wave(best, ring, sizes, heap, improved, np.empty(len(notes)), notes, state)


@inline
def has_room(wave: Wave) -> bool:
    """Say whether the heap can take all that one `advance` may add."""
    return room_in(wave.heap) >= len(wave.improved)


@routine
def with_more_room(wave: Wave) -> Wave:
    best, ring, sizes, heap, improved, buckets, notes, state = wave
    return Wave(best, ring, sizes, enlarge(heap), improved, buckets, notes, state)


@inline
def count_waiting(wave: Wave) -> int:
    return int(wave.state[0].in_ring + wave.heap.state[0].size)


@inline
def _enlist(wave: Wave, count: Word, use_ring: bool) -> None:
    """Put the first `count` cells of `wave.improved` in their buckets, or in the heap."""
    _, ring, sizes, heap, improved, numbers, ahead, _ = wave
    state, buckets = wave.state[0], U(len(sizes))
    now, slot, first, last, in_ring = state.now, state.slot, state.first, state.last, signed(count)
    for at in range(count):
        first, last = min(first, improved[at]), max(last, improved[at])
        ahead[at] = np.int32(min(numbers[at] - now, len(sizes)))
    for at in range(count if use_ring else ZERO):
        into = U(slot) + U(ahead[at]) & buckets - ONE
        size = U(sizes[into])
        fits = (ahead[at] < buckets) & (size < U(ring.shape[1]))
        sizes[into] = size + U(fits)
        ahead[at] = choose(fits, into * U(ring.shape[1]) + size, _NOWHERE)
    for at in range(count):
        if ahead[at] == _NOWHERE or not use_ring:
            push(heap, np.floor(numbers[at]), U(improved[at]))
            in_ring -= 1
        else:
            ring.flat[ahead[at]] = improved[at]
    state.in_ring, state.first, state.last = state.in_ring + in_ring, first, last


@inline
def turn(wave: Wave) -> float:
    """Go on to the first bucket that holds a cell, and return its number; inf if there is none."""
    state, sizes = wave.state[0], wave.sizes
    waiting = least_key(wave.heap)
    if state.in_ring:
        ahead = 0
        while not sizes[U(state.slot + ahead & len(sizes) - 1)] and ahead < waiting - state.now:
            ahead += 1
        state.now, state.slot = state.now + ahead, state.slot + ahead & len(sizes) - 1
    else:
        state.now = waiting
    now: float = state.now
    return now


@inline
def _relax(wave: Wave, prices: Prices, cells: Any, how_many: int, unrolled: bool) -> Word:
    """Improve the neighbours of some cells, list those in `wave.improved`, and count them."""
    best, moves, costs, better = wave.best, prices.moves, prices.costs, wave.notes
    eight, corners = first_eight(moves), not unrolled and minds_corners(moves)
    for at in range(U(len(cells))):
        cell = U(cells[at])
        so_far, leaving, around, bits = best[cell], prices.left * costs[cell], ZERO, ZERO
        for number in range(how_many):
            near = cell + offset_of(moves, eight, number, unrolled)
            # Into a wall this is inf, or NaN, and either fails the comparison.
            total = so_far + moves[number].length * (leaving + prices.entered * costs[near])
            if corners:
                around |= U(costs[near] < math.inf) << U(number)
                total = choose(passes(moves[number], around), total, math.inf)
            old = best[near]
            bits |= U(total < old) << U(number)
            best[near] = total if total < old else old
        better[at] = bits
    count = ZERO
    for at in range(U(len(cells))):
        cell, bits = U(cells[at]), U(better[at])
        for number in range(how_many):
            wave.improved[count] = cell + offset_of(moves, eight, number, unrolled)
            count += bits >> U(number) & ONE
    for at in range(count):
        wave.buckets[at] = best[wave.improved[at]] * prices.per_bucket
    return count


@helper
def add_source(wave: Wave, cell: int) -> None:
    """Let the wave begin at a cell too."""
    state, wave.best[cell] = wave.state[0], 0
    state.first, state.last = min(state.first, cell), max(state.last, cell)
    push(wave.heap, 0.0, U(cell))


@inline
def _draw(wave: Wave, prices: Prices) -> tuple[int, int]:
    """Move cells from the heap to the empty bucket in hand. Count them, and those that are its own.

    A cell that has improved since it was listed is dropped, since it was then listed again.
    """
    state, keys, cells, size, own = wave.state[0], wave.buckets, wave.improved, 0, 0
    taken = take(wave.heap, U(state.draw), keys, cells)
    for at in range(taken):
        for number in range(4):  # these cells lie anywhere, so their rows are seldom in the cache
            prefetch(wave.best, cells[at] + prices.moves[number].offset)
            prefetch(prices.costs, cells[at] + prices.moves[number].offset)
    for at in range(taken):
        wave.notes[at] = wave.best[cells[at]] * prices.per_bucket >= keys[at]
    for at in range(taken):
        wave.ring[U(state.slot), U(size)] = cells[at]
        size, own = size + wave.notes[at], own + (keys[at] == state.now)
    return size, own


@helper
def advance(wave: Wave, prices: Prices) -> tuple[int, Word]:
    """Expand some cells of the bucket that `turn` found, and enlist the neighbours that improve.

    Return how many were expanded, and how many stand in `wave.improved`.
    """
    state, moves = wave.state[0], prices.moves
    slot = U(state.slot)
    size = own = signed(wave.sizes[slot])
    if size:
        taken = min(size, _BATCH)
        wave.sizes[slot], state.in_ring = size - taken, state.in_ring - taken
    else:
        size, own = _draw(wave, prices)
        taken = size
    cells = wave.ring[slot][size - taken : size]
    if len(moves) == 4:  # with a constant, the compiler unrolls the loops
        count = _relax(wave, prices, cells, 4, True)
    elif len(moves) == 8 and not minds_corners(moves):
        count = _relax(wave, prices, cells, 8, True)
    else:
        count = _relax(wave, prices, cells, len(moves), False)
    _enlist(wave, count, own >= _CROWD or len(wave.sizes) < _MOST_BUCKETS)
    return taken, count
