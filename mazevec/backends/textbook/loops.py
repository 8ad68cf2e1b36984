"""Kernels from the loops that are written in the part of Python that Numba can compile.

A loop gets a `Terrain`, two ends, a budget and blank tables. It returns the cost, or inf, and its
work, and leaves links in `parent` that lead from the goal to the start.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from mazevec.backends.canonical import tabulate_successors
from mazevec.backends.layout import index_of
from mazevec.backends.paths import follow
from mazevec.backends.protocol import Found, Kernel, Query, one_by_one
from mazevec.backends.terrain import Terrain, as_plain, find_exits, make_terrain, tabulate_moves
from mazevec.backends.textbook.best_first import best_first
from mazevec.backends.textbook.bidirectional import bidirectional
from mazevec.backends.textbook.carve import carve
from mazevec.backends.textbook.dijkstra import dijkstra
from mazevec.backends.textbook.jump_points import jump_eight_ways, jump_four_ways
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY
from mazevec.model.movement import MOVEMENTS, WHOLE_LENGTHS, list_moves

Runner: TypeAlias = Callable[..., Any]  # calls a loop with its arguments, compiled or not

_NO_INDICES = np.empty(0, np.int64)


def run_plain(loop: Callable[..., Any], *arguments: Any) -> Any:
    """Call a loop as it is, with memoryviews in place of arrays."""

    def plain(item: Any) -> Any:
        if isinstance(item, Terrain):
            return as_plain(item)
        return item.data if isinstance(item, np.ndarray) else item

    return loop(*map(plain, arguments))


def list_kernels(run: Runner, make: Callable[[Grid], Terrain] = make_terrain) -> dict[str, Kernel]:
    """Return the kernels that two back ends offer: this one plain, and another compiled."""

    def offer(loop: Callable[..., Any], *settings: int, waves: int = 1) -> Kernel:
        return one_by_one(
            lambda query: _search(run, loop, query, query.grid.prepare(make), settings, waves)
        )

    def jump(query: Query) -> Found:
        grid = query.grid
        if grid.rules.diagonal is None:
            return _search(run, jump_four_ways, query, grid.prepare(make))
        successors = tabulate_successors(grid.rules.corners).reshape(-1)
        return _search(run, jump_eight_ways, query, grid.prepare(_make_jumping), (successors,))

    def carve_passages(arguments: tuple[Any, ...]) -> bool:
        run(carve, *arguments)
        return True

    return {
        "astar": offer(best_first, 1),
        "greedy": offer(best_first, 0),
        "bidirectional": offer(bidirectional, waves=2),
        "jps": one_by_one(jump),
        "carve": carve_passages,
    }


def search_dijkstra(query: Query) -> Found:
    """As a baseline, it is never compiled."""
    return _search(run_plain, dijkstra, query, query.grid.prepare(make_terrain))


def _search(
    run: Runner,
    loop: Callable[..., tuple[float, int]],
    query: Query,
    terrain: Terrain,
    settings: tuple[Any, ...] = (),
    waves: int = 1,
) -> Found:
    layout = terrain.layout
    start, goal = index_of(layout, query.start), index_of(layout, query.goal)
    parent, costs = np.zeros(waves * layout.size, np.uint32), np.empty(waves * layout.size)
    cost, expanded = run(loop, terrain, start, goal, query.budget, parent, costs, *settings)

    steps, path = NO_WAY, None
    if cost < math.inf:
        unit = query.grid.rules.unit
        steps = (
            round(cost / terrain.lengths.item(0))
            if unit
            else run(follow, parent, goal, _NO_INDICES)
        )
        if query.trace:
            indices = np.empty(steps + 1, np.int64)
            run(follow, parent, goal, indices)
            path = layout.to_path(indices)
    cost /= query.grid.scale
    return Found(steps, expanded, path, lambda: layout.view(parent).max(axis=0) > 0, cost)


def _make_jumping(grid: Grid) -> Terrain:
    """Return a terrain whose `exits` are simply the open neighbours.

    The pruning needs a diagonal to be longer than a straight move, so a unit one is made longer
    by too little for any path to notice.
    """
    terrain = make_terrain(grid.afresh(MOVEMENTS["king"]))
    _, lengths, rates = tabulate_moves(MOVEMENTS["octile"], terrain.layout, WHOLE_LENGTHS[2])
    if grid.rules.unit:
        lengths = lengths[0] + (lengths > lengths[0])
        rates = rates[0], 1.0, 0.0
    neighbours = find_exits(terrain.free, terrain.layout, list_moves(MOVEMENTS["king"], 2))
    return terrain._replace(exits=neighbours, lengths=lengths, rates=rates)
