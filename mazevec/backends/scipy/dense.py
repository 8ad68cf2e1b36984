"""Step counts for many small grids with NumPy alone: one dilation advances the whole stack.

A row of at most 64 cells is one machine word, so a step to the left or right is a shift. The arrays
here have a column of such words for each grid.
"""

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import UNFINISHED, Queries
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH, UNLIMITED

_BATCH_WORDS = 1 << 15  # the words that are dilated together, so that the arrays stay in the cache
_STEPS_PER_CHECK = 8  # the steps between two checks for finished searches

# After this many steps for each column, a frontier of indices would have covered the whole grid.
_MAX_STEPS_PER_COLUMN = 16


def count(queries: Queries) -> bool:
    """Count steps with four neighbours or eight. If it may give up, it does so on long paths."""
    grid = queries.grid
    unfinished = queries.list_unfinished()
    max_steps = _MAX_STEPS_PER_COLUMN * grid.cols if queries.may_give_up else UNLIMITED
    diagonal = grid.rules.diagonal is not None
    size = max(_BATCH_WORDS // grid.rows, 1)
    for begin in range(0, len(unfinished), size):
        rows = unfinished[begin : begin + size]
        layers, starts, goals = (queries.table[name][rows] for name in ("layer", "start", "goal"))
        endpoints = np.array([*np.divmod(starts, grid.cols), *np.divmod(goals, grid.cols)])
        free = _read_open_rows(grid, layers)
        queries.table["steps"][rows] = _count(free, endpoints, max_steps, diagonal)
    return not len(queries.list_unfinished())


def _read_open_rows(grid: Grid, layers: Indices) -> NDArray[np.unsignedinteger]:
    """Return the open cells of each grid as a column of words, with one word for each row."""
    first_bits = (np.arange(grid.rows)[:, None] * grid.cols + layers * grid.cells).view(np.uint64)
    word = (first_bits >> 6).view(np.int64)
    shift = first_bits & 63
    # A row may straddle two packed words. The second is shifted twice, to avoid a shift by 64.
    walls = (grid.bits[word] >> shift) | ((grid.bits[word + 1] << 1) << (63 - shift))
    free: NDArray[np.unsignedinteger] = ~walls & np.uint64((1 << grid.cols) - 1)
    return free.astype(np.uint32 if grid.cols <= 32 else np.uint64)


def _count(
    free: NDArray[np.unsignedinteger], endpoints: Indices, max_steps: int, diagonal: bool
) -> Indices:
    start_row, start_col, goal_row, goal_col = endpoints
    steps = np.full(len(start_row), NO_PATH, np.int64)
    active = np.arange(len(steps))  # the queries that are still in the arrays
    one = free.dtype.type(1)
    reached = np.zeros_like(free)
    reached[start_row, active] = one << start_col.astype(free.dtype)
    dilations = 0
    while len(active) and dilations < max_steps:
        wider = np.empty_like(free)
        scratch = np.empty_like(free)
        goal_word = goal_row[active] * len(active) + np.arange(len(active))
        goal_bit = one << goal_col[active].astype(free.dtype)
        covered = np.zeros(len(active), np.int64)  # how many dilations have covered the goal
        done = np.zeros(len(active), np.bool_)
        # Dropping the finished grids costs a copy, so wait until a quarter of them are finished.
        while 4 * np.count_nonzero(done) < len(active) and dilations < max_steps:
            for _ in range(_STEPS_PER_CHECK):
                np.add(reached, reached, out=wider)  # a shift to the left, but faster
                wider |= reached
                wider |= np.right_shift(reached, one, out=scratch)
                moving = reached  # the cells that spread up and down
                if diagonal:
                    np.copyto(scratch, wider)
                    moving = scratch
                wider[1:] |= moving[:-1]
                wider[:-1] |= moving[1:]
                wider &= free
                reached, wider = wider, reached
                covered += (reached.take(goal_word) & goal_bit) != 0
            dilations += _STEPS_PER_CHECK
            done = (covered > 0) | (reached == wider).all(axis=0)
        steps[active[covered > 0]] = dilations + 1 - covered[covered > 0]
        active = active[~done]
        free = free.compress(~done, axis=1)
        reached = reached.compress(~done, axis=1)
    steps[active] = UNFINISHED
    return steps
