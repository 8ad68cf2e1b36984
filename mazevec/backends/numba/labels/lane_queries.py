"""Step counts and paths on many small grids, read out of `lanes`."""

from typing import Any

import numpy as np

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.lanes import (
    DIGITS,
    FREE,
    REACHED,
    ROW,
    Lanes,
    add_source,
    bit_of,
    clear,
    count_digits,
    digit_of,
    find_patience,
    flood,
    is_moving,
    load,
    make_lanes,
    peek,
)
from mazevec.backends.numba.words import ONE, TWO, ZERO, U, Word, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED, Queries
from mazevec.model.masks import Bits
from mazevec.model.movement import MOVEMENTS, list_moves
from mazevec.model.solution import Path

_ROOM = 1 << 18  # cells of paths that one call may store, besides those of its last flood


def _tabulate_turns() -> Path:
    """Return, for each set of cells in a 3×3 square, the first move from its middle to one."""
    turns = np.zeros((512, 2), np.int32)
    for move in reversed(list_moves(MOVEMENTS["king"], 2)):
        down, right = move.delta
        turns[np.arange(512) >> (3 * down + right + 4) & 1 == 1] = move.delta
    return turns


_TURNS = _tabulate_turns()


@inline
def _read_steps(lanes: Lanes, bit: int, digits: int) -> int:
    """A binary digit is the sum, modulo 2, of the Gray digits from its own up."""
    count = binary = ZERO
    for digit in range(digits):
        binary ^= peek(lanes, DIGITS + digits - 1 - digit, bit) & ONE
        count = count << ONE | binary
    steps: int = signed(count) - 1
    return steps


@inline
def _look(lanes: Lanes, digit: int, first: int, col: int, own: Word) -> Word:
    """Return which of the three open cells round a column differ from `own` in a digit."""
    cells = (peek(lanes, digit, first) ^ own) & peek(lanes, FREE, first)
    cells &= ~ZERO >> U(64 - lanes.width)
    return (cells >> U(col) & U(3)) << ONE | (cells << ONE) >> U(col) & ONE


@helper
def _walk(lanes: Lanes, lane: int, start: int, path: Path) -> None:
    """Walk from the start down a wave that came from the goal.

    Neighbours differ by one step at most, so those that are a step nearer are those that differ in
    the digit that changed last. Straight moves come first, and without diagonals one must fit.
    """
    row, col = divmod(start, lanes.cols)
    for step in range(len(path)):
        path[step, 0], path[step, 1] = row, col
        digit, first = digit_of(len(path) - step), (row + 1) * 64 * ROW + lane * lanes.width
        own = ZERO - (peek(lanes, digit, first + col) & ONE)
        nearer = _look(lanes, digit, first - 64 * ROW, col, own)
        nearer |= _look(lanes, digit, first, col, own) << U(3)
        nearer |= _look(lanes, digit, first + 64 * ROW, col, own) << U(3) * TWO
        row, col = row + _TURNS[nearer, 0], col + _TURNS[nearer, 1]


@kernel
def _answer(
    lanes: Lanes, bits: Bits, table: Any, row: int, most: int, cells: Path, stored: int
) -> tuple[int, int]:
    """Answer rows, with paths unless `cells` is empty. Return the next row and the cells used."""
    rows = np.empty(len(lanes.goals), np.int64)
    filled = lead = 0  # the queries that were answered, less those that were given up
    while row < len(table) and filled <= _ROOM:
        if lead < 0 and not len(cells):  # a path must not depend on the queries before it
            return len(table), 0
        clear(lanes)
        used = signed(0)
        while row < len(table) and used < len(rows):
            if table[row].steps == UNFINISHED:
                load(lanes, used, bits, table[row].layer)
                add_source(lanes, used, table[row].goal)
                rows[used], lanes.goals[used] = row, bit_of(lanes, used, table[row].start)
                used += 1
            row += 1
        digits = count_digits(flood(lanes, used, most))
        for lane in range(used):
            query, end = table[rows[lane]], lanes.goals[lane]
            if peek(lanes, REACHED, end) & ONE:
                query.steps = _read_steps(lanes, end, digits)
            elif not is_moving(lanes, lane):
                query.steps = NO_WAY
            lead += -1 if query.steps == UNFINISHED else 1
            if len(cells) and query.steps >= 0:
                _walk(lanes, lane, query.start, cells[filled : filled + query.steps + 1])
                query.path_at = stored + filled
                filled += query.steps + 1
    return row, filled


def answer(queries: Queries) -> bool:
    """Answer the queries, but give up, if it may, on very long ways. It counts no work."""
    grid, table, lanes = queries.grid, queries.table, make_lanes(queries.grid)
    most, row = find_patience(grid, queries.may_give_up), 0
    room = min(_ROOM + len(lanes.goals) * (most + 1), len(table) * (most + 1)) * queries.trace
    while row < len(table):
        cells = np.empty((room, 2), np.int32)
        row, filled = _answer(lanes, grid.bits, table, row, most, cells, queries.stored)
        if filled:
            queries.store(cells[:filled])
    return not len(queries.waiting())
