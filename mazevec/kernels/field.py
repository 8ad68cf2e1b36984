"""Distance fields: one wave that spreads until nothing is left, writing its stamps as it goes."""

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.jit import inline, kernel
from mazevec.kernels.spread import (
    HALF,
    QUEUE_SIZE,
    Cells,
    dash,
    flatten,
    make_room,
    open_box,
    padded_width,
    spread,
)
from mazevec.kernels.words import ONE, ZERO, U, Word
from mazevec.model.masks import Bits

_TURN = U(1024)


@inline
def _copy_out(trail: NDArray[np.uint32], at: Word, distances: NDArray[np.int32]) -> None:
    for col in range(len(distances)):
        stamp = trail[at + U(col)]
        distances[col] = stamp >> 2 if stamp else -1
        trail[at + U(col)] = 0


@kernel
def fill(
    cells: Cells,
    trail: NDArray[np.uint32],
    bits: Bits,
    stride: int,
    sources: NDArray[np.int64],
    out: NDArray[np.int32],
) -> None:
    """Fill each layer k of `out` from the grid at bit k * `stride`. Both scratch arrays start as 0.

    `sources` are open cells, as sorted positions in the flattened `out`. A single layer may lie
    at the front of `trail`, since each row is copied to a place before its own.
    """
    layers, rows, cols = out.shape
    width, first = U(padded_width(cols)), 0
    queue = np.empty(QUEUE_SIZE, np.uint64)
    for layer in range(layers):
        if layer and stride:
            cells[:] = 0
        open_box(cells, bits, layer * stride, cols, (0, rows, 0, cols))
        head = tail = ZERO
        while first < len(sources) and sources[first] < (layer + 1) * rows * cols:
            place = sources[first] - layer * rows * cols
            at = flatten(place // cols, place % cols, cols)
            queue, head, tail = make_room(queue, head, tail, ONE)
            queue[tail], cells[at] = at + (ONE << HALF), 0
            tail += ONE
            first += 1
        while head < tail:
            queue, head, tail = make_room(queue, head, tail, _TURN)
            if tail - head == ONE:
                queue[head] = dash(cells, trail, queue[head], width)
            head, tail, _ = spread(cells, trail, queue, head, tail, _TURN, width)
        for row in range(rows):
            _copy_out(trail, flatten(row, 0, cols), out[layer, row])
