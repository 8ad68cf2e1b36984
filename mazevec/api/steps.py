"""Step counts and least costs for a stack of grids, or for many queries on one."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mazevec.api.dispatch import on_any_device
from mazevec.api.ground import Ground, check_unit
from mazevec.api.items import is_cell
from mazevec.api.solving import search_between
from mazevec.api.tables import answer_call
from mazevec.errors import MazeError
from mazevec.model.arguments import check_choice
from mazevec.model.devices import Device
from mazevec.model.ends import ON_WALL, OnWall
from mazevec.model.jobs import Queries
from mazevec.model.map import Map
from mazevec.model.maze import find_plain_places, maze_on, places_of
from mazevec.model.movement import Movement
from mazevec.threads import count_workers


@on_any_device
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
    ground = Ground.of(walls, movement)
    check_unit(ground.grid.rules, "count_steps")
    if found := _answer_one(ground, start, goal, strategy, on_wall, workers):
        return found[0]
    options = strategy, on_wall, workers
    return answer_call(ground, start, goal, *options, np.int64, lambda done: done.table["steps"])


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
    ground = Ground.of(walls, movement)
    if found := _answer_one(ground, start, goal, strategy, on_wall, workers):
        return found[1]
    return answer_call(ground, start, goal, strategy, on_wall, workers, np.float64, Queries.costs)


def _answer_one(
    ground: Ground, start: Any, goal: Any, strategy: str, on_wall: OnWall, workers: int | None
) -> tuple[Any, ...] | None:
    """Answer a call that plainly has one query, which on a `Map` costs less than arrays of ends.

    Return the fields of its `Outcome`, which begin with the steps and the cost.
    """
    grid = ground.grid
    if ground.layers is not None:
        return None
    if not (places := find_plain_places(grid, start, goal)):
        if not (is_cell(start) and is_cell(goal)):
            return None
        try:
            places = places_of(maze_on(grid, start, goal))
        except MazeError:  # `answer_call` has the words for it, or the leave to pass over it
            return None
    if on_wall is not ON_WALL[0] or workers is not None:  # the defaults need no check
        check_choice(on_wall, "on_wall", ON_WALL)
        count_workers(workers, compiled=False)
    return search_between(grid, places, strategy)
