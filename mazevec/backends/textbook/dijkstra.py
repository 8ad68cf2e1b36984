"""Dijkstra's search on a heap: the baseline wherever moves differ in cost."""

import math
from heapq import heappop, heappush
from typing import Any

from mazevec.backends.terrain import Terrain, exits_of, step_cost


def dijkstra(
    terrain: Terrain, start: int, goal: int, budget: int, parent: Any, cost: Any
) -> tuple[float, int]:
    """Expand the cheapest cell of the frontier until that is the goal."""
    free, moves = terrain.free, list(enumerate(terrain.offsets))
    parent[start], cost[start] = start, 0.0
    frontier = [(0.0, start)]
    expanded = 0
    while frontier and expanded <= budget:
        so_far, cell = heappop(frontier)
        if cell == goal:
            return so_far, expanded
        if so_far > cost[cell]:  # a cheaper way to it came first
            continue
        expanded += 1
        allowed = exits_of(terrain, cell)
        for move, offset in moves:
            near = cell + offset
            if free[near] and allowed >> move & 1:
                total = so_far + step_cost(terrain, cell, near, move)
                if not parent[near] or total < cost[near]:
                    parent[near], cost[near] = cell, total
                    heappush(frontier, (total, near))
    return math.inf, expanded
