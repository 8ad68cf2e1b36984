"""The maze: a map with a start and a goal."""

from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike

from mazevec import native
from mazevec.errors import MazeError
from mazevec.model.arguments import Cell, as_cell
from mazevec.model.endpoints import locate_endpoint
from mazevec.model.grid import Grid
from mazevec.model.map import Map, describe, grid_of_map, map_on, preview
from mazevec.model.masks import MAX_CELLS, Mask, as_grids, pack_bits
from mazevec.model.movement import STRAIGHT, Movement, as_movement


class Maze:
    """An immutable snapshot of a grid, with a start and a goal on open cells.

    `walls` is a `Map`, or an array: boolean, or 0 and 1 in any dtype, where true is a wall. The
    endpoints are (row, col) from 0, or (floor, row, col) in a volume, and default to the first and
    last corners. Mazes with the same map and endpoints are equal, whatever their names.

    >>> maze = Maze([[0, 1, 0], [0, 0, 0]], start=(0, 0), goal=(0, 2))
    >>> print(maze)
    S#G
    ...
    """

    __slots__ = ("_endpoints", "_goal", "_grid", "_map", "_name", "_start")

    _map: Map | None
    _start: Cell
    _goal: Cell

    def __init__(
        self,
        walls: ArrayLike | Map,
        start: ArrayLike | None = None,
        goal: ArrayLike | None = None,
        *,
        name: str = "",
        movement: Movement | str | None = None,
    ) -> None:
        # This runs once for each of many small mazes, so the commonest arguments take few calls.
        core = native.core
        bits = None
        if core and movement is None and type(walls) is ndarray:
            shape = walls.shape
            if len(shape) == 2 and 0 < shape[0] * shape[1] <= MAX_CELLS:
                bits = core.pack(walls)
        if bits is not None:
            grid = Grid(bits, shape)
            self._map = None
        else:
            grid, self._map = _as_single_grid(walls, movement)
        self._grid = grid
        self._name = name

        # The core's check is faster, but takes only tuples and does not say what is wrong.
        endpoints = core.locate(grid.bits, grid.shape, start, goal) if core else None
        if endpoints is None:
            start, goal = _as_cells(grid.shape, start, goal)
            endpoints = locate_endpoint(grid, start, "start"), locate_endpoint(grid, goal, "goal")
        self._start = start  # type: ignore[assignment]
        self._goal = goal  # type: ignore[assignment]
        self._endpoints = endpoints

    @property
    def map(self) -> Map:
        """The walls with their costs and movement, on which other mazes may be made."""
        if self._map is None:
            self._map = map_on(self._grid)
        return self._map

    @property
    def walls(self) -> Mask:
        """A read-only boolean array; true is a wall. Mazes of one map share it."""
        return self._grid.walls

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows and of columns, after that of floors in a volume."""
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
        return self._endpoints == other._endpoints and self._grid.equals(other._grid)

    def __hash__(self) -> int:
        return hash((self.shape, self.start, self.goal))

    def __reduce__(self) -> tuple[Any, ...]:
        return maze_on, (self._grid, self.start, self.goal, self.name)

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Maze{name} {describe(self._grid)} from {self.start} to {self.goal}>"

    def _repr_png_(self) -> bytes | None:
        """Return the picture that a notebook shows."""
        return preview(self._grid, self._endpoints)

    def __str__(self) -> str:
        return draw_text(self)


def _as_single_grid(walls: Any, movement: Movement | str | None) -> tuple[Grid, Map | None]:
    """Return the grid for a maze, and the `Map` that it belongs to, if there is one."""
    if isinstance(walls, Grid):
        return walls, None
    if not isinstance(walls, Map):
        moves = STRAIGHT if movement is None else as_movement(movement)
        array = as_grids(walls)
        return Grid(pack_bits(array), array.shape, None, moves), None
    grid = walls._grid
    if movement is not None or not isinstance(grid, Grid):
        grid = grid_of_map(walls, movement)
    if grid.layers is not None:
        raise MazeError(
            f"a Maze is one grid, but this Map is a stack of {grid.layers}; "
            "for a volume, make it with ndim=3"
        )
    return grid, walls if grid is walls._grid else None


def _as_cells(shape: tuple[int, ...], start: Any, goal: Any) -> tuple[Cell, Cell]:
    """Return the endpoints as tuples. They default to the first and the last corner."""
    if start is None:
        start = (0,) * len(shape)
    if goal is None:
        goal = [side - 1 for side in shape]
    return as_cell(start, "start", len(shape)), as_cell(goal, "goal", len(shape))


def maze_on(grid: Grid, start: ArrayLike, goal: ArrayLike, name: str = "") -> Maze:
    """Make a maze that shares a single grid, already packed. Pickles name this function."""
    return Maze(grid, start, goal, name=name)  # type: ignore[arg-type]


def grid_of(maze: Maze) -> Grid:
    """Return a maze's `Grid`. Raise if the argument is not a maze."""
    if not isinstance(maze, Maze):
        raise MazeError(
            f"expected a Maze, not {type(maze).__name__}; "
            "make one with Maze(walls, start, goal), read(file) or parse(text)"
        )
    return maze._grid


def endpoints_of(maze: Maze) -> tuple[int, int]:
    """Return the flat indices of a maze's start and goal."""
    return maze._endpoints


def draw_text(maze: Maze, *overlays: tuple[str, Any]) -> str:
    """Return the maze as lines of text, with a blank line between the floors of a volume.

    Each overlay is a symbol, and a NumPy index of the cells to mark with it.
    """
    *floors, rows, cols = maze.shape
    text = np.full((*floors, rows, cols + 1), ord("\n"), np.uint8)
    cells = text[..., :cols]
    cells[:] = ord(".")
    marks = ("#", maze._grid.unpack()), *overlays, ("G", maze.goal), ("S", maze.start)
    for symbol, where in marks:
        cells[where] = ord(symbol)
    blocks = [floor.tobytes() for floor in text.reshape(-1, rows, cols + 1)]
    return b"\n".join(blocks)[:-1].decode("ascii")
