"""Fields: the steps or the cost from a source to every cell."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mazevec.api.ground import Ground, check_unit, find_walled
from mazevec.errors import MazeError
from mazevec.model.arguments import check_choice
from mazevec.model.ends import ON_WALL, OnWall, as_places
from mazevec.model.jobs import Fields
from mazevec.model.map import Map
from mazevec.model.masks import as_grids, as_mask
from mazevec.model.movement import Movement
from mazevec.planning.plan import plan_fields
from mazevec.threads import count_workers, ranges, run_all

_RANGE_CELLS = 1 << 21


def distance_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> NDArray[np.int32]:
    """Return the steps from a source to every cell, with -1 on walls and unreached cells.

    Every move must cost 1. Otherwise, see `cost_field`.

    Args:
        walls: A grid (H, W), a stack (B, H, W), or a `Map`.
        source: A cell (2,), for one field a grid. Or cells (K, 2): K fields on one grid, or one
            field for each grid of a stack. In a volume a cell is three numbers.
        nearest: In place of `source`, a mask shaped like the grid or the stack. Each grid gets
            one field, from the nearest true cell.
        on_wall: "unreachable" passes over a source on a wall, which is otherwise an error.
        workers: The threads to use; by default, every core this process may use.
        movement: A `Movement` or its name, in place of the map's own or "straight".

    >>> distance_field([[0, 1, 0], [0, 0, 0]], (0, 0))
    array([[ 0, -1,  4],
           [ 1,  2,  3]], dtype=int32)
    """
    ground = Ground.of(walls, movement)
    check_unit(ground.grid.rules, "distance_field")
    return _fill(ground, source, nearest, on_wall, workers, np.int32)


def cost_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> NDArray[np.float64]:
    """Return the least cost from a source to every cell, with inf on walls and unreached cells.

    It takes the arguments of `distance_field`, and serves every map. Where a move pays for the
    cell that it enters, the way back may cost another amount.

    >>> cost_field(Map(costs=[[1, 9, 1], [1, 2, np.inf]]), (0, 0))
    array([[ 0.,  9., 10.],
           [ 1.,  3., inf]])
    """
    return _fill(Ground.of(walls, movement), source, nearest, on_wall, workers, np.float64)


def _fill(
    ground: Ground,
    source: ArrayLike | None,
    nearest: ArrayLike | None,
    on_wall: OnWall,
    workers: int | None,
    dtype: DTypeLike,
) -> NDArray[Any]:
    one, cells = ground.grid.shape, ground.grid.cells
    check_choice(on_wall, "on_wall", ON_WALL)
    plan = plan_fields(ground.grid.rules)
    threads = count_workers(workers, plan.compiled)
    if source is not None and nearest is None:
        places = as_places(source, "source", one, ground.layers)
        batch = places.shape if ground.layers is None else (ground.layers,)
        places = np.broadcast_to(places, batch or 1)
    elif nearest is not None and source is None:
        masks = as_grids(nearest, "nearest", ndim=len(one), stack=True)
        if masks.shape not in (ground.shape, one):
            raise MazeError(f"nearest has shape {masks.shape}, but walls has {ground.shape}")
        batch = ground.shape[: -len(one)]
        masks = np.broadcast_to(masks, (*(batch or (1,)), *one))
    else:
        raise MazeError("give either a source or nearest=mask")

    def fill(span: slice, out: NDArray[Any] | None) -> NDArray[Any]:
        grid, layers = ground.cut(span)
        if nearest is None:
            role, field, place = "source", np.arange(len(layers)), places[span]
        else:
            marked = np.flatnonzero(as_mask(masks[span], "nearest"))
            role, (field, place) = "nearest", np.divmod(marked, cells)
        items = span.start + field if batch else None
        walled = find_walled(grid, layers[field], place, role, on_wall, items)
        as_found = grid.rules.unit == (dtype == np.int32)
        fields = Fields(grid, layers, (field * cells + place)[~walled], out if as_found else None)
        plan.run(fields)
        return fields.room() if as_found else _steps_as_costs(fields.room(), out)

    if not batch:
        lone: NDArray[Any] = fill(slice(0, 1), None)[0]
        return lone
    out = np.empty((*batch, *one), dtype)
    run_all(lambda span: fill(span, out[span]), ranges(len(out), _RANGE_CELLS // cells), threads)
    return out


def _steps_as_costs(steps: NDArray[np.int32], out: NDArray[Any] | None) -> NDArray[np.float64]:
    costs = np.empty(steps.shape) if out is None else out
    costs[...] = steps
    np.copyto(costs, np.inf, where=steps < 0)
    return costs
