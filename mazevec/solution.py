"""What a search found."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Path: TypeAlias = NDArray[np.int32]

MOVES = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


@dataclass(frozen=True, slots=True, eq=False)
class Solution:
    """The answer for one maze.

    Attributes:
        steps: The number of moves, or -1 if there is no way. None only where `error` is set.
        path: The `steps + 1` cells from start to goal, one (row, col) a row. None if no path was
            asked for or none exists.
        strategy: The name of the strategy that ran.
        expanded: The work done, in that strategy's `expanded_unit`; None if it was not counted.
        source: From `solve_many`: the item's file, or the maze's name.
        index: From `solve_many`: the item's place in its file, or else in the iterable.
        error: From `solve_many`: why this item has no answer.
    """

    steps: int | None
    _: KW_ONLY
    path: Path | None = None
    strategy: str | None = None
    expanded: int | None = None
    source: str | None = None
    index: int | None = None
    error: str | None = None

    @property
    def moves(self) -> str | None:
        """The path as letters U, D, L and R, or None where there is no path."""
        if self.path is None:
            return None
        down, right = np.diff(self.path, axis=0).T
        return str(np.frombuffer(b"UL?RD", np.uint8)[2 * down + right + 2].tobytes(), "ascii")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Solution):
            return NotImplemented
        names = (field.name for field in fields(self))
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)
