"""A maze whose walls stand between its cells, and take up none.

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
    """Its shape and ends count cells, while `grid_of` and `endpoints_of` give the lattice's."""

    __slots__ = ("lattice",)

    def __init__(self, lattice: Maze) -> None:
        self.lattice, self._name = lattice, lattice.name
        self._grid, self._endpoints = lattice._grid, lattice._endpoints
        self._start, self._goal = (
            tuple(n // 2 for n in end) for end in (lattice.start, lattice.goal)
        )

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
        name, (rows, cols) = f" {self.name!r}" if self.name else "", self.shape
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
        """Return the maze of its cells alone."""
        return Maze(self.lattice.walls[::2, ::2], self.start, self.goal)


def refuse_map() -> MazeError:
    return MazeError(
        "a maze with walls between its cells has no array of walls; "
        "to take each character for a cell, read it with --wall '+,-,|'"
    )


def searched(maze: Maze) -> Maze:
    """Return the ordinary maze that a search of this one runs on."""
    return maze.lattice if isinstance(maze, ThinMaze) else maze
