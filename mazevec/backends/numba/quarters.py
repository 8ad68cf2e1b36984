"""The memory of the folded search: a grid folded along the row and the column of one cell.

That makes four quarters, which lie on top of each other in the four lanes of a vector. Each is
turned so that this cell, the *corner*, is the last of its row 0. With G as the corner:

      grid                 lane 0     lane 1     lane 2     lane 3
    a b c d
    e f G h      row 0     e f G       h G       e f G       h G
    i j k l      row 1     a b c       d c       i j k       l k

The corner's row and column are the *creases*, whose cells are in more than one lane.

The quarters are cut into strips of 64 columns, with the corner at the top bit of strip 0. A row of
a strip is three vectors: the cells reached in even levels, those reached in odd levels, and the
open cells. Only the rows and strips near a wave are laid out.
"""

from typing import Any, NamedTuple

import numpy as np

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.vectors import join, mirror, repeat, store, to_flags, where
from mazevec.backends.numba.words import ALL, ZERO, U, Word, count_bits, open_cells, signed
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits, Mask

ODD, OPEN, ROW = 4, 8, 12  # words: where two of a row's vectors begin, and the size of all three

# The first words note the last search: its corner, and how many strips and rows it laid.
_CORNER_ROW, _CORNER_COL, STRIPS, _HEIGHT = range(4)
_RIGHT_LANES = 0b1010
_SLACK = 3  # rows laid beyond the need, so that a creeping wave seldom has to ask
_SPARE = 3 + _SLACK  # rows in a strip beyond the grid's: an empty one before, and two after


class Space(NamedTuple):
    words: Bits


class Quarters(NamedTuple):
    """Where things lie in the words."""

    words: Bits
    first: int  # row 0 of strip 0
    apart: int  # from a strip to the next
    row: int  # of the corner
    col: int


def make_fields(rows: int, cols: int) -> tuple[Bits]:
    """Return the fields of a `Space`."""
    return (np.empty((rows + _SPARE) * (cols // 64 + 1) * ROW + 8, np.uint64),)


@inline
def find_quarters(words: Any, rows: int) -> Quarters:
    """Place the last search's strips so that no vector spans two cache lines."""
    first = 4 + ROW + (-signed(words.ctypes.data >> 3) & 3)
    corner = signed(words[_CORNER_ROW]), signed(words[_CORNER_COL])
    return Quarters(words, first, (rows + _SPARE) * ROW, corner[0], corner[1])


@inline
def fold(words: Bits, layout: Layout, place: int) -> Quarters:
    """Begin a search whose corner is at a place, with nothing laid."""
    words[_CORNER_ROW], words[_CORNER_COL] = divmod(place, layout.cols)
    words[STRIPS] = words[_HEIGHT] = ZERO
    return find_quarters(words, layout.rows)


@inline
def locate(quarters: Quarters, row: int, col: int) -> tuple[int, Word]:
    """Return a cell's word among those of even levels, and how many bits lie above its own."""
    down, right = row - quarters.row, col - quarters.col
    line = quarters.first + (abs(right) >> 6) * quarters.apart + abs(down) * ROW
    return line + 2 * (down > 0) + (right > 0), U(abs(right) & 63)


@inline
def _top_bits(count: int) -> Word:
    return ALL << U(max(64 - count, 0)) if count > 0 else ZERO


@helper
def _lay(
    quarters: Quarters, layout: Layout, bits: Bits, layer: int, strip: int, begin: int, end: int
) -> None:
    """Lay some rows of a strip, with none reached. What lies outside the grid is wall."""
    (words, first, apart, row, col), rows, cols = quarters, layout.rows, layout.cols
    left, right = col - 64 * strip, col + 64 * strip  # the strip's columns nearest the corner
    on_left, on_right = _top_bits(left + 1), _top_bits(cols - right)
    inside = join((on_left, on_right, on_left, on_right))
    heights = join((row + 1, row + 1, rows - row, rows - row))
    missing = U(max(63 - left, 0) & 63)  # columns, where the grid's edge cuts a left strip short
    left, right = max(left - 63, 0), min(right, cols - 1)  # those at which to read
    first, base = first + strip * apart, layer * rows * cols
    store(words, first - ROW, repeat(ZERO, 8))
    for line in range(begin, end):
        up, down = base + max(row - line, 0) * cols, base + min(row + line, rows - 1) * cols
        upper = open_cells(bits, up + left, 64), open_cells(bits, up + right, 64)
        lower = open_cells(bits, down + left, 64), open_cells(bits, down + right, 64)
        cells = join(upper + lower)
        cells = where(to_flags(_RIGHT_LANES, 4), mirror(cells), cells << missing)
        store(words, first + line * ROW, repeat(ZERO, 8))
        store(words, first + line * ROW + OPEN, where(heights > line, cells & inside, 0))


@inline
def cover(
    quarters: Quarters, layout: Layout, bits: Bits, layer: int, strips: int, height: int
) -> None:
    """Lay what is still missing of so many strips and rows."""
    words = quarters.words
    old_strips, old_height = signed(words[STRIPS]), signed(words[_HEIGHT])
    if strips > old_strips or height > old_height:
        height = height + _SLACK if height > old_height else old_height
        for strip in range(strips):
            _lay(quarters, layout, bits, layer, strip, old_height * (strip < old_strips), height)
        words[STRIPS], words[_HEIGHT] = strips, height


@inline
def count_reached(quarters: Quarters, nearest: int) -> int:
    """Count the cells from a row outward, and those of the creases only once."""
    words, cells = quarters.words, ZERO
    for strip in range(signed(words[STRIPS])):
        for line in range(nearest, signed(words[_HEIGHT])):
            at = quarters.first + strip * quarters.apart + line * ROW
            for lane in range(4):
                reached = words[U(at + lane)] | words[U(at + lane + ODD)]
                if line or lane < 2:
                    cells += count_bits(reached << U(lane & 1 if strip == 0 else 0))
    count: int = signed(cells)
    return count


def find_reached(space: Any, grid: Grid) -> Mask:
    """Return the cells that the last search reached."""
    words, first, apart, row, col = find_quarters.py_func(*space, grid.rows)  # type: ignore[attr-defined]
    down, right = np.indices(grid.shape) - np.reshape((row, col), (2, 1, 1))
    laid = (abs(down) < words[_HEIGHT]) & (abs(right) < 64 * words[STRIPS])
    quarters = Quarters(words, first, apart, row, col)
    at, above = locate.py_func(quarters, *np.nonzero(laid))  # type: ignore[attr-defined]
    reached = np.zeros(grid.shape, np.bool_)
    reached[laid] = (words[at] | words[at + ODD]) << above >> U(63)
    return reached
