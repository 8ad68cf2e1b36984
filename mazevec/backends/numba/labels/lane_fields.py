"""Distance fields on many small grids: all the `lanes` start together, and flood to the end.

A source counts 1, which leaves 0 to mean "unreached".
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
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
from mazevec.backends.numba.words import ALL, ZERO, count_bits, signed
from mazevec.model.ends import Indices
from mazevec.model.jobs import Fields
from mazevec.model.masks import Bits

_RUN = 16  # cells that are spelled out at once
_LOOK = 4  # steps between looks at whether every wave is done


def _spell_run(_: Any, out: Any, at: Any, boards: Any, top: Any, pitch: Any, digits: Any) -> Any:
    """Set `out[at : at + 16]` to the counts of 16 cells, less 1.

    `boards` is read in pieces of 16 bits. Piece `top` has the highest binary digit of each cell,
    and the next digit is `pitch` pieces before. No loop that Numba compiles comes near this speed.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags, shorts, ints = (ir.VectorType(ir.IntType(size), _RUN) for size in (1, 16, 32))
        target, source = (
            context.make_array(signature.args[k])(context, builder, args[k]).data for k in (0, 2)
        )
        pieces = builder.bitcast(source, ir.IntType(_RUN).as_pointer())
        counts = cgutils.alloca_once_value(builder, shorts([0] * _RUN))
        with cgutils.for_range(builder, args[5]) as loop:
            index = builder.sub(args[3], builder.mul(loop.index, args[4]))
            piece = builder.bitcast(builder.load(builder.gep(pieces, [index])), flags)
            doubled = builder.shl(builder.load(counts), shorts([1] * _RUN))
            builder.store(builder.sub(doubled, builder.sext(piece, shorts)), counts)
        steps = builder.sext(builder.sub(builder.load(counts), shorts([1] * _RUN)), ints)
        builder.store(steps, builder.bitcast(builder.gep(target, [args[1]]), ints.as_pointer()), 4)
        return context.get_dummy_value()

    return types.void(out, types.intp, boards, types.intp, types.intp, types.intp), generate


_spell: Any = intrinsic(_spell_run)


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
def _copy_out(
    lanes: Lanes, lane: int, digits: int, out: NDArray[np.int32], spare: NDArray[np.int32]
) -> None:
    """Write a field to the front of `out`. A run may pass its row's end, which the next mends."""
    pitch = lanes.boards.shape[1] * 64 // _RUN
    first = (DIGITS + digits - 1) * pitch + lane * lanes.width // _RUN
    for row in range(lanes.rows):
        for run in range((lanes.cols + _RUN - 1) // _RUN):
            at, top = row * lanes.cols + run * _RUN, first + (row + 1) * ROW * 64 // _RUN + run
            if at + _RUN <= len(out):
                _spell(out, at, lanes.boards, top, pitch, digits)
            else:
                _spell(spare, 0, lanes.boards, top, pitch, digits)
                for k in range(len(out) - at):
                    out[at + k] = spare[k]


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
    cells, spare, source, credit = lanes.rows * lanes.cols, np.empty(_RUN, np.int32), 0, 0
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
            _copy_out(lanes, lane, digits, out[(first + lane) * cells :], spare)
    return True


def fill(fields: Fields) -> bool:
    """Fill every field, but give up, if it may, where the ways are very long."""
    grid, out = fields.grid, fields.room().reshape(-1)
    limit = int(min(fields.limit, grid.cells))
    patience = find_patience(grid, fields.may_give_up) + 1  # a count is one more than its steps
    lanes = make_lanes(grid, (grid.cells + 2).bit_length())
    return _fill(tuple(lanes), grid.bits, fields.layers, fields.sources, out, limit, patience)
