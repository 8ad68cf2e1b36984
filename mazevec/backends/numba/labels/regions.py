"""Regions, by flooding from each open cell that no earlier flood has reached."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, index_of, lay_out
from mazevec.backends.numba.jit import inline, kernel
from mazevec.backends.numba.spread import Cells, make_cells, open_box
from mazevec.backends.numba.words import ONE, ZERO, U, Word
from mazevec.model.ends import Indices
from mazevec.model.labels import Regions
from mazevec.model.masks import Bits


@inline
def _push(cells: Cells, queue: Any, tail: Word, at: Word, offsets: Indices) -> Word:
    """Write four neighbours, and keep those that are open by moving the tail, with no branch."""
    a, b, c, d = at + U(offsets[0]), at + U(offsets[1]), at + U(offsets[2]), at + U(offsets[3])
    past_a = tail + U(cells[a])  # all four loads come first: a store would make them wait
    past_b = past_a + U(cells[b])
    past_c = past_b + U(cells[c])
    past_d = past_c + U(cells[d])
    cells[a] = cells[b] = cells[c] = cells[d] = 0
    queue[tail], queue[past_a], queue[past_b], queue[past_c] = a, b, c, d
    return past_d


@kernel
def _flood_all(
    layout: Layout,
    cells: Cells,
    offsets: Indices,
    bits: Bits,
    layers: Indices,
    out: NDArray[np.int32],
    members: NDArray[np.int32],
    firsts: Indices,
    owners: Indices,
) -> int:
    """Fill `out` if it is not empty, and otherwise the lists. Return the number of regions."""
    count = layout.floors * layout.rows * layout.cols
    indices, places = np.empty(count, np.uint32), np.empty(layout.size, np.int32)
    for place in range(count):
        indices[place] = index_of(layout, place)
        places[indices[place]] = place
    queue, regions, listed = np.empty(count + 1, np.uint32), 0, ZERO
    for item in range(len(layers)):
        open_box(cells, layout, bits, layers[item], (0, layout.rows, 0, layout.cols))
        head, tail, number = ZERO, ZERO, 0
        for seed in indices:
            if not cells[seed]:
                continue
            if not len(out):
                firsts[regions], owners[regions] = listed + tail, item
            queue[tail], cells[seed] = seed, 0
            regions, number, tail = regions + 1, number + 1, tail + ONE
            while head < tail:
                at = U(queue[head])
                if len(out):
                    out[U(item), U(places[at])] = number
                else:
                    members[listed + head] = places[at]
                head += ONE
                for k in range(len(offsets)):
                    tail = _push(cells, queue, tail, at, offsets[k])
        listed += tail
    firsts[0 if len(out) else regions] = listed
    return regions


def find(regions: Regions) -> bool:
    """Number or list every region."""
    grid, layers, layout = regions.grid, regions.layers, lay_out(regions.grid.shape)
    moves = [layout.offset(move.delta) for move in regions.joining_moves()]
    offsets = np.reshape(moves + [0] * (-len(moves) % 4), (-1, 4))  # a cell itself is closed
    out = np.empty(0, np.int32) if regions.out is None else regions.out
    listing = 0 if len(out) else len(layers)
    most = listing * ((grid.cells + 1) // 2)  # a chessboard has the most regions
    members = np.empty(listing * grid.cells, np.int32)
    firsts, owners = np.empty(most + 1, np.int64), np.empty(most, np.int64)
    room = out.reshape(-1, grid.cells), members, firsts, owners
    count = _flood_all(layout, make_cells(layout), offsets, grid.bits, layers, *room)
    if regions.out is None:
        regions.members, regions.firsts = members[: firsts[count]], firsts[: count + 1]
        regions.owners = owners[:count]
    return True
