"""Step counts for many small grids: a dense dilation of 32 grids side by side.

A row is one word, and the same row of every lane lies together in memory. So one step of all the
waves is a single flat loop, which the compiler turns into vector instructions. A lane takes the
next grid as soon as its own is done, so no wave waits for a slower one.
"""

from typing import Any

import numpy as np

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.words import ONE, U, open_cells, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED, UNLIMITED, Queries
from mazevec.model.masks import Bits

_LANES = 32
_STALL_CHECK = 16  # steps between looks for waves that have stopped
_STEPS_A_COLUMN = {32: 16, 64: 8}  # by then a queue would have covered the grid; by word size


@helper
def _dilate(reached: Any, free: Any, wider: Any) -> None:
    for k in range(_LANES, len(free) - _LANES):
        at = U(k)
        row = reached[at]
        near = row | row << ONE | row >> ONE | reached[at - U(_LANES)] | reached[at + U(_LANES)]
        wider[at] = near & free[at]


@inline
def _find_moving(reached: Any, wider: Any, moving: Any) -> None:
    moving[:] = 0
    for row in range(len(reached) // _LANES):
        for lane in range(_LANES):
            at = U(row * _LANES + lane)
            moving[lane] |= reached[at] ^ wider[at]


@kernel
def _count(bits: Bits, shape: tuple[int, int], table: Any, most: int, word: Any) -> bool:
    """Count steps, but give up on a query after `most`, and on the rest once most are given up.

    `word` is an array of the narrowest unsigned type that holds a row.
    """
    rows, cols = shape
    size = (rows + 2) * _LANES
    block = np.zeros(3 * size + 64, word.dtype)
    block = block[-signed(block.ctypes.data) % 64 // block.itemsize :]  # whole cache lines
    free, reached, wider = block[:size], block[size : 2 * size], block[2 * size : 3 * size]
    goal_bit, moving = np.zeros(_LANES, word.dtype), np.zeros(_LANES, word.dtype)
    goal_at = np.zeros(_LANES, np.uint32)
    query, began = np.full(_LANES, -1, np.int64), np.zeros(_LANES, np.int64)
    waiting = busy = clock = answered = given_up = 0
    while True:
        for lane in range(_LANES):
            arrived = reached[goal_at[lane]] & goal_bit[lane]
            if moving[lane] and not arrived:
                continue
            if query[lane] >= 0:
                busy -= 1
                if arrived or clock - began[lane] < most:
                    table[query[lane]].steps = clock - began[lane] if arrived else NO_WAY
                    answered += 1
                else:
                    given_up += 1
            query[lane], goal_at[lane], moving[lane] = -1, 0, 1
            while waiting < len(table) and table[waiting].steps != UNFINISHED:
                waiting += 1
            if waiting == len(table) or given_up > answered + 2:
                continue
            base = table[waiting].layer * rows * cols
            for row in range(rows):
                at = U((row + 1) * _LANES + lane)
                free[at], reached[at] = open_cells(bits, base + row * cols, cols), 0
            row, col = divmod(table[waiting].start, cols)
            reached[(row + 1) * _LANES + lane] = ONE << U(col)
            row, col = divmod(table[waiting].goal, cols)
            goal_at[lane], goal_bit[lane] = (row + 1) * _LANES + lane, ONE << U(col)
            query[lane], began[lane] = waiting, clock
            waiting += 1
            busy += 1
        if not busy:
            return not given_up
        _dilate(reached, free, wider)
        clock += 1
        if clock % _STALL_CHECK == 0:
            _find_moving(reached, wider, moving)
            for lane in range(_LANES):
                if clock - began[lane] >= most:
                    moving[lane] = 0
        reached, wider = wider, reached


def count(queries: Queries) -> bool:
    """Count steps between four neighbours. If it may, it gives up on very long ways."""
    rows, cols = queries.grid.shape
    word = np.empty(0, np.uint32 if cols <= 32 else np.uint64)
    most = _STEPS_A_COLUMN[8 * word.itemsize] * cols if queries.may_give_up else UNLIMITED
    return _count(queries.grid.bits, (rows, cols), queries.table, most, word)
