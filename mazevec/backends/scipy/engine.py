"""The operations of `protocol.Engine`, with NumPy, SciPy and plain Python."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import (
    OVER_BUDGET,
    QUERY,
    UNFINISHED,
    Fields,
    Kernel,
    Queries,
    one_by_one,
)
from mazevec.backends.protocol import Solved
from mazevec.backends.scipy import (
    choice,
    dense,
    diameters,
    dilation,
    frontier,
    graph,
    masks,
    order,
    regions,
    rows,
    sets,
    walks,
    wavefront,
)
from mazevec.backends.scipy.generating import blur as blur
from mazevec.backends.scipy.generating import carve as carve
from mazevec.backends.scipy.generating import draw_random as draw_random
from mazevec.backends.scipy.generating import find_far_endpoints as find_far_endpoints
from mazevec.backends.textbook import backtrack, exhaustive, loops, queue
from mazevec.errors import BudgetExceeded
from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices, is_on_wall
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.threads import ranges

_STRATEGIES: dict[str, Kernel] = {
    "queue": one_by_one(queue.search),
    "dilation": one_by_one(dilation.search),
    "wavefront": one_by_one(wavefront.search),
    "frontier": one_by_one(frontier.search),
    "bidirectional": one_by_one(loops.search_bidirectional),
    "astar": one_by_one(loops.search_astar),
    "jps": one_by_one(loops.search_jump_points),
    "greedy": one_by_one(loops.search_greedy),
    "backtrack": one_by_one(backtrack.search),
    "exhaustive": one_by_one(exhaustive.search),
    "dijkstra": one_by_one(loops.search_dijkstra),
}
_KERNELS = _STRATEGIES | {
    "row-flood": one_by_one(rows.search),
    "csgraph-order": one_by_one(order.search),
    "stack-frontier": frontier.answer_stack,
    "dense": dense.count,
    "csgraph": graph.answer,
}
# The strategy that a solution reports, for the kernel that found it. Other kernels report `auto`.
_REPORTED = {name: name for name in _STRATEGIES} | {"stack-frontier": "frontier"}
_UNITS = {"dilation": "dilations", "jps": "jump points"}  # the others count cells

# NumPy passes over fields many times, so they are made in batches that fit the processor's cache.
_CACHED_CELLS = 1 << 19


def solve(
    grid: Grid, start: int, goal: int, strategy: str, trace: bool, budget: int, watch: bool
) -> Solved:
    chain = (strategy,) if strategy in _STRATEGIES else choice.choose_search(grid, trace)
    unit = _UNITS.get(strategy, "cells")
    if start == goal:
        cells = np.array([np.unravel_index(start, grid.shape)], np.int32) if trace else None
        reached = np.arange(grid.cells).reshape(grid.shape) == start if watch else None
        ran = strategy if strategy in _STRATEGIES else "auto"
        return 0, 0.0, cells, ran, 0, unit, reached
    table = np.empty(1, QUERY)
    table[0] = (0, start, goal, UNFINISHED, 0, 0, 0.0)
    queries = Queries(grid, table, trace, budget, watch)
    *_, ran = _run_chain(chain, queries)
    _, _, _, steps, expanded, _, cost = table.item()
    if steps == OVER_BUDGET:
        raise BudgetExceeded
    if steps < 0:
        cost = math.inf
    elif grid.rules.unit:
        cost = float(steps)
    cells = queries.cells() if trace and steps >= 0 else None
    return steps, cost, cells, ran, expanded, unit, queries.reached


def count(items: Items, out: NDArray[Any], strategy: str, budget: int) -> None:
    queries = sets.answer(items, False) if items.has_sets else _make_queries(items, trace=False)
    queries.budget = budget
    unfinished = len(queries.list_unfinished())
    if unfinished and strategy in _STRATEGIES:
        _answer((strategy,), queries)
    elif unfinished:
        # Several items count as several queries, even if only one of them needs a search.
        size = max(unfinished, min(items.count, 2))
        _answer(choice.choose_counts(items.grid, size), queries)
    if OVER_BUDGET in queries.table["steps"]:
        raise BudgetExceeded
    out.reshape(-1)[:] = queries.table["steps"] if out.dtype.kind == "i" else queries.costs()


def trace(items: Items, out: None = None) -> Paths:
    return walks.gather_paths(_find_paths(items))


def trace_as_solve(items: Items) -> tuple[Paths, list[str], list[int]] | None:
    if items.has_sets:
        return None
    if items.grid.layers is not None and not items.grid.rules.unit:
        return None  # the layers would share the heap of one search
    queries = _make_queries(items, trace=True)
    names = np.full(items.count, "auto", object)
    for name in _run_chain(choice.choose_paths(items.grid), queries):
        names[queries.list_unfinished()] = name
    return walks.gather_paths(queries), names.tolist(), queries.table["expanded"].tolist()


def mark_paths(items: Items, out: Mask) -> None:
    queries = _find_paths(items)
    out.fill(False)
    masks.mark_paths(queries, out)


def fill(items: Items, out: NDArray[Any], limit: float, backward: bool) -> None:
    grid = items.grid
    layers = items.list_layers()
    located = None if items.has_sets else items.locate()
    out = out.reshape(items.count, *grid.shape)
    for span in ranges(items.count, 4 * _CACHED_CELLS // grid.cells):
        if located:
            sources = _as_sources(grid, located.endpoints[0][span], located.blocked[span])
        else:
            sources = np.flatnonzero(items.pick(span, span.stop - span.start).mark(0))
        _fill(Fields(grid, layers[span], sources, out[span], limit, backward))


def fill_converted(*_: object) -> bool:
    return False  # its caller converts with NumPy, as this engine would


def flow(
    items: Items,
    goal: NDArray[np.int32],
    cost: NDArray[np.float64],
    move: NDArray[np.int8],
    limit: float,
    backward: bool,
) -> None:
    grid = items.grid
    layers = items.list_layers()
    shape = (items.count, *grid.shape)
    goal = goal.reshape(shape)
    cost = cost.reshape(shape)
    move = move.reshape(shape)
    for span in ranges(items.count, graph.count_layers_per_tree(grid)):
        sources = np.flatnonzero((goal[span] >= 0) & ~grid.select(layers[span])[0])
        fields = Fields(grid, layers[span], sources, cost[span], limit, backward)
        graph.flow(fields, goal[span], move[span])


def follow(items: Items, cost: NDArray[np.float64], move: NDArray[np.int8], reverse: bool) -> Paths:
    starts = items.locate().endpoints[0]
    return walks.follow_flow(items.grid, cost, move, starts, reverse)


def mark_downhill(items: Items, out: Mask) -> None:
    grid = items.grid
    for span in ranges(items.count, _CACHED_CELLS // grid.cells):
        some = items.pick(span, span.stop - span.start)
        fields = np.empty((some.count, *grid.shape), np.int32)
        fill(some, fields, math.inf, backward=False)
        masks.find_downhill(some, fields, out.reshape(items.count, -1)[span])


def measure(
    items: Items,
    out: NDArray[Any],
    sources: Indices,
    targets: Indices,
    limit: float,
    backward: bool,
) -> None:
    grid = items.grid
    layers = items.list_layers()
    all_sources = sources.reshape(-1)
    out = out.reshape(sources.size, -1)  # a row for each source
    for span in ranges(len(out), 2 * _CACHED_CELLS // grid.cells):
        owners = np.arange(span.start, span.stop) // sources.shape[1]  # the item of each source
        cells = all_sources[span]
        open_sources = _as_sources(grid, cells, is_on_wall(grid, layers[owners], cells))
        fields = np.empty((len(owners), *grid.shape), out.dtype)
        _fill(Fields(grid, layers[owners], open_sources, fields, limit, backward))
        out[span] = fields.take(np.arange(len(owners))[:, None] * grid.cells + targets[owners])


def number_regions(items: Items, out: NDArray[np.int32]) -> None:
    regions.number(items.grid, items.list_layers(), out)


def find_diameters(items: Items, out: Indices) -> None:
    out.reshape(-1)[:] = diameters.find(items.grid, items.list_layers())


def _make_queries(items: Items, trace: bool) -> Queries:
    layers, (starts, goals), blocked = items.locate()
    return Queries.between(items.grid, layers, starts, goals, blocked, trace)


def _find_paths(items: Items) -> Queries:
    if items.has_sets:
        return sets.answer(items, trace=True)
    queries = _make_queries(items, trace=True)
    _answer(choice.choose_paths(items.grid), queries)
    return queries


def _run_chain(chain: tuple[str, ...], queries: Queries) -> Iterator[str]:
    """Run kernels until one finishes the table. Before each, yield the strategy it reports."""
    for name in chain:
        yield _REPORTED.get(name, "auto")
        queries.may_give_up = name != chain[-1]
        if _KERNELS[name](queries):
            return


def _answer(chain: tuple[str, ...], queries: Queries) -> None:
    """Run a chain. `_run_chain` is a generator, so its kernels run only as it is consumed."""
    for _ in _run_chain(chain, queries):
        pass


def _as_sources(grid: Grid, cells: Indices, blocked: Mask) -> Indices:
    """Return `Fields.sources`, given one flat index for each field. Blocked ones are left out."""
    return (np.arange(len(cells)) * grid.cells + cells)[~blocked]


def _fill(fields: Fields) -> None:
    if fields.grid.rules.unit:
        frontier.fill(fields)
    else:
        graph.fill(fields)
