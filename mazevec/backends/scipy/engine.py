"""The operations of `protocol.Engine`, by NumPy, SciPy and plain Python."""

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
    walks,
    wavefront,
)
from mazevec.backends.scipy.generating import blur as blur
from mazevec.backends.scipy.generating import carve as carve
from mazevec.backends.scipy.generating import find_far_endpoints as find_far_endpoints
from mazevec.backends.scipy.generating import roll as roll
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
# The strategy that a solution names, by the kernel that found it. Other kernels are just `auto`.
_NAMED = {name: name for name in _STRATEGIES} | {"stack-frontier": "frontier"}
_UNITS = {"dilation": "dilations", "jps": "jump points"}  # the others count cells

_CACHED_CELLS = 1 << 19  # of fields at a time, where NumPy passes over them many times


def solve(
    grid: Grid, start: int, goal: int, strategy: str, trace: bool, budget: int, watch: bool
) -> Solved:
    chain = (strategy,) if strategy in _STRATEGIES else choice.choose_search(grid, trace)
    unit = _UNITS.get(strategy, "cells")
    if start == goal:
        cells = np.array([np.unravel_index(start, grid.shape)], np.int32) if trace else None
        reached = np.arange(grid.cells).reshape(grid.shape) == start if watch else None
        return 0, 0.0, cells, strategy if strategy in _STRATEGIES else "auto", 0, unit, reached
    table = np.empty(1, QUERY)
    table[0] = 0, start, goal, UNFINISHED, 0, 0, 0.0
    *_, ran = _take_turns(chain, queries := Queries(grid, table, trace, budget, watch))
    _, _, _, steps, expanded, _, cost = table.item()
    if steps == OVER_BUDGET:
        raise BudgetExceeded
    cost = math.inf if steps < 0 else float(steps) if grid.rules.unit else cost
    cells = queries.cells() if trace and steps >= 0 else None
    return steps, cost, cells, ran, expanded, unit, queries.reached


def count(items: Items, out: NDArray[Any], strategy: str, budget: int) -> None:
    queries, named = _pair_up(items, trace=False), strategy in _STRATEGIES
    queries.budget = budget
    if waiting := len(queries.waiting()):
        enough = max(waiting, min(items.count, 2))
        _answer((strategy,) if named else choice.choose_counts(items.grid, enough), queries)
    if OVER_BUDGET in queries.table["steps"]:
        raise BudgetExceeded
    out.reshape(-1)[:] = queries.table["steps"] if out.dtype.kind == "i" else queries.costs()


def trace(items: Items, out: None = None) -> Paths:
    _answer(choice.choose_paths(items.grid), queries := _pair_up(items, trace=True))
    return walks.line_up(queries)


def trace_as_solve(items: Items) -> tuple[Paths, list[str], list[int]] | None:
    if items.grid.layers is not None and not items.grid.rules.unit:
        return None  # the layers would share the heap of one search
    queries, names = _pair_up(items, trace=True), np.full(items.count, "auto", object)
    for name in _take_turns(choice.choose_paths(items.grid), queries):
        names[queries.waiting()] = name
    return walks.line_up(queries), names.tolist(), queries.table["expanded"].tolist()


def mark_paths(items: Items, out: Mask) -> None:
    _answer(choice.choose_paths(items.grid), queries := _pair_up(items, trace=True))
    out.fill(False)
    masks.mark_paths(queries, out)


def fill(items: Items, out: NDArray[Any], marks: Mask | None, limit: float, backward: bool) -> None:
    grid, (layers, ends, blocked) = items.grid, items.locate()
    out = out.reshape(items.count, *grid.shape)
    for span in ranges(items.count, 4 * _CACHED_CELLS // grid.cells):
        if marks is None:
            sources = _as_sources(grid, ends[0][span], blocked[span])
        else:
            walls = grid.select(layers[span])[0]
            sources = np.flatnonzero(marks.reshape(out.shape)[span] & ~walls)
        _fill(Fields(grid, layers[span], sources, out[span], limit, backward))


def flow(
    items: Items,
    goal: NDArray[np.int32],
    cost: NDArray[np.float64],
    move: NDArray[np.int8],
    limit: float,
    backward: bool,
) -> None:
    grid, layers = items.grid, items.list_layers()
    shape = items.count, *grid.shape
    goal, cost, move = goal.reshape(shape), cost.reshape(shape), move.reshape(shape)
    for span in ranges(items.count, graph.count_layers_per_tree(grid)):
        sources = np.flatnonzero((goal[span] >= 0) & ~grid.select(layers[span])[0])
        fields = Fields(grid, layers[span], sources, cost[span], limit, backward)
        graph.flow(fields, goal[span], move[span])


def follow(items: Items, cost: NDArray[np.float64], move: NDArray[np.int8], turned: bool) -> Paths:
    places = items.locate().endpoints[0]
    return walks.follow_flows(items.grid, cost[None], move[None], 0 * places, places, turned)


def trace_nearest(items: Items, out: None, marks: Mask) -> Paths:
    grid, (layers, (places,), _) = items.grid, items.locate()
    goal = marks.reshape(-1, *grid.shape).astype(np.int32) - 1
    cost, move = np.empty(goal.shape), np.empty(goal.shape, np.int8)
    backward = grid.rules.weighted and grid.movement.pay == "entered"
    flow(Items(grid, len(goal), first=items.first), goal, cost, move, math.inf, backward)
    return walks.follow_flows(grid, cost, move, layers - layers[0], places, False)


def mark_downhill(items: Items, out: Mask, marks: Mask | None = None) -> None:
    grid = items.grid
    for span in ranges(items.count, _CACHED_CELLS // grid.cells):
        some = items.pick(span, span.stop - span.start)
        own = None if marks is None else marks.reshape(items.count, -1)[span]
        fill(some, fields := np.empty((some.count, *grid.shape), np.int32), own, math.inf, False)
        masks.find_downhill(some, fields, out.reshape(items.count, -1)[span])


def measure(
    items: Items, out: NDArray[Any], sources: Indices, targets: Indices, backward: bool
) -> None:
    grid, layers = items.grid, items.list_layers()
    lines, places = out.reshape(sources.size, -1), sources.reshape(-1)
    for span in ranges(len(lines), 2 * _CACHED_CELLS // grid.cells):
        owners = np.arange(span.start, span.stop) // sources.shape[1]
        open_sources = _as_sources(
            grid, places[span], is_on_wall(grid, layers[owners], places[span])
        )
        fields = np.empty((len(owners), *grid.shape), out.dtype)
        _fill(Fields(grid, layers[owners], open_sources, fields, math.inf, backward))
        lines[span] = fields.take(np.arange(len(owners))[:, None] * grid.cells + targets[owners])


def number_regions(items: Items, out: NDArray[np.int32]) -> None:
    regions.number(items.grid, items.list_layers(), out)


def find_diameters(items: Items, out: Indices) -> None:
    out.reshape(-1)[:] = diameters.find(items.grid, items.list_layers())


def _pair_up(items: Items, trace: bool) -> Queries:
    layers, (starts, goals), blocked = items.locate()
    return Queries.between(items.grid, layers, starts, goals, blocked, trace)


def _take_turns(chain: tuple[str, ...], queries: Queries) -> Iterator[str]:
    """Run kernels until one finishes the table. Before each, yield the strategy that it goes by."""
    for name in chain:
        yield _NAMED.get(name, "auto")
        queries.may_give_up = name != chain[-1]
        if _KERNELS[name](queries):
            return


def _answer(chain: tuple[str, ...], queries: Queries) -> None:
    for _ in _take_turns(chain, queries):
        pass


def _as_sources(grid: Grid, places: Indices, blocked: Mask) -> Indices:
    return (np.arange(len(places)) * grid.cells + places)[~blocked]


def _fill(fields: Fields) -> None:
    (frontier if fields.grid.rules.unit else graph).fill(fields)
