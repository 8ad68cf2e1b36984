"""Marking the cells of paths in masks, from where kernels stored them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import kernel
from mazevec.backends.numba.words import U
from mazevec.model.labels import PathMasks


@kernel
def _mark(
    table: Any, first: int, piece: NDArray[np.int32], shape: tuple[int, ...], out: Any
) -> None:
    """Mark the paths that lie in a piece, which begins at cell `first`. `shape` has three sides."""
    (_, rows, cols), is_volume = shape, piece.shape[1] == 3
    for query in range(len(table)):
        begin = table[query].path_at - first
        for k in range(table[query].steps + 1 if 0 <= begin < len(piece) else 0):
            at = U(begin + k)
            row = piece[at, 0] * rows + piece[at, 1] if is_volume else piece[at, 0]
            out[U(query), U(row * cols + piece[at, -1])] = True


def mark_paths(job: PathMasks) -> bool:
    """Do the job, with no copy of the paths on the way."""
    first, grid = 0, job.queries.grid
    shape, out = (1, *grid.shape)[-3:], job.out.reshape(-1, grid.cells)
    for piece in job.queries.pieces():
        _mark(job.queries.table, first, np.require(piece, np.int32, ("C", "W")), shape, out)
        first += len(piece)
    return True
