"""Steps from one cell to many between four neighbours, flooding 64 cells a word.

This is the idea of `flood` turned round. A cell's distance is its Manhattan distance from the
source, plus two for each move toward the source on the way. So level k floods all that k such moves
can reach, and moves outward are free. Here are the levels round some walls:

    0 0 0 0 0 0
    0 S 0 # 1 1         beyond the wall a cell is reached by a move down, toward the source's row
    0 0 0 # 1 1

A level sweeps the whole grid, which pays only on open ground, where levels are few.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, kernel
from mazevec.backends.numba.words import (
    ALL,
    ONE,
    TOP,
    ZERO,
    U,
    flood_left,
    flood_right,
    open_cells,
)
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY
from mazevec.model.labels import Matrices
from mazevec.model.masks import Bits

_PATIENCE = 48  # levels; they cost about what a queue pays for a whole field


@helper
def _sweep_row(left: Any, wave: Any, row: int, before: int, col: int) -> None:
    """Flood a row outward from a column. Its seeds are in `wave`: its own, and the row's before."""
    middle, bit = (col >> 6) + 1, ONE << U(col & 63)
    carry, half = ZERO, ~(bit - ONE)
    for word in range(middle, left.shape[1] - 1):
        free = left[U(row), U(word)] & half
        seeds = wave[U(row), U(word)] | wave[U(before), U(word)] | carry
        found = flood_right(seeds & free, free)
        wave[U(row), U(word)] |= found
        left[U(row), U(word)] ^= found
        carry, half = found >> TOP, ALL
    left[row, middle] |= wave[row, middle] & bit  # the source's column belongs to both halves
    carry, half = ZERO, bit | bit - ONE
    for word in range(middle, 0, -1):
        free = left[U(row), U(word)] & half
        seeds = (wave[U(row), U(word)] | wave[U(before), U(word)] | carry) & free
        found = flood_left(seeds, free) if seeds else ZERO
        wave[U(row), U(word)] |= found
        left[U(row), U(word)] ^= found
        carry, half = found << TOP, ALL


@helper
def _seed(left: Any, wave: Any, seeds: Any, pitch: int) -> bool:
    """Seed the cells that are left beside a level's wave, and say whether there are any."""
    anywhere = ZERO
    for k in range(len(left) - 2 * pitch):
        at = U(k + pitch)
        near = wave[at - U(pitch)] | wave[at + U(pitch)] | wave[at] << ONE | wave[at] >> ONE
        seeds[at] = found = (near | wave[at - ONE] >> TOP | wave[at + ONE] << TOP) & left[at]
        anywhere |= found
    return bool(anywhere)


@helper
def _record(wave: Any, source: Indices, targets: Indices, level: int, steps: Any) -> int:
    """Write the steps to the targets that lie in a level's wave, and return how many do."""
    count = 0
    for k in range(len(targets)):
        row, col = targets[k, 0], targets[k, 1]
        if wave[U(row + 1), U((col >> 6) + 1)] >> U(col & 63) & ONE:
            steps[k] = abs(row - source[0]) + abs(col - source[1]) + 2 * level
            count += 1
    return count


@kernel
def _measure(
    bits: Bits,
    shape: tuple[int, int],
    layers: Indices,
    sources: Indices,
    targets: Indices,
    out: NDArray[np.int32],
) -> bool:
    """The ends are cells. `left` is the open ground that no level has reached; zeros border it."""
    rows, cols = shape
    pitch, credit = (cols + 63) // 64 + 2, _PATIENCE
    space = np.zeros((3, rows + 2, pitch), np.uint64)
    left, wave, seeds = space[0], space[1], space[2]
    for item in range(len(layers)):
        for k in range(sources.shape[1]):
            for row in range(rows):
                first = (layers[item] * rows + row) * cols
                for word in range(1, pitch - 1):
                    col = 64 * (word - 1)
                    left[row + 1, word] = open_cells(bits, first + col, cols - col)
                    wave[row + 1, word] = ZERO
            source, level, found = sources[item, k], 0, 0
            middle, col, word = source[0] + 1, source[1], (source[1] >> 6) + 1
            wave[middle, word] = left[middle, word] & ONE << U(col & 63)
            while found < targets.shape[1]:
                if level > credit:
                    return False
                for row in range(middle, rows + 1):
                    _sweep_row(left, wave, row, max(row - 1, middle), col)
                for row in range(middle - 1, 0, -1):
                    _sweep_row(left, wave, row, row + 1, col)
                found += _record(wave, source, targets[item], level, out[item, k])
                if not _seed(left.ravel(), wave.ravel(), seeds.ravel(), pitch):
                    break
                wave, seeds, level = seeds, wave, level + 1
            credit += _PATIENCE - level
    return True


def measure(matrices: Matrices) -> bool:
    """Fill the matrices, or give up on them all if the ways wind too much."""
    grid, layers, sources, targets, out = matrices
    cells = (np.stack(np.divmod(ends, grid.cols), -1).copy() for ends in (sources, targets))
    out.fill(NO_WAY)
    return _measure(grid.bits, (grid.rows, grid.cols), layers, next(cells), next(cells), out)
