"""What `flow_field` returns."""

import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.endpoints import check_cells, to_flat_indices
from mazevec.model.solution import Path


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Flow:
    """What `flow_field` returns: three arrays shaped like the walls. `flow[b]` is that of grid b.

    Attributes:
        cost: float64: the cost from each cell to its nearest goal, or inf for no path.
        goal: int32: which goal that is, as its row in `goals` or its label; -1 for no path.
        move: int8: the first move, as a row of `moves`; -1 on a goal, or for no path.
        moves: int32 (M, ndim): what each move adds to a cell, in the order of `best_moves`.
    """

    cost: NDArray[np.float64]
    goal: NDArray[np.int32]
    move: NDArray[np.int8]
    moves: NDArray[np.int32]

    def __getitem__(self, index: int) -> "Flow":
        if self.move.ndim == self.moves.shape[1]:
            raise TypeError("this is the flow of one grid; index its cost, goal or move")
        at = operator.index(index)
        return Flow(cost=self.cost[at], goal=self.goal[at], move=self.move[at], moves=self.moves)

    def path(self, cell: ArrayLike) -> Path | None:
        """Return the path from a cell to its goal, or None if there is none. It does not search."""
        shape = self.move.shape
        if len(shape) != self.moves.shape[1]:
            raise MazeError("this is the flow of a stack; choose a grid, as in flow[0].path(cell)")
        start = to_flat_indices(check_cells(cell, "cell", shape, None), shape)
        if start.ndim:
            raise MazeError(f"path takes one cell, not {len(start)}")
        if self.goal.flat[start] < 0:
            return None
        indices = follow_moves(self.move, self.moves, int(start))
        return np.stack(np.unravel_index(indices, shape), 1, dtype=np.int32)


def follow_moves(move: NDArray[np.int8], moves: NDArray[np.int32], start: int) -> list[int]:
    """Follow one grid's moves from a flat index until they end, and return the indices visited."""
    floors, rows, cols = (1, *move.shape)[-3:]
    deltas = [(0, *delta)[-3:] for delta in moves.tolist()]
    move_at = np.ravel(move).data
    floor, row, col = map(int, np.unravel_index(start, (floors, rows, cols)))
    visited = [start]
    for _ in range(move.size):
        number = move_at[visited[-1]]
        if number < 0:
            return visited
        # Only on a periodic axis does a move leave the grid, so every axis may be taken to wrap.
        deeper, down, right = deltas[number]
        floor = (floor + deeper) % floors
        row = (row + down) % rows
        col = (col + right) % cols
        visited.append((floor * rows + row) * cols + col)
    raise MazeError("the moves of this flow go in a circle, so they have been changed")
