"""Step counts and least costs for a stack of grids, or for many queries on one."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.dispatch import is_on_host, send
from mazevec.api.ground import Ground, check_unit
from mazevec.api.lone import find_lone_places
from mazevec.api.solving import search_between
from mazevec.api.tables import answer_call
from mazevec.model.devices import Device
from mazevec.model.ends import OnWall
from mazevec.model.grid import CLASSIC, Grid
from mazevec.model.jobs import Queries
from mazevec.model.map import Map
from mazevec.model.movement import Movement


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
    """Return the fewest steps for each pair of ends, or -1 where there is no way.

    Every move must cost 1. Otherwise, see `least_cost`.

    Args:
        walls: A grid (H, W), a stack (B, H, W), which may be memory-mapped, or a `Map`.
        start, goal: A cell (2,), or cells (K, 2): K queries on one grid, or one for each grid of
            a stack. A lone cell serves every query. In a volume a cell is three numbers.
        strategy: A name in `STRATEGIES`.
        on_wall: "unreachable" gives no way for an end on a wall, which is otherwise an error.
        workers: The threads to use; by default, every core this process may use.
        movement: A `Movement` or its name, in place of the map's own or "straight".
        device: "cuda" searches a host array on the GPU. By default it is where `walls` is.

    Returns:
        An int for one grid and two lone cells, and otherwise an int64 array.

    >>> count_steps([[0, 1, 0], [0, 0, 0]], (0, 0), [(0, 2), (1, 0)])
    array([4, 1])
    """
    if device is not None or not is_on_host(walls):  # `on_any_device` would show in a short query
        return send(count_steps, **locals())
    return _answer(walls, start, goal, strategy, on_wall, workers, movement, True)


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
    """Return the least cost for each pair of ends, or inf where there is no way.

    It takes the arguments of `count_steps` but `device`, and serves every map.

    Returns:
        A float for one grid and two lone cells, and otherwise a float64 array.

    >>> least_cost(Map(costs=[[1, 9, 1], [1, 2, 1]]), (0, 0), [(0, 2), (0, 1)])
    array([5., 9.])
    """
    return _answer(walls, start, goal, strategy, on_wall, workers, movement, False)


def _answer(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    strategy: str,
    on_wall: OnWall,
    workers: int | None,
    movement: Movement | str | None,
    in_steps: bool,
) -> Any:
    """Do `count_steps` or `least_cost`. On a `Map`, one query needs no `Ground`, nor its cost."""
    if type(walls) is Map and movement is None and isinstance(grid := walls._grid, Grid):
        ground = None
    else:
        grid = (ground := Ground.of(walls, movement)).grid
    if in_steps and grid.rules is not CLASSIC:
        check_unit(grid.rules, "count_steps")
    if places := find_lone_places(grid, start, goal, on_wall, workers):
        return search_between(grid, places, strategy)[0 if in_steps else 1]
    dtype, read = (np.int64, _read_steps) if in_steps else (np.float64, Queries.costs)
    ground = ground or Ground.of(walls, None)
    return answer_call(ground, start, goal, strategy, on_wall, workers, dtype, read)


def _read_steps(done: Queries) -> NDArray[np.int64]:
    return done.table["steps"]
