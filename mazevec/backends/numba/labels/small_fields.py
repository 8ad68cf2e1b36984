"""Distance fields between four neighbours on grids of up to 32×32, wholly in registers.

On a chessboard, each step of a wave from one cell goes to the other colour. So a step need compute
only half of the cells. The grid is dealt into four vectors of 16×16 cells, laid as `digits` says:

    a b a b        a and d are black, b and c white. The neighbours of an `a` are the b's in its
    c d c d        own lane and the one before, and the c's at its own bit and the one before.
    a b a b
    c d c d

Only pairs of steps are counted, since a cell's colour tells the rest. At each count, all the cells
that were reached flip the digit that changes. So a cell ends with the exclusive or of the count at
which it was reached and the last one, and an unreached cell with 0.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import inline, kernel
from mazevec.backends.numba.labels.digits import spell, trade
from mazevec.backends.numba.vectors import (
    Vector,
    any_set,
    load,
    repeat,
    slide,
    store,
    store_front,
    to_flags,
    view,
    where,
    widen,
)
from mazevec.backends.numba.words import U, lowest_bit, prefetch, signed, word_at_byte
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY, Fields
from mazevec.model.masks import Bits

_SET = 64  # the room for a set of cells: 16 lanes of each of a, b, c and d
_FREE, _SOURCE, _DIGITS, _SPACE = 0, _SET, 2 * _SET, 10 * _SET  # the sets in a grid's space
_TOO_FAR = 256  # pairs of steps, which eight digits cannot count

Quarters = tuple[Vector, Vector, Vector, Vector]


@inline
def _gather(bits: Bits, first: int, shape: tuple[int, ...], top: int) -> Vector:
    """Return a byte for each of 32 columns, whose bit k says whether row `top + 2k` is open."""
    (rows, cols), columns = shape, repeat(np.uint8(0), 32)
    for k in range(8 if top < rows else 0):
        at = first + min(top + 14 - 2 * k, rows - 1) * cols
        walls = to_flags(word_at_byte(bits, at >> 3) >> U(at & 7), 32)
        columns = columns + columns - where(walls, repeat(np.uint8(0), 32), 255)
    return view(columns, np.uint16)


@inline
def _mark(rows: int, cols: int) -> Vector:
    """Return the cells that are in both a set of rows and a set of columns, given as bits."""
    return where(to_flags(cols, 16), repeat(np.uint16(rows), 16), 0)


@inline
def _lay(space: Any, bits: Bits, first: int, shape: tuple[int, ...]) -> None:
    """Deal out the open cells of the grid that begins at bit `first`, and clear all the rest."""
    rows, cols = shape
    for top in range(2):
        upper, lower = _gather(bits, first, shape, top), _gather(bits, first, shape, top + 16)
        (even, odd), inside = trade(upper, lower, 8, 0x00FF), (1 << (rows + 1 - top) // 2) - 1
        store(space, _FREE + 32 * top, even & _mark(inside, (1 << (cols + 1) // 2) - 1))
        store(space, _FREE + 32 * top + 16, odd & _mark(inside, (1 << cols // 2) - 1))
    for at in range(_SOURCE, _SPACE, 16):
        store(space, at, repeat(np.uint16(0), 16))


@inline
def _add_source(space: Any, place: int, cols: int) -> int:
    """Start the wave at a cell. Return 1 if that is white, and 0 if it is black."""
    row: int = signed(np.uint32(place) // np.uint32(cols))
    col = place - row * cols
    store(space, _SOURCE + 32 * (row & 1) + 16 * (col & 1), _mark(1 << row // 2, 1 << col // 2))
    return (row + col) & 1


@inline
def _load(space: Any, at: int) -> Quarters:
    a, b = load(space, at, 16), load(space, at + 16, 16)
    return a, b, load(space, at + 32, 16), load(space, at + 48, 16)


@inline
def _advance(space: Any, reached: Quarters, count: int) -> tuple[Quarters, Vector]:
    """Step to black, count, and step to white. Return the cells, and what the last step added."""
    (a, b, c, d), free, none = reached, _load(space, _FREE), repeat(np.uint16(0), 16)
    a |= (b | c | c << 1 | slide(none, b, 15)) & free[0]
    d |= (b | c | b >> 1 | slide(c, none, 1)) & free[3]
    at = _DIGITS + signed(lowest_bit(count)) * _SET
    digit = _load(space, at)
    for k in range(4):
        store(space, at + 16 * k, digit[k] ^ (a, b, c, d)[k])
    wider_b = b | (a | d | d << 1 | slide(a, none, 1)) & free[1]
    wider_c = c | (a | d | a >> 1 | slide(none, d, 15)) & free[2]
    return (a, wider_b, wider_c, d), wider_b ^ b | wider_c ^ c


@inline
def _flood(one: Any, other: Any) -> int:
    """Spread two waves until both stop, and return the last count.

    A step must wait for the one before it, and in that time the other grid takes its own.
    """
    these, those = _load(one, _SOURCE), _load(other, _SOURCE)
    for count in range(1, _TOO_FAR):
        these, added = _advance(one, these, count)
        those, also_added = _advance(other, those, count)
        if not any_set(added | also_added):
            return count
    return _TOO_FAR


@inline
def _decode(space: Any, at: int) -> tuple[Vector, ...]:
    """Spell one quarter's eight Gray digits."""
    h = load(space, at + 7 * _SET, 16)
    g = load(space, at + 6 * _SET, 16) ^ h
    f = load(space, at + 5 * _SET, 16) ^ g
    e = load(space, at + 4 * _SET, 16) ^ f
    d = load(space, at + 3 * _SET, 16) ^ e
    c = load(space, at + 2 * _SET, 16) ^ d
    b = load(space, at + _SET, 16) ^ c
    return spell((load(space, at, 16) ^ b, b, c, d, e, f, g, h))


@inline
def _collect(space: Any, last: int, counts: NDArray[np.uint8]) -> None:
    """Undo the dealing: fill `counts` with 32 rows of 32 bytes."""
    for top in range(2):
        evens, odds = _decode(space, _DIGITS + 32 * top), _decode(space, _DIGITS + 32 * top + 16)
        for k in range(8):
            upper, lower = trade(evens[k], odds[k], 8, 0x00FF)
            store(counts, 32 * (top + 2 * k), view(upper, np.uint8) ^ last)
            store(counts, 32 * (top + 2 * k + 16), view(lower, np.uint8) ^ last)


@inline
def _write(
    counts: Any, white: int, farthest: int, shape: tuple[int, ...], out: Any, at: int
) -> None:
    """Write a field to `out`, from `at` on. A row may pass its end, which the next mends.

    A black cell is two steps away for each count, and a white one a step less. If the source is
    `white`, all are one more.
    """
    extra = where(to_flags(0x5555_5555, 32), repeat(np.int32(white), 32), white - 1)
    for row in range(shape[0]):
        steps = (widen(load(counts, 32 * row, 32), np.int32) << 1) + extra
        steps = where(steps > farthest, repeat(np.int32(NO_WAY), 32), steps)
        store_front(out, at + row * shape[1], steps)
        extra ^= white ^ (white - 1)  # the next row has the other colours


@kernel
def _fill(
    bits: Bits,
    shape: tuple[int, ...],
    layers: Indices,
    sources: Indices,
    out: NDArray[np.int32],
    limit: int,
) -> bool:
    spaces, whites = np.zeros((2, _SPACE), np.uint16), np.empty(2, np.int64)
    cells, source, counts = shape[0] * shape[1], 0, np.empty(32 * 32, np.uint8)
    for first in range(0, len(layers), 2):
        used = min(2, len(layers) - first)
        for k in range(used):
            begin, whites[k] = (first + k) * cells, 0
            _lay(spaces[k], bits, layers[first + k] * cells, shape)
            if source < len(sources) and sources[source] < begin + cells:
                whites[k] = _add_source(spaces[k], sources[source] - begin, shape[1])
                source += 1
            if source < len(sources) and sources[source] < begin + cells:
                return False
            for at in range(begin, begin + cells, 16):  # the flood leaves the memory idle
                prefetch(out, at)
        last = _flood(spaces[0], spaces[1])
        if last == _TOO_FAR:
            return False
        for k in range(used):
            farthest = min(limit, 2 * last - 2 + whites[k])  # unreached cells come out beyond this
            _collect(spaces[k], last, counts)
            _write(counts, whites[k], farthest, shape, out, (first + k) * cells)
    return True


def fill(fields: Fields) -> bool:
    """Fill every field. Give up if one has several sources, or ways of over 500 steps."""
    grid, limit = fields.grid, int(min(fields.limit, fields.grid.cells))
    return _fill(grid.bits, grid.shape, fields.layers, fields.sources, fields.room().ravel(), limit)
