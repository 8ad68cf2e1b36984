"""The open cells as bits, by rows and by columns, so that a straight jump scans 56 cells at a time.

A *plane* is lines of `pitch` bits, with an empty line before and after, and at least one empty bit
at the end of each. A cell's *position* is its bit's number. The other plane is its transpose, so a
jump up or down is a jump along a line too (Harabor and Grastien, 2014).

A jump stops at a wall, or where a line beside it opens after a wall. Moving right from x:

    line above    1 1 0 0 1 1 1
    this line     x 1 1 1 1 1 0
    openings      0 0 0 0 1 0 0      above & ~(above << 1)

A diagonal that avoids corners can turn up at the opening, and one that may pass a corner a cell
sooner.
"""

from typing import NamedTuple

import numpy as np

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline, routine
from mazevec.backends.numba.words import (
    ONE,
    ZERO,
    U,
    Word,
    bits_above,
    count_bits,
    lowest_bit,
    open_cells,
    signed,
    word_at_byte,
)
from mazevec.model.masks import Bits

LONGEST_JUMP = 1024  # about; a longer one is made in legs

_SPAN = 55  # the cells that one load covers, besides the first and one to look ahead
_AHEAD = U((1 << _SPAN + 1) - 2)  # their bits
_BEHIND = U(int(_AHEAD) << 7)  # the same bits in a mirror
_SEVEN, _THREE = U(7), U(3)


class Plane(NamedTuple):
    words: Bits
    pitch: int


def make_words(lines: int, length: int) -> Bits:
    """Return an empty plane. A spare word at each end lets a load overhang."""
    return np.zeros((lines + 2) * (length // 64 + 1) + 3, np.uint64)


@routine
def plane_of(words: Bits, length: int) -> Plane:
    return Plane(words, (length // 64 + 1) * 64)


@inline
def position(plane: Plane, line: int, along: int) -> int:
    return 128 + (line + 1) * plane.pitch + along


@helper
def lay_rows(rows: Plane, layout: Layout, bits: Bits, layer: int) -> tuple[int, int, bool]:
    """Fill the plane of rows.

    Return the open cells, those at which a jump to the right would stop for an opening above, and
    whether any square of four cells is all open.
    """
    words, stride = rows.words, U(rows.pitch // 64)
    ground = stops = squares = ZERO
    for row in range(layout.rows):
        at, first = U(position(rows, row, 0) // 64), (layer * layout.rows + row) * layout.cols
        carry = ZERO
        for col in range(0, layout.cols, 64):
            words[at] = word = open_cells(bits, first + col, layout.cols - col)
            pairs = word & words[at - stride]
            ground += count_bits(word)
            stops += count_bits(pairs & (word & ~pairs) << ONE)
            squares |= pairs & (pairs << ONE | carry)
            carry = pairs >> U(63)
            at += ONE
    return signed(ground), signed(stops), bool(squares)


@inline
def _swap_corners(block: Bits, size: int, mask: int) -> None:
    """In each square of twice `size` bits a side, swap the upper right and lower left quarters."""
    for top in range(0, 64, 2 * size):
        for line in range(top, top + size):
            moved = (block[U(line)] >> U(size) ^ block[U(line + size)]) & U(mask)
            block[U(line)] ^= moved << U(size)
            block[U(line + size)] ^= moved


@helper
def lay_columns(columns: Plane, rows: Plane, layout: Layout, block: Bits) -> None:
    """Fill the plane of columns from that of rows, 64×64 bits at a time."""
    for top in range(0, layout.rows, 64):
        for left in range(0, layout.cols, 64):
            at, height = U(position(rows, top, left) // 64), min(layout.rows - top, 64)
            for line in range(64):
                block[line] = ZERO
                if line < height:
                    block[line] = rows.words[at + U(line * (rows.pitch // 64))]
            _swap_corners(block, 32, 0x00000000FFFFFFFF)
            _swap_corners(block, 16, 0x0000FFFF0000FFFF)
            _swap_corners(block, 8, 0x00FF00FF00FF00FF)
            _swap_corners(block, 4, 0x0F0F0F0F0F0F0F0F)
            _swap_corners(block, 2, 0x3333333333333333)
            _swap_corners(block, 1, 0x5555555555555555)
            at = U(position(columns, left, top) // 64)
            for line in range(min(layout.cols - left, 64)):
                columns.words[at + U(line * (columns.pitch // 64))] = block[line]


@inline
def _three_lines(plane: Plane, byte: Word) -> tuple[Word, Word, Word]:
    words, line = plane.words, U(plane.pitch) >> _THREE
    return (
        word_at_byte(words, byte - line),
        word_at_byte(words, byte),
        word_at_byte(words, byte + line),
    )


@inline
def look_around(rows: Plane, at: int) -> Word:
    """Return the 3×3 cells round a position as nine bits, in reading order."""
    first = U(at - 1)
    above, here, below = _three_lines(rows, first >> _THREE)
    shift = first & _SEVEN
    return (
        above >> shift & _SEVEN
        | (here >> shift & _SEVEN) << _THREE
        | (below >> shift & _SEVEN) << U(6)
    )


@inline
def jump(plane: Plane, at: int, goal: int, sign: int, early: Word) -> int:
    """Return how far the next stop lies along a line, forward or back, or 0 if a wall comes first.

    `early` is 1 if diagonals may pass corners, and else 0.
    """
    to_goal, gone = (goal - at) * sign, 0
    while True:
        if sign > 0:
            shift = U(at + gone) & _SEVEN
            above, here, below = _three_lines(plane, U(at + gone) >> _THREE)
            above, here, below = above >> shift, here >> shift, below >> shift
            openings = (above & ~(above << ONE) | below & ~(below << ONE)) >> early
            stops = (openings | ~here) & _AHEAD
            if stops:
                count = lowest_bit(stops)
                is_open = here >> count & ONE
                break
        else:
            shift = _SEVEN - (U(at - gone) & _SEVEN)
            above, here, below = _three_lines(plane, (U(at - gone) >> _THREE) - _SEVEN)
            above, here, below = above << shift, here << shift, below << shift
            openings = (above & ~(above >> ONE) | below & ~(below >> ONE)) << early
            stops = (openings | ~here) & _BEHIND
            if stops:
                count = bits_above(stops)
                is_open = here << count >> U(63)
                break
        gone += _SPAN
        if gone >= LONGEST_JUMP:
            count, is_open = ZERO, ONE
            break
    gone += signed(count)
    return to_goal if U(to_goal - 1) < U(gone) else gone * signed(is_open)
