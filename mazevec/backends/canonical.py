"""Canonical moves: the pruning rule of jump point search (Harabor and Grastien, 2011).

Open ground has many equally short paths. The canonical one takes its diagonals as early as it can.
So after a straight move only the same move is needed, and after a diagonal only that and its two
parts. Those are the *natural* moves. A wall can *force* others, since it blocks the shorter way:

    .  .  .         #  f  f         p is the cell before, x the cell now, n a natural move,
    p  x  n         p  x  n         and f one that is forced where diagonals avoid corners
    .  .  .         .  .  .

The table is worked out from that definition, so it serves every corner rule. It holds for a
diagonal of any length above 1 and below 2.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from mazevec.model.movement import Move, Movement, list_moves

AT_START = 8  # in place of the move by which a cell was entered


@functools.cache
def tabulate_successors(corners: str) -> NDArray[np.uint8]:
    """Return the moves worth making, as bits, by the move before and the set of open neighbours.

    >>> right, all_open, wall_up_left = 3, 0b11111111, 0b11101111
    >>> table = tabulate_successors("avoid")
    >>> f"{table[right, all_open]:08b}", f"{table[right, wall_up_left]:08b}"  # R; and U, UR too
    ('00001000', '00101001')
    """
    moves = list_moves(Movement("euclidean", corners=corners), 2)  # type: ignore[arg-type]
    ring = [move.delta for move in moves]
    is_open = {delta: np.arange(256) >> bit & 1 for bit, delta in enumerate(ring)}
    is_open[0, 0] = np.ones(256, np.int64)

    def length(cell: tuple[int, ...], move: Move) -> NDArray[np.float64]:
        """Return the move's length in each of the 256 neighbourhoods, or inf. A diagonal is 1.5."""
        target, *beside = (
            is_open[cell[0] + down, cell[1] + right] for down, right in (move.delta, *move.beside)
        )
        allowed = (target == 1) & (np.sum(beside, axis=0) >= move.needed)
        return np.where(allowed, 1.5 if all(move.delta) else 1, np.inf)

    around = np.where(np.eye(8), 0, np.inf)[:, :, None].repeat(256, 2)  # not through the middle
    for a, cell in enumerate(ring):
        for move in moves:
            if (near := (cell[0] + move.delta[0], cell[1] + move.delta[1])) in ring:
                around[a, ring.index(near)] = length(cell, move)
    for via in range(8):  # Floyd and Warshall
        around = np.minimum(around, around[:, via, None] + around[None, via])

    onward = np.array([length((0, 0), move) for move in moves])
    wanted = [
        around[ring.index((-down, -right))] >= onward + 1.5
        if down and right
        else around[ring.index((-down, -right))] > onward + 1
        for down, right in ring
    ]
    table = np.array([*wanted, np.ones((8, 256), np.bool_)]) & (onward < np.inf)
    return np.ascontiguousarray(np.packbits(table, axis=1, bitorder="little")[:, 0])
