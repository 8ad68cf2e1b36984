"""The map: a grid that is prepared once and searched many times."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import GpuError, MazeError
from mazevec.loading import loading
from mazevec.model.arguments import check_choice
from mazevec.model.devices import CPU_ONLY, copy_or_refuse, is_on_gpu
from mazevec.model.directions import as_planes, imply_walls, take_directions
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import Mask, as_grids, freeze, name_shape
from mazevec.model.movement import MOVEMENTS, STRAIGHT, Movement, as_movement
from mazevec.model.spacing import as_spacing, name_spacing
from mazevec.model.wrap import as_wrap, name_wrap

if TYPE_CHECKING:
    from mazevec.model.resident import Resident


class Map:
    """An immutable snapshot of a grid or a stack. It can be passed wherever `walls` can.

    It caches what searches prepare from it, so a query takes time only for the cells that it
    visits. It is safe to share between threads and to pickle. A map that is made from an array on
    a GPU stays there, and its pickle opens on the host.

    Args:
        walls: Boolean, or 0 and 1; true is a wall. Or another `Map`, whose other
            arguments carry over unless they are given.
        costs: What each cell costs: above 0 for an open cell, and inf or masked for a wall.
        movement: A `Movement`, or "straight" (the default), "octile" or "king".
        ndim: The axes of one grid: 2 (the default), or 3 for a volume. One axis more is a stack.
        spacing: A cell's size along each axis, or one number for all. A straight move is as long as
            the spacing of its axis, and a euclidean diagonal is the hypotenuse. It cannot be
            combined with unit diagonals.
        exits: Boolean (M, H, W): whether each move may be made from each cell. The M moves are
            those of `move_offsets`. A stack has one such array for all its grids, or (B, M, H, W).
            A move must still end on an open cell, and the rule for corners looks only at walls.
        move_costs: Shaped like `exits`: the whole cost of each move from each cell. It is above 0,
            and inf or masked forbids the move. It cannot be combined with `costs` or `spacing`.
        wrap: Whether each axis is periodic, or True for all. Such an axis has at least three
            cells. A path lists cells inside the grid, so it jumps at the seam.

    >>> terrain = Map(costs=[[1, 9, 1], [1, 1, np.inf]], movement="king")
    >>> terrain
    <Map 2x3 king with costs>
    >>> terrain.walls[1]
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
        exits: ArrayLike | None = None,
        move_costs: ArrayLike | None = None,
        wrap: bool | Sequence[bool] | None = None,
    ) -> None:
        self._grid: Grid | Resident
        if isinstance(walls, Map):
            other = walls
            same_arrays = costs is None and exits is None and move_costs is None
            if same_arrays and ndim in (None, len(other._grid.shape)):
                self._grid = _change_rules(other, movement, spacing, wrap)
                return
            walls = other.walls
            costs = other.costs if costs is None else costs
            exits = other.exits if exits is None else exits
            move_costs = other.move_costs if move_costs is None else move_costs
            movement = movement or other.movement
            ndim = ndim or len(other._grid.shape)
            spacing = other._grid.spacing if spacing is None else spacing
            wrap = other._grid.wrap if wrap is None else wrap
        is_directed = exits is not None or move_costs is not None
        if walls is None and costs is None and not is_directed:
            raise MazeError("a Map needs walls, costs or move_costs")
        if isinstance(costs, str | Movement):
            raise MazeError(f"the second argument is costs; did you mean movement={costs!r}?")
        ndim = 2 if ndim is None else ndim
        check_choice(ndim, "ndim", (2, 3))
        moves = STRAIGHT if movement is None else as_movement(movement, ndim)
        cell_size = as_spacing(spacing, ndim)
        periodic = as_wrap(wrap, ndim)
        if is_on_gpu(walls) or is_on_gpu(costs):
            with loading:
                from mazevec.model import resident
            try:
                resident.Resident.check(
                    moves,
                    ndim,
                    weighted=costs is not None,
                    spaced=bool(cell_size),
                    periodic=bool(periodic),
                    directed=is_directed,
                    has_move_costs=move_costs is not None,
                )
                self._grid = resident.Resident(walls, moves)
                return
            except GpuError as cause:
                if is_on_gpu(walls):
                    walls = copy_or_refuse(walls, "walls", cause)
                if is_on_gpu(costs):
                    costs = copy_or_refuse(costs, "costs", cause)

        walls = None if walls is None else as_grids(walls, ndim=ndim, stack=True)
        costs = None if costs is None else as_grids(costs, "costs", ndim=ndim, stack=True)
        directions = None
        if is_directed:
            exits = None if exits is None else as_planes(exits, "exits", ndim)
            move_costs = None if move_costs is None else as_planes(move_costs, "move_costs", ndim)
            if walls is None:
                walls = (
                    imply_walls(exits, move_costs, ndim)
                    if costs is None
                    else np.zeros(costs.shape, np.bool_)
                )
            directions = take_directions(exits, move_costs, walls, ndim, moves, periodic)
        self._grid = pack(
            walls,
            costs,
            ndim=ndim,
            movement=moves,
            spacing=cell_size,
            wrap=periodic,
            directions=directions,
        ).keep()

    @property
    def walls(self) -> Mask:
        """A read-only boolean array; true is a wall. On a GPU, it is a copy there."""
        return self._grid.walls

    @property
    def costs(self) -> NDArray[np.float64] | None:
        """A read-only float64 array, with inf on walls; None if no costs were given."""
        return None if self._grid.costs is None else grid_of_map(self).prepare(_copy_costs)

    @property
    def exits(self) -> Mask | None:
        """A read-only boolean array, shaped as it was given; None if no exits were given."""
        directions = self._grid.directions
        return grid_of_map(self).prepare(_copy_exits) if directions and directions.closed else None

    @property
    def move_costs(self) -> NDArray[np.float64] | None:
        """A read-only float64 array, shaped as it was given; None if none were given."""
        directions = self._grid.directions
        if not (directions and directions.move_costs):
            return None
        return grid_of_map(self).prepare(_copy_costs)

    @property
    def wrap(self) -> tuple[bool, ...]:
        """Whether each axis of a grid is periodic."""
        return self._grid.wrap or (False,) * len(self._grid.shape)

    @property
    def movement(self) -> Movement:
        """Which moves are allowed, and what they cost."""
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
        if not isinstance(other, Map):
            return NotImplemented
        return _grid_on_host(self).equals(_grid_on_host(other))

    def __hash__(self) -> int:
        return hash((self.shape, self.movement))

    def __reduce__(self) -> tuple[Any, ...]:
        return map_on, (_grid_on_host(self),)

    def _repr_png_(self) -> bytes | None:
        """Return the picture that a notebook shows. A map on a GPU has none."""
        return preview(self._grid) if isinstance(self._grid, Grid) else None

    def __repr__(self) -> str:
        where = " on a GPU" if find_resident(self) else ""
        return f"<Map {describe(self._grid)}{where}>"


def preview(grid: Grid, endpoints: tuple[int, ...] = ()) -> bytes | None:
    """Return a small PNG of a grid and some flat indices, or None for a stack or a volume."""
    if len(grid.full_shape) != 2:
        return None
    with loading:
        from mazevec.canvas import make_preview

    cells = [divmod(flat, grid.cols) for flat in endpoints]
    return make_preview(grid.unpack(), grid.costs.values if grid.costs else None, cells)


def _copy_costs(grid: Grid) -> NDArray[np.float64]:
    """Return the costs of the cells, or else those of the moves, as float64."""
    costs = grid.given_costs
    assert costs is not None
    return freeze(costs.values.astype(np.float64, copy=False))


def _copy_exits(grid: Grid) -> Mask:
    assert grid.directions is not None
    exits = grid.directions.unpack_exits()
    assert exits is not None
    return freeze(exits)


def map_on(grid: Grid) -> Map:
    """Return the `Map` of a grid that is packed already. Pickles name this function."""
    grid_map = Map.__new__(Map)
    grid_map._grid = grid.keep()
    return grid_map


def find_resident(grid_map: Map) -> "Resident | None":
    """Return the contents of a map if it is on a GPU, and None if it is on the host."""
    return None if isinstance(grid_map._grid, Grid) else grid_map._grid


def _grid_on_host(grid_map: Map) -> Grid:
    return grid_map._grid if isinstance(grid_map._grid, Grid) else grid_map._grid.download()


def _change_rules(
    grid_map: Map, movement: Movement | str | None, spacing: Any, wrap: Any
) -> "Grid | Resident":
    """Return a map's contents under other rules of moving, on the same device if possible."""
    ndim = len(grid_map._grid.shape)
    moves = grid_map.movement if movement is None else as_movement(movement, ndim)
    cause = None
    resident = find_resident(grid_map)
    if resident:
        try:
            spaced = bool(as_spacing(spacing, ndim))
            resident.check(
                moves, ndim, weighted=False, spaced=spaced, periodic=bool(as_wrap(wrap, ndim))
            )
            return resident.with_movement(moves)
        except GpuError as error:
            cause = error
    grid = grid_of_map(grid_map, None, cause)
    if moves != grid.movement or spacing is not None or wrap is not None:
        grid = grid.afresh(moves, spacing, wrap)
    return grid.keep()


def grid_of_map(
    grid_map: Map, movement: Movement | str | None = None, cause: object = CPU_ONLY
) -> Grid:
    """Return a map's `Grid` for use on the CPU, under another movement if one is given.

    A map on a GPU is copied with a warning, or refused. `cause` tells the user why the GPU cannot
    be used.
    """
    grid = grid_map._grid
    if not isinstance(grid, Grid):
        grid = grid.download_or_refuse(cause)
    if movement is None:
        return grid
    wanted = as_movement(movement, len(grid.shape))
    return grid if wanted == grid.movement else grid.afresh(wanted)


def describe(grid: "Grid | Resident") -> str:
    """Return a grid's shape as text, followed by any settings that differ from the defaults."""
    text = name_shape(grid.shape)
    if grid.layers is not None:
        text += f" × {grid.layers}"
    if grid.movement != STRAIGHT:
        names = (name for name, named in MOVEMENTS.items() if named == grid.movement)
        text += f" {next(names, repr(grid.movement))}"
    directions = grid.directions
    arrays = {
        "costs": grid.costs,
        "exits": directions and directions.closed,
        "move costs": directions and directions.move_costs,
    }
    if any(arrays.values()):
        text += " with " + " and ".join(name for name, array in arrays.items() if array)
    if grid.spacing:
        text += f", spacing {name_spacing(grid.spacing)}"
    if grid.wrap:
        text += f", {name_wrap(grid.wrap)} wrap"
    return text
