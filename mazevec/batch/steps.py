"""Step counts for a stack of grids, or for many queries on one."""

import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.batch import engine
from mazevec.batch.ends import Cells, OnWall, as_ends, check_on_wall, find_walled
from mazevec.batch.pool import count_workers, ranges, run_all
from mazevec.batch.sharing import share
from mazevec.errors import MazeError
from mazevec.kernels.status import NO_WAY, UNFINISHED
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import as_grids
from mazevec.strategies import find_strategy, runs_compiled
from mazevec.strategies.contract import Scratch

RANGE_CELLS = 1 << 22  # of a stack, packed and solved at a time


def count_steps(
    walls: ArrayLike,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    strategy: str = "auto",
    on_wall: OnWall = "raise",
    workers: int | None = None,
) -> Any:
    """Return the fewest steps for each pair of ends, or -1 where there is no way.

    Args:
        walls: A grid (H, W), or a stack (B, H, W), which may be memory-mapped.
        start, goal: A cell (2,), or cells (K, 2): K queries on one grid, or one for each grid of
            a stack. A lone cell serves every query.
        strategy: A name in `STRATEGIES`.
        on_wall: "unreachable" gives -1 for an end on a wall, which is otherwise an error.
        workers: The threads to use; by default, every core this process may use.

    Returns:
        An int for one grid and two lone cells, and otherwise an int64 array.

    >>> count_steps([[0, 1, 0], [0, 0, 0]], (0, 0), [(0, 2), (1, 0)])
    array([4, 1])
    """
    grids = as_grids(walls, stack=True)
    find_strategy(strategy)
    check_on_wall(on_wall)
    threads = count_workers(workers, runs_compiled(strategy))
    starts, goals = as_ends(start, "start", grids.shape), as_ends(goal, "goal", grids.shape)
    counts = {len(cells) for cells in (starts, goals) if cells.ndim == 2}
    if len(counts) > 1:
        raise MazeError(f"there are {len(starts)} starts but {len(goals)} goals")
    lone = grids.ndim == 2 and not counts
    ends = np.empty((len(grids) if grids.ndim == 3 else max(counts, default=1), 4), np.int64)
    ends[:, :2], ends[:, 2:] = starts, goals

    if grids.ndim == 3:
        return _count_stack(grids, ends, strategy, on_wall, threads)
    grid = pack(grids)
    steps = _blank_steps(grid, False, ends, on_wall, None if lone else 0)
    count_queries(grid, ends, steps, strategy, threads)
    return int(steps[0]) if lone else steps


def _blank_steps(
    grid: Grid, stacked: bool, ends: Cells, on_wall: OnWall, first: int | None
) -> Cells:
    walled = find_walled(grid, stacked, ends[:, :2], "start", on_wall, first)
    walled |= find_walled(grid, stacked, ends[:, 2:], "goal", on_wall, first)
    return np.where(walled, NO_WAY, UNFINISHED).astype(np.int64, copy=False)


def _count_stack(
    grids: NDArray[Any], ends: Cells, strategy: str, on_wall: OnWall, threads: int
) -> Cells:
    steps = np.empty(len(grids), np.int64)

    def work(span: slice) -> None:
        grid = pack(grids[span])
        steps[span] = _blank_steps(grid, True, ends[span], on_wall, span.start)
        engine.answer(grid, True, ends[span], steps[span], strategy, {})

    run_all(work, ranges(len(grids), RANGE_CELLS // (grids.shape[1] * grids.shape[2])), threads)
    return steps


def count_queries(grid: Grid, ends: Cells, steps: Cells, strategy: str, threads: int) -> None:
    """Fill in the `UNFINISHED` items of `steps`, for queries on one grid."""
    if strategy == "auto" and len(ends) > 1:
        share(grid, ends, steps, threads)
    waiting = np.flatnonzero(steps == UNFINISHED)
    scratches: dict[int, Scratch] = {}

    def work(span: slice) -> None:
        queries = waiting[span]
        found, scratch = steps[queries], scratches.setdefault(threading.get_ident(), {})
        engine.answer(grid, False, ends[queries], found, strategy, scratch)
        steps[queries] = found

    size = query_range(grid.cells)
    if threads > 1 and not engine.is_small(grid.shape):  # several ranges a thread even out the load
        size = min(size, max(len(waiting) // (4 * threads), 4))
    run_all(work, ranges(len(waiting), size), threads)


def query_range(cells: int) -> int:
    """Return how many queries on a grid of that size make one task."""
    return min(max((1 << 27) // cells, 32), 4096)
