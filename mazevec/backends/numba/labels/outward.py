"""Steps from one cell to many between four neighbours, by the levels of `sweeps`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, kernel
from mazevec.backends.numba.sweeps import (
    ARRAYS,
    begin,
    count_words,
    lay_strips,
    seed,
    sweep,
    wave_of,
)
from mazevec.backends.numba.words import ONE, U, signed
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
        if wave[U((col >> 6) + 1), U(row + 1)] >> U(col & 63) & ONE:
            steps[k] = abs(row - source[0]) + abs(col - source[1]) + 2 * level
            count += 1
    return count


@kernel
def _measure(
    bits: Bits,
    shape: tuple[int, ...],
    layers: Indices,
    sources: Indices,
    targets: Indices,
    out: NDArray[np.int32],
) -> bool:
    """The ends are cells."""
    (strips, lines), credit = count_words(shape), _MOST_LEVELS
    space = np.zeros((ARRAYS, strips, lines), np.uint64)
    for item in range(len(layers)):
        lay_strips(space, bits, layers[item], shape)
        for k in range(sources.shape[1]):
            cell, level, found = sources[item, k], signed(0), 0
            source = signed(0), cell[0], cell[1]
            begin(space, shape, source)
            while found < targets.shape[1]:
                if level > credit:
                    return False
                sweep(space, level, shape, source)
                found += _record(space[wave_of(level)], cell, targets[item], level, out[item, k])
                if not seed(space, level, shape):
                    break
                level += 1
            credit += _MOST_LEVELS - level
    return True


def measure(matrices: Matrices) -> bool:
    """Fill the matrices, or give up on them all if the ways wind too much."""
    grid, layers, sources, targets, out = matrices
    cells = (np.stack(np.divmod(ends, grid.cols), -1).copy() for ends in (sources, targets))
    out.fill(NO_WAY)
    return _measure(grid.bits, (1, *grid.shape), layers, next(cells), next(cells), out)
