"""Step counts for many small grids with NumPy alone: one dilation serves the whole stack.

A row of at most 64 cells is one word, so a step to the left or right is a shift of it.
"""

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import UNFINISHED, Queries
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH, UNLIMITED

_WORDS = 1 << 15  # dilated together, so that the arrays stay in the cache
_STRIDE = 8  # steps between looks for waves that are done
_STEPS_A_COLUMN = 16  # by then a frontier of indices would have covered the whole grid


def count(queries: Queries) -> bool:
    """Count steps between four neighbours or all eight. If it may, it gives up on long ways."""
    grid, waiting = queries.grid, queries.waiting()
    most = _STEPS_A_COLUMN * grid.cols if queries.may_give_up else UNLIMITED
    size = max(_WORDS // grid.rows, 1)
    for begin in range(0, len(waiting), size):
        rows = waiting[begin : begin + size]
        layers, starts, goals = (queries.table[name][rows] for name in ("layer", "start", "goal"))
        ends = np.array([*np.divmod(starts, grid.cols), *np.divmod(goals, grid.cols)])
        free, diagonal = _open_rows(grid, layers), grid.rules.diagonal is not None
        queries.table["steps"][rows] = _count(free, ends, most, diagonal)
    return not len(queries.waiting())


def _open_rows(grid: Grid, layers: Indices) -> NDArray[np.unsignedinteger]:
    """Return the open cells of each grid as a column of words, one word a row."""
    at = (np.arange(grid.rows)[:, None] * grid.cols + layers * grid.cells).view(np.uint64)
    index, shift = (at >> 6).view(np.int64), at & 63
    walls = grid.bits[index] >> shift | (grid.bits[index + 1] << 1) << (63 - shift)
    free: NDArray[np.unsignedinteger] = ~walls & np.uint64((1 << grid.cols) - 1)
    return free.astype(np.uint32 if grid.cols <= 32 else np.uint64)


def _count(free: NDArray[np.unsignedinteger], ends: Indices, most: int, diagonal: bool) -> Indices:
    start_row, start_col, goal_row, goal_col = ends
    steps = np.full(len(start_row), NO_PATH, np.int64)
    live = np.arange(len(steps))
    one = free.dtype.type(1)
    reached = np.zeros_like(free)
    reached[start_row, live] = one << start_col.astype(free.dtype)
    clock = 0
    while len(live) and clock < most:
        wider, shifted = np.empty_like(free), np.empty_like(free)
        goal_at = goal_row[live] * len(live) + np.arange(len(live))
        goal_bit = one << goal_col[live].astype(free.dtype)
        covered = np.zeros(len(live), np.int64)  # the steps for which the goal has been reached
        done = np.zeros(len(live), np.bool_)
        # Dropping the finished grids costs a copy, so it waits until a quarter are.
        while 4 * np.count_nonzero(done) < len(live) and clock < most:
            for _ in range(_STRIDE):
                np.add(reached, reached, out=wider)
                wider |= reached
                wider |= np.right_shift(reached, one, out=shifted)
                if diagonal:
                    np.copyto(shifted, wider)
                rows = shifted if diagonal else reached
                wider[1:] |= rows[:-1]
                wider[:-1] |= rows[1:]
                wider &= free
                reached, wider = wider, reached
                covered += (reached.take(goal_at) & goal_bit) != 0
            clock += _STRIDE
            done = (covered > 0) | (reached == wider).all(axis=0)
        steps[live[covered > 0]] = clock + 1 - covered[covered > 0]
        live, free, reached = live[~done], free.compress(~done, 1), reached.compress(~done, 1)
    steps[live] = UNFINISHED
    return steps
