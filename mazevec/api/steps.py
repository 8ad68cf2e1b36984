"""Step counts and least costs for a stack of grids, or for many queries on one."""

from typing import Any

from numpy.typing import ArrayLike

from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.pipeline.operations.steps import CountSteps, LeastCost
from mazevec.pipeline.request import Request
from mazevec.pipeline.run import run


def count_steps(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    strategy: str = "auto",
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
    device: Device | None = None,
) -> Any:
    """Return the fewest steps from each start to its goal, or -1 where there is no path.

    Every move must cost 1. Otherwise, see `least_cost`.

    Args:
        walls: A grid (H, W), a stack (B, H, W), or a `Map`. A stack, and its endpoints, may be
            memory-mapped or lazy, as Zarr's, h5py's and Dask's arrays are. It is read in parts.
        start, goal: A cell (2,), or cells (K, 2): K queries on one grid, or one for each grid of
            a stack. A single cell is used for every query. In a volume a cell is three numbers.
            A boolean mask (H, W) or (K, H, W) is a set of cells, of which any will do. Its true
            cells on walls are ignored, and an empty set has no path.
        strategy: A name in `STRATEGIES`.
        on_wall: An endpoint on a wall is an error, unless this is "unreachable". Then its query
            has no path. A set is on a wall if all its cells are.
        workers: The most threads to use; by default, one for each core this process may use.
        movement: A `Movement` or its name, in place of the map's own or "straight".
        device: "cuda" searches a host array on the GPU. By default it is where `walls` is.

    Returns:
        An int for one grid and a single start and goal, and otherwise an int64 array.

    >>> count_steps([[0, 1, 0], [0, 0, 0]], (0, 0), [(0, 2), (1, 0)])
    array([4, 1])
    """
    request = Request(walls, {"start": start, "goal": goal}, on_wall, workers, movement, device)
    return run(request, CountSteps(strategy))


def least_cost(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    strategy: str = "auto",
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> Any:
    """Return the least cost from each start to its goal, or inf where there is no path.

    It takes the arguments of `count_steps` except `device`, and supports every map.

    Returns:
        A float for one grid and a single start and goal, and otherwise a float64 array.

    >>> least_cost(Map(costs=[[1, 9, 1], [1, 2, 1]]), (0, 0), [(0, 2), (0, 1)])
    array([5., 9.])
    """
    request = Request(walls, {"start": start, "goal": goal}, on_wall, workers, movement)
    return run(request, LeastCost(strategy))
