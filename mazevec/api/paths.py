"""Paths for a stack of grids, or for many queries on one: as lists of cells, and as masks."""

from typing import Any

from numpy.typing import ArrayLike

from mazevec.model.answers import Paths, Verdicts
from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map
from mazevec.model.masks import Mask
from mazevec.model.movement import Movement
from mazevec.pipeline.operations.masks import BestMoves, MarkEveryPath, MarkOnePath
from mazevec.pipeline.operations.paths import FindPaths
from mazevec.pipeline.operations.scores import CheckMasks
from mazevec.pipeline.request import Request, cells_or_nearest
from mazevec.pipeline.run import run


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
    """Return a shortest path from each start to its goal, as `Paths`, even for a single query.

    The arguments are those of `count_steps`, and it supports every map. With costs, the shortest
    path is the cheapest. Where several paths tie, it may choose a different one than `solve` does.

    Args:
        nearest: In place of `goal`, a mask shaped like the grid or the stack. Each path ends at the
            true cell that is cheapest to reach. Unlike a set's, all its true cells must be open.

    >>> paths = find_paths([[0, 1, 0], [0, 0, 0]], (0, 0), [(0, 2), (1, 0)])
    >>> paths.steps, paths[1].tolist()
    (array([4, 1]), [[0, 0], [1, 0]])
    """
    goals, grids = cells_or_nearest("goal", goal, nearest)
    request = Request(walls, {"start": start, **goals}, on_wall, workers, movement, grids=grids)
    return run(request, FindPaths(has_marks=nearest is not None))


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
    """Return a boolean grid for each query, true on a shortest path and its endpoints.

    The path is that of `find_paths`, whose arguments it takes. With no path, the grid is all false.

    Args:
        every: Mark each cell that lies on any shortest path.
        out: A boolean array of the result's shape to fill and return. It may be memory-mapped or
            lazy.
        device: As for `count_steps`.

    >>> path_mask([[0, 0, 0], [0, 0, 0]], (0, 0), (1, 1), every=True).astype(int)
    array([[1, 1, 0],
           [1, 1, 0]])
    """
    endpoints = {"start": start, "goal": goal}
    request = Request(walls, endpoints, on_wall, workers, movement, device, out)
    return run(request, MarkEveryPath() if every else MarkOnePath())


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
    """Return, for each move and each cell, whether that move begins a shortest path to the goal.

    The other arguments are those of `distance_field`, and it supports every map. No move is best on
    a wall, at the goal, or where there is no path.

    Args:
        goal: A cell (2,), or cells (K, 2): K goals on one grid, or one for each grid of a stack.
            A boolean mask is a set of cells, as for `count_steps`.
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
    endpoints, grids = cells_or_nearest("goal", goal, nearest)
    request = Request(walls, endpoints, on_wall, workers, movement, device, out, grids)
    return run(request, BestMoves())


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

    Any shortest path counts as optimal. An endpoint that is a single cell counts as marked. For a
    set, the mask itself must include one of its cells. The other arguments are those of
    `find_paths`.

    Args:
        masks: Boolean, or 0 and 1: a grid (H, W), or a stack with one for each query.

    >>> masks = [[[0, 1], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 0]]]
    >>> verdicts = check_masks([[0, 0], [0, 0]], (0, 0), (1, 1), masks)
    >>> verdicts.valid, verdicts.correct
    (array([ True,  True, False]), array([ True, False, False]))
    """
    endpoints = {"start": start, "goal": goal}
    request = Request(walls, endpoints, on_wall, workers, movement, grids={"masks": masks})
    return run(request, CheckMasks())
