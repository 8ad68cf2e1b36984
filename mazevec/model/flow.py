"""What `flow_field` returns."""

import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.endpoints import as_flat_indices
from mazevec.model.solution import Path


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Flow:
    """What `flow_field` returns: three arrays shaped like the walls. `flow[b]` is that of grid b.

    Attributes:
        cost: float64: from each cell to its nearest goal, or inf for no way.
        goal: int32: which one, as its row in `goals` or its label; -1 for no way.
        move: int8: the first move, as a row of `moves`; -1 on a goal, or for no way.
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
        """Return the cells from one to its goal, with no new search, or None if there is no way."""
        shape = self.move.shape
        if len(shape) != self.moves.shape[1]:
            raise MazeError("this is the flow of a stack; choose a grid, as in flow[0].path(cell)")
        if (place := as_flat_indices(cell, "cell", shape, None)).ndim:
            raise MazeError(f"path takes one cell, not {len(place)}")
        if self.goal.flat[place] < 0:
            return None
        places = follow_moves(self.move, self.moves, int(place))
        return np.stack(np.unravel_index(places, shape), 1, dtype=np.int32)


def follow_moves(move: NDArray[np.int8], moves: NDArray[np.int32], place: int) -> list[int]:
    """Return the places from one to where the moves of a grid end."""
    offsets = (moves @ np.cumprod((1, *move.shape[:0:-1]))[::-1]).tolist()
    numbers, places = np.ravel(move).data, [place]
    for _ in range(move.size):
        if (number := numbers[place]) < 0:
            return places
        places.append(place := place + offsets[number])
    raise MazeError("the moves of this flow go in a circle, so they have been changed")
