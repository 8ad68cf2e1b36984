"""Making the table of queries from arrays of ends, in one pass and without the GIL."""

from typing import Any

import numpy as np

from mazevec.backends.numba.jit import inline, kernel
from mazevec.backends.numba.words import open_cells
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY, UNFINISHED, Pairing
from mazevec.model.masks import Bits
from mazevec.model.solution import Path


@inline
def _find_place(cells: Indices, item: int, rows: int, cols: int) -> int:
    at, ndim = min(item, len(cells) - 1), cells.shape[1]
    floor = cells[at, 0] if ndim == 3 else 0
    place: int = (floor * rows + cells[at, ndim - 2]) * cols + cells[at, ndim - 1]
    return place


@kernel
def _fill(
    table: Any,
    bits: Bits,
    sizes: tuple[int, ...],
    layers: Indices,
    starts: Indices,
    goals: Indices,
    standing: Path,
) -> tuple[bool, int]:
    """Return whether no end is on a wall, and how many paths of one cell `standing` got."""
    (cells, rows, cols), clear, stored = sizes, True, 0
    for item in range(len(table)):
        layer, query = layers[item], table[item]
        start, goal = _find_place(starts, item, rows, cols), _find_place(goals, item, rows, cols)
        base = layer * cells
        is_open = (open_cells(bits, base + start, 1) & open_cells(bits, base + goal, 1)) != 0
        query.layer, query.start, query.goal = layer, start, goal
        query.steps = NO_WAY if not is_open else 0 if start == goal else UNFINISHED
        query.expanded = query.path_at = query.cost = 0
        clear &= is_open
        if query.steps == 0 and len(standing):
            for axis in range(starts.shape[1]):
                standing[stored, axis] = starts[min(item, len(starts) - 1), axis]
            query.path_at, stored = stored, stored + 1
    return clear, stored


def pair_up(job: Pairing) -> bool:
    """Do the job, and say whether no end is on a wall."""
    (queries, layers, starts, goals), grid = job, job.queries.grid
    sizes = grid.cells, grid.rows, grid.cols
    standing = np.empty((len(layers) * queries.trace, len(grid.shape)), np.int32)
    clear, stored = _fill(queries.table, grid.bits, sizes, layers, starts, goals, standing)
    if stored:
        queries.store(standing[:stored])
    return clear
