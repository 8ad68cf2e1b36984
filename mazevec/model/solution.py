"""What a search found."""

import functools
import math
from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.model.movement import MOVEMENTS, list_moves
from mazevec.model.pickling import may_gain_fields

Path: TypeAlias = NDArray[np.int32]


@may_gain_fields
@dataclass(frozen=True, slots=True, eq=False)
class Solution:
    """The answer for one maze.

    Attributes:
        steps: The number of moves, or -1 if there is no path. None only where `error` is set.
        path: The `steps + 1` cells from start to goal, one a row. None if no path was asked for or
            none exists.
        strategy: The name of the strategy that ran.
        expanded: The work done, in that strategy's `expanded_unit`; None if it was not counted.
        source: From `solve_many`: the item's file, or the maze's name.
        index: From `solve_many`: the item's position in its file, or else in the iterable.
        error: From `solve_many`: why this item has no answer.
        cost: What the path costs, or inf if there is none. If it is left out, each move costs 1.
    """

    steps: int | None
    _: KW_ONLY
    path: Path | None = None
    strategy: str | None = None
    expanded: int | None = None
    source: str | None = None
    index: int | None = None
    error: str | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        if self.cost is None and isinstance(self.steps, int | np.integer):
            object.__setattr__(self, "cost", float(self.steps) if self.steps >= 0 else math.inf)

    @property
    def moves(self) -> str | None:
        """The path as letters, such as `RR(DR)D`, or None where there is no path.

        U, D, L and R are the straight moves, F and B those between floors, and a diagonal is in
        brackets. A jump from one edge to the other is one move across the seam of a periodic map.
        """
        if self.path is None:
            return None
        deltas = np.diff(self.path, axis=0).T
        crosses_seam = np.abs(deltas) > 1  # a periodic axis has at least three cells
        if np.count_nonzero(crosses_seam):
            deltas = np.where(crosses_seam, -np.sign(deltas), deltas)
        codes = functools.reduce(lambda code, delta: 3 * code + delta, deltas)
        letters = _move_names(len(deltas))[codes]
        second_letters = letters.view(np.uint8)[1 :: letters.itemsize]
        if not second_letters.any():  # with no diagonals, there need be no padding to remove
            letters = letters.astype("S1")
        return str(letters.tobytes().replace(b"\0", b""), "ascii")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Solution):
            return NotImplemented
        names = (field.name for field in fields(self))
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)


class _MutableSolution(Solution):
    """A `Solution` that starts empty, and whose fields can be assigned."""

    __slots__ = ()
    __init__ = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


def make_solution(
    steps: int | None,
    path: Path | None,
    strategy: str | None,
    expanded: int | None,
    source: str | None,
    index: int | None,
    error: str | None,
    cost: float | None,
) -> Solution:
    """Return a `Solution`, in a fraction of the time that its constructor takes.

    A frozen dataclass calls `object.__setattr__` for each field, which in all takes longer than the
    search of a small grid. So this fills a mutable subclass, and then changes its class.
    """
    made: Any = _MutableSolution()
    made.steps = steps
    made.path = path
    made.strategy = strategy
    made.expanded = expanded
    made.source = source
    made.index = index
    made.error = error
    made.cost = cost
    made.__class__ = Solution
    return made  # type: ignore[no-any-return]


@functools.cache
def _move_names(ndim: int) -> NDArray[np.bytes_]:
    """Return the name of every move, indexed by its delta read as a number in base 3."""
    names = np.full(3**ndim, b"?", f"S{ndim + 2}")
    for move in list_moves(MOVEMENTS["king"], ndim):
        names[functools.reduce(lambda code, delta: 3 * code + delta, move.delta)] = move.name
    return names
