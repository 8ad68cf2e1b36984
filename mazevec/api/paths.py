"""Paths for a stack of grids, or for many queries on one: as lists of cells, and as masks.

On a small grid, each call of a Python function is a twentieth of the time. So a few are spelt out.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import PAIR, SEARCHING, Call, Pace, make_call
from mazevec.api.dispatch import is_on_host, send
from mazevec.api.field_checks import (
    check_apart,
    check_nearest,
    check_out,
    check_sources,
    check_writeable,
    make_room,
)
from mazevec.api.marks import as_marks, cut_marks
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.api.sharing import trace_shared
from mazevec.model.answers import Paths, Verdicts, join_paths
from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall
from mazevec.model.items import UNLIMITED, Items
from mazevec.model.lazy import open_lazy, outline
from mazevec.model.map import Map
from mazevec.model.masks import MAX_CELLS, Mask, as_grids, as_mask
from mazevec.model.movement import Movement
from mazevec.model.ties import find_ceilings
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import make_fields, make_flow, mark_downhill
from mazevec.planning.marks import search_marks
from mazevec.planning.sharing import is_flow_quicker

_CACHED = Pace(1 << 19)  # where NumPy passes over the cells many times
_FOLLOWING = Pace(1 << 62, gain=1 << 40)  # a flow's moves, which is too quick for threads
_BOOL = np.dtype(np.bool_)
_DILATING = Pace(1 << 26, gain=3)


def find_paths(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> Paths:
    """Return a best path for each pair of ends, as `Paths`. Even one pair gives a batch.

    The arguments are those of `count_steps`, and it serves every map. Where several paths are
    best, it may choose another than `solve` does.

    Args:
        nearest: In place of `goal`, a mask shaped like the grid or the stack. Each path ends at the
            true cell that is cheapest to reach.

    >>> paths = find_paths([[0, 1, 0], [0, 0, 0]], (0, 0), [(0, 2), (1, 0)])
    >>> paths.steps, paths[1].tolist()
    (array([4, 1]), [[0, 0], [1, 0]])
    """
    if goal is None or nearest is not None:
        check_sources(goal, nearest, "goal")
        call = make_call(walls, movement, workers, on_wall, PAIR[:1], (start,))
        if any_lazy(walls, start, nearest):
            return run_in_parts(find_paths, call, locals())
        parts = _trace_to_marks(call, nearest)
    else:
        call = make_call(walls, movement, workers, on_wall, PAIR, (start, goal), True)
        if call.batch:
            if any_lazy(walls, start, goal):
                return run_in_parts(find_paths, call, locals())
            if call.count > 1 and (shared := trace_shared(call)):
                return shared
        parts = call.run(find_engine().trace, None, SEARCHING)
    return parts[0] if len(parts) == 1 else join_paths(parts, len(call.grid.shape))


def _trace_to_marks(call: Call, nearest: Any) -> list[Paths]:
    masks, trace = as_marks(nearest, call), find_engine().trace_nearest
    if call.layers is not None:
        return call.run(lambda part, _: trace(part, None, cut_marks(part, masks)), None, _CACHED)
    marks = cut_marks(call, masks) if call.count else masks
    if not is_flow_quicker(call, marks):
        return call.run(trace, None, Pace(MAX_CELLS), marks)
    cost, move = make_flow(call.grid, marks, toward=True)
    return call.run(lambda part, _: find_engine().follow(part, cost, move, False), None, _FOLLOWING)


def path_mask(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    every: bool = False,
    out: Any = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
    device: Device | None = None,
) -> Mask:
    """Return a boolean grid for each pair of ends, true on a best path, the ends included.

    The path is that of `find_paths`, whose arguments it takes. Where there is no way, all is false.

    Args:
        every: Mark each cell that lies on any best path.
        out: A boolean array of the result's shape to fill and return. It may be memory-mapped or
            lazy.
        device: As for `count_steps`.

    >>> path_mask(np.zeros((2, 3)), (0, 0), (1, 1), every=True).astype(int)
    array([[1, 1, 0],
           [1, 1, 0]])
    """
    if device is not None or not (type(walls) is ndarray or is_on_host(walls)):
        return send(path_mask, **locals())
    call = make_call(walls, movement, workers, on_wall, PAIR, (start, goal), not every)
    if not call.batch and out is None:
        room = np.empty(call.grid.shape, _BOOL)
    elif _needs_parts(out, walls, start, goal):
        return run_in_parts(path_mask, call, locals())
    else:
        room = _take_room(out, call.batch + call.grid.shape, walls)
    if every:
        call.run(_mark_every, room, _CACHED)
    elif call.count > 1 and (shared := trace_shared(call)):
        room.fill(False)
        room[np.arange(call.count).repeat(shared.steps + 1), *shared.cells.T] = True
    else:
        call.run(find_engine().mark_paths, room, SEARCHING)
    return room if out is None else out


def _needs_parts(out: Any, *inputs: Any) -> bool:
    """An engine writes only to contiguous memory, so any other `out` is filled as a store is."""
    return any_lazy(out, *inputs) or (isinstance(out, np.ndarray) and not out.flags.c_contiguous)


def _take_room(out: Any, shape: tuple[int, ...], *inputs: Any) -> Mask:
    if out is None:
        return make_room(shape, _BOOL)
    check_writeable(out)
    check_out(out, shape, _BOOL)
    check_apart(out, inputs)
    return np.asarray(out)


def _mark_every(part: Items, out: Mask) -> None:
    grid, count, (layers, (_, goals), _) = part.grid, part.count, part.locate()
    before = make_fields(part.with_endpoints(part.endpoints[0])).reshape(count, -1)
    through = make_fields(part.with_endpoints(part.endpoints[1]), toward=True).reshape(count, -1)
    best = before[np.arange(count), goals][:, None]
    through += before
    if grid.rules.unit:
        marked = (through == best) & (best >= 0)
    else:
        marked = through <= find_ceilings(grid, layers, best, grid.cells)
        if grid.rules.inexact_sums:  # no best path has more cells than that marked
            terms = np.count_nonzero(marked, axis=1, keepdims=True)
            marked = through <= find_ceilings(grid, layers, best, terms)
    out[...] = marked.reshape(out.shape)


def best_moves(
    walls: ArrayLike | Map,
    goal: ArrayLike | None = None,
    *,
    nearest: ArrayLike | None = None,
    out: Any = None,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
    device: Device | None = None,
) -> Mask:
    """Return, for each move and each cell, whether that move begins a best path to the goal.

    The other arguments are those of `distance_field`, and it serves every map. No move is best on
    a wall, at the goal, or where there is no way.

    Args:
        goal: A cell (2,), or cells (K, 2): K goals on one grid, or one for each grid of a stack.
        nearest: In place of `goal`, a mask: the moves lead to whichever true cell is nearest.
        out: As for `path_mask`.

    Returns:
        A boolean array (M, H, W) for each goal. The M moves are U, D, L and R, and then any
        diagonals: UL, UR, DL and DR. A volume has F, B, U, D, L and R; then FU, FD, BU, BD, FL,
        FR, BL, BR, UL, UR, DL and DR; then FUL, FUR, FDL, FDR, BUL, BUR, BDL and BDR.

    >>> up, down, left, right = best_moves([[0, 0], [0, 0]], (1, 1))
    >>> down.astype(int)
    array([[1, 1],
           [0, 0]])
    """
    if device is not None or not (type(walls) is ndarray or is_on_host(walls)):
        return send(best_moves, **locals())
    if goal is None or nearest is not None:
        check_sources(goal, nearest, "goal")
        call = Call(walls, movement, workers, on_wall)
    else:
        call = make_call(walls, movement, workers, on_wall, ("goal",), (goal,))
    grid = call.grid
    if not call.batch and out is None and nearest is None:
        room = np.empty((len(grid.moves), *grid.shape), _BOOL)
    elif _needs_parts(out, walls, goal, nearest):
        return run_in_parts(best_moves, call, locals())
    else:
        room = _take_room(out, (*call.batch, len(grid.moves), *grid.shape), walls, nearest)
    work, pace = (
        (find_engine().mark_downhill, _DILATING) if grid.rules.dilates else (mark_downhill, _CACHED)
    )
    if nearest is None:
        call.run(work, room, pace)
    else:
        call.run(_with_marks, room, _CACHED, work, as_marks(nearest, call))
    return room if out is None else out


def _with_marks(part: Items, out: Mask, work: Callable[..., None], masks: NDArray[Any]) -> None:
    work(part, out, cut_marks(part, masks))


def check_masks(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    masks: ArrayLike,
    *,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> Verdicts:
    """Judge masks that are meant to show paths, such as a model's, and return their `Verdicts`.

    Any best path counts as optimal, and the ends count as marked. The other arguments are those of
    `find_paths`.

    Args:
        masks: Boolean, or 0 and 1: a grid (H, W), or a stack with one for each pair of ends.

    >>> masks = [[[0, 1], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 0]]]
    >>> verdicts = check_masks(np.zeros((2, 2)), (0, 0), (1, 1), masks)
    >>> verdicts.valid, verdicts.correct
    (array([ True,  True, False]), array([ True, False, False]))
    """
    ndim = len(walls._grid.shape) if isinstance(walls, Map) else 2
    given = as_grids(outline(open_lazy(masks, "masks", ndim + 1)), "masks", ndim=ndim, stack=True)
    count = len(given) if given.ndim > ndim else None
    call = Call(walls, movement, workers, on_wall, PAIR, (start, goal), count)
    if call.batch and any_lazy(walls, start, goal, masks):
        return run_in_parts(check_masks, call, locals())
    shape = call.grid.shape
    check_nearest(given.shape, call.batch + shape, shape, "masks")
    given, found = np.broadcast_to(given, call.batch + shape), np.empty((3, *call.batch), np.bool_)

    def work(part: Items, _: None) -> None:
        marked = np.array(as_mask(given[part.span], "masks"), order="C").reshape(-1, *shape)
        own = found[:, part.span]
        own[...] = np.reshape(_judge(part, marked), own.shape)

    call.run(work, None, _CACHED)
    valid, optimal, correct = map(call.unwrap, found)
    return Verdicts(valid=valid, optimal=optimal, correct=correct)


def _judge(part: Items, marked: Mask) -> tuple[Mask, Mask, Mask]:
    """Say of each mask whether it is valid, optimal and correct."""
    grid, each, (layers, (starts, goals), _) = part.grid, np.arange(part.count), part.locate()
    flat = marked.reshape(part.count, -1)
    flat[each, starts] = flat[each, goals] = False
    bare = ~flat.any(axis=1)
    flat[each, starts] = flat[each, goals] = True
    costs, whole = search_marks(part, marked)
    on_walls = (marked & grid.select(layers)[0]).reshape(flat.shape).any(axis=1)
    valid = (costs < np.inf) & ~on_walls
    whole &= valid
    # Only a mask that is one whole path, or none at all, needs a search. Others get equal ends.
    goal = np.where((whole | bare)[:, None], part.endpoints[1], part.endpoints[0])
    asked = part.with_endpoints(part.endpoints[0], goal)
    if grid.rules.inexact_sums:
        least = (best := find_engine().trace(asked)).cost
        terms: Any = best.steps[:, None] + np.count_nonzero(flat, axis=1, keepdims=True)
    else:
        least, terms = np.empty(part.count), 0
        find_engine().count(asked, least, "auto", UNLIMITED)
    optimal = whole & (costs <= find_ceilings(grid, layers, least[:, None], terms)[:, 0])
    return valid, optimal, optimal | bare & (least == np.inf)


def fields_toward(ground: Map, goals: ArrayLike, workers: int | None) -> NDArray[Any]:
    """Return the fields that `best_moves` descends, for a stack. A goal may be on a wall."""
    call = Call(ground, None, workers, "unreachable", ("goal",), (goals,))
    out = np.empty(ground.shape, np.int32 if call.grid.rules.unit else np.float64)
    call.run(lambda part, own: np.copyto(own, make_fields(part, toward=True)), out, _CACHED)
    return out
