"""Fields: the steps or the cost from a source to every cell."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mazevec.api.call import Call, Pace, check_unit, make_call
from mazevec.api.dispatch import is_on_host, send
from mazevec.api.field_checks import check_apart, check_out, check_sources, make_room
from mazevec.api.marks import as_marks, cut_marks
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.api.storage import Storage, check_limit
from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall
from mazevec.model.items import Items
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import make_fields
from mazevec.planning.windows import cut_windows

_RANGE_CELLS = 1 << 21
_IN_PLACE_CELLS = 1 << 26  # of a range that needs no copy
_WORD_GAIN = 3  # over a queue, of the fields that are filled many cells at a time


def distance_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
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
        source: A cell (2,), for one field a grid. Or cells (K, 2): K fields on one grid, or one
            field for each grid of a stack. In a volume a cell is three numbers.
        nearest: In place of `source`, a mask shaped like the grid or the stack. Each grid gets
            one field, from the nearest true cell.
        limit: Cells that are farther than this count as unreached, and are not searched.
        dtype: Any type of integer or float; int32 by default. A distance that does not fit it is
            an error.
        unreachable: The value for walls and unreached cells, in place of -1, or of the greatest
            value of an unsigned type. Unless it is 0, a distance that equals it is an error.
        out: An array of the result's shape to fill and return. It may be memory-mapped or lazy,
            and is written a few fields at a time.
        on_wall: "unreachable" passes over a source on a wall, which is otherwise an error.
        workers: The threads to use; by default, every core this process may use.
        movement: A `Movement` or its name, in place of the map's own or "straight".
        device: "cuda" searches a host array on the GPU. By default it is where `walls` is.

    >>> distance_field([[0, 1, 0], [0, 0, 0]], (0, 0))
    array([[ 0, -1,  4],
           [ 1,  2,  3]], dtype=int32)
    """
    if device is not None or not is_on_host(walls):
        return send(distance_field, **locals())
    call = _begin(walls, source, nearest, out, on_wall, workers, movement)
    check_unit(call.grid.rules, "distance_field")
    if (call.batch or out is not None or nearest is not None) and any_lazy(
        walls, source, nearest, out
    ):
        return run_in_parts(distance_field, call, locals())
    return _fill(call, nearest, limit, Storage.of(dtype, unreachable, out, costs=False), out)


def cost_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    limit: float | None = None,
    dtype: DTypeLike | None = None,
    unreachable: float | None = None,
    out: Any = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> NDArray[Any]:
    """Return the least cost from a source to every cell, with inf on walls and unreached cells.

    It takes the arguments of `distance_field` but `device`, and serves every map. Where a move pays
    for the cell that it enters, the way back may cost another amount. `dtype` is float64 by
    default. A narrower float rounds the costs, and a type of integer takes only whole ones.

    >>> cost_field(Map(costs=[[1, 9, 1], [1, 2, np.inf]]), (0, 0))
    array([[ 0.,  9., 10.],
           [ 1.,  3., inf]])
    """
    call = _begin(walls, source, nearest, out, on_wall, workers, movement)
    if (call.batch or out is not None or nearest is not None) and any_lazy(
        walls, source, nearest, out
    ):
        return run_in_parts(cost_field, call, locals())
    return _fill(call, nearest, limit, Storage.of(dtype, unreachable, out, costs=True), out)


def _begin(
    walls: ArrayLike | Map,
    source: ArrayLike | None,
    nearest: ArrayLike | None,
    out: Any,
    on_wall: OnWall,
    workers: int | None,
    movement: Movement | str | None,
) -> Call:
    check_sources(source, nearest)
    check_apart(out, (walls, nearest))
    roles, ends = ((), ()) if source is None else (("source",), (source,))
    return make_call(walls, movement, workers, on_wall, roles, ends)


def _fill(
    call: Call,
    nearest: ArrayLike | None,
    limit: float | None,
    storage: Storage,
    given: NDArray[Any] | None,
) -> NDArray[Any]:
    farthest, rules, shape = check_limit(limit), call.grid.rules, call.batch + call.grid.shape
    masks = None if nearest is None else as_marks(nearest, call)
    check_out(given, shape)
    out = make_room(shape, storage.dtype) if given is None else np.asarray(given)
    in_place = storage.is_native(rules.unit) and out.flags.carray
    may_cut = masks is None and farthest < math.inf

    def fill(part: Items, room: NDArray[Any]) -> None:
        marks = None if masks is None else cut_marks(part, masks)
        if may_cut and (windows := cut_windows(part, farthest)):
            room[...] = storage.unreachable
            boxes = storage.convert(make_fields(windows.items, None, farthest))
            windows.paste(boxes, room if call.batch else room[None])
        elif in_place:
            find_engine().fill(part, room, marks, farthest, False)
        else:
            room[...] = storage.convert(make_fields(part, marks, farthest))

    cells = _IN_PLACE_CELLS if in_place and masks is None and not may_cut else _RANGE_CELLS
    call.run(fill, out, Pace(cells, None, _WORD_GAIN if rules.dilates else 1))
    return out if given is None else given
