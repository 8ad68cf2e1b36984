"""Step counts and paths on many small grids, in `lanes`.

A lane takes the next query as soon as its own is done, so no wave waits for a slower one. The lanes
are looked at every fourth step. For paths, two digits count the steps modulo 4. That is enough to
tell in which of those steps a wave arrived, and which of a cell's neighbours are a step nearer.
For counts alone it is quicker to let the four steps pass through four boards.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.lanes import (
    BEFORE,
    DIGITS,
    FREE,
    NO_DIGIT,
    REACHED,
    ROW,
    Lanes,
    add_source,
    bit_of,
    dilate,
    find_moving,
    find_patience,
    is_moving,
    load,
    make_lanes,
    mask_of,
    peek,
)
from mazevec.backends.numba.words import ONE, TWO, ZERO, U, Word, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED, Queries
from mazevec.model.masks import Bits
from mazevec.model.movement import MOVEMENTS, list_moves
from mazevec.model.solution import Path

_ROOM = 1 << 17  # cells of paths, after which a call takes no new query
_LOOK = 16  # steps between looks for waves that have stopped
_IDLE = -1  # in place of a lane's query

# Four steps: from which board, into which, and the digit that changes.
_TRACING = ((REACHED, BEFORE, DIGITS), (BEFORE, REACHED, DIGITS + 1)) * 2
_COUNTING = tuple(
    (*pair, NO_DIGIT) for pair in pairwise([REACHED, DIGITS, DIGITS + 1, BEFORE, REACHED])
)


def _tabulate_turns() -> NDArray[np.int64]:
    """Return, for each set of cells in a 3×3 square, the first move from its middle to one."""
    turns = np.zeros((512, 2), np.int64)
    for move in reversed(list_moves(MOVEMENTS["king"], 2)):
        down, right = move.delta
        turns[np.arange(512) >> (3 * down + right + 4) & 1 == 1] = move.delta
    return turns


_TURNS = _tabulate_turns()


@inline
def _look(lanes: Lanes, digit: Word, nearer: Word, at: Word, own: Word, bit: Word) -> Word:
    """Return which of the three open cells round a bit have the digit of those that are nearer."""
    cells = ~(lanes.boards[digit, at] ^ nearer) & lanes.boards[FREE, at] & own
    return (cells >> bit & U(3)) << ONE | cells << ONE >> bit & ONE


@helper
def _walk(lanes: Lanes, lane: int, start: int, path: Path) -> None:
    """Walk from the start down a wave that came from the goal.

    Neighbours differ by one step at most, so those that are a step nearer are those that differ in
    the digit that changed last. Straight moves come first, and without diagonals one must fit.
    """
    row, col = divmod(start, lanes.cols)
    (at, own), bit = mask_of(lanes, lane), U(bit_of(lanes, lane, start) & 63)
    at += U((row + 1) * ROW)
    for step in range(len(path)):
        path[step, 0], path[step, 1] = row, col
        count = U(len(path) - step - 2)  # that of the next cell
        digit, nearer = U(DIGITS) + (count & ONE), ZERO - (count >> ONE & ONE)
        cells = _look(lanes, digit, nearer, at - U(ROW), own, bit)
        cells |= _look(lanes, digit, nearer, at, own, bit) << U(3)
        cells |= _look(lanes, digit, nearer, at + U(ROW), own, bit) << U(3) * TWO
        down, right = _TURNS[cells, 0], _TURNS[cells, 1]
        row, col, at, bit = row + down, col + right, at + U(down * ROW), bit + U(right)


@inline
def _read_steps(lanes: Lanes, bit: int, age: int, tracing: bool) -> int:
    """Return the steps to a cell that a wave reached in the last four of its `age` steps."""
    low, high = peek(lanes, DIGITS, bit), peek(lanes, DIGITS + 1, bit)
    ago: int = signed(
        -(high << ONE | high ^ low) & U(3) if tracing else low + high + peek(lanes, BEFORE, bit)
    )
    return age - ago


@kernel
def _answer(
    fields: Any, bits: Bits, table: Any, row: int, most: int, cells: Path, stored: int
) -> tuple[int, int]:
    """Answer rows, with paths unless `cells` is empty. Return the next row and the cells used."""
    lanes, state = Lanes(*fields), np.empty((3, fields[1]), np.int64)
    rows, began, ends = state[0], state[1], state[2]  # for each lane
    for lane in range(lanes.lanes):
        rows[lane], ends[lane] = _IDLE, 0  # bit 0 is padding, and is never reached
    clock = filled = busy = 0
    tracing = len(cells) > 0
    lead = 2  # the queries that were answered, less those that were given up
    while True:
        looking = clock % _LOOK == 0
        if looking:
            find_moving(lanes)
        for lane in range(lanes.lanes):
            arrived, age = peek(lanes, REACHED, ends[lane]), clock - began[lane]
            if rows[lane] != _IDLE:
                # Its own age alone decides who finds a path, whenever the looks may fall.
                if not (arrived or age >= most or (looking and not is_moving(lanes, lane))):
                    continue
                query = table[rows[lane]]
                if arrived or age < most:
                    steps = _read_steps(lanes, ends[lane], age, tracing)
                    query.steps = steps if arrived else NO_WAY
                if arrived and tracing:
                    _walk(lanes, lane, query.start, cells[filled : filled + query.steps + 1])
                    query.path_at = stored + filled
                    filled += query.steps + 1
                lead += -1 if query.steps == UNFINISHED else 1
                rows[lane], ends[lane], busy = _IDLE, 0, busy - 1
            if lead < 0 and not tracing:
                row = len(table)
            while row < len(table) and table[row].steps != UNFINISHED:
                row += 1
            if row < len(table) and filled <= _ROOM:
                load(lanes, lane, bits, table[row].layer)
                add_source(lanes, lane, table[row].goal)
                rows[lane], ends[lane] = row, bit_of(lanes, lane, table[row].start)
                began[lane], row, busy = clock, row + 1, busy + 1
        if not busy:
            return row, filled
        for source, target, digit in _TRACING if tracing else _COUNTING:
            dilate(lanes, source, target, digit)
        clock += 4


def answer(queries: Queries) -> bool:
    """Answer the queries, but give up, if it may, on very long ways. It counts no work."""
    grid, table, lanes = queries.grid, queries.table, make_lanes(queries.grid, 2)
    most, row = find_patience(grid, queries.may_give_up) + _LOOK, 0
    longest = most + 4  # cells of a path
    room = min(_ROOM + lanes.lanes * longest, len(table) * longest) * queries.trace
    while row < len(table):
        cells = np.empty((room, 2), np.int32)
        row, filled = _answer(tuple(lanes), grid.bits, table, row, most, cells, queries.stored)
        if filled:
            queries.store(cells[:filled])
    return not len(queries.waiting())
