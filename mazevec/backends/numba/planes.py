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

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline, share
from mazevec.backends.numba.vectors import LANES, load, repeat, store
from mazevec.backends.numba.words import (
    ONE,
    TOP,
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
from mazevec.model.masks import Bits, Mask

LONGEST_JUMP = 1024  # about; a longer one is made in legs

_SPAN = 55  # the cells that one load covers, besides the first and one to look ahead
_AHEAD = U((1 << _SPAN + 1) - 2)  # their bits
_BEHIND = U(int(_AHEAD) << 7)  # the same bits in a mirror
_SEVEN, _THREE = U(7), U(3)

_intrinsic: Any = intrinsic


class Plane(NamedTuple):
    words: Bits
    pitch: int


def pitch_of(length: int) -> int:
    return (length // 64 + 1) * 64


share(pitch_of)


def make_words(lines: int, length: int) -> Bits:
    """Return an empty plane. A spare word at each end lets a load overhang."""
    return np.zeros((lines + 2) * pitch_of(length) // 64 + 3, np.uint64)


def as_mask(words: Bits, shape: tuple[int, ...]) -> Mask:
    """Return the cells of a plane of rows."""
    cells = np.unpackbits(words[2:-1].view(np.uint8), bitorder="little").view(np.bool_)
    return cells.reshape(shape[0] + 2, -1)[1:-1, : shape[1]]


@inline
def position(plane: Plane, line: int, along: int) -> int:
    return 128 + (line + 1) * plane.pitch + along


@helper
def lay_rows(rows: Plane, layout: Layout, bits: Bits, layer: int) -> None:
    """Fill the plane of rows."""
    words = rows.words
    for row in range(layout.rows):
        at, first = U(position(rows, row, 0) // 64), (layer * layout.rows + row) * layout.cols
        source, shift, col = U(first) >> U(6), U(first) & TOP, 0
        while col + 64 * LANES <= layout.cols:  # `open_cells`, for a vector of words
            high = load(bits, source + ONE) << ONE << (TOP - shift)
            store(words, at, ~(load(bits, source) >> shift | high))
            at, source, col = at + U(LANES), source + U(LANES), col + 64 * LANES
        while col < layout.cols:
            words[at] = open_cells(bits, first + col, layout.cols - col)
            at, col = at + ONE, col + 64


@helper
def survey(rows: Plane) -> tuple[int, int, bool]:
    """Return the open cells, and those at which a jump to the right stops for an opening above.

    Also say whether any square of four cells is all open.
    """
    words, stride = rows.words, U(rows.pitch // 64)
    ground = stops = squares = ZERO
    for above in range(ONE, U(len(words)) - stride):
        word, before = words[above + stride], words[above + stride - ONE] & words[above - ONE]
        pairs = word & words[above]
        ground += count_bits(word)
        stops += count_bits(pairs & (word & ~pairs) << ONE)
        squares |= pairs & (pairs << ONE | before >> TOP)
    return signed(ground), signed(stops), bool(squares)


@inline
def _swap_corners(block: Bits, first: int, apart: int, size: int, mask: int) -> None:
    """In each square of twice `size` bits a side, swap the upper right and lower left quarters.

    The lines of a square's two halves lie so many words `apart`.
    """
    for top in range(first, first + 64, 2 * apart):
        for line in range(top, top + apart, LANES):
            upper, lower = load(block, U(line)), load(block, U(line + apart))
            moved = (upper >> size ^ lower) & mask
            store(block, U(line), upper ^ moved << size)
            store(block, U(line + apart), lower ^ moved)


@helper
def read_block(
    block: Bits, layout: Layout, bits: Bits, layer: int, corner: tuple[int, int], turned: int
) -> None:
    """Put 64×64 open cells in the first half of `block`, by rows or, if `turned`, by columns.

    Swapping corners at each size transposes them. For the small sizes the lines lie shuffled in the
    second half, so that those which swap are not in one vector.
    """
    top, left = corner
    height = min(layout.rows - top, 64) if top >= 0 and 0 <= left < layout.cols else 0
    first = (layer * layout.rows + top) * layout.cols + left
    for line in range(0, 64, LANES):
        store(block, U(line), repeat(ZERO))
    for line in range(height):
        block[U(line)] = open_cells(bits, first + line * layout.cols, layout.cols - left)
    if turned:
        for line in range(64):
            block[U(64 + line % 8 * 8 + line // 8)] = block[U(line)]
        _swap_corners(block, 64, 8, 1, 0x5555555555555555)
        _swap_corners(block, 64, 16, 2, 0x3333333333333333)
        _swap_corners(block, 64, 32, 4, 0x0F0F0F0F0F0F0F0F)
        for line in range(64):
            block[U(line)] = block[U(64 + line % 8 * 8 + line // 8)]
        _swap_corners(block, 0, 8, 8, 0x00FF00FF00FF00FF)
        _swap_corners(block, 0, 16, 16, 0x0000FFFF0000FFFF)
        _swap_corners(block, 0, 32, 32, 0x00000000FFFFFFFF)


@helper
def lay_columns(columns: Plane, layout: Layout, bits: Bits, layer: int, block: Bits) -> None:
    """Fill the plane of columns."""
    for top in range(0, layout.rows, 64):
        for left in range(0, layout.cols, 64):
            read_block(block, layout, bits, layer, (top, left), signed(1))
            at = U(position(columns, left, top) // 64)
            for line in range(min(layout.cols - left, 64)):
                columns.words[at + U(line * (columns.pitch // 64))] = block[U(line)]


@inline
def _three_lines(plane: Plane, byte: Word) -> tuple[Word, Word, Word]:
    words, line = plane.words, U(plane.pitch) >> _THREE
    return (
        word_at_byte(words, byte - line),
        word_at_byte(words, byte),
        word_at_byte(words, byte + line),
    )


@inline
def _join(above: Word, here: Word, below: Word) -> Word:
    return above & _SEVEN | (here & _SEVEN) << _THREE | (below & _SEVEN) << U(6)


@inline
def look_around(rows: Plane, at: int) -> Word:
    """Return the 3×3 cells round a position as nine bits, in reading order."""
    first = U(at - 1)
    above, here, below = _three_lines(rows, first >> _THREE)
    shift = first & _SEVEN
    return _join(above >> shift, here >> shift, below >> shift)


def _point_at_byte(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    address = builder.gep(builder.bitcast(data, ir.IntType(8).as_pointer()), [args[1]])
    return builder.bitcast(address, ir.IntType(16).as_pointer())


def _load_pair(_: Any, words: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = builder.load(_point_at_byte(context, builder, signature, args), align=1)
        return builder.zext(value, ir.IntType(64))

    return types.uint64(words, types.uint64), generate


def _store_pair(_: Any, words: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _point_at_byte(context, builder, signature, args), align=1)
        return context.get_dummy_value()

    return types.void(words, types.uint64, types.uint16), generate


_two_bytes = _intrinsic(_load_pair)  # the 16 bits from any byte of an array on
_set_two_bytes = _intrinsic(_store_pair)


@inline
def take_around(rows: Plane, at: Word) -> Word:
    """Do `look_around`, and clear those nine cells.

    A read that partly overlaps a recent write must wait for it, so both are as narrow as can be.
    """
    words, byte, line = rows.words, at - ONE >> _THREE, U(rows.pitch) >> _THREE
    shift = at - ONE & _SEVEN
    above, here = _two_bytes(words, byte - line), _two_bytes(words, byte)
    below, others = _two_bytes(words, byte + line), ~(_SEVEN << shift)
    _set_two_bytes(words, byte - line, above & others)
    _set_two_bytes(words, byte, here & others)
    _set_two_bytes(words, byte + line, below & others)
    return _join(above >> shift, here >> shift, below >> shift)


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
