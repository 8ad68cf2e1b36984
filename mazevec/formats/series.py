"""The readers' interface: each takes a `Source`, and yields its mazes as one `Series` or more.

A batch can cut a series into ranges for its workers, and solve each range with one array call.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

from mazevec.errors import MazeError
from mazevec.formats.errors import locate
from mazevec.formats.legend import Legend, make_legend
from mazevec.formats.options import Options
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices
from mazevec.model.faces import NO_FACES, Crossing, Faces
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze

# Given a grid, a start and some goals, this returns the goal that is cheapest to reach.
FindNearest: TypeAlias = Callable[[Grid, Cell | str, Indices], Cell]


@dataclass
class Source:
    """One input: how to read it, and what its reader reports besides the mazes."""

    name: str
    options: Options
    find_nearest: FindNearest  # passed in, because this package may not import the searches
    needs_endpoints: bool = True
    needs_start: bool = True  # if false, a `Bulk` has -1 for a start that is not given
    path: str = ""  # empty unless the input is a file
    notes: list[str] = field(default_factory=list)  # warnings for the user
    applied: set[str] = field(default_factory=set)  # the options that had a meaning for this input
    done: float = 1.0  # the fraction of it that has been read
    _noted: set[str] = field(default_factory=set, init=False)

    @property
    def folder(self) -> str:
        """Where to look for the files that this one names."""
        return os.path.dirname(self.path)

    @property
    def legend(self) -> Legend:
        return make_legend(bool(self.options.as_costs), *self.options.symbols)

    @property
    def lacks_endpoints(self) -> bool:
        """Whether an endpoint is needed that no option gives, so that the file must."""
        lacks_start = self.needs_start and self.options.start is None
        return self.needs_endpoints and (lacks_start or self.options.goal is None)

    def note(self, text: str) -> None:
        """Add a note, but only once, however many of the file's mazes it applies to."""
        if text not in self._noted:
            self._noted.add(text)
            self.notes.append(f"{self.name}: {text}" if self.name else text)

    def failure(self, error: BaseException, line: int | None = None) -> "Series":
        """Return a series that holds only this error, with the file's name added."""
        return Single(locate(error, self.name, line))

    def attempt(
        self, read: Callable[..., "Series"], *arguments: Any, line: int | None = None
    ) -> "Series":
        """Return `read(*arguments)`, or its error as a series, so that later mazes are not lost."""
        try:
            return read(*arguments)
        except MazeError as error:
            return self.failure(error, line)


class Bulk(NamedTuple):
    """Some mazes of a series, as arrays. Their endpoints have not been checked."""

    rows: Indices  # the index of each maze in the series
    grid: Grid  # one grid for all, or a stack with a layer for each
    endpoints: Indices  # for each maze, the coordinates of its start and then of its goal


class Series(ABC):
    """A sequence of mazes. An invalid one is replaced by a `MazeError` that names file and line.

    If an endpoint is a face, it yields a `Crossing` in place of each `Maze`.
    """

    grid_cells = 0  # the number of cells in its largest grid
    is_bulk = False  # whether it is a stack or a scenario, whose mazes are solved together
    shares_maps = False  # whether its mazes are queries on a few maps, instead of a grid each

    @property
    def faces(self) -> Faces:
        """Which endpoints are faces. In a `Bulk`, their coordinates mean nothing."""
        return NO_FACES

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Maze | Crossing | MazeError]: ...

    @abstractmethod
    def cut(self, begin: int, end: int) -> Self:
        """Return a range of the series. It is cheap to send to another process."""

    @abstractmethod
    def maps(self) -> Iterator[Grid]:
        """Yield the grids, ignoring endpoints. Grids of one shape may come as a stack."""

    def bulks(self) -> Iterator[Bulk]:
        """Yield those mazes that can be solved without making a `Maze` for each."""
        return iter(())

    def published(self, at: int) -> tuple[int | None, float | None]:
        """Return the bucket and the path length that a scenario gives for a maze."""
        return None, None


@dataclass(frozen=True)
class Single(Series):
    """A series of one item: an existing `Maze`, or an error in place of one."""

    item: Maze | MazeError

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Maze | MazeError]:
        yield self.item

    def cut(self, begin: int, end: int) -> Self:
        return self

    def maps(self) -> Iterator[Grid]:
        assert isinstance(self.item, MazeError)  # readers use this class only for errors
        raise self.item
