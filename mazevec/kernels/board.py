"""The memory of the detour search: the grid as words, laid out only where the wave goes.

The grid is cut into strips 64 columns wide. A strip's rows follow each other in memory, and an
empty row or strip pads each side. Each row of a strip has a record of four words, which share a
cache line:

    FREE        open cells that the wave has not reached
    ODD         cells that it reached in an odd level
    SEEDS, + 1  cells waiting to be flooded, in even levels and in odd ones

Only a window of the board holds meaning, and it grows ahead of the wave. So a search costs what it
touches, and the next one starts by closing the window, with nothing to clean.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.grid import Bits, Grid, Mask
from mazevec.kernels.jit import helper, inline
from mazevec.kernels.words import ONE, ZERO, U, Word, open_cells

FREE, ODD, SEEDS, RECORD = U(0), U(1), U(2), U(4)


class Board(NamedTuple):
    records: NDArray[np.uint64]
    todo: NDArray[np.uint32]  # two lists of records with seeds: this level's and the next's
    window: NDArray[np.int64]  # top, bottom, first strip, last strip; padded, ends excluded
    rows: int
    cols: int


def make_board(grid: Grid) -> Board:
    """Reserve a board. Its pages are not touched until a search needs them."""
    count = (grid.rows + 2) * ((grid.cols + 63) // 64 + 2)
    # A level lists a record at most three times: when the level before first seeds it, and when
    # the wave crosses the one cell that joins it to the strip on either side.
    todo = np.empty(2 * (3 * count + 2), np.uint32)
    return Board(np.empty(4 * count, np.uint64), todo, np.zeros(4, np.int64), *grid.shape)


@inline
def locate(board: Board, row: int, col: int) -> tuple[Word, Word]:
    """Return a cell's record and its bit."""
    return U(((col >> 6) + 1) * (board.rows + 2) + row + 1) * RECORD, ONE << U(col & 63)


@helper
def _lay(board: Board, bits: Bits, base: int, top: int, bottom: int, first: int, last: int) -> None:
    records, rows, cols = board.records, board.rows, board.cols
    for strip in range(first, last):
        col = 64 * (strip - 1)
        at = U(strip * (rows + 2) + top) * RECORD
        for row in range(top - 1, bottom - 1):
            inside = 0 <= row < rows and 0 <= col < cols
            records[at] = open_cells(bits, base + row * cols + col, cols - col) if inside else ZERO
            records[at + ODD] = records[at + SEEDS] = records[at + SEEDS + ONE] = ZERO
            at += RECORD


@helper
def _widen(board: Board, bits: Bits, base: int, upper: int, lower: int, strip: int) -> None:
    top, bottom, first, last = board.window
    new_top, new_bottom = min(top, upper - 1), max(bottom, lower + 2)
    new_first, new_last = min(first, strip - 1), max(last, strip + 2)
    _lay(board, bits, base, new_top, top, first, last)
    _lay(board, bits, base, bottom, new_bottom, first, last)
    _lay(board, bits, base, new_top, new_bottom, new_first, first)
    _lay(board, bits, base, new_top, new_bottom, last, new_last)
    board.window[0], board.window[1] = new_top, new_bottom
    board.window[2], board.window[3] = new_first, new_last


@inline
def cover(board: Board, bits: Bits, base: int, upper: int, lower: int, strip: int) -> None:
    """Lay the padded rows `upper` to `lower` of a strip, and their neighbours, if need be."""
    window = board.window
    if upper <= window[0] or lower + 1 >= window[1] or strip <= window[2] or strip + 1 >= window[3]:
        _widen(board, bits, base, upper, lower, strip)


@inline
def restart(board: Board, bits: Bits, base: int, row: int, col: int) -> None:
    """Forget the last search, and lay the board around one cell."""
    strip = (col >> 6) + 1
    board.window[0] = board.window[1] = row + 1
    board.window[2] = board.window[3] = strip
    _widen(board, bits, base, row + 1, row + 1, strip)


def reached_cells(board: Board, grid: Grid) -> Mask:
    """Return the cells that the last flood reached."""
    top, bottom, first, last = board.window
    laid = board.records[::4].reshape(-1, grid.rows + 2).T
    free = np.full(laid.shape, ~ZERO)
    free[top:bottom, first:last] = laid[top:bottom, first:last]
    cells = np.unpackbits(free.view(np.uint8), axis=1, bitorder="little").view(np.bool_)
    reached: Mask = ~(cells[1:-1, 64 : 64 + grid.cols] | grid.unpack())
    return reached
