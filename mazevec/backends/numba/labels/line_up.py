"""Copying paths from where kernels stored them into one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import kernel
from mazevec.backends.numba.words import U
from mazevec.model.labels import LineUp

_NO_CELLS = np.empty((0, 2), np.int32)


@kernel
def _copy(table: Any, unit: bool, piece: NDArray[Any], stored: int, out: Any, first: int) -> None:
    """Fill in the rows' figures, and copy the paths in a piece, which begins at cell `stored`.

    `out` has the arrays of `Paths`, and the piece is flat.
    """
    steps, cost, offsets, cells = out
    target, ndim, end = cells.reshape(-1), cells.shape[1], offsets[first]
    for row in range(len(table)):
        query, begin = table[row], end
        end += query.steps + 1
        steps[first + row], offsets[first + row + 1] = query.steps, end
        cost[first + row] = np.inf if query.steps < 0 else query.steps if unit else query.cost
        at, to = (query.path_at - stored) * ndim, begin * ndim
        if 0 <= at < len(piece):
            for k in range((end - begin) * ndim):
                target[U(to + k)] = piece[U(at + k)]


def line_up(job: LineUp) -> bool:
    """Do the job, with no copy of the paths on the way."""
    (queries, paths, first), stored = job, 0
    out = paths.steps, paths.cost, paths.offsets, paths.cells
    for piece in queries.pieces() or [_NO_CELLS]:
        _copy(queries.table, queries.grid.rules.unit, piece.ravel(), stored, out, first)
        stored += len(piece)
    return True
