"""A maze with thin walls, which stand between its cells and do not fill any.

It is searched on a *lattice*, an ordinary maze that has a cell for each cell and each gap between
two. There every coordinate is doubled, and every move takes two steps:

    +---+---+
    | S | G |      S#G
    +   +   +      .#.
    |       |      ...
    +---+---+
"""

from typing import Any, NoReturn

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.endpoints import Indices
from mazevec.model.maze import Maze


class ThinMaze(Maze):
    """Its shape and endpoints count cells. `grid_of` and `endpoints_of` give the lattice's."""

    __slots__ = ("lattice",)

    def __init__(self, lattice: Maze) -> None:
        self.lattice = lattice
        self._name = lattice.name
        self._grid = lattice._grid
        self._endpoints = lattice._endpoints
        self._start = tuple(index // 2 for index in lattice.start)
        self._goal = tuple(index // 2 for index in lattice.goal)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(side // 2 + 1 for side in self.lattice.shape)

    @property
    def map(self) -> NoReturn:
        raise refuse_map()

    @property
    def walls(self) -> NoReturn:
        raise refuse_map()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ThinMaze) and self.lattice == other.lattice

    __hash__ = Maze.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return ThinMaze, (self.lattice,)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        rows, cols = self.shape
        return (
            f"<Maze{name} {rows}x{cols} with walls between cells from {self.start} to {self.goal}>"
        )

    def __str__(self) -> str:
        return str(self.lattice)

    def find_crossing(self, cells: Indices) -> int | None:
        """Return the first step of a path of straight moves that goes through a wall."""
        crossed = self.lattice.walls[tuple((cells[:-1] + cells[1:]).T)]
        return int(crossed.argmax()) + 1 if np.any(crossed) else None

    def without_thin_walls(self) -> Maze:
        """Return an ordinary maze of the same cells, with the thin walls removed."""
        return Maze(self.lattice.walls[::2, ::2], self.start, self.goal)


def refuse_map() -> MazeError:
    return MazeError(
        "a maze with walls between its cells has no array of walls; "
        "to take each character for a cell, read it with --wall '+,-,|'"
    )


def searched(maze: Maze) -> Maze:
    """Return the ordinary maze that a search of this one runs on."""
    return maze.lattice if isinstance(maze, ThinMaze) else maze
