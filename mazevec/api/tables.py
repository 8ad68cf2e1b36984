"""Answering the queries of an array call a range at a time, on threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from mazevec.api.ground import Ground
from mazevec.api.items import Items
from mazevec.api.solving import exceed
from mazevec.model.ends import OnWall
from mazevec.model.jobs import OVER_BUDGET, QUERY, UNLIMITED, Queries
from mazevec.planning.bulk import is_dense
from mazevec.planning.plan import describe_task, plan_search
from mazevec.planning.sharing import share
from mazevec.planning.strategies import find_budget
from mazevec.threads import ranges, run_all, taper

RANGE_CELLS = 1 << 22  # of a stack, packed and solved at a time

_LONGEST = 16  # compiled ranges begin at so many times that, so that Python's share stays small
_ROW_BITS = 8 * QUERY.itemsize  # of a query, which outweigh the bits of a tiny grid


def answer_call(
    ground: Ground,
    start: ArrayLike,
    goal: ArrayLike,
    strategy: str,
    on_wall: OnWall,
    workers: int | None,
    dtype: DTypeLike,
    read: Callable[[Queries], NDArray[Any]],
) -> Any:
    """Check the arguments, do the searches, and return what `read` takes from each table."""
    plan = plan_search(strategy, describe_task(ground.grid, False))
    items = Items(ground, on_wall, start=start, goal=goal)
    threads, out = items.count_threads(workers, strategy), np.empty(items.count, dtype)

    def work(span: slice) -> None:
        queries = items.pair_up(span, plan.compiled)
        answer(queries, strategy, threads if ground.layers is None else 1)
        out[span] = read(queries)

    cells = ground.grid.cells
    size = len(out) if ground.layers is None else RANGE_CELLS // cells
    longest = _LONGEST * RANGE_CELLS // max(cells, _ROW_BITS) if plan.compiled else size
    run_all(work, taper(len(out), size, longest, threads), threads)
    return items.unwrap(out)


def answer(queries: Queries, strategy: str, threads: int) -> None:
    """Answer a table of queries that want no paths. On a lone grid, threads share the work."""
    grid, table, budget = queries.grid, queries.table, find_budget(strategy)
    size = len(table)
    if grid.layers is None and size > 1:
        if strategy == "auto" and grid.rules.unit:
            share(queries, threads)
        size = query_range(grid.cells)
        if threads > 1 and not is_dense(grid.rules, grid.shape, size):
            size = min(size, max(len(table) // (4 * threads), 4))  # several each even out the load

    def work(span: slice) -> None:
        part = Queries(grid, table[span], budget=budget)
        if waiting := len(part.table if grid.layers else part.waiting()):
            count = max(waiting, min(len(table), 2))
            plan_search(strategy, describe_task(grid, False, count)).run(part)

    run_all(work, ranges(len(table), size), threads)
    if budget < UNLIMITED and table["steps"].min(initial=0) == OVER_BUDGET:
        raise exceed(strategy, budget)


def query_range(cells: int) -> int:
    """Return how many queries on a grid of that size make one task."""
    return min(max((1 << 27) // cells, 32), 4096)
