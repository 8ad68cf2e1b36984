"""The moves that begin a best way, on a flat grid whose moves cost 1 and mind no corners.

Neighbours differ by one step at most, so the lowest seven bits of their steps tell them apart, and
32 cells are compared at once. An unreached cell has its eighth bit set, and matches nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, kernel
from mazevec.backends.numba.vectors import load, repeat, store_front, where
from mazevec.backends.numba.words import U
from mazevec.model.ends import Indices
from mazevec.model.labels import Downhill

_RUN = 32
_narrow: Any = np.uint8  # Numba widens every result to 64 bits, which would slow a vector


@helper
def _mark(low: NDArray[np.uint8], shape: tuple[int, ...], move: Indices, out: Any) -> None:
    """Mark one move at the front of `out`. The last run may pass its end, which the next mends."""
    (rows, cols), ones = shape, repeat(np.uint8(1), _RUN)
    here = cols + 1
    there = here + move[0] * cols + move[1]
    for at in range(0, rows * cols, _RUN):
        steps = load(low, here + at, _RUN)
        nearer = (steps - 1) & 127 | steps & 128
        store_front(out, at, where(load(low, there + at, _RUN) == nearer, ones, 0))
    edge = cols - 1 if move[1] > 0 else 0  # its cells were paired with the opposite edge
    for row in range(rows if move[1] else 0):
        out[U(row * cols + edge)] = 0


@helper
def _mark_field(field: Any, low: Any, shape: tuple[int, ...], moves: Indices, out: Any) -> None:
    for at in range(len(field)):
        steps = field[U(at)]
        low[U(shape[1] + 1 + at)] = _narrow(steps) & _narrow(127) | _narrow(steps >> 31)
    for number in range(len(moves)):
        _mark(low, shape, moves[number], out[number * len(field) :])


@kernel
def _mark_all(fields: NDArray[np.int32], shape: tuple[int, ...], moves: Indices, out: Any) -> None:
    low = np.full(fields.shape[1] + 2 * (shape[1] + 1) + _RUN, 255, np.uint8)  # with margins
    for k in range(len(fields)):
        _mark_field(fields[k], low, shape, moves, out[k])


def find(job: Downhill) -> bool:
    """Mark each move that saves a step."""
    grid, moves = job.grid, np.array([move.delta for move in job.grid.moves])
    out = job.out.view(np.uint8).reshape(len(job.out), -1)
    _mark_all(job.fields.reshape(-1, grid.cells), grid.shape, moves, out)
    return True
