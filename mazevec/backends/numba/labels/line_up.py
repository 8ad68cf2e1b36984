"""Copying paths from where kernels stored them into one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import kernel
from mazevec.backends.numba.sketches import draw
from mazevec.backends.numba.words import U
from mazevec.model.labels import LineUp

_NO_CELLS = np.empty((0, 2), np.int32)


@kernel
def _copy(table: Any, piece: NDArray[np.int32], out: Any, settings: tuple[int, ...]) -> None:
    """Fill in the rows' figures, and copy or draw the paths that lie in a piece, which is flat.

    `out` has the arrays of `Paths`. The piece begins at cell `stored`, the table at path `first`.
    """
    (steps, cost, offsets, cells), (first, stored, sketched, unit, cols) = out, settings
    target, ndim, end = cells.reshape(-1), cells.shape[1], offsets[first]
    for row in range(len(table)):
        query, begin = table[row], end
        end += query.steps + 1
        steps[first + row], offsets[first + row + 1] = query.steps, end
        cost[first + row] = np.inf if query.steps < 0 else query.steps if unit else query.cost
        at, to = (query.path_at - stored) * ndim, begin * ndim
        if not 0 <= at < len(piece):
            continue
        if sketched:
            draw(piece[at:].view(np.uint8), divmod(query.start, cols), cells[begin:end])
        else:
            for k in range((end - begin) * ndim):
                target[U(to + k)] = piece[U(at + k)]


def line_up(job: LineUp) -> bool:
    """Do the job, with no copy of the paths on the way."""
    (queries, paths, first), grid, stored = job, job.queries.grid, 0
    out = paths.steps, paths.cost, paths.offsets, paths.cells
    for piece in queries.pieces() or [_NO_CELLS]:
        settings = first, stored, int(stored in queries.sketched), int(grid.rules.unit), grid.cols
        _copy(queries.table, piece.ravel(), out, settings)
        stored += len(piece)
    return True
