"""A dense dilation of many small grids side by side, for four neighbours or all eight.

A *board* has a bit for each cell of all the grids. Each grid has a *lane* of 16, 32 or 64 bits, and
the same row of every lane lies together in memory. So one step of all the waves is a single flat
loop, which the compiler turns into vector instructions.

Distances are kept in boards too, one for each binary digit. A cell counts the steps until the wave
reaches it. It counts in Gray code, where one digit changes at a time, so a step writes one board:

    count     0   1   2   3   4   5   6   7
    digit 0   0   1   1   0   0   1   1   0       the digit that changes on the way to a count
    digit 1   0   0   1   1   1   1   0   0       is the lowest one that is set in that count
    digit 2   0   0   0   0   1   1   1   1

A source counts 1, which leaves 0 free to mean "unreached".
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.words import ALL, ONE, ZERO, U, Word, count_bits, open_cells, signed
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits

ROW = 16  # words: one row of all the lanes
FREE, REACHED, _BEFORE, _MOVING, DIGITS = range(5)  # the boards; the digits go up from the last
_BOARDS = DIGITS + 13  # enough to count the cells of a 64×64 grid

_LOOK = 4  # steps between looks at whether every wave is done
_PATIENCE = 512  # steps; they cost about what a queue pays for the whole grid


class Lanes(NamedTuple):
    """The memory for as many grids as there are `goals`. An empty row pads each board's ends."""

    boards: NDArray[np.uint64]
    goals: NDArray[np.int64]  # the bit at which a lane's wave may stop; 0 is padding
    rows: int
    cols: int
    width: int  # of a lane
    diagonal: bool


def make_lanes(grid: Grid) -> Lanes:
    """Reserve the memory for grids of at most 64×64 cells."""
    width, size = max(1 << (grid.cols - 1).bit_length(), 16), (grid.rows + 2) * ROW
    block = np.zeros(_BOARDS * size + 8, np.uint64)
    boards = block[-block.ctypes.data % 64 // 8 :][: _BOARDS * size]  # whole cache lines
    goals, diagonal = np.zeros(64 * ROW // width, np.int64), grid.rules.diagonal is not None
    return Lanes(boards.reshape(_BOARDS, size), goals, grid.rows, grid.cols, width, diagonal)


def find_patience(grid: Grid, may_give_up: bool) -> int:
    """Return the steps after which to leave a wave to the next kernel. None outlasts its cells."""
    return min(_PATIENCE, grid.cells) if may_give_up else grid.cells


@inline
def bit_of(lanes: Lanes, lane: int, place: int) -> int:
    """Return where a cell lies in a board."""
    row = signed(np.uint32(place) // np.uint32(lanes.cols))
    bit: int = (row + 1) * 64 * ROW + lane * lanes.width + place - row * lanes.cols
    return bit


@inline
def peek(lanes: Lanes, board: int, bit: int) -> Word:
    """Return a board's word, shifted so that it begins at the given bit."""
    return lanes.boards[U(board), U(bit >> 6)] >> U(bit & 63)


@inline
def digit_of(count: int) -> int:
    """Return the board that changes on the way to a count."""
    board: int = DIGITS + signed(count_bits((count & -count) - 1))
    return board


@inline
def count_digits(count: int) -> int:
    """Return how many digits it takes to count so far."""
    digits = 1
    while count >> digits:
        digits += 1
    return digits


@inline
def _wipe(board: NDArray[np.uint64]) -> None:
    for at in range(len(board)):
        board[at] = ZERO


@helper
def clear(lanes: Lanes) -> None:
    """Empty every lane."""
    _wipe(lanes.boards[FREE])
    _wipe(lanes.boards[REACHED])


@helper
def load(lanes: Lanes, lane: int, bits: Bits, layer: int) -> None:
    """Put a layer's open cells into an empty lane."""
    free, first = lanes.boards[FREE], layer * lanes.rows * lanes.cols
    word, shift = lane * lanes.width >> 6, U(lane * lanes.width & 63)
    for row in range(lanes.rows):
        cells = open_cells(bits, first + row * lanes.cols, lanes.cols)
        free[U((row + 1) * ROW + word)] |= cells << shift


@inline
def add_source(lanes: Lanes, lane: int, place: int) -> None:
    bit = bit_of(lanes, lane, place)
    lanes.boards[REACHED, U(bit >> 6)] |= ONE << U(bit & 63)


@inline
def is_moving(lanes: Lanes, lane: int) -> bool:
    """Say whether a wave reached a new cell in the last step of `flood`."""
    changes = peek(lanes, _MOVING, lanes.rows * 64 * ROW + lane * lanes.width)
    return bool(changes << U(64 - lanes.width))


@helper
def _dilate(lanes: Lanes, source: int, target: int, digit: int) -> None:
    reached, wider = lanes.boards[source], lanes.boards[target]
    free, digits = lanes.boards[FREE], lanes.boards[digit]
    firsts = ALL // (ALL >> U(64 - lanes.width))  # the first column of each lane in a word
    not_first, not_last = ~firsts, ~(firsts << U(lanes.width - 1))
    slanting = ALL if lanes.diagonal else ZERO
    for k in range(ROW, len(free) - ROW):
        at = U(k)
        row, vertical = reached[at], reached[at - U(ROW)] | reached[at + U(ROW)]
        middle = row | vertical & slanting
        sideways = middle << ONE & not_first | middle >> ONE & not_last
        wider[at] = (row | vertical | sideways) & free[at]
        digits[at] ^= ~row


@helper
def _is_busy(lanes: Lanes, used: int) -> bool:
    """Say whether some wave is still on its way. The changes gather in `_MOVING`'s last row."""
    reached, before, moving = lanes.boards[REACHED], lanes.boards[_BEFORE], lanes.boards[_MOVING]
    for k in range(ROW, len(moving) - ROW):
        moving[U(k)] = moving[U(k - ROW)] | reached[U(k)] ^ before[U(k)]
    for lane in range(used):
        if is_moving(lanes, lane) and not peek(lanes, REACHED, lanes.goals[lane]) & ONE:
            return True
    return False


@helper
def flood(lanes: Lanes, used: int, most: int) -> int:
    """Spread the first `used` waves until all are done, or for `most` steps. Return the count."""
    count, source, target = 1, signed(REACHED), signed(_BEFORE)
    for at in range(lanes.boards.shape[1]):
        lanes.boards[DIGITS, at] = ALL
    while count <= most:
        count += 1
        if count & (count - 1) == 0:
            _wipe(lanes.boards[digit_of(count)])
        _dilate(lanes, source, target, digit_of(count))
        source, target = target, source
        if (count % _LOOK == 1 or count > most) and not _is_busy(lanes, used):
            break
    for at in range(0 if source == REACHED else lanes.boards.shape[1]):
        lanes.boards[REACHED, at] = lanes.boards[_BEFORE, at]
    return count
