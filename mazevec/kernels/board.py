"""The memory of the detour search: the grid as words, laid out only where the wave goes.

The grid is cut into strips 64 columns wide. A strip's rows follow each other in memory, and an
empty row or strip pads each side. Each row of a strip has a record of four words, which share a
cache line:

    FREE        open cells that the wave has not reached
    ODD         cells that it reached in an odd level
    SEEDS, + 1  cells waiting to be flooded, in even levels and in odd ones

Only a window of each strip holds meaning, and it grows ahead of the wave. So a search costs what it
touches, and the next one starts by closing the windows, with no record to clean.

Flooding to the right takes half the time of flooding to the left. So for a search that heads left,
the grid is laid in a mirror.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.jit import helper, inline
from mazevec.kernels.words import ONE, ZERO, U, Word, open_cells, reverse_bits, signed
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits, Mask

FREE, ODD, SEEDS, RECORD = U(0), U(1), U(2), U(4)

_SLACK = 8  # rows laid beyond the need, so that a creeping wave seldom has to ask


class Board(NamedTuple):
    records: NDArray[np.uint64]
    todo: NDArray[np.uint32]  # two lists of records with seeds: this level's and the next's
    windows: NDArray[np.int32]  # each strip's top and bottom: padded rows, the bottom excluded
    in_use: NDArray[np.int64]  # the first and last strips whose windows are open
    mirrored: NDArray[np.bool_]  # one flag
    rows: int
    cols: int


def make_board(grid: Grid) -> Board:
    """Reserve a board. Its pages are not touched until a search needs them."""
    strips = (grid.cols + 63) // 64 + 2
    count = (grid.rows + 2) * strips
    # A level lists a record at most three times: when the level before first seeds it, and when
    # the wave crosses the one cell that joins it to the strip on either side.
    todo = np.empty(2 * (3 * count + 2), np.uint32)
    state = np.zeros((strips, 2), np.int32), np.zeros(2, np.int64), np.zeros(1, np.bool_)
    return Board(np.empty(4 * count, np.uint64), todo, *state, *grid.shape)


@inline
def locate(board: Board, row: int, col: int) -> tuple[Word, Word, int]:
    """Return a cell's record, its bit and its strip."""
    col = board.cols - 1 - col if board.mirrored[0] else col
    strip = (col >> 6) + 1
    return U(strip * (board.rows + 2) + row + 1) * RECORD, ONE << U(col & 63), strip


@helper
def _lay(board: Board, bits: Bits, base: int, strip: int, top: int, bottom: int) -> None:
    records, rows, cols, mirrored = board.records, board.rows, board.cols, board.mirrored[0]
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
    upper, lower = max(upper - _SLACK, 0), min(lower + 1 + _SLACK, board.rows + 2)
    for near in range(strip - 1, strip + 2):
        top, bottom = signed(board.windows[near, 0]), signed(board.windows[near, 1])
        if top == bottom:
            top = bottom = upper
        _lay(board, bits, base, near, upper, top)
        _lay(board, bits, base, near, bottom, lower)
        board.windows[near, 0], board.windows[near, 1] = min(top, upper), max(bottom, lower)
    board.in_use[0] = min(board.in_use[0], strip - 1)
    board.in_use[1] = max(board.in_use[1], strip + 1)


@inline
def cover(board: Board, bits: Bits, base: int, upper: int, lower: int, strip: int) -> None:
    """Lay the padded rows `upper` to `lower` of a strip, and their neighbours, if need be."""
    windows, at = board.windows, U(strip)
    top = max(windows[at - ONE, 0], windows[at, 0], windows[at + ONE, 0])
    bottom = min(windows[at - ONE, 1], windows[at, 1], windows[at + ONE, 1])
    if upper <= top or lower + 1 >= bottom:
        _widen(board, bits, base, upper, lower, strip)


@inline
def restart(board: Board, bits: Bits, base: int, origin: Cell, target: Cell) -> None:
    """Forget the last search, and lay the board around the next one's origin."""
    for strip in range(board.in_use[0], board.in_use[1] + 1):
        board.windows[strip, 0] = board.windows[strip, 1] = 0
    board.mirrored[0] = target[1] < origin[1]
    row, strip = origin[0] + 1, locate(board, origin[0], origin[1])[2]
    board.in_use[0] = board.in_use[1] = strip
    _widen(board, bits, base, row, row, strip)


def reached_cells(board: Board, grid: Grid) -> Mask:
    """Return the cells that the last flood reached."""
    rows, (tops, bottoms) = np.arange(grid.rows + 2)[:, None], board.windows.T
    words = board.records[::4].reshape(-1, grid.rows + 2).T
    free = np.ascontiguousarray(np.where((tops <= rows) & (rows < bottoms), words, ~ZERO))
    cells = np.unpackbits(free.view(np.uint8), axis=1, bitorder="little").view(np.bool_)
    cells = cells[1:-1, 64 : 64 + grid.cols]
    reached: Mask = ~((cells[:, ::-1] if board.mirrored[0] else cells) | grid.unpack())
    return reached
