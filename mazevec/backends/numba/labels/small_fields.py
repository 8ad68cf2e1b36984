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
    interleave,
    load,
    repeat,
    slide,
    store,
    to_flags,
    view,
    where,
)
from mazevec.backends.numba.words import U, lowest_bit, prefetch, signed, word_at_byte
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY, Fields
from mazevec.model.masks import Bits

_DIGIT = 64  # the room for one digit: 16 lanes of each of a, b, c and d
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
def _deal_rows(bits: Bits, first: int, shape: tuple[int, ...], top: int) -> tuple[Vector, Vector]:
    """Return the open cells of every second row: those in even columns, and those in odd."""
    upper, lower = _gather(bits, first, shape, top), _gather(bits, first, shape, top + 16)
    (even, odd), (rows, cols) = trade(upper, lower, 8, 0x00FF), shape
    inside = (1 << (rows + 1 - top) // 2) - 1
    return even & _mark(inside, (1 << (cols + 1) // 2) - 1), odd & _mark(
        inside, (1 << cols // 2) - 1
    )


@inline
def _deal_source(row: int, col: int, present: bool) -> Quarters:
    which, rows, cols = (row & 1) * 2 + (col & 1), present << row // 2, 1 << col // 2
    a, b = _mark(rows * (which == 0), cols), _mark(rows * (which == 1), cols)
    return a, b, _mark(rows * (which == 2), cols), _mark(rows * (which == 3), cols)


@inline
def _flood(free: Quarters, reached: Quarters, digits: NDArray[np.uint16]) -> int:
    """Spread the wave until it stops, and return the last count."""
    (a, b, c, d), none = reached, repeat(np.uint16(0), 16)
    for at in range(0, 8 * _DIGIT, 16):
        store(digits, at, none)
    for count in range(1, _TOO_FAR):
        a |= (b | c | c << 1 | slide(none, b, 15)) & free[0]
        d |= (b | c | b >> 1 | slide(c, none, 1)) & free[3]
        at = signed(lowest_bit(count)) * _DIGIT
        store(digits, at, load(digits, at, 16) ^ a)
        store(digits, at + 16, load(digits, at + 16, 16) ^ b)
        store(digits, at + 32, load(digits, at + 32, 16) ^ c)
        store(digits, at + 48, load(digits, at + 48, 16) ^ d)
        wider_b = b | (a | d | d << 1 | slide(a, none, 1)) & free[1]
        wider_c = c | (a | d | a >> 1 | slide(none, d, 15)) & free[2]
        if not any_set(wider_b ^ b | wider_c ^ c):
            return count
        b, c = wider_b, wider_c
    return _TOO_FAR


@inline
def _decode(digits: NDArray[np.uint16], at: int) -> None:
    """Replace a quarter's eight Gray digits with its rows of bytes."""
    h = load(digits, at + 7 * _DIGIT, 16)
    g = load(digits, at + 6 * _DIGIT, 16) ^ h
    f = load(digits, at + 5 * _DIGIT, 16) ^ g
    e = load(digits, at + 4 * _DIGIT, 16) ^ f
    d = load(digits, at + 3 * _DIGIT, 16) ^ e
    c = load(digits, at + 2 * _DIGIT, 16) ^ d
    b = load(digits, at + _DIGIT, 16) ^ c
    rows = spell((load(digits, at, 16) ^ b, b, c, d, e, f, g, h))
    for row in range(8):
        store(digits, at + row * _DIGIT, rows[row])


@inline
def _write(
    digits: Any, count: int, white: int, limit: int, shape: tuple[int, ...], steps: Any
) -> None:
    """Write the rows end to end. One may pass its end, which the next mends.

    A black cell is two steps away for each count, and a white one a step less. If the source is
    `white`, all are one more. Unreached cells come out beyond the last count's.
    """
    for at in range(0, _DIGIT, 16):
        _decode(digits, at)
    farthest = min(limit, 2 * count - 2 + white)
    for row in range(shape[0]):
        at, byte = (row & 15) * 32, row >> 4 << 3
        even = load(digits, at, 16) >> byte & 255 ^ count
        odd = load(digits, at + 16, 16) >> byte & 255 ^ count
        both = interleave(even + even + (white - (row & 1)), odd + odd + (white - (~row & 1)))
        found = view(both, np.int16)
        store(steps, row * shape[1], where(found > farthest, repeat(np.int16(NO_WAY), 32), found))


@kernel
def _fill(
    bits: Bits,
    shape: tuple[int, ...],
    layers: Indices,
    sources: Indices,
    out: NDArray[np.int32],
    limit: int,
) -> bool:
    cells, source = shape[0] * shape[1], 0
    digits, steps = np.empty(8 * _DIGIT, np.uint16), np.empty(cells + 32, np.int16)
    for field in range(len(layers)):
        begin, first = field * cells, layers[field] * cells
        present = source < len(sources) and sources[source] < begin + cells
        place = sources[source] - begin if present else 0
        row = signed(np.uint32(place) // np.uint32(shape[1]))
        col, source = place - row * shape[1], source + present
        if source < len(sources) and sources[source] < begin + cells:
            return False
        for at in range(begin, begin + cells, 16):
            prefetch(out, at)
        free = _deal_rows(bits, first, shape, signed(0)) + _deal_rows(bits, first, shape, signed(1))
        count = _flood(free, _deal_source(row, col, present), digits)
        if count == _TOO_FAR:
            return False
        _write(digits, count, row + col & 1, limit, shape, steps)
        for at in range(cells):
            out[U(begin + at)] = steps[U(at)]
    return True


def fill(fields: Fields) -> bool:
    """Fill every field. Give up if one has several sources, or ways of over 500 steps."""
    grid, limit = fields.grid, int(min(fields.limit, fields.grid.cells))
    return _fill(grid.bits, grid.shape, fields.layers, fields.sources, fields.room().ravel(), limit)
