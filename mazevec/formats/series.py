"""What every reader yields: mazes in a row, which a batch can cut into ranges and solve in bulk."""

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
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze

FindNearest: TypeAlias = Callable[[Grid, Cell, Indices], Cell]  # from a start, among some goals


@dataclass
class Source:
    """One input: how to read it, and what its reader has to say besides the mazes."""

    name: str
    options: Options
    find_nearest: FindNearest  # a search, so it comes from the layers above
    needs_endpoints: bool = True
    needs_start: bool = True  # if not, a bulk has -1 for a start that is not given
    folder: str = ""  # where the files that it names are looked for
    notes: list[str] = field(default_factory=list)
    applied: set[str] = field(default_factory=set)  # the options that had a meaning for it
    done: float = 1.0  # the share of it that has been read
    _noted: set[str] = field(default_factory=set, init=False)

    @property
    def legend(self) -> Legend:
        return make_legend(bool(self.options.as_costs), *self.options.symbols)

    @property
    def seeks_ends(self) -> bool:
        """Whether it needs an end that no option gives."""
        lacks_start = self.needs_start and self.options.start is None
        return self.needs_endpoints and (lacks_start or self.options.goal is None)

    def note(self, text: str) -> None:
        """Say something once, however many of the file's mazes it is true of."""
        if text not in self._noted:
            self._noted.add(text)
            self.notes.append(f"{self.name}: {text}" if self.name else text)

    def refuse(self, error: BaseException, line: int | None = None) -> "Series":
        return Single(locate(error, self.name, line))

    def attempt(self, read: Callable[..., "Series"], *of: Any, line: int | None = None) -> "Series":
        """Return one maze, or the error in its place, so that those after it are not lost."""
        try:
            return read(*of)
        except MazeError as error:
            return self.refuse(error, line)


class Bulk(NamedTuple):
    """Some rows of a series as arrays: on a lone grid, or on a layer each. Ends are unchecked."""

    rows: Indices
    grid: Grid
    ends: Indices  # for each row, its start and then its goal


class Series(ABC):
    """Mazes in order. One that is bad is a `MazeError` in its place, which names file and line."""

    grid_cells = 0  # the cells of its largest grid
    is_bulk = False  # whether it is a stack or a scenario, whose rows are solved together
    shares_maps = False  # whether its rows are queries on a few maps, and not a grid each

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Maze | MazeError]: ...

    @abstractmethod
    def cut(self, begin: int, end: int) -> Self:
        """Return a range of it, which is cheap to send to another process."""

    @abstractmethod
    def maps(self) -> Iterator[Grid]:
        """Yield its grids, whatever their ends; those of one shape may come as a stack."""

    def bulks(self) -> Iterator[Bulk]:
        """Yield the rows that can be solved with no object for each maze."""
        return iter(())

    def published(self, at: int) -> tuple[int | None, float | None]:
        """Return the bucket and the length that a scenario gives for a row."""
        return None, None


@dataclass(frozen=True)
class Single(Series):
    """A maze that is made already, or the error that stands in its place."""

    item: Maze | MazeError

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Maze | MazeError]:
        yield self.item

    def cut(self, begin: int, end: int) -> Self:
        return self

    def maps(self) -> Iterator[Grid]:
        assert isinstance(self.item, MazeError)  # no reader makes a maze itself
        raise self.item
