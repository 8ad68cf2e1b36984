"""Running the loops that search any `Terrain`. All but `dijkstra` have twins in `core/textbook`.

A loop gets a `Terrain`, two ends, a budget and blank tables. It returns the cost, or inf, and its
work, and leaves links in `parent` that lead from the goal to the start.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.backends.canonical import tabulate_successors
from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.paths import follow
from mazevec.backends.terrain import Terrain, as_plain, find_exits, make_terrain, tabulate_moves
from mazevec.backends.textbook.best_first import best_first
from mazevec.backends.textbook.bidirectional import bidirectional
from mazevec.backends.textbook.dijkstra import dijkstra
from mazevec.backends.textbook.jump_points import jump_eight_ways, jump_four_ways
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.movement import MOVEMENTS, WHOLE_LENGTHS, list_moves


def search_astar(query: Query) -> Found:
    return _search(best_first, query, 1)


def search_greedy(query: Query) -> Found:
    return _search(best_first, query, 0)


def search_bidirectional(query: Query) -> Found:
    return _search(bidirectional, query, waves=2)


def search_dijkstra(query: Query) -> Found:
    return _search(dijkstra, query)


def search_jump_points(query: Query) -> Found:
    if query.grid.rules.diagonal is None:
        return _search(jump_four_ways, query)
    successors = tabulate_successors(query.grid.rules.corners).reshape(-1)
    return _search(jump_eight_ways, query, successors.data, make=_make_jumping)


def _search(
    loop: Callable[..., tuple[float, int]],
    query: Query,
    *settings: Any,
    make: Callable[[Grid], Terrain] = make_terrain,
    waves: int = 1,
) -> Found:
    """The loop gets memoryviews in place of arrays, since Python reads those faster."""
    terrain = query.grid.prepare(make)
    layout = terrain.layout
    start, goal = index_of(layout, query.start), index_of(layout, query.goal)
    parent, costs = np.zeros(waves * layout.size, np.uint32), np.empty(waves * layout.size)
    tables = parent.data, costs.data
    cost, expanded = loop(as_plain(terrain), start, goal, query.budget, *tables, *settings)

    steps, path = NO_PATH, None
    if cost < math.inf:
        unit = query.grid.rules.unit
        steps = round(cost / terrain.lengths.item(0)) if unit else follow(parent.data, goal, ())
        if query.trace:
            indices = np.empty(steps + 1, np.int64)
            follow(parent.data, goal, indices.data)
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
