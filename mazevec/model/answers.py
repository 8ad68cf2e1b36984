"""What the array calls return where one array is not enough."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.model.pickling import may_gain_fields
from mazevec.model.solution import Path


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Paths:
    """What `find_paths` returns: K paths, stored one after another.

    `paths[k]` is a view of one path's cells, from start to goal. It is empty if there is no path.

    Attributes:
        steps: int64 (K,): the moves in each path, or -1 if there is none.
        cost: float64 (K,): what each path costs, or inf.
        cells: int32 (N, ndim): the cells of all the paths.
        offsets: int64 (K + 1,): path k is `cells[offsets[k] : offsets[k + 1]]`.
    """

    steps: NDArray[np.int64]
    cost: NDArray[np.float64]
    cells: Path
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Path:
        try:
            at = operator.index(index)
        except TypeError:
            raise TypeError(
                f"Paths takes one integer as an index, not {type(index).__name__}; for several, "
                "make a list such as [paths[k] for k in np.flatnonzero(paths.steps >= 0)]"
            ) from None
        if not -len(self) <= at < len(self):
            raise IndexError(f"there is no path {at} among {len(self)}")
        at %= len(self)
        return self.cells[self.offsets[at] : self.offsets[at + 1]]

    def __iter__(self) -> Iterator[Path]:
        return map(self.__getitem__, range(len(self)))


def join_paths(parts: list[Paths], ndim: int) -> Paths:
    """Concatenate the paths that the parts of a call found."""
    if len(parts) == 1:
        return parts[0]
    steps = np.concatenate([np.empty(0, np.int64), *(part.steps for part in parts)])
    cost = np.concatenate([np.empty(0), *(part.cost for part in parts)])
    cells = np.concatenate([np.empty((0, ndim), np.int32), *(part.cells for part in parts)])
    return Paths(steps=steps, cost=cost, cells=cells, offsets=np.append(0, (steps + 1).cumsum()))


class Mazes(NamedTuple):
    """What `generate_stack` returns: a named tuple, in the order that the array calls take.

    Attributes:
        walls: bool (B, H, W): true is a wall.
        start, goal: int64 (B, 2): each grid's endpoints.
    """

    walls: NDArray[np.bool_]
    start: NDArray[np.int64]
    goal: NDArray[np.int64]


@may_gain_fields
@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Verdicts:
    """What `check_masks` returns: bools for one mask, and otherwise boolean arrays (K,).

    Attributes:
        valid: The mask covers no wall, and allowed moves within it lead from start to goal.
        optimal: It holds the cells of one best path, and no others.
        correct: It is optimal; or there is no path, and it marks at most those endpoints that are
            single cells. This is the score for a model. It is None in a pickle that does not hold
            it.
    """

    valid: Any
    optimal: Any
    correct: Any = None

    def __bool__(self) -> bool:
        """It is true in a condition if one mask is valid. As with arrays, several are ambiguous."""
        return bool(self.valid)
