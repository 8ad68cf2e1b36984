"""A radix heap: cells by keys, of which none comes in below the last that went out.

It compares no keys (Ahuja and others, 1990). A key goes on the *pile* of the highest digit in which
it differs from the last. So near keys are finely sorted, and far ones are left in the rough. In
decimal, after 4270:

    pile    4273    4278    429x          45xx               7xxx
    keys    4273    4278    4291, 4296    4502, 4577, 4510   7001, 7950, 7312, 7644

When the first pile is a tall one, its least key becomes the last, and it is dealt out again.

Here a digit is six bits of a float, whose bits are in the order of its value if it is not negative.
A pile is a stack of *chunks*. One of a single chunk is not worth sorting, and is taken as it is.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, routine
from mazevec.backends.numba.words import ONE, TOP, ZERO, U, Word, bits_above, lowest_bit

_CHUNK = U(16)  # entries
_DIGIT, _PLACES = U(6), 11
_PILES = 64 * _PLACES

# A chunk's first entry says where the top of its pile was before, or which chunk is spare next.
_ENTRY = np.dtype([("key", np.float64), ("cell", np.uint32), ("below", np.uint32)], align=True)
_STATE = np.dtype(
    [
        ("last", np.uint64),
        ("size", np.int64),
        ("places", np.uint64),  # a bit for each word of `digits` that is not 0
        ("spare", np.uint64),  # a chunk that was given back; 0 stands for none
        ("newest", np.uint64),  # no chunk after this has been used
        ("digits", np.uint64, _PLACES),  # for each place, a bit for each pile that is not empty
        ("tops", np.uint32, _PILES),  # of each pile, by place and digit: just past its latest entry
        ("least", np.float64, _PILES),  # its key
    ],
    align=True,
)


class Heap(NamedTuple):
    entries: Any
    state: Any  # one record


@routine
def make_heap(room: int) -> Heap:
    """Return an empty heap with room for so many."""
    entries = np.empty(room + (_PILES + 2) * int(_CHUNK), _ENTRY)
    return Heap(entries, np.zeros(1, _STATE))


@inline
def room_in(heap: Heap) -> int:
    """Return how many more keys fit, even if the top chunk of every pile is nearly empty."""
    room: int = len(heap.entries) - (_PILES + 2) * int(_CHUNK) - heap.state[0].size
    return room


@routine
def enlarge(heap: Heap) -> Heap:
    entries = np.empty(4 * len(heap.entries), _ENTRY)
    for at in range(heap.state[0].newest + _CHUNK):
        entries[at] = heap.entries[at]
    return Heap(entries, heap.state)


@inline
def push(heap: Heap, key: float, cell: Word) -> None:
    entries, state, bits = heap.entries, heap.state[0], np.float64(key).view(np.uint64)
    place = (TOP - bits_above(bits ^ state.last | ONE)) // _DIGIT
    digit = bits >> place * _DIGIT & TOP
    pile, digits = place << _DIGIT | digit, state.digits[place]
    top = U(state.tops[pile])
    least = min(state.least[pile], key) if top else key
    if not top % _CHUNK:
        chunk = state.spare
        if chunk:
            state.spare = entries[chunk].below
        else:
            chunk = state.newest = state.newest + _CHUNK
        entries[chunk].below, top = top, chunk
    state.size, state.places = state.size + 1, state.places | ONE << place
    state.digits[place] = digits | ONE << digit
    state.tops[pile], state.least[pile] = top + ONE, least
    entries[top].key, entries[top].cell = key, cell


@inline
def _first_pile(heap: Heap) -> Word:
    place = lowest_bit(heap.state[0].places)
    return U(place << _DIGIT | lowest_bit(heap.state[0].digits[place]))


@inline
def least_key(heap: Heap) -> float:
    return float(heap.state[0].least[_first_pile(heap)]) if heap.state[0].size else math.inf


@inline
def _chunk_under(top: Word) -> Word:
    return (top - ONE) // _CHUNK * _CHUNK


@inline
def _forget(heap: Heap, pile: Word) -> None:
    state, place = heap.state[0], pile >> _DIGIT
    state.tops[pile] = 0
    state.digits[place] ^= ONE << (pile & TOP)
    state.places ^= U(state.digits[place] == 0) << place


@inline
def _give_back(heap: Heap, top: Word) -> Word:
    """Drop the top chunk of a pile, and return the top of what is left."""
    state, chunk = heap.state[0], _chunk_under(top)
    below = U(heap.entries[chunk].below)
    heap.entries[chunk].below, state.spare = state.spare, chunk
    state.size -= np.int64(top - chunk)
    return below


@helper
def take(heap: Heap, wanted: Word, keys: NDArray[np.float64], cells: NDArray[np.uint32]) -> Word:
    """Take out a least key and some near it, in no order, and count them. It must not be empty.

    They may be a chunk more than is `wanted`. No later key may be below the least of them.
    """
    entries, state, count = heap.entries, heap.state[0], ZERO
    state.last = np.float64(least_key(heap)).view(np.uint64)
    while count < wanted and state.size:
        pile = _first_pile(heap)
        top = U(state.tops[pile])
        is_tall = entries[_chunk_under(top)].below != 0
        if is_tall and pile > TOP:  # in the lowest place, a pile's keys are all equal
            if count:
                break
            _forget(heap, pile)
            while top:
                for at in range(_chunk_under(top), top):
                    push(heap, entries[at].key, U(entries[at].cell))
                top = _give_back(heap, top)
        else:
            for at in range(_chunk_under(top), top):
                keys[count], cells[count], count = entries[at].key, entries[at].cell, count + ONE
            state.tops[pile] = _give_back(heap, top)
            if not is_tall:
                _forget(heap, pile)
    return count
