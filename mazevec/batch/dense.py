"""Step counts for many small grids with NumPy alone: one dilation serves the whole stack."""

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.status import NO_WAY, UNFINISHED
from mazevec.model.grid import Grid

_WORDS = 1 << 15  # dilated together, so that the arrays stay in the cache
_STRIDE = 8  # steps between looks for waves that are done


def word_type(cols: int) -> type[np.unsignedinteger]:
    """Return the unsigned type that holds a row of at most 64 cells."""
    return np.uint32 if cols <= 32 else np.uint64


def count(grid: Grid, stride: int, ends: NDArray[np.int64], steps: NDArray[np.int64]) -> None:
    """Answer the `UNFINISHED` queries; query k has its grid at bit k * `stride`."""
    waiting = np.flatnonzero(steps == UNFINISHED)
    size = max(_WORDS // grid.rows, 1)
    for begin in range(0, len(waiting), size):
        queries = waiting[begin : begin + size]
        steps[queries] = _count(_open_rows(grid, queries * stride), ends[queries])


def _open_rows(grid: Grid, bases: NDArray[np.int64]) -> NDArray[np.unsignedinteger]:
    """Return the open cells of each grid as a column of words, one word a row."""
    at = (np.arange(grid.rows)[:, None] * grid.cols + bases).view(np.uint64)
    index, shift = (at >> 6).view(np.int64), at & 63
    walls = grid.bits[index] >> shift | (grid.bits[index + 1] << 1) << (63 - shift)
    free: NDArray[np.unsignedinteger] = ~walls & np.uint64((1 << grid.cols) - 1)
    return free.astype(word_type(grid.cols))


def _count(free: NDArray[np.unsignedinteger], ends: NDArray[np.int64]) -> NDArray[np.int64]:
    steps = np.full(len(ends), NO_WAY, np.int64)
    live = np.arange(len(ends))
    one = free.dtype.type(1)
    reached = np.zeros_like(free)
    reached[ends[:, 0], live] = one << ends[:, 1].astype(free.dtype)
    clock = 0
    while len(live):
        wider, shifted = np.empty_like(free), np.empty_like(free)
        goal_at = ends[live, 2] * len(live) + np.arange(len(live))
        goal_bit = one << ends[live, 3].astype(free.dtype)
        covered = np.zeros(len(live), np.int64)  # the steps for which the goal has been reached
        done = np.zeros(len(live), np.bool_)
        while 4 * np.count_nonzero(done) < len(live):  # dropping finished grids costs a copy
            for _ in range(_STRIDE):
                np.add(reached, reached, out=wider)
                wider |= reached
                wider |= np.right_shift(reached, one, out=shifted)
                wider[1:] |= reached[:-1]
                wider[:-1] |= reached[1:]
                wider &= free
                reached, wider = wider, reached
                covered += (reached.take(goal_at) & goal_bit) != 0
            clock += _STRIDE
            done = (covered > 0) | (reached == wider).all(axis=0)
        steps[live[covered > 0]] = clock + 1 - covered[covered > 0]
        live, free, reached = live[~done], free.compress(~done, 1), reached.compress(~done, 1)
    return steps
