"""The map: a grid that is prepared once and searched many times."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import GpuError, MazeError
from mazevec.loading import loading
from mazevec.model.arguments import check_choice
from mazevec.model.devices import CPU_ONLY, copy_or_refuse, is_on_gpu
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import Mask, as_grids, name_shape
from mazevec.model.movement import MOVEMENTS, STRAIGHT, Movement, as_movement
from mazevec.model.spacing import as_spacing, name_spacing

if TYPE_CHECKING:
    from mazevec.api.gpu.resident import Resident


class Map:
    """An immutable snapshot of a grid or a stack, which goes wherever `walls` goes.

    It keeps what searches prepare from it, so a query costs only what it touches. It is safe to
    share between threads and to pickle. One that is made from an array on a GPU stays there, and
    its pickle opens on the host.

    Args:
        walls: Boolean, or 0 and 1; true is a wall. Or another `Map`, whose costs, movement,
            `ndim` and spacing carry over unless they are given.
        costs: What each cell costs: above 0 on open ground, and inf or masked for a wall.
        movement: A `Movement`, or "straight" (the default), "octile" or "king".
        ndim: The axes of one grid: 2 (the default), or 3 for a volume. One axis more is a stack.
        spacing: A cell's size along each axis, or one number for all. A straight move is as long as
            its axis's, and a euclidean diagonal is the hypotenuse. Unit diagonals take none.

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
        spacing: ArrayLike | None = None,
    ) -> None:
        self._grid: Grid | Resident
        if isinstance(walls, Map):
            if costs is None and ndim in (None, len(walls._grid.shape)):
                self._grid = _move(walls, movement, spacing)
                return
            spacing = walls._grid.spacing if spacing is None else spacing
            movement, ndim = movement or walls.movement, ndim or len(walls._grid.shape)
            costs = walls.costs if costs is None else costs
            walls = walls.walls
        if walls is None and costs is None:
            raise MazeError("a Map needs walls, costs or both")
        if isinstance(costs, str | Movement):
            raise MazeError(f"the second argument is costs; did you mean movement={costs!r}?")
        ndim = 2 if ndim is None else ndim
        check_choice(ndim, "ndim", (2, 3))
        moves = STRAIGHT if movement is None else as_movement(movement, ndim)
        sides = as_spacing(spacing, ndim)
        if is_on_gpu(walls) or is_on_gpu(costs):
            with loading:  # the one import that runs upward: packing on a GPU takes a kernel
                from mazevec.api.gpu import resident
            try:
                resident.Resident.check(moves, ndim, costs is not None, bool(sides))
                self._grid = resident.Resident(walls, moves)
                return
            except GpuError as cause:
                walls = copy_or_refuse(walls, "walls", cause) if is_on_gpu(walls) else walls
                costs = copy_or_refuse(costs, "costs", cause) if is_on_gpu(costs) else costs
        self._grid = pack(
            None if walls is None else as_grids(walls, ndim=ndim, stack=True),
            None if costs is None else as_grids(costs, "costs", ndim=ndim, stack=True),
            ndim=ndim,
            movement=moves,
            spacing=sides,
        ).keep()

    @property
    def walls(self) -> Mask:
        """A read-only boolean array; true is a wall. On a GPU, it is a copy there."""
        return self._grid.walls

    @property
    def costs(self) -> NDArray[np.float64] | None:
        """A read-only float64 array, with inf on walls; None if no costs were given."""
        return None if self._grid.costs is None else grid_of_map(self).prepare(_show_costs)

    @property
    def movement(self) -> Movement:
        """The rules of moving."""
        return self._grid.movement

    @property
    def spacing(self) -> tuple[float, ...]:
        """A cell's size along each axis of a grid."""
        return self._grid.spacing or (1.0,) * len(self._grid.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of `walls`."""
        return self._grid.full_shape

    def __eq__(self, other: object) -> bool:
        return _on_host(self).equals(_on_host(other)) if isinstance(other, Map) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.shape, self.movement))

    def __reduce__(self) -> tuple[Any, ...]:
        return map_on, (_on_host(self),)

    def __repr__(self) -> str:
        return f"<Map {describe(self._grid)}{' on a GPU' * bool(find_resident(self))}>"


def _show_costs(grid: Grid) -> NDArray[np.float64]:
    assert grid.costs is not None
    values = grid.costs.values.astype(np.float64, copy=False)
    return np.frombuffer(values.tobytes(), np.float64).reshape(values.shape)


def map_on(grid: Grid) -> Map:
    """Return the `Map` of a grid that is packed already. Pickles name this function."""
    ground = Map.__new__(Map)
    ground._grid = grid.keep()
    return ground


def find_resident(ground: Map) -> "Resident | None":
    """Return the inside of a map if it is on a GPU."""
    return None if isinstance(ground._grid, Grid) else ground._grid


def _on_host(ground: Map) -> Grid:
    return ground._grid if isinstance(ground._grid, Grid) else ground._grid.download()


def _move(ground: Map, movement: Movement | str | None, spacing: Any) -> "Grid | Resident":
    """Return the inside of a map under other rules, on the same side if that can be."""
    ndim, cause = len(ground._grid.shape), None
    moves = ground.movement if movement is None else as_movement(movement, ndim)
    if resident := find_resident(ground):
        try:
            resident.check(moves, ndim, False, bool(as_spacing(spacing, ndim)))
            return resident.afresh(moves)
        except GpuError as error:
            cause = error
    grid = grid_of_map(ground, None, cause)
    return (
        grid if moves == grid.movement and spacing is None else grid.afresh(moves, spacing)
    ).keep()


def grid_of_map(
    ground: Map, movement: Movement | str | None = None, cause: object = CPU_ONLY
) -> Grid:
    """Return the inside of a map for the CPU, under another movement if one is given.

    `cause` is why it is wanted there, should it be on a GPU.
    """
    grid = ground._grid if isinstance(ground._grid, Grid) else ground._grid.leave(cause)
    if movement is None or (wanted := as_movement(movement, len(grid.shape))) == grid.movement:
        return grid
    return grid.afresh(wanted)


def describe(grid: "Grid | Resident") -> str:
    """Return a grid's shape, and whatever else is not as by default."""
    words = [name_shape(grid.shape) + ("" if grid.layers is None else f" × {grid.layers}")]
    if grid.movement != STRAIGHT:
        names = (name for name, named in MOVEMENTS.items() if named == grid.movement)
        words.append(next(names, repr(grid.movement)))
    words += ["with costs"] * (grid.costs is not None)
    return " ".join(words) + (f", spacing {name_spacing(grid.spacing)}" if grid.spacing else "")
