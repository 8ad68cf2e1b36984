"""Fields: the steps or the cost from a source to every cell."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mazevec.api.dispatch import on_any_device
from mazevec.api.field_checks import check_apart, check_nearest, check_out, check_sources
from mazevec.api.ground import Ground, check_unit
from mazevec.api.items import Items, Part
from mazevec.api.lone import find_lone_places
from mazevec.api.storage import Storage, check_limit
from mazevec.model.devices import Device
from mazevec.model.ends import Indices, OnWall, is_on_wall, refuse_wall
from mazevec.model.jobs import Fields
from mazevec.model.map import Map
from mazevec.model.masks import as_grids, as_mask
from mazevec.model.movement import Movement
from mazevec.planning.bulk import dilates
from mazevec.planning.fields import fill_fields
from mazevec.planning.windows import cut_windows
from mazevec.threads import count_workers

_RANGE_CELLS = 1 << 21
_IN_PLACE_CELLS = 1 << 24  # of a range that needs no copy
_PLAIN_CELLS = 1 << 26  # the same on one plain maze, where fields come so fast that Python shows
_WORD_GAIN = 3  # over a queue, of the fields that are filled many cells at a time


@on_any_device
def distance_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    limit: float | None = None,
    dtype: DTypeLike | None = None,
    unreachable: float | None = None,
    out: NDArray[Any] | None = None,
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
        out: An array of the result's shape to fill and return. It may be memory-mapped, and is
            written a few fields at a time.
        on_wall: "unreachable" passes over a source on a wall, which is otherwise an error.
        workers: The threads to use; by default, every core this process may use.
        movement: A `Movement` or its name, in place of the map's own or "straight".
        device: "cuda" searches a host array on the GPU. By default it is where `walls` is.

    >>> distance_field([[0, 1, 0], [0, 0, 0]], (0, 0))
    array([[ 0, -1,  4],
           [ 1,  2,  3]], dtype=int32)
    """
    ground = Ground.of(walls, movement)
    check_unit(ground.grid.rules, "distance_field")
    storage = Storage.of(dtype, unreachable, out, costs=False)
    check_apart(out, (walls, nearest))
    return _fill(ground, source, nearest, limit, storage, out, on_wall, workers)


def cost_field(
    walls: ArrayLike | Map,
    source: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    limit: float | None = None,
    dtype: DTypeLike | None = None,
    unreachable: float | None = None,
    out: NDArray[Any] | None = None,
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
    ground, storage = Ground.of(walls, movement), Storage.of(dtype, unreachable, out, costs=True)
    check_apart(out, (walls, nearest))
    return _fill(ground, source, nearest, limit, storage, out, on_wall, workers)


def _fill(
    ground: Ground,
    source: ArrayLike | None,
    nearest: ArrayLike | None,
    limit: float | None,
    storage: Storage,
    out: NDArray[Any] | None,
    on_wall: OnWall,
    workers: int | None,
) -> NDArray[Any]:
    check_sources(source, nearest)
    whole = (farthest := check_limit(limit)) == math.inf
    lone = whole and out is None and find_lone_places(ground.grid, source, source, on_wall, workers)
    if lone:
        fields = Fields(ground.grid, np.zeros(1, np.int64), np.array(lone[:1]))
        return storage.convert(fill_fields(fields)[0])
    items = Items(ground, on_wall) if source is None else Items(ground, on_wall, source=source)
    one, native = ground.grid.shape, storage.is_native(ground.grid.rules.unit)
    masks = None if nearest is None else _as_masks(nearest, ground)
    check_out(out, (*items.batch, *one))

    def fill(part: Part, room: NDArray[Any] | None) -> NDArray[Any]:
        sources = part.to_sources() if masks is None else _find_marks(part, masks, on_wall, items)
        fields = Fields(part.grid, part.layers, sources)
        fields.limit = farthest
        if not whole and masks is None and (windows := cut_windows(fields)):
            room = np.empty((1, *one), storage.dtype) if room is None else room
            room[...] = storage.unreachable
            windows.paste(storage.convert(fill_fields(windows.fields)), room)
            return room
        if native and room is not None and room.flags.carray:
            fields.out = room
        found = storage.convert(fill_fields(fields))
        if room is not None and found is not room:
            room[...] = found
        return found

    if out is None and not items.batch:  # the kernel may know a cheaper place for one field
        count_workers(workers, compiled=False)  # only to check it
        field: NDArray[Any] = fill(items.cut(slice(0, 1)), None)[0]
        return field
    out = np.empty((*items.batch, *one), storage.dtype) if out is None else out
    stack = np.asarray(out) if items.batch else np.asarray(out)[None]
    in_place = native and stack.flags.carray and masks is None and whole
    plain = ground.layers is None and ground.grid.rules.classic
    cells = _RANGE_CELLS if not in_place else _PLAIN_CELLS if plain else _IN_PLACE_CELLS
    threads = items.count_threads(workers, None, _WORD_GAIN if dilates(ground.grid.rules) else 1)
    items.run(lambda part: fill(part, stack[part.span]), cells, threads)
    return out


def _as_masks(nearest: ArrayLike, ground: Ground) -> NDArray[Any]:
    """Return a mask for each grid."""
    one = ground.grid.shape
    masks = as_grids(nearest, "nearest", ndim=len(one), stack=True)
    check_nearest(masks.shape, ground.shape, one)
    return np.broadcast_to(masks, (1, *one) if ground.layers is None else ground.shape)


def _find_marks(part: Part, masks: NDArray[Any], on_wall: OnWall, items: Items) -> Indices:
    """Return the marked cells of a range as `Fields.sources`."""
    marked = np.flatnonzero(as_mask(masks[part.span], "nearest"))
    field, place = np.divmod(marked, part.grid.cells)
    walled = is_on_wall(part.grid, part.layers[field], place)
    if on_wall == "raise" and walled.any():
        at, mostly = walled.argmax(), 2 * np.count_nonzero(walled) > len(walled) > 1
        item = part.span.start + int(field[at]) if items.batch else None
        raise refuse_wall("nearest", place[at], part.grid.shape, item, bool(mostly))
    return marked[~walled]
