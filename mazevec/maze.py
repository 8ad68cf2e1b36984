"""The maze: walls and two ends."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from mazevec.arguments import Cell, as_cell
from mazevec.grid import Grid, Mask, as_grids, pack


class Maze:
    """An immutable snapshot of a grid, with a start and a goal on open ground.

    `walls` is boolean, or 0 and 1 in any dtype, and true is a wall. The ends are (row, col) from
    0, and default to the top-left and bottom-right corners. Mazes with the same walls and ends
    are equal, whatever their names.

    >>> maze = Maze([[0, 1, 0], [0, 0, 0]], start=(0, 0), goal=(0, 2))
    >>> print(maze)
    S#G
    ...
    """

    __slots__ = ("_goal", "_grid", "_name", "_start", "_walls")

    def __init__(
        self,
        walls: ArrayLike,
        start: ArrayLike = (0, 0),
        goal: ArrayLike | None = None,
        *,
        name: str = "",
    ) -> None:
        grid = pack(as_grids(walls))
        self._place(grid, start, (grid.rows - 1, grid.cols - 1) if goal is None else goal, name)

    @classmethod
    def _on(cls, grid: Grid, start: ArrayLike, goal: ArrayLike, name: str) -> Self:
        """Make a maze that shares a grid which is packed already."""
        maze = cls.__new__(cls)
        maze._place(grid, start, goal, name)
        return maze

    def _place(self, grid: Grid, start: ArrayLike, goal: ArrayLike, name: str) -> None:
        self._grid, self._name = grid, name
        self._start, self._goal = as_cell(start, "start"), as_cell(goal, "goal")
        self._walls: Mask | None = None
        grid.check_end(self._start, "start")
        grid.check_end(self._goal, "goal")

    @property
    def walls(self) -> Mask:
        """A read-only boolean array; true is a wall."""
        if self._walls is None:
            # An array over bytes cannot be made writeable again.
            cells = np.frombuffer(self._grid.unpack().tobytes(), np.bool_)
            self._walls = cells.reshape(self.shape)
        return self._walls

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and of columns."""
        return self._grid.shape

    @property
    def start(self) -> Cell:
        """Where a path begins."""
        return self._start

    @property
    def goal(self) -> Cell:
        """Where a path ends."""
        return self._goal

    @property
    def name(self) -> str:
        """A label, such as the file that the maze came from."""
        return self._name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Maze):
            return NotImplemented
        same_frame = (self.shape, self.start, self.goal) == (other.shape, other.start, other.goal)
        return same_frame and np.array_equal(self._grid.bits, other._grid.bits)

    def __hash__(self) -> int:
        return hash((self.shape, self.start, self.goal))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._grid.bits.tobytes(), self.shape, self.start, self.goal, self.name)

    def __repr__(self) -> str:
        rows, cols = self.shape
        name = f" {self.name!r}" if self.name else ""
        return f"<Maze{name} {rows}x{cols} from {self.start} to {self.goal}>"

    def __str__(self) -> str:
        return draw_text(self)


def _restore(bits: bytes, shape: tuple[int, int], start: Cell, goal: Cell, name: str) -> Maze:
    return Maze._on(Grid(np.frombuffer(bits, np.uint64), *shape), start, goal, name)


def draw_text(maze: Maze, *layers: tuple[str, Any]) -> str:
    """Return the maze as lines of text. Each layer is a symbol and an index of cells to mark."""
    rows, cols = maze.shape
    page = np.full((rows, cols + 1), ord("\n"), np.uint8)
    cells = page[:, :cols]
    cells[:] = ord(".")
    for symbol, where in (("#", maze._grid.unpack()), *layers, ("G", maze.goal), ("S", maze.start)):
        cells[where] = ord(symbol)
    return page.tobytes()[:-1].decode("ascii")
