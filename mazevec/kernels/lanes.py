"""Step counts for many small grids: a dense dilation of 32 grids side by side.

A row is one word, and the same row of every lane lies together in memory. So one step of all the
waves is a single flat loop, which the compiler turns into vector instructions. A lane takes the
next grid as soon as its own is done, so no wave waits for a slower one.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.jit import helper, inline, kernel
from mazevec.kernels.status import NO_WAY
from mazevec.kernels.words import ONE, U, open_cells, signed
from mazevec.model.masks import Bits

_LANES = 32
_STALL_CHECK = 16  # steps between looks for waves that have stopped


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
def count(
    bits: Bits,
    stride: int,
    shape: tuple[int, int],
    ends: NDArray[np.int64],
    steps: NDArray[np.int64],
    word: Any,
) -> None:
    """Answer the `UNFINISHED` queries; query k has its grid at bit k * `stride`.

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
    waiting = busy = clock = 0
    while True:
        for lane in range(_LANES):
            arrived = reached[goal_at[lane]] & goal_bit[lane]
            if moving[lane] and not arrived:
                continue
            if query[lane] >= 0:
                steps[query[lane]] = clock - began[lane] if arrived else NO_WAY
                busy -= 1
            query[lane], goal_at[lane], moving[lane] = -1, 0, 1
            while waiting < len(ends) and steps[waiting] >= NO_WAY:
                waiting += 1
            if waiting == len(ends):
                continue
            for row in range(rows):
                at = U((row + 1) * _LANES + lane)
                free[at], reached[at] = open_cells(bits, waiting * stride + row * cols, cols), 0
            reached[(ends[waiting, 0] + 1) * _LANES + lane] = ONE << U(ends[waiting, 1])
            goal_at[lane] = (ends[waiting, 2] + 1) * _LANES + lane
            goal_bit[lane] = ONE << U(ends[waiting, 3])
            query[lane], began[lane] = waiting, clock
            waiting += 1
            busy += 1
        if not busy:
            return
        _dilate(reached, free, wider)
        clock += 1
        if clock % _STALL_CHECK == 0:
            _find_moving(reached, wider, moving)
        reached, wider = wider, reached
