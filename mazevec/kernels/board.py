"""The memory of the detour search: the grid as words, laid out only where the wave goes.

The grid is cut into strips 64 columns wide. A strip's rows follow each other in memory, and an
empty row or strip pads each side. Each row of a strip has a record of four words, which share a
cache line:

    FREE        open cells that the wave has not reached
    ODD         cells that it reached in an odd level
    SEEDS, + 1  cells waiting to be flooded, in even levels and in odd ones

Only a window of the board holds meaning, and it grows ahead of the wave. So a search costs what it
touches, and the next one starts by closing the window, with nothing to clean.

Flooding to the right takes half the time of flooding to the left. So for a search that heads left,
the grid is laid in a mirror.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.arguments import Cell
from mazevec.grid import Bits, Grid, Mask
from mazevec.kernels.jit import helper, inline
from mazevec.kernels.words import ONE, ZERO, U, Word, open_cells, reverse_bits

FREE, ODD, SEEDS, RECORD = U(0), U(1), U(2), U(4)


class Board(NamedTuple):
    records: NDArray[np.uint64]
    todo: NDArray[np.uint32]  # two lists of records with seeds: this level's and the next's
    window: NDArray[np.int64]  # top, bottom, first strip, last strip; padded, ends excluded
    mirrored: NDArray[np.bool_]  # one flag
    rows: int
    cols: int


def make_board(grid: Grid) -> Board:
    """Reserve a board. Its pages are not touched until a search needs them."""
    count = (grid.rows + 2) * ((grid.cols + 63) // 64 + 2)
    # A level lists a record at most three times: when the level before first seeds it, and when
    # the wave crosses the one cell that joins it to the strip on either side.
    todo = np.empty(2 * (3 * count + 2), np.uint32)
    window, mirrored = np.zeros(4, np.int64), np.zeros(1, np.bool_)
    return Board(np.empty(4 * count, np.uint64), todo, window, mirrored, *grid.shape)


@inline
def locate(board: Board, row: int, col: int) -> tuple[Word, Word, int]:
    """Return a cell's record, its bit and its strip."""
    col = board.cols - 1 - col if board.mirrored[0] else col
    strip = (col >> 6) + 1
    return U(strip * (board.rows + 2) + row + 1) * RECORD, ONE << U(col & 63), strip


@helper
def _lay(board: Board, bits: Bits, base: int, top: int, bottom: int, first: int, last: int) -> None:
    records, rows, cols, mirrored = board.records, board.rows, board.cols, board.mirrored[0]
    for strip in range(first, last):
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
def restart(board: Board, bits: Bits, base: int, origin: Cell, target: Cell) -> None:
    """Forget the last search, and lay the board around the next one's origin."""
    board.mirrored[0] = target[1] < origin[1]
    row, strip = origin[0], locate(board, origin[0], origin[1])[2]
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
    cells = cells[1:-1, 64 : 64 + grid.cols]
    reached: Mask = ~((cells[:, ::-1] if board.mirrored[0] else cells) | grid.unpack())
    return reached
