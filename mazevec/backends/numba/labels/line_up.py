"""Copying paths from where kernels stored them into one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import kernel
from mazevec.backends.numba.words import U
from mazevec.model.labels import LineUp


@kernel
def _copy(table: Any, ndim: int, first: int, piece: NDArray[np.int32], out: NDArray[Any]) -> None:
    """Copy the paths that lie in a piece, which begins at cell `first`. Both arrays are flat."""
    to = 0
    for row in range(len(table)):
        at, size = (table[row].path_at - first) * ndim, (table[row].steps + 1) * ndim
        if 0 <= at < len(piece):
            for k in range(size):
                out[U(to + k)] = piece[U(at + k)]
        to += size


def line_up(job: LineUp) -> bool:
    """Do the job, with no copy of the paths on the way."""
    first, out = 0, job.out.reshape(-1)
    for piece in job.queries.pieces():
        _copy(job.queries.table, piece.shape[1], first, piece.ravel(), out)
        first += len(piece)
    return True
