"""A user's search, with what `compare` should know of it."""

import math
import numbers
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from mazevec.errors import MazeError
from mazevec.model.map import Map


@dataclass(frozen=True, slots=True)
class Search:
    """A function of your own for `compare`, with a preparation step or a promise.

    Attributes:
        function: Takes a maze, and after it what `prepare` returned, if there is a `prepare`. It
            returns cells, moves, None for no way, or a `Solution`.
        prepare: Takes a `Map`. It runs once a map, and is measured apart from the queries.
        bound: The promise that a way costs at most this many times the least. 1 promises the
            optimum, and inf nothing. A dearer way is `wrong`.

    >>> from mazevec import compare, parse
    >>> detour = Search(lambda maze: "DRRU", bound=1.5)
    >>> compare([parse("S.G\\n...")], {"detour": detour})[0].note
    'it says 4 steps, but the fewest is 2, and its bound is 1.5 times that'
    """

    function: Callable[..., Any]
    _: KW_ONLY
    prepare: Callable[[Map], Any] | None = None
    bound: float = math.inf

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise MazeError(f"a Search needs a function, not {self.function!r}")
        if not (self.prepare is None or callable(self.prepare)):
            raise MazeError(f"prepare must be a function of a Map, not {self.prepare!r}")
        if not (isinstance(self.bound, numbers.Real) and float(self.bound) >= 1):
            raise MazeError(f"bound is a factor from 1 to inf, not {self.bound!r}")
