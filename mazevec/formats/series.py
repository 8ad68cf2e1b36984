"""Many mazes in arrays, which a batch can cut into ranges and solve with no object per maze."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.formats.stream import Fault
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze, maze_on


class Bulk(NamedTuple):
    """Queries, one row of `ends` each (start, then goal), on one grid or on a layer each."""

    grid: Grid
    stacked: bool
    ends: NDArray[np.int64]


class Series(ABC):
    """A stack of grids, or queries on one map."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def cut(self, begin: int, end: int) -> Self:
        """Return a range of it, which is cheap to send to another process."""

    @property
    @abstractmethod
    def grid_cells(self) -> int:
        """The cells of one grid."""

    @abstractmethod
    def bulk(self) -> Bulk | None:
        """Return all of it as arrays, with the ends unchecked; None if it must go one by one."""

    @abstractmethod
    def __iter__(self) -> Iterator[Maze | MazeError]: ...


@dataclass(frozen=True, slots=True)
class Queries(Series):
    """Rows of a scenario that share a map."""

    grid: Grid
    ends: NDArray[np.int64]
    lines: NDArray[Any]
    buckets: NDArray[Any]
    name: str

    def __len__(self) -> int:
        return len(self.ends)

    def cut(self, begin: int, end: int) -> Self:
        span = slice(begin, end)
        return replace(
            self, ends=self.ends[span], lines=self.lines[span], buckets=self.buckets[span]
        )

    @property
    def grid_cells(self) -> int:
        return self.grid.cells

    def bulk(self) -> Bulk:
        return Bulk(self.grid, False, self.ends)

    def __iter__(self) -> Iterator[Maze | MazeError]:
        for ends, line in zip(self.ends.tolist(), self.lines.tolist(), strict=True):
            try:
                yield maze_on(self.grid, ends[:2], ends[2:], self.name)
            except MazeError as error:
                yield Fault(str(error), line)
