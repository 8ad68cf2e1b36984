"""Diameters of grids of up to 16 columns, between four neighbours, by 16 waves at a time.

A cell's *reach* is the most steps that it needs to any other, and the diameter is the longest
reach. A cell is *hopeful* while its reach might beat the longest that was found. It cannot if it
lies within `longest - reach` steps of a source, since it could go by that source to anywhere.

So waves set out from hopeful cells, and each rules out all that it had covered at that step. The
waves lie side by side: a row is a vector, with a lane for each wave and a bit for each column. One
or two such rounds mostly leave no pair of hopeful cells for a longer way to join.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.vectors import any_set, load, repeat, store, where
from mazevec.backends.numba.words import U, count_bits, open_cells
from mazevec.model.ends import Indices
from mazevec.model.labels import Diameters
from mazevec.model.masks import Bits

_WAVES = 16


@inline
def _lay(free: Any, hopeful: Any, bits: Bits, first: int, cols: int) -> None:
    """Fill both with a grid's rows, which have an empty one at each end. A lone cell is no hope."""
    for row in range(1, len(free) - 1):
        cells = np.uint16(open_cells(bits, first + (row - 1) * cols, cols))
        store(free[row], 0, repeat(cells, _WAVES))
    for row in range(1, len(free) - 1):
        own = free[row, 0]
        hopeful[row] = own & (own << 1 | own >> 1 | free[row - 1, 0] | free[row + 1, 0])


@inline
def _choose_sources(hopeful: Any, count: int, cols: int, board: Any) -> None:
    """Start `count` waves, a row at a time. Cells near the diagonals come first.

    Those take in the corners, which have a long reach, and the middle, which rules out many.
    """
    rows, wave = len(board) - 2, 0
    for row in range(1, rows + 1):
        store(board[row], 0, repeat(np.uint16(0), _WAVES))
    while wave < count:
        for row in range(1, rows + 1):
            cells = hopeful[U(row)]
            if cells and wave < count:
                col = row - 1 if row & 1 else max(cols - row, 0)
                cells = cells >> col << col or cells
                board[U(row), U(wave)] = source = cells & -cells
                hopeful[U(row)] ^= source
                wave += 1


@inline
def _flood(free: Any, boards: Any, reaches: NDArray[np.uint16]) -> int:
    """Spread the waves, keeping every step's board. Note their reaches, and return the longest."""
    none = counts = repeat(np.uint16(0), _WAVES)
    step = 0
    while True:
        source, target = boards[U(step)], boards[U(step + 1)]
        above, row, moved = none, load(source, _WAVES, _WAVES), none
        for at in range(_WAVES, free.size - _WAVES, _WAVES):
            below = load(source, at + _WAVES, _WAVES)
            wider = (row | row << 1 | row >> 1 | above | below) & load(free, at, _WAVES)
            store(target, at, wider)
            above, row, moved = row, below, moved | wider ^ row
        if not any_set(moved):
            store(reaches, 0, counts)
            return step
        counts, step = where(moved == 0, counts, step + 1), step + 1


@helper
def _measure_one(free: Any, hopeful: Any, boards: Any, reaches: Any, cols: int) -> int:
    longest = 0
    while True:
        count = 0
        for cells in hopeful:
            count += count_bits(cells)
        if count < 2:
            return longest
        _choose_sources(hopeful, min(count, _WAVES), cols, boards[0])
        last = _flood(free, boards, reaches)
        longest = max(longest, last)
        if count <= _WAVES + 1:
            return longest
        for row in range(1, len(hopeful) - 1):
            covered = 0
            for wave in range(_WAVES):
                covered |= boards[U(min(longest - reaches[wave], last)), U(row), wave]
            hopeful[U(row)] &= ~covered


@kernel
def _measure(bits: Bits, shape: tuple[int, ...], layers: Indices, out: Indices) -> None:
    rows, cols = shape
    free, hopeful = np.zeros((rows + 2, _WAVES), np.uint16), np.zeros(rows + 2, np.int64)
    boards = np.zeros((rows * cols + 1, rows + 2, _WAVES), np.uint16)  # no way is longer
    reaches = np.empty(_WAVES, np.uint16)
    for item in range(len(layers)):
        _lay(free, hopeful, bits, layers[item] * rows * cols, cols)
        out[item] = _measure_one(free, hopeful, boards, reaches, cols)


def measure(job: Diameters) -> bool:
    """Fill in every diameter."""
    _measure(job.grid.bits, job.grid.shape, job.layers, job.out)
    return True
