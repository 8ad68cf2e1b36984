"""A user's search, with what `compare` needs to know about it."""

import math
import numbers
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from mazevec.comparison.astar import AStar
from mazevec.errors import MazeError
from mazevec.model.map import Map
from mazevec.model.pickling import may_gain_fields


@may_gain_fields
@dataclass(frozen=True, slots=True)
class Search:
    """A function of your own for `compare`, with a preparation step or a bound.

    Attributes:
        function: Takes a maze, and after it what `prepare` returned, if there is a `prepare`. It
            returns cells, turning points, moves, None for no path, or a `Solution`.
        prepare: Takes a `Map`. It runs once per map, and is measured apart from the queries. It
            also runs on the small map that the search warms up on.
        bound: The promise that a path costs at most this many times the least. 1 promises the
            optimum, and inf promises nothing. A more expensive path is `wrong`.
        compiled: Whether it runs as machine code, which tables and charts mark. If it does, its
            memory is left blank, except for what `kept` gives.
        unit: What its `Solution.expanded` counts, such as "cells". Without this, its work is shown
            with an unknown unit.
        kept: Takes what `prepare` returned, and gives the bytes that it keeps. This is for memory
            that Python cannot see, such as a C library's tables.

    >>> from mazevec import compare, parse
    >>> detour = Search(lambda maze: "DRRU", bound=1.5)
    >>> compare([parse("S.G\\n...")], {"detour": detour})[0].note
    'it says 4 steps, but the fewest is 2, and its bound is 1.5 times that'
    """

    function: Callable[..., Any]
    _: KW_ONLY
    prepare: Callable[[Map], Any] | None = None
    bound: float = math.inf
    compiled: bool | None = None
    unit: str | None = None
    kept: Callable[[Any], int] | None = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise MazeError(f"a Search needs a function, not {self.function!r}")
        if not (self.prepare is None or callable(self.prepare)):
            raise MazeError(f"prepare must be a function of a Map, not {self.prepare!r}")
        if not (isinstance(self.bound, numbers.Real) and float(self.bound) >= 1):
            raise MazeError(f"bound is a factor from 1 to inf, not {self.bound!r}")
        if not isinstance(self.compiled, bool | None):
            raise MazeError(f"compiled must be True, False or None, not {self.compiled!r}")
        if not (self.unit is None or (isinstance(self.unit, str) and self.unit.strip())):
            raise MazeError(f"unit must name what is counted, such as 'cells', not {self.unit!r}")
        if not (self.kept is None or callable(self.kept)):
            raise MazeError(f"kept must be a function of what prepare returns, not {self.kept!r}")
        if self.kept and not self.prepare:
            raise MazeError("kept measures what prepare returns, so it needs a prepare")

    @classmethod
    def astar(
        cls,
        heuristic: Callable[..., float],
        *,
        prepare: Callable[[Map], Any] | None = None,
        bound: float = 1,
    ) -> Self:
        """Return plain Python A* under your heuristic, breaking ties as `astar` does.

        It calls `heuristic(cell, goal)`, or with a `prepare`, `heuristic(cell, goal, prepared)`,
        which must return a cost of 0 or more, or inf for no path. Sums that are equal within
        rounding count as a tie. A cell is reopened when a cheaper path reaches it.
        """
        if not callable(heuristic):
            raise MazeError(f"a heuristic is a function of a cell and the goal, not {heuristic!r}")
        return cls(AStar(heuristic), prepare=prepare, bound=bound, compiled=False, unit="cells")
