"""Fields: the steps or the cost from a source to every cell."""

from typing import Any

from numpy.typing import ArrayLike, DTypeLike, NDArray

from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.pipeline.operations.fields import CostFields, DistanceFields
from mazevec.pipeline.request import Request, cells_or_nearest
from mazevec.pipeline.run import run


def distance_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    toward: bool = False,
    limit: float | None = None,
    dtype: DTypeLike | None = None,
    unreachable: float | None = None,
    out: Any = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
    device: Device | None = None,
) -> NDArray[Any]:
    """Return the steps from a source to every cell, with -1 on walls and unreached cells.

    Every move must cost 1. Otherwise, see `cost_field`.

    Args:
        walls: A grid (H, W), a stack (B, H, W), or a `Map`.
        source: A cell (2,), which gives one field for each grid. Or cells (K, 2): K fields on
            one grid, or one field for each grid of a stack. In a volume a cell is three numbers.
            A boolean mask is a set of cells, as for `count_steps`.
        nearest: In place of `source`, a mask shaped like the grid or the stack. Each grid gets
            one field, from the nearest true cell. Unlike a set's, all its true cells must be open.
        toward: Give the distance from each cell to the source. That differs on a directed map.
        limit: Cells that are farther than this count as unreached, and are not searched.
        dtype: Any type of integer or float; int32 by default. A distance that does not fit it is
            an error.
        unreachable: The value for walls and unreached cells, in place of -1, or of the greatest
            value of an unsigned type. Unless it is 0, a distance that equals it is an error.
        out: An array of the result's shape to fill and return. It may be memory-mapped or lazy,
            and is written a few fields at a time.
        on_wall: A source on a wall is an error, unless this is "unreachable". Then it is ignored.
        workers: The most threads to use; by default, one for each core this process may use.
        movement: A `Movement` or its name, in place of the map's own or "straight".
        device: "cuda" searches a host array on the GPU. By default it is where `walls` is.

    >>> distance_field([[0, 1, 0], [0, 0, 0]], (0, 0))
    array([[ 0, -1,  4],
           [ 1,  2,  3]], dtype=int32)
    """
    operation = DistanceFields(limit, dtype, unreachable, toward)
    endpoints, grids = cells_or_nearest("source", source, nearest)
    request = Request(walls, endpoints, on_wall, workers, movement, device, out, grids)
    return run(request, operation)


def cost_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    toward: bool = False,
    limit: float | None = None,
    dtype: DTypeLike | None = None,
    unreachable: float | None = None,
    out: Any = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> NDArray[Any]:
    """Return the least cost from a source to every cell, with inf on walls and unreached cells.

    It takes the arguments of `distance_field` except `device`, and supports every map. `toward`
    also matters where a move pays for the cell that it enters. `dtype` is float64 by default. A
    narrower float rounds the costs, and an integer type accepts only costs that are whole numbers.

    >>> cost_field(Map(costs=[[1, 9, 1], [1, 2, float("inf")]]), (0, 0))
    array([[ 0.,  9., 10.],
           [ 1.,  3., inf]])
    """
    operation = CostFields(limit, dtype, unreachable, toward)
    endpoints, grids = cells_or_nearest("source", source, nearest)
    request = Request(walls, endpoints, on_wall, workers, movement, out=out, grids=grids)
    return run(request, operation)
