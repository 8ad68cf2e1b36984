"""Running the loops that search a `Terrain`. `core/textbook` has all but `dijkstra` in C++.

A loop takes a `Terrain`, the padded indices of the start and the goal, a budget, and two tables:
`parent`, which is all zeros, and `cost`. It returns the path's cost, or inf, and the number of
cells that it expanded. The links that it leaves in `parent` go from the goal to the start. If it is
given a list as its `log`, it appends each cell that it expands.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.backends.canonical import tabulate_successors
from mazevec.backends.exits import find_exits
from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.paths import follow
from mazevec.backends.terrain import (
    Terrain,
    as_plain,
    make_backward_exits,
    make_terrain,
    tabulate_lengths,
)
from mazevec.backends.textbook.best_first import best_first
from mazevec.backends.textbook.bidirectional import bidirectional
from mazevec.backends.textbook.dijkstra import dijkstra
from mazevec.backends.textbook.jump_points import search_eight_neighbours, search_four_neighbours
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.movement import MOVEMENTS, WHOLE_LENGTHS, list_moves


def search_astar(query: Query) -> Found:
    return _search(best_first, query, 1)  # the weight of the cost so far


def search_greedy(query: Query) -> Found:
    return _search(best_first, query, 0)


def search_bidirectional(query: Query) -> Found:
    grid = query.grid
    terrain = backward = grid.prepare(make_terrain)
    if grid.rules.directed:
        backward = terrain._replace(exits=grid.prepare(make_backward_exits))
    return _search(bidirectional, query, as_plain(backward), terrain=terrain, directions=2)


def search_dijkstra(query: Query) -> Found:
    return _search(dijkstra, query)


def search_jump_points(query: Query) -> Found:
    if query.grid.rules.diagonal is None:
        return _search(search_four_neighbours, query)
    successors = tabulate_successors(query.grid.rules.corners).reshape(-1)
    terrain = query.grid.prepare(_make_jump_terrain)
    return _search(search_eight_neighbours, query, successors.data, terrain=terrain)


def _search(
    loop: Callable[..., tuple[float, int]],
    query: Query,
    *settings: Any,
    terrain: Terrain | None = None,
    directions: int = 1,
) -> Found:
    """Run a loop and trace its path. It gets memoryviews, which Python reads faster than arrays."""
    terrain = terrain or query.grid.prepare(make_terrain)
    layout = terrain.layout
    start = index_of(layout, query.start)
    goal = index_of(layout, query.goal)
    parent = np.zeros(directions * layout.size, np.uint32)
    costs = np.empty(directions * layout.size)
    tables = (parent.data, costs.data, query.log)
    cost, expanded = loop(as_plain(terrain), start, goal, query.budget, *tables, *settings)

    steps = NO_PATH
    path = None
    if cost < math.inf:
        if query.grid.rules.unit:
            steps = round(cost / terrain.lengths.item(0))
        else:
            steps = follow(parent.data, goal, ())
        if query.trace:
            indices = np.empty(steps + 1, np.int64)
            follow(parent.data, goal, indices.data)
            path = layout.to_path(indices)
    cost /= query.grid.scale
    return Found(steps, expanded, path, lambda: layout.view(parent).max(axis=0) > 0, cost)


def _make_jump_terrain(grid: Grid) -> Terrain:
    """Return a terrain whose `exits` are simply the open neighbours.

    The pruning needs a diagonal to be longer than a straight move, so a unit diagonal is made
    longer, by too little to change the number of steps of any path.
    """
    king_grid = grid.afresh(MOVEMENTS["king"])
    terrain = make_terrain(king_grid)
    lengths, rates = tabulate_lengths(list_moves(MOVEMENTS["octile"], 2), WHOLE_LENGTHS[2])
    if grid.rules.unit:
        lengths = lengths[0] + (lengths > lengths[0])
        rates = (rates[0], 1.0, 0.0)
    neighbours = find_exits(king_grid, np.zeros(1, np.int64), terrain.free)
    return terrain._replace(exits=neighbours, lengths=lengths, rates=rates)
