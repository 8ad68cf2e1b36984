"""A dense dilation of many small grids side by side, for four neighbours or all eight.

A *board* has a bit for each cell of all the grids. Each grid has a *lane* of 16, 32 or 64 bits, and
the same row of every lane lies together in memory. So one step of all the waves is a single flat
loop, which the compiler turns into vector instructions.

Distances are kept in boards too, one for each binary digit. A cell counts the steps until the wave
reaches it. It counts in the Gray code of `labels.digits`, so a step writes only one board.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.words import ALL, ONE, ZERO, U, Word, open_cells, signed
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits

ROW = 16  # words: one row of all the lanes
FREE, REACHED, BEFORE, _MOVING, DIGITS = range(5)  # the boards; the digits go up from the last
NO_DIGIT = FREE

_STEPS_A_COLUMN = 12  # by then a queue would have covered a grid of 64 columns


class Lanes(NamedTuple):
    """The memory for `lanes` grids. An empty row pads both ends of each board."""

    boards: NDArray[np.uint64]
    lanes: int
    width: int  # of a lane
    rows: int
    cols: int
    diagonal: bool


def make_lanes(grid: Grid, digits: int) -> Lanes:
    """Reserve the memory for grids of at most 64 columns."""
    width, size = max(1 << (grid.cols - 1).bit_length(), 16), (grid.rows + 2) * ROW
    block = np.zeros((DIGITS + digits) * size + 8, np.uint64)
    boards = block[-block.ctypes.data % 64 // 8 :][: len(block) - 8]  # whole cache lines
    diagonal = grid.rules.diagonal is not None
    return Lanes(boards.reshape(-1, size), 64 * ROW // width, width, grid.rows, grid.cols, diagonal)


def find_patience(grid: Grid, may_give_up: bool) -> int:
    """Return the steps after which to leave a wave to the next kernel. None outlasts its cells."""
    return _STEPS_A_COLUMN * grid.cols if may_give_up and grid.cols > 32 else grid.cells


@inline
def bit_of(lanes: Lanes, lane: int, place: int) -> int:
    """Return where a cell lies in a board."""
    row = signed(np.uint32(place) // np.uint32(lanes.cols))
    bit: int = (row + 1) * 64 * ROW + lane * lanes.width + place - row * lanes.cols
    return bit


@inline
def peek(lanes: Lanes, board: int, bit: int) -> Word:
    """Return one bit of a board."""
    return lanes.boards[U(board), U(bit >> 6)] >> U(bit & 63) & ONE


@inline
def mask_of(lanes: Lanes, lane: int) -> tuple[Word, Word]:
    """Return which of a row's words holds a lane, and the lane's bits in it."""
    first = lane * lanes.width
    return U(first >> 6), ALL >> U(64 - lanes.width) << U(first & 63)


@helper
def load(lanes: Lanes, lane: int, bits: Bits, layer: int) -> None:
    """Put a layer's open cells into a lane, with none reached, and 0 in the first two digits."""
    boards, first, shift = lanes.boards, layer * lanes.rows * lanes.cols, lane * lanes.width & 63
    at, own = mask_of(lanes, lane)
    for row in range(lanes.rows):
        at += U(ROW)
        cells = open_cells(bits, first + row * lanes.cols, lanes.cols)
        boards[FREE, at] = boards[FREE, at] & ~own | cells << U(shift)
        boards[REACHED, at] &= ~own
        boards[DIGITS, at] &= ~own
        boards[DIGITS + 1, at] &= ~own


@inline
def add_source(lanes: Lanes, lane: int, place: int) -> None:
    bit = bit_of(lanes, lane, place)
    lanes.boards[REACHED, U(bit >> 6)] |= ONE << U(bit & 63)


@inline
def _dilate(lanes: Lanes, source: int, target: int, digit: int, king: bool, counts: bool) -> None:
    reached, wider = lanes.boards[source], lanes.boards[target]
    free, digits = lanes.boards[FREE], lanes.boards[digit]
    firsts = ALL // (ALL >> U(64 - lanes.width))  # the first column of each lane in a word
    not_first, not_last = ~firsts, ~(firsts << U(lanes.width - 1))
    for k in range(ROW, len(free) - ROW):
        at = U(k)
        row = reached[at]
        column = row | reached[at - U(ROW)] | reached[at + U(ROW)]
        middle = column if king else row
        wider[at] = (column | middle << ONE & not_first | middle >> ONE & not_last) & free[at]
        if counts:
            digits[at] ^= ~row


@helper
def dilate(lanes: Lanes, source: int, target: int, digit: int) -> None:
    """Take a step from one board into another. The cells that `source` lacks flip a digit, if any.

    Each call below has constant flags, and so compiles to a loop with no test in it.
    """
    if digit == NO_DIGIT:
        if lanes.diagonal:
            _dilate(lanes, source, target, digit, True, False)
        else:
            _dilate(lanes, source, target, digit, False, False)
    elif lanes.diagonal:
        _dilate(lanes, source, target, digit, True, True)
    else:
        _dilate(lanes, source, target, digit, False, True)


@helper
def find_moving(lanes: Lanes) -> Word:
    """Note which waves differ in `REACHED` and `BEFORE`, and return 0 if none does."""
    reached, before, moving = lanes.boards[REACHED], lanes.boards[BEFORE], lanes.boards[_MOVING]
    for k in range(ROW, len(moving) - ROW):  # the changes gather in the last row
        moving[U(k)] = moving[U(k - ROW)] | reached[U(k)] ^ before[U(k)]
    anywhere = ZERO
    for k in range(ROW):
        anywhere |= moving[U(lanes.rows * ROW + k)]
    return anywhere


@inline
def is_moving(lanes: Lanes, lane: int) -> bool:
    """Say what `find_moving` noted of one wave."""
    at, own = mask_of(lanes, lane)
    return bool(lanes.boards[_MOVING, U(lanes.rows * ROW) + at] & own)
