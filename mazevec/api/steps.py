"""Step counts and least costs for a stack of grids, or for many queries on one."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import PAIR, SEARCHING, Call, check_unit, make_call
from mazevec.api.dispatch import is_on_host, send
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.api.sharing import count_shared
from mazevec.errors import BudgetExceeded
from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.planning.engines import choose_engine, exceed
from mazevec.planning.strategies import STRATEGIES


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
        walls: A grid (H, W), a stack (B, H, W), or a `Map`. A stack may be memory-mapped, or
            lazy, as Zarr's, h5py's and Dask's arrays are; so may the ends. It is read in parts.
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
    call = make_call(walls, movement, workers, on_wall, PAIR, (start, goal), strategy == "auto")
    check_unit(call.grid.rules, "count_steps")
    if call.batch and any_lazy(walls, start, goal):
        return run_in_parts(count_steps, call, locals())
    return _answer(call, strategy, np.empty(call.batch, np.int64))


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
    call = make_call(walls, movement, workers, on_wall, PAIR, (start, goal), strategy == "auto")
    if call.batch and any_lazy(walls, start, goal):
        return run_in_parts(least_cost, call, locals())
    return _answer(call, strategy, np.empty(call.batch))


def _answer(call: Call, strategy: str, out: NDArray[Any]) -> Any:
    """Fill `out` with steps or costs, as its type says."""
    engine, budget = choose_engine(strategy, call.grid.rules), STRATEGIES[strategy]._budget
    pace = SEARCHING if strategy == "auto" else SEARCHING._replace(strategy=strategy)
    try:
        if not (call.count > 1 and strategy == "auto" and count_shared(call, out)):
            call.run(engine.count, out, pace, strategy, budget)
    except BudgetExceeded:
        raise exceed(strategy, budget) from None
    return call.unwrap(out)
