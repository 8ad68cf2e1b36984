"""Distance fields on many small grids: all the `lanes` start together, and flood to the end.

A source counts 1, which leaves 0 to mean "unreached".
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, kernel
from mazevec.backends.numba.lanes import (
    BEFORE,
    DIGITS,
    REACHED,
    ROW,
    Lanes,
    add_source,
    dilate,
    find_moving,
    find_patience,
    load,
    make_lanes,
)
from mazevec.backends.numba.vectors import repeat, store_front, to_flags, where, widen
from mazevec.backends.numba.words import ALL, ZERO, U, count_bits, signed
from mazevec.model.ends import Indices
from mazevec.model.jobs import Fields
from mazevec.model.masks import Bits

_RUN = 16  # cells that are spelled out at once
_LOOK = 4  # steps between looks at whether every wave is done


@helper
def _set(board: NDArray[np.uint64], word: np.uint64) -> None:
    for at in range(len(board)):
        board[at] = word


@helper
def _flood(lanes: Lanes, limit: int) -> tuple[int, int]:
    """Spread until no wave moves, or for `limit` steps. Return the count, and its digits."""
    count, digits, source, target = 1, 1, signed(REACHED), signed(BEFORE)
    _set(lanes.boards[DIGITS], ALL)
    while count <= limit:
        count += 1
        if count >> digits:
            _set(lanes.boards[DIGITS + digits], ZERO)
            digits += 1
        dilate(lanes, source, target, DIGITS + count_bits((count & -count) - 1))
        source, target = target, source
        if count % _LOOK == 1 and not find_moving(lanes):
            break
    for at in range(0 if source == REACHED else lanes.boards.shape[1]):
        lanes.boards[REACHED, at] = lanes.boards[BEFORE, at]
    return count, digits


@helper
def _decode(lanes: Lanes, digits: int) -> None:
    """Turn the Gray code into binary, and the counts of unreached cells into 0."""
    reached, top = lanes.boards[REACHED], lanes.boards[DIGITS + digits - 1]
    for at in range(len(reached)):
        top[at] &= reached[at]
    for digit in range(digits - 1, 0, -1):
        higher, lower = lanes.boards[DIGITS + digit], lanes.boards[DIGITS + digit - 1]
        for at in range(len(reached)):
            lower[at] = lower[at] & reached[at] ^ higher[at]


@helper
def _copy_out(lanes: Lanes, lane: int, digits: int, out: NDArray[np.int32]) -> None:
    """Write a field to the front of `out`. A run may pass its row's end, which the next mends."""
    pieces, none = lanes.boards.view(np.uint16), repeat(np.int16(0), _RUN)
    for row in range(lanes.rows):
        for run in range((lanes.cols + _RUN - 1) // _RUN):
            counts, at = none, U((((row + 1) * ROW * 64 + lane * lanes.width) >> 4) + run)
            for k in range(digits):
                cells = to_flags(pieces[U(DIGITS + digits - 1 - k), at], _RUN)
                counts = counts + counts - where(cells, none - 1, 0)
            store_front(out, row * lanes.cols + run * _RUN, widen(counts - 1, np.int32))


@kernel
def _fill(
    fields: Any,
    bits: Bits,
    layers: Indices,
    sources: Indices,
    out: NDArray[np.int32],
    limit: int,
    patience: int,
) -> bool:
    """Do the work of `Fields`, unless the floods take more than `patience` steps on average."""
    lanes = Lanes(*fields)
    cells, source, credit = lanes.rows * lanes.cols, 0, 0
    for first in range(0, len(layers), lanes.lanes):
        if credit < 0:
            return False
        _set(lanes.boards[REACHED], ZERO)
        used = min(lanes.lanes, len(layers) - first)
        for lane in range(used):
            load(lanes, lane, bits, layers[first + lane])
            while source < len(sources) and sources[source] < (first + lane + 1) * cells:
                add_source(lanes, lane, sources[source] - (first + lane) * cells)
                source += 1
        count, digits = _flood(lanes, limit)
        credit += patience - count
        _decode(lanes, digits)
        for lane in range(used):
            _copy_out(lanes, lane, digits, out[(first + lane) * cells :])
    return True


def fill(fields: Fields) -> bool:
    """Fill every field, but give up, if it may, where the ways are very long."""
    grid, out = fields.grid, fields.room().reshape(-1)
    limit = int(min(fields.limit, grid.cells))
    patience = find_patience(grid, fields.may_give_up) + 1  # a count is one more than its steps
    lanes = make_lanes(grid, (grid.cells + 2).bit_length())
    return _fill(tuple(lanes), grid.bits, fields.layers, fields.sources, out, limit, patience)
