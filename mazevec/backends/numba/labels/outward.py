"""Steps from one cell to many between four neighbours, by the levels of `sweeps`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, kernel
from mazevec.backends.numba.sweeps import lay_lines, seed, sweep
from mazevec.backends.numba.words import ONE, U
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY
from mazevec.model.labels import Matrices
from mazevec.model.masks import Bits

_MOST_LEVELS = 48  # they cost about what a queue pays for a whole field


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
    pitch, credit = (cols + 63) // 64 + 2, _MOST_LEVELS
    space = np.zeros((3, rows + 2, pitch), np.uint64)
    left, wave, seeds = space[0], space[1], space[2]
    for item in range(len(layers)):
        for k in range(sources.shape[1]):
            lay_lines(left, wave, bits, layers[item], (1, rows, cols))
            source, level, found = sources[item, k], 0, 0
            middle, col, word = source[0] + 1, source[1], (source[1] >> 6) + 1
            wave[middle, word] = left[middle, word] & ONE << U(col & 63)
            while found < targets.shape[1]:
                if level > credit:
                    return False
                sweep(left, wave, (1, rows), (0, source[0], col))
                found += _record(wave, source, targets[item], level, out[item, k])
                if not seed(left.ravel(), wave.ravel(), seeds.ravel(), pitch, left.size):
                    break
                wave, seeds, level = seeds, wave, level + 1
            credit += _MOST_LEVELS - level
    return True


def measure(matrices: Matrices) -> bool:
    """Fill the matrices, or give up on them all if the ways wind too much."""
    grid, layers, sources, targets, out = matrices
    cells = (np.stack(np.divmod(ends, grid.cols), -1).copy() for ends in (sources, targets))
    out.fill(NO_WAY)
    return _measure(grid.bits, (grid.rows, grid.cols), layers, next(cells), next(cells), out)
