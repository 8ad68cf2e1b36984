"""Distances between two lists of cells: by a kernel of their own, or picked out of fields."""

import numpy as np

from mazevec.model.ends import is_on_wall
from mazevec.model.jobs import Fields
from mazevec.model.labels import Matrices
from mazevec.planning.backends import can_compile
from mazevec.planning.bulk import is_dense
from mazevec.planning.fields import fill_fields
from mazevec.planning.plan import run_kernel
from mazevec.threads import ranges

_RANGE_CELLS = 1 << 20  # of fields at a time


def fill_matrices(matrices: Matrices) -> None:
    """Do the job."""
    grid, layers, sources, targets, out = matrices
    wide = grid.cols >= 32 and not is_dense(grid.rules, grid.shape, sources.size)  # fills its words
    suits = grid.rules.classic and wide and can_compile()
    if suits and run_kernel("outward", matrices, compile=True):
        return
    rows, places = out.reshape(sources.size, -1), sources.reshape(-1)
    for span in ranges(len(rows), _RANGE_CELLS // grid.cells):
        items = np.arange(span.start, span.stop) // sources.shape[1]
        bases, walled = (
            np.arange(len(items)) * grid.cells,
            is_on_wall(grid, layers[items], places[span]),
        )
        fields = fill_fields(Fields(grid, layers[items], (bases + places[span])[~walled]))
        rows[span] = fields.take(bases[:, None] + targets[items])
