"""Dijkstra's search on a heap: the baseline wherever moves differ in cost."""

import math
from heapq import heappop, heappush
from typing import Any

from mazevec.backends.terrain import Terrain, moves_from, step_cost


def dijkstra(
    terrain: Terrain,
    start: int,
    goal: int,
    budget: int,
    parent: Any,
    cost: Any,
    log: list[int] | None,
) -> tuple[float, int]:
    """Expand the cheapest cell of the frontier until that is the goal."""
    free = terrain.free
    parent[start] = start
    cost[start] = 0.0
    frontier = [(0.0, start)]
    expanded = 0
    while frontier and expanded <= budget:
        so_far, cell = heappop(frontier)
        if cell == goal:
            return so_far, expanded
        if so_far > cost[cell]:  # it was expanded at a lower cost
            continue
        expanded += 1
        if log is not None:
            log.append(cell)
        for move, offset in moves_from(terrain, cell):
            neighbour = cell + offset
            if free[neighbour]:
                total = so_far + step_cost(terrain, cell, neighbour, move)
                if not parent[neighbour] or total < cost[neighbour]:
                    parent[neighbour] = cell
                    cost[neighbour] = total
                    heappush(frontier, (total, neighbour))
    return math.inf, expanded
