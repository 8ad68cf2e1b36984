"""The textbook searches as strategies: compiled where Numba is present, and plain Python if not."""

from collections.abc import Callable

import numpy as np

from mazevec.kernels import numba_works, portable
from mazevec.kernels.portable import best_first, bidirectional, jump_points
from mazevec.kernels.portable.lineage import follow
from mazevec.strategies.contract import Outcome, Query
from mazevec.strategies.flat import flat_index, flatten, to_path, unflatten


def astar(query: Query) -> Outcome:
    return _search(query, best_first.best_first, 1)


def greedy(query: Query) -> Outcome:
    return _search(query, best_first.best_first, 0)


def both_ends(query: Query) -> Outcome:
    return _search(query, bidirectional.bidirectional)


def jps(query: Query) -> Outcome:
    return _search(query, jump_points.jump_points)


def _search(query: Query, loop: Callable[..., tuple[bool, int]], *settings: int) -> Outcome:
    """Give the loop a flat grid and two blank tables, the first for each cell's parent."""
    compile = query.compile and numba_works()
    free, width = flatten(~query.grid.unpack(), False), query.grid.cols + 1
    start, goal = flat_index(query.start, width), flat_index(query.goal, width)
    parent, table = np.zeros((2, free.size), np.uint32)
    arguments = free, width, start, goal, query.budget, parent, table, *settings
    found, expanded = portable.run(loop, *arguments, compile=compile)

    steps, path = -1, None
    if found:
        steps = portable.run(follow, parent, width, goal, np.empty(0, np.int64), compile=compile)
        if query.path:
            places = np.empty(steps + 1, np.int64)
            portable.run(follow, parent, width, goal, places, compile=compile)
            path = to_path(places[::-1], width)
    shape = query.grid.shape
    return Outcome(steps, expanded, path, lambda: unflatten(parent, shape) != 0, compile)
