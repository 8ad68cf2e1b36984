"""Distance fields: one wave that spreads until nothing is left, writing its stamps as it goes."""

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, index_at, index_of, lay_out
from mazevec.backends.numba.jit import inline, kernel
from mazevec.backends.numba.spread import (
    HALF,
    QUEUE_SIZE,
    Cells,
    distance_of,
    follow_corridor,
    make_cells,
    make_room,
    open_box,
    spread,
)
from mazevec.backends.numba.words import ONE, ZERO, U, Word
from mazevec.model.ends import Indices
from mazevec.model.jobs import Fields
from mazevec.model.masks import Bits

_TURN = U(1024)


@inline
def _copy_out(
    stamps: NDArray[np.uint32], at: Word, distances: NDArray[np.int32], limit: int
) -> None:
    last = np.uint32(4 * limit + 1)
    for col in range(len(distances)):
        stamp = stamps[at + U(col)]
        distances[col] = stamp >> 2 if np.uint32(stamp - 1) < last else -1  # 0 wraps round
        stamps[at + U(col)] = 0


@kernel
def _fill(
    layout: Layout,
    cells: Cells,
    stamps: NDArray[np.uint32],
    bits: Bits,
    layers: Indices,
    sources: Indices,
    out: NDArray[np.int32],
    limit: int,
) -> None:
    """Do the work of `Fields`. `cells` and `stamps` start as 0."""
    rows, cols, width, first = layout.rows, layout.cols, U(layout.width), 0
    queue = np.empty(QUEUE_SIZE, np.uint64)
    for field in range(len(layers)):
        if field and layers[field] != layers[field - 1]:
            cells[:] = 0
        open_box(cells, layout, bits, layers[field], (0, rows, 0, cols))
        head = tail = ZERO
        while first < len(sources) and sources[first] < (field + 1) * rows * cols:
            at = U(index_of(layout, sources[first] - field * rows * cols))
            queue, head, tail = make_room(queue, head, tail, ONE)
            queue[tail], cells[at] = at + (ONE << HALF), 0
            tail += ONE
            first += 1
        while head < tail and distance_of(queue[head]) <= limit:
            queue, head, tail = make_room(queue, head, tail, _TURN)
            if tail - head == ONE:
                queue[head] = follow_corridor(cells, stamps, queue[head], width)
            head, tail, _ = spread(cells, stamps, queue, head, tail, _TURN, width)
        for row in range(rows):
            _copy_out(stamps, U(index_at(layout, 0, row, 0)), out[field, row], limit)


def fill(fields: Fields) -> bool:
    """Fill every field.

    If there is one, and no room for it yet, it goes to the front of the stamps' own memory, which
    halves the pages to touch. That is safe: each row moves to a place before its padded one, and
    so overwrites only stamps that were copied already.
    """
    grid, layout = fields.grid, lay_out(fields.grid.shape)
    stamps = np.zeros(layout.size, np.uint32)
    if fields.out is None and len(fields.layers) == 1:
        fields.out = stamps[: grid.cells].view(np.int32).reshape(1, *grid.shape)
    limit, cells = int(min(fields.limit, grid.cells - 1)), make_cells(layout)
    _fill(layout, cells, stamps, grid.bits, fields.layers, fields.sources, fields.room(), limit)
    return True
