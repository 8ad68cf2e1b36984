"""The moves of any movement, as a table for the kernels that take one."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import lay_out
from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.words import U, Word, count_bits
from mazevec.model.grid import Grid
from mazevec.model.movement import Movement, list_moves

_MOVE = np.dtype(
    [
        ("offset", np.uint64),  # a negative one wraps round, and so does the sum
        ("length", np.float64),
        ("beside", np.uint64),  # a bit for each move that ends on a cell beside this one
        ("needed", np.uint64),
    ],
    align=True,
)


def tabulate(grid: Grid) -> NDArray[Any]:
    """Return a record for each of a grid's moves."""
    return _tabulate(grid.movement, grid.shape, grid.scale)


@functools.lru_cache(256)
def _tabulate(movement: Movement, shape: tuple[int, ...], scale: int) -> NDArray[Any]:
    layout, moves = lay_out(shape), list_moves(movement, len(shape))
    bits = {move.delta: 1 << number for number, move in enumerate(moves)}
    records = [
        (
            layout.offset(move.delta) % 2**64,
            move.scaled_length(scale),
            sum(bits[delta] for delta in move.beside),
            move.needed,
        )
        for move in moves
    ]
    return np.array(records, _MOVE)


@inline
def first_eight(moves: Any) -> tuple[Word, ...]:
    """Return eight offsets, the last ones repeated if need be."""
    last = len(moves) - 1
    return (
        moves[0].offset,
        moves[1].offset,
        moves[2].offset,
        moves[3].offset,
        moves[min(4, last)].offset,
        moves[min(5, last)].offset,
        moves[min(6, last)].offset,
        moves[min(7, last)].offset,
    )


@inline
def offset_of(moves: Any, eight: tuple[Word, ...], number: int, unrolled: bool) -> Word:
    """Return a move's offset: from a register in a loop of constant length, else from memory."""
    return eight[number] if unrolled else moves[number].offset


@inline
def minds_corners(moves: Any) -> bool:
    return bool(moves[len(moves) - 1].needed)


@inline
def passes(move: Any, around: Word) -> bool:
    """Say whether the corners allow a move, given a bit for each open neighbour.

    The cells beside a move come before it in the table, so one loop can gather the bits as it goes.
    """
    return bool(U(count_bits(around & move.beside)) >= move.needed)
