"""The one-board kernel, for grids of up to 64×64: a row is a word, and both waves share it.

Every move changes colour on a checkerboard. So if the start's wave is on the black cells when the
goal's is on the white, one dilation moves both, and neither disturbs the other. Where the ends have
one colour, the goal's wave sets out a step late. Here are the times at which they reach each cell:

    S . . . .        0 1 2 3 4        . . . 4 3        They meet where the times differ by one.
    . # # # .        1 # # # .        . # # # 2        The path has 3 + 4 steps, less the one
    . # . . G        2 # . . .        . # 3 2 1        that the goal's wave was late.

As in `checkers`, board k holds the cells whose time is k modulo 4. Before the waves set out,
board 0 serves to try for a `beeline`.
"""

from typing import Any, NamedTuple

import numpy as np

from mazevec.backends.layout import Layout
from mazevec.backends.numba.beeline import try_beeline, walk_beeline
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.meeting import Meeting, compile_walk
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.vectors import LANES, any_set, load, repeat, slide, store
from mazevec.backends.numba.words import (
    ONE,
    ZERO,
    U,
    count_bits,
    lowest_bit,
    open_cells,
    signed,
)
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_BOARD = 64 + LANES  # words; each board is followed by empty rows
_OPEN, _WORDS = 4 * _BOARD, 5 * _BOARD + LANES  # the open cells come after the four boards
_LAST_LANE = LANES - 1
_BEELINE = -1  # in place of the row where the waves met
_LOOK = 16  # steps between counts of the cells reached


class Space(NamedTuple):
    words: Bits  # a few empty rows, and then the boards


def _make_fields(rows: int, cols: int) -> tuple[Bits]:
    return (np.zeros(_WORDS + LANES, np.uint64),)


def _find_reached(space: Any, grid: Grid) -> Mask:
    boards = space[0][_find_boards.py_func(*space) :][:_OPEN].reshape(4, _BOARD)  # type: ignore[attr-defined]
    cells = np.unpackbits(np.bitwise_or.reduce(boards).view(np.uint8), bitorder="little")
    return cells.view(np.bool_).reshape(-1, 64)[: grid.rows, : grid.cols]


@inline
def _find_boards(words: Any) -> int:
    """Return where the boards begin: at a cache line, after at least one empty row."""
    first: int = 1 + (-1 - signed(words.ctypes.data >> 3) & 7)
    return first


@inline
def _step(words: Bits, first: int, rows: int, time: int) -> bool:
    """Make the board of a time from the one before, and say whether the waves met."""
    new, free = first + (time & 3) * _BOARD, first + _OPEN
    last, older = first + (time - 1 & 3) * _BOARD, first + (time - 2 & 3) * _BOARD
    common = above = repeat(ZERO)
    here = load(words, last)
    for row in range(0, rows, LANES):
        below = load(words, last + row + LANES)
        near = here << 1 | here >> 1 | slide(above, here, _LAST_LANE) | slide(here, below, 1)
        near &= load(words, free + row) & ~load(words, older + row)
        near |= load(words, new + row)
        store(words, new + row, near)
        common |= near & here
        above, here = here, below
    met: bool = any_set(common)
    return met


@inline
def _count_reached(words: Bits, first: int, rows: int) -> int:
    cells = ZERO
    for k in range(first, first + rows):
        even = words[U(k)] | words[U(k + 2 * _BOARD)]
        cells += count_bits(even | words[U(k + _BOARD)] | words[U(k + 3 * _BOARD)])
    count: int = signed(cells)
    return count


@helper
def _search(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, Meeting]:
    """Return the steps, the cells reached, and where the waves met."""
    words, first, rows, cols = space.words, _find_boards(space.words), layout.rows, layout.cols
    start, goal = divmod(query.start, cols), divmod(query.goal, cols)
    late = start[0] + start[1] + goal[0] + goal[1] + 1 & 1
    for row in range(0, rows, LANES):
        for board in range(first, first + _OPEN, _BOARD):
            store(words, board + row, repeat(ZERO))
    cells = try_beeline(words, first, layout, bits, query)
    if cells:
        return abs(start[0] - goal[0]) + abs(start[1] - goal[1]), cells, (_BEELINE, 0, 0, 0)
    for row in range(rows):
        words[U(first + row)] = ZERO
        words[U(first + _OPEN + row)] = open_cells(bits, (query.layer * rows + row) * cols, cols)
    words[U(first + start[0])] = ONE << U(start[1])
    words[U(first + late * _BOARD + goal[0])] |= ONE << U(goal[1])
    time = signed(1)
    while not _step(words, first, rows, time):
        if time % _LOOK == 0:
            before, cells = cells, _count_reached(words, first, rows)
            if cells == before:
                return NO_WAY, cells, (0, 0, 0, 0)
            if cells > budget or (time >= allowance and cells <= 4 * time + 2):  # in one corridor
                return UNFINISHED, cells, (0, 0, 0, 0)
        time += 1
    new, last, row = first + (time & 3) * _BOARD, first + (time - 1 & 3) * _BOARD, 0
    while not words[U(new + row)] & words[U(last + row)]:
        row += 1
    col = signed(lowest_bit(words[U(new + row)] & words[U(last + row)]))
    behind = start[0] + start[1] + row + col + time & 1  # whether the start's wave was there sooner
    meeting = row, col, time - behind, time - 1 + behind
    return 2 * time - 1 - late, _count_reached(words, first, rows), meeting


@inline
def _holds(boards: tuple[Bits, int], side: int, time: int, row: int, col: int) -> bool:
    """Say whether a cell, which may lie just outside, is on the board of a time."""
    words, first = boards
    return bool(words[U(first + (time & 3) * _BOARD + row)] >> U(col & 63) & U(U(col) < U(64)))


_walk = compile_walk(_holds)


@helper
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, meeting: Meeting, path: Path
) -> None:
    words, first = space.words, _find_boards(space.words)
    if meeting[0] == _BEELINE:
        walk_beeline(words, first, layout, query, path)
    else:
        _walk((words, first), meeting, meeting[2], path)


_loop = compile_loop(Space, _search, _retrace)
answer = Search.by_shape(_make_fields, _loop, _find_reached, lambda _: _LOOK).take_small_grids()
