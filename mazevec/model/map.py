"""The map: a grid that is prepared once and searched many times."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.arguments import check_choice
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import Mask, as_grids, name_shape
from mazevec.model.movement import MOVEMENTS, STRAIGHT, Movement, as_movement


class Map:
    """An immutable snapshot of a grid or a stack, which goes wherever `walls` goes.

    It keeps what searches prepare from it, so a query costs only what it touches. It is safe to
    share between threads and to pickle.

    Args:
        walls: Boolean, or 0 and 1; true is a wall. Or another `Map`, whose costs, movement and
            `ndim` carry over unless they are given.
        costs: What each cell costs: above 0 on open ground, and inf for a wall.
        movement: A `Movement`, or "straight" (the default), "octile" or "king".
        ndim: The axes of one grid: 2 (the default), or 3 for a volume. One axis more is a stack.

    >>> ground = Map(costs=[[1, 9, 1], [1, 1, np.inf]], movement="king")
    >>> ground
    <Map 2x3 king with costs>
    >>> ground.walls[1]
    array([False, False,  True])
    """

    __slots__ = ("_grid",)

    def __init__(
        self,
        walls: "ArrayLike | Map | None" = None,
        costs: ArrayLike | None = None,
        *,
        movement: Movement | str | None = None,
        ndim: int | None = None,
    ) -> None:
        if isinstance(walls, Map):
            if costs is None and ndim in (None, walls._grid.rules.ndim):
                self._grid: Grid = grid_of_map(walls, movement).keep()
                return
            movement, ndim = movement or walls.movement, ndim or walls._grid.rules.ndim
            costs = walls.costs if costs is None else costs
            walls = walls.walls
        if walls is None and costs is None:
            raise MazeError("a Map needs walls, costs or both")
        ndim = 2 if ndim is None else ndim
        check_choice(ndim, "ndim", (2, 3))
        self._grid = pack(
            None if walls is None else as_grids(walls, ndim=ndim, stack=True),
            None if costs is None else as_grids(costs, "costs", ndim=ndim, stack=True),
            ndim=ndim,
            movement=STRAIGHT if movement is None else as_movement(movement, ndim),
        ).keep()

    @property
    def walls(self) -> Mask:
        """A read-only boolean array; true is a wall."""
        return self._grid.walls

    @property
    def costs(self) -> NDArray[np.float64] | None:
        """A read-only float64 array, with inf on walls; None if no costs were given."""
        return None if self._grid.costs is None else self._grid.prepare(_show_costs)

    @property
    def movement(self) -> Movement:
        """The rules of moving."""
        return self._grid.movement

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of `walls`."""
        return self._grid.full_shape

    def __eq__(self, other: object) -> bool:
        return self._grid.equals(other._grid) if isinstance(other, Map) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.shape, self.movement))

    def __reduce__(self) -> tuple[Any, ...]:
        return map_on, (self._grid,)

    def __repr__(self) -> str:
        return f"<Map {describe(self._grid)}>"


def _show_costs(grid: Grid) -> NDArray[np.float64]:
    assert grid.costs is not None
    values = grid.costs.values.astype(np.float64, copy=False)
    return np.frombuffer(values.tobytes(), np.float64).reshape(values.shape)


def map_on(grid: Grid) -> Map:
    """Return the `Map` of a grid that is packed already. Pickles name this function."""
    ground = Map.__new__(Map)
    ground._grid = grid.keep()
    return ground


def grid_of_map(ground: Map, movement: Movement | str | None = None) -> Grid:
    """Return the inside of a map, under another movement if one is given."""
    grid = ground._grid
    if movement is None or (wanted := as_movement(movement, len(grid.shape))) == grid.movement:
        return grid
    return grid.afresh(wanted)


def describe(grid: Grid) -> str:
    """Return a grid's shape, and whatever else is not as by default."""
    words = [name_shape(grid.shape) + ("" if grid.layers is None else f" × {grid.layers}")]
    if grid.movement != STRAIGHT:
        names = (name for name, named in MOVEMENTS.items() if named == grid.movement)
        words.append(next(names, repr(grid.movement)))
    return " ".join(words + ["with costs"] * (grid.costs is not None))
