"""Canonical moves: the pruning rule of jump point search (Harabor and Grastien, 2011).

Open terrain has many equally short paths. The canonical one takes its diagonals as early as it can.
So after a straight move only the same move is needed, and after a diagonal only that diagonal and
its two straight parts. Those are the *natural* moves. A wall can *force* other moves, because it
blocks the path that would have made them unnecessary:

    .  .  .         #  f  f         p is the previous cell, x the current one, n a natural move,
    p  x  n         p  x  n         and f one that is forced where diagonals avoid corners
    .  .  .         .  .  .

The table is computed from that definition, so it supports every corner rule. It holds for a
diagonal of any length above 1 and below 2.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from mazevec.model.movement import Move, Movement, list_moves

AT_START = 8  # stands for the move by which a cell was entered, where there was none

_PATTERNS = 256  # each of a cell's eight neighbours is open or a wall
_DIAGONAL = 1.5  # a length that adds up exactly


@functools.cache
def tabulate_successors(corners: str) -> NDArray[np.uint8]:
    """Return the moves worth making, as bits, by the previous move and the open neighbours.

    >>> right, all_open, wall_up_left = 3, 0b11111111, 0b11101111
    >>> table = tabulate_successors("avoid")
    >>> f"{table[right, all_open]:08b}", f"{table[right, wall_up_left]:08b}"  # R; and U, UR too
    ('00001000', '00101001')
    """
    moves = list_moves(Movement("euclidean", corners=corners), 2)  # type: ignore[arg-type]
    neighbours = [move.delta for move in moves]
    is_open = {delta: (np.arange(_PATTERNS) >> bit) & 1 for bit, delta in enumerate(neighbours)}
    is_open[0, 0] = np.ones(_PATTERNS, np.int64)

    def length(cell: tuple[int, ...], move: Move) -> NDArray[np.float64]:
        """Return the move's length in each pattern of walls, or inf where it is not allowed."""
        target, *beside = (
            is_open[cell[0] + down, cell[1] + right] for down, right in (move.delta, *move.beside)
        )
        allowed = (target == 1) & (np.sum(beside, axis=0) >= move.needed)
        return np.where(allowed, _DIAGONAL if all(move.delta) else 1, np.inf)

    # The distance from each neighbour to each other one, without passing through the middle cell.
    bypass = np.where(np.eye(8), 0, np.inf)[:, :, None].repeat(_PATTERNS, 2)
    for number, cell in enumerate(neighbours):
        for move in moves:
            target = (cell[0] + move.delta[0], cell[1] + move.delta[1])
            if target in neighbours:
                bypass[number, neighbours.index(target)] = length(cell, move)
    for via in range(8):  # the Floyd-Warshall algorithm
        bypass = np.minimum(bypass, bypass[:, via, None] + bypass[None, via])

    # A move is needed if the previous cell has no better path to its target. A tie counts as
    # better after a straight move, but not after a diagonal: that is what puts diagonals first.
    from_middle = np.array([length((0, 0), move) for move in moves])
    needed = []
    for down, right in neighbours:
        from_previous = bypass[neighbours.index((-down, -right))]
        if down and right:
            needed.append(from_previous >= from_middle + _DIAGONAL)
        else:
            needed.append(from_previous > from_middle + 1)
    needed.append(np.ones((8, _PATTERNS), np.bool_))  # the row for `AT_START`
    table = np.array(needed) & (from_middle < np.inf)
    return np.ascontiguousarray(np.packbits(table, axis=1, bitorder="little")[:, 0])
