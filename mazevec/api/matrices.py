"""The distances between every cell of one list and every cell of another."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.call import Call
from mazevec.api.lists import as_lists, refuse_walled
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.model.endpoints import OnWall
from mazevec.model.map import Map
from mazevec.model.movement import Movement
from mazevec.planning.engines import find_engine, runs_compiled
from mazevec.planning.fields import is_directed
from mazevec.threads import count_workers, ranges, run_all

_RANGE_CELLS = 1 << 22  # searched in one task


def distance_matrix(
    walls: ArrayLike | Map,
    sources: ArrayLike,
    targets: ArrayLike | None = None,
    *,
    on_wall: OnWall = "raise",
    workers: int | None = None,
    movement: Movement | str | None = None,
) -> NDArray[Any]:
    """Return the distance from each source to each target.

    The other arguments are those of `count_steps`, and it serves every map.

    Args:
        sources: Cells (K, 2). For a stack they serve every grid, or are (B, K, 2).
        targets: Likewise, L cells. By default they are the sources.

    Returns:
        An array (K, L), or (B, K, L) for a stack. It holds int32 steps, with -1 for no way. On a
        map with costs, spacing or euclidean diagonals it holds float64 costs, with inf for no way.

    >>> distance_matrix([[0, 1, 0], [0, 0, 0]], [(0, 0), (0, 2)])
    array([[0, 4],
           [4, 0]], dtype=int32)
    """
    call = Call(walls, movement, workers, on_wall)
    if any_lazy(walls, sources, targets):
        return run_in_parts(distance_matrix, call, locals())
    grid, count = call.grid.keep(), call.count
    threads = count_workers(workers, runs_compiled("auto"))
    given = {"source": sources} | ({} if targets is None else {"target": targets})
    ends = {role: as_lists(cells, role, call) for role, cells in given.items()}
    refuse_walled(ends, call)

    lists = ends["source"], ends.get("target", ends["source"])
    turned = lists[1].shape[1] < lists[0].shape[1]  # fewer searches
    froms, tos = lists[::-1] if turned else lists
    out = np.empty((count, froms.shape[1], tos.shape[1]), np.int32 if grid.rules.unit else float)

    def work(spans: tuple[slice, slice]) -> None:
        own = np.ascontiguousarray(froms[spans]), np.ascontiguousarray(tos[spans[0]])
        find_engine().measure(call.cut(spans[0]), out[spans], *own, turned and is_directed(grid))

    if out.size:  # a task has some sources of one grid, or all the sources of some grids
        size = _RANGE_CELLS // grid.cells
        grids, rows = ranges(count, size // out.shape[1]), ranges(out.shape[1], size)
        threads = min(threads, count * out.shape[1] // max(size, 1))  # less would not repay one
        run_all(work, [(some, span) for some in grids for span in rows], threads)
    if grid.rules.unit and grid.costs:  # they are all 1, but the result's type should not tell
        out = np.where(out < 0, np.inf, out)
    out = np.ascontiguousarray(out.swapaxes(1, 2)) if turned else out
    return out if call.layers is not None else out.reshape(out.shape[1:])
