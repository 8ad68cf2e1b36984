"""A* and greedy search: two priorities over one loop."""

from heapq import heappop, heappush
from typing import Any


def best_first(
    free: Any, width: int, start: int, goal: int, budget: int, parent: Any, cost: Any, weight: int
) -> tuple[bool, int]:
    """Expand the cell with the least `weight` × steps so far + Manhattan distance to go.

    A weight of 1 is A*, and 0 is greedy. Ties go to the cell nearer the goal, which keeps A* from
    filling open ground. Return whether the goal was reached, and the cells expanded.
    """
    goal_row, goal_col = divmod(goal, width)
    parent[start] = start
    frontier = [(0, 0, start)]
    expanded = 0
    while frontier and expanded <= budget:
        cell = heappop(frontier)[2]
        if cell == goal:
            return True, expanded
        if not free[cell]:  # expanded already, by way of a better entry
            continue
        free[cell] = False
        expanded += 1
        steps = cost[cell] + 1
        for near in (cell - width, cell + 1, cell + width, cell - 1):
            if free[near] and (not parent[near] or steps < cost[near]):
                parent[near], cost[near] = cell, steps
                row, col = divmod(near, width)
                to_go = abs(row - goal_row) + abs(col - goal_col)
                heappush(frontier, (weight * steps + to_go, to_go, near))
    return False, expanded
