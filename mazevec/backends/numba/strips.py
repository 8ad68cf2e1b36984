"""The memory of the detour search: the grid as words, laid out only where the wave goes.

The grid is cut into strips 64 columns wide, and an empty row or strip pads each side. One row of
one strip is a *record*. A strip's records follow each other in memory, so the next row is the next
record. Here are their numbers for a grid of 3 rows and 100 columns, where padding is in brackets:

     strip 0    strip 1    strip 2    strip 3
               cols 0-63  cols 64-99
       (0)        (5)        (10)       (15)
       (1)         6          11        (16)      row 0
       (2)         7          12        (17)      row 1
       (3)         8          13        (18)      row 2
       (4)        (9)        (14)       (19)

A record is four words, which share a cache line. Bit k of each stands for the strip's column k.

    FREE        open cells that the wave has not reached
    ODD         cells that it reached in an odd level
    SEEDS, + 1  cells waiting to be flooded: one word for this level and one for the next, in turn

Only a *window* of each strip's rows holds meaning, and it grows ahead of the wave. So a search
costs what it touches, and the next one starts by closing the windows, with no record to clean.

Flooding to the right takes half the time of flooding to the left. So for a search that heads left,
the grid is laid in a mirror.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.words import ONE, ZERO, U, Word, open_cells, reverse_bits, signed
from mazevec.errors import MazeError
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits, Mask

FREE, ODD, SEEDS, RECORD = U(0), U(1), U(2), U(4)

_FIRST, _LAST, _MIRRORED = range(3)
_SLACK = 8  # rows laid beyond the need, so that a creeping wave seldom has to ask


class Strips(NamedTuple):
    records: NDArray[np.uint64]
    waiting: NDArray[np.uint32]  # two lists of records with seeds: this level's and the next's
    windows: NDArray[np.int32]  # each strip's top and bottom: padded rows, the bottom excluded
    state: NDArray[np.int64]  # the first and last strips whose windows are open; is it mirrored?
    rows: int
    cols: int


def make_strips(grid: Grid) -> Strips:
    """Reserve the memory. Its pages are not touched until a search needs them."""
    rows, cols = grid.shape
    count = (rows + 2) * ((cols + 63) // 64 + 2)
    if 4 * count >= 1 << 32:  # `waiting` holds a record's first word in 32 bits
        raise MazeError(
            f"a {rows}x{cols} grid is too tall and narrow for detour; "
            "transpose it, or use auto or flat-queue"
        )
    # A level lists a record at most three times: when the level before first seeds it, and when
    # the wave crosses the one cell that joins it to the strip on either side.
    waiting = np.empty(2 * (3 * count + 2), np.uint32)
    windows, state = np.zeros((count // (rows + 2), 2), np.int32), np.zeros(3, np.int64)
    return Strips(np.empty(4 * count, np.uint64), waiting, windows, state, rows, cols)


@inline
def locate(strips: Strips, row: int, col: int) -> tuple[Word, Word, int]:
    """Return a cell's record, its bit and its strip."""
    col = strips.cols - 1 - col if strips.state[_MIRRORED] else col
    strip = (col >> 6) + 1
    return U(strip * (strips.rows + 2) + row + 1) * RECORD, ONE << U(col & 63), strip


@helper
def _lay(strips: Strips, bits: Bits, base: int, strip: int, top: int, bottom: int) -> None:
    records, rows, cols, mirrored = (
        strips.records,
        strips.rows,
        strips.cols,
        strips.state[_MIRRORED],
    )
    col = 64 * (strip - 1)
    count = min(cols - col, 64) if col >= 0 else 0
    col = cols - col - count if mirrored else col
    at = U(strip * (rows + 2) + top) * RECORD
    for row in range(top - 1, bottom - 1):
        free = ZERO
        if 0 <= row < rows and count > 0:
            free = open_cells(bits, base + row * cols + col, count)
            if mirrored:
                free = reverse_bits(free) >> U(64 - count)
        records[at] = free
        records[at + ODD] = records[at + SEEDS] = records[at + SEEDS + ONE] = ZERO
        at += RECORD


@helper
def _widen(strips: Strips, bits: Bits, base: int, upper: int, lower: int, strip: int) -> None:
    upper, lower = max(upper, 0), min(lower + 1, strips.rows + 2)
    for near in range(strip - 1, strip + 2):
        top, bottom = signed(strips.windows[near, 0]), signed(strips.windows[near, 1])
        if top == bottom:
            top = bottom = upper
        _lay(strips, bits, base, near, upper, top)
        _lay(strips, bits, base, near, bottom, lower)
        strips.windows[near, 0], strips.windows[near, 1] = min(top, upper), max(bottom, lower)
    strips.state[_FIRST] = min(strips.state[_FIRST], strip - 1)
    strips.state[_LAST] = max(strips.state[_LAST], strip + 1)


@inline
def cover(strips: Strips, bits: Bits, base: int, upper: int, lower: int, strip: int) -> None:
    """Lay the padded rows `upper` to `lower` of a strip, and their neighbours, if need be."""
    windows, at = strips.windows, U(strip)
    top = max(windows[at - ONE, 0], windows[at, 0], windows[at + ONE, 0])
    bottom = min(windows[at - ONE, 1], windows[at, 1], windows[at + ONE, 1])
    if upper <= top or lower + 1 >= bottom:
        _widen(strips, bits, base, upper - _SLACK, lower + _SLACK, strip)


@inline
def restart(strips: Strips, bits: Bits, base: int, origin: Cell, target: Cell, reach: int) -> None:
    """Forget the last search, and lay up to `reach` rows from the next one's origin to its target.

    A short search needs no others, so these have no slack.
    """
    for strip in range(strips.state[_FIRST], strips.state[_LAST] + 1):
        strips.windows[strip, 0] = strips.windows[strip, 1] = 0
    strips.state[_MIRRORED] = target[1] < origin[1]
    row, strip = origin[0] + 1, locate(strips, origin[0], origin[1])[2]
    strips.state[_FIRST] = strips.state[_LAST] = strip
    end = min(max(target[0] + 1, row - reach), row + reach)
    _widen(strips, bits, base, min(row, end) - 1, max(row, end) + 1, strip)


def find_reached(strips: Strips, grid: Grid) -> Mask:
    """Return the cells that the last flood reached."""
    rows, (tops, bottoms) = np.arange(grid.rows + 2)[:, None], strips.windows.T
    words = strips.records[::4].reshape(-1, grid.rows + 2).T
    free = np.ascontiguousarray(np.where((tops <= rows) & (rows < bottoms), words, ~ZERO))
    cells = np.unpackbits(free.view(np.uint8), axis=1, bitorder="little").view(np.bool_)
    cells = cells[1:-1, 64 : 64 + grid.cols]
    reached: Mask = ~((cells[:, ::-1] if strips.state[_MIRRORED] else cells) | grid.unpack())
    return reached
