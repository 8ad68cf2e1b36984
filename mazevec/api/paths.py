"""Paths for a stack of grids, or for many queries on one: as lists of cells, and as masks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.dispatch import on_any_device
from mazevec.api.ground import Ground
from mazevec.api.items import Items, Part
from mazevec.api.tables import RANGE_CELLS, answer, query_range
from mazevec.errors import MazeError
from mazevec.model.answers import Paths, Verdicts
from mazevec.model.devices import Device
from mazevec.model.ends import OnWall
from mazevec.model.jobs import Fields, Queries
from mazevec.model.labels import Downhill, LineUp, Marks, PathMasks, find_ceilings
from mazevec.model.map import Map
from mazevec.model.masks import MAX_CELLS, Mask, as_grids, as_mask
from mazevec.model.movement import Movement
from mazevec.planning.backends import can_compile
from mazevec.planning.bulk import dilates
from mazevec.planning.fields import fill_fields
from mazevec.planning.marks import search_marks
from mazevec.planning.plan import run_kernel
from mazevec.planning.tracing import trace

_CACHED_CELLS = 1 << 19  # of a stack, where NumPy passes over them many times
_COMPILED_CELLS = 1 << 20  # where one kernel hands them to another


def find_paths(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> Paths:
    """Return a best path for each pair of ends, as `Paths`. Even one pair gives a batch.

    The arguments are those of `count_steps`, and it serves every map. Where several paths are
    best, it may choose another than `solve` does.

    >>> paths = find_paths([[0, 1, 0], [0, 0, 0]], (0, 0), [(0, 2), (1, 0)])
    >>> paths.steps, paths[1].tolist()
    (array([4, 1]), [[0, 0], [1, 0]])
    """
    items = Items(ground := Ground.of(walls, movement), on_wall, start=start, goal=goal)
    answered: dict[int, Queries] = {}  # by the number of the first

    def work(span: slice, queries: Queries) -> None:
        queries.may_sketch = True
        trace(queries)
        answered[span.start] = queries

    items.run_paths(work, _range_cells(ground), workers)
    length = sum([queries.count_cells() for queries in answered.values()])
    paths = Paths(
        steps=np.empty(items.count, np.int64),
        cost=np.empty(items.count),
        cells=np.empty((length, ground.grid.rules.ndim), np.int32),
        offsets=np.zeros(items.count + 1, np.int64),
    )
    for first in sorted(answered):
        run_kernel("line-up", LineUp(answered.pop(first), paths, first), compile=True)
    return paths


@on_any_device
def path_mask(
    walls: ArrayLike | Map,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    every: bool = False,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
    device: Device | None = None,
) -> Mask:
    """Return a boolean grid for each pair of ends, true on a best path, the ends included.

    The path is that of `find_paths`, whose arguments it takes. Where there is no way, all is false.

    Args:
        every: Mark each cell that lies on any best path.
        device: As for `count_steps`.

    >>> path_mask(np.zeros((2, 3)), (0, 0), (1, 1), every=True).astype(int)
    array([[1, 1, 0],
           [1, 1, 0]])
    """
    items = Items(ground := Ground.of(walls, movement), on_wall, start=start, goal=goal)
    shape = ground.grid.shape
    out = np.zeros((items.count, *shape), np.bool_)

    def mark_one(span: slice, queries: Queries) -> None:
        trace(queries)
        run_kernel("path-masks", PathMasks(queries, out[span]), compile=True)

    def mark_every(part: Part) -> None:
        grid, count = part.grid, len(part.layers)
        before = fill_fields(Fields(grid, part.layers, part.to_sources(0))).reshape(count, -1)
        through = _fill_toward(part, 1).reshape(count, -1)
        best = before[np.arange(count), part.ends[1]][:, None]
        through += before
        if grid.rules.unit:
            marked = (through == best) & (best >= 0)
        else:
            marked = through <= find_ceilings(grid, part.layers, best, grid.cells)
            if grid.rules.weighted:  # no best path has more cells than that marked
                terms = np.count_nonzero(marked, axis=1, keepdims=True)
                marked = through <= find_ceilings(grid, part.layers, best, terms)
        out[part.span] = marked.reshape(count, *shape)

    if every:
        items.run(mark_every, _CACHED_CELLS, workers)
    else:
        items.run_paths(mark_one, _range_cells(ground), workers)
    masks: Mask = items.unwrap(out)
    return masks


@on_any_device
def best_moves(
    walls: ArrayLike | Map,
    goal: ArrayLike,
    *,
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

    Returns:
        A boolean array (M, H, W) for each goal. The M moves are U, D, L and R, and then any
        diagonals: UL, UR, DL and DR. A volume has F, B, U, D, L and R; then FU, FD, BU, BD, FL,
        FR, BL, BR, UL, UR, DL and DR; then FUL, FUR, FDL, FDR, BUL, BUR, BDL and BDR.

    >>> up, down, left, right = best_moves([[0, 0], [0, 0]], (1, 1))
    >>> down.astype(int)
    array([[1, 1],
           [0, 0]])
    """
    items = Items(ground := Ground.of(walls, movement), on_wall, goal=goal)
    out = np.empty((items.count, len(ground.grid.moves), *ground.grid.shape), np.bool_)
    compiled = dilates(ground.grid.rules) and can_compile()

    def work(part: Part) -> None:
        job = Downhill(part.grid, part.layers, _fill_toward(part, 0), out[part.span])
        run_kernel("downhill", job, compile=compiled)

    items.run(work, _COMPILED_CELLS if compiled else _CACHED_CELLS, workers)
    moves: Mask = items.unwrap(out)
    return moves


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
    >>> check_masks(np.zeros((2, 2)), (0, 0), (1, 1), masks)
    Verdicts(valid=array([ True,  True, False]), optimal=array([ True, False, False]))
    """
    ground = Ground.of(walls, movement)
    shape = ground.grid.shape
    given = as_grids(masks, "masks", ndim=len(shape), stack=True)
    count = len(given) if given.ndim > len(shape) else None
    items = Items(ground, on_wall, count, start=start, goal=goal)
    if given.shape not in (shape, wanted := (*items.batch, *shape)):
        raise MazeError(f"masks has shape {given.shape}, but the walls and ends call for {wanted}")
    given = np.broadcast_to(given, (items.count, *shape))
    valid, optimal = np.empty(items.count, np.bool_), np.empty(items.count, np.bool_)

    def work(part: Part) -> None:
        grid, (starts, goals), each = part.grid, part.ends, np.arange(len(part.layers))
        marked = np.array(as_mask(given[part.span], "masks"), order="C")
        flat = marked.reshape(len(each), -1)
        flat[each, starts] = flat[each, goals] = True
        costs, whole = np.empty(len(each)), np.empty(len(each), np.bool_)
        search_marks(Marks(grid, part.layers, marked, starts, goals, costs, whole))
        on_walls = (marked & grid.select(part.layers)[0]).reshape(flat.shape).any(axis=1)
        valid[part.span] = (costs < np.inf) & ~on_walls
        whole &= valid[part.span]
        answer(queries := part._replace(blocked=~whole).to_queries(), "auto", 1)
        least, terms = queries.costs()[:, None], queries.table["steps"][:, None]
        if grid.rules.weighted:
            terms = terms + np.count_nonzero(flat, axis=1, keepdims=True)
        ceilings = find_ceilings(grid, part.layers, least, terms)[:, 0]
        optimal[part.span] = whole & (costs <= ceilings)

    items.run(work, _CACHED_CELLS, workers)
    return Verdicts(valid=items.unwrap(valid), optimal=items.unwrap(optimal))


def fields_toward(ground: Map, goals: ArrayLike, workers: int | None) -> NDArray[Any]:
    """Return the fields that `best_moves` descends, for a stack. A goal may be on a wall."""
    items = Items(Ground.of(ground, None), "unreachable", goal=goals)
    out = np.empty(ground.shape, np.int32 if items.ground.grid.rules.unit else np.float64)
    items.run(lambda part: np.copyto(out[part.span], _fill_toward(part, 0)), _CACHED_CELLS, workers)
    return out


def _range_cells(ground: Ground) -> int:
    cells = ground.grid.cells
    return min(cells * query_range(cells), MAX_CELLS) if ground.layers is None else RANGE_CELLS


def _fill_toward(part: Part, role: int) -> NDArray[Any]:
    """Return the steps or costs from every cell to the ends of one role."""
    fields = Fields(part.grid, part.layers, part.to_sources(role))
    fields.backward = part.grid.rules.weighted and part.grid.movement.pay == "entered"
    return fill_fields(fields)
