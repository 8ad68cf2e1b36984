"""A* and greedy search: two priorities over one loop."""

import math
from typing import Any

from mazevec.backends.layout import cell_at
from mazevec.backends.terrain import Terrain, estimate, exits_of, step_cost
from mazevec.backends.textbook.heap import NOTHING, pop, push

_CLOSED = -1.0  # in place of a cost: no way to an expanded cell can seem cheaper than this


def best_first(
    terrain: Terrain, start: int, goal: int, budget: int, parent: Any, cost: Any, weight: int
) -> tuple[float, int]:
    """Expand the cell with the least `weight` × cost so far + estimate of the cost to go.

    A weight of 1 is A*, and 0 is greedy. Ties go to the cell nearer the goal, which keeps A* from
    filling open ground.
    """
    free, offsets, target = terrain.free, terrain.offsets, cell_at(terrain.layout, goal)
    parent[start], cost[start] = start, 0.0
    frontier, held = [(0.0, 0.0, start)], NOTHING
    expanded = 0
    while expanded <= budget:
        cell = pop(frontier, held)[2]
        if not cell:
            break
        so_far, held = cost[cell], NOTHING
        if cell == goal:
            return so_far, expanded
        if so_far == _CLOSED:
            continue
        cost[cell] = _CLOSED
        expanded += 1
        allowed = exits_of(terrain, cell)
        for move in range(len(offsets)):
            near = cell + offsets[move]
            if free[near] and allowed >> move & 1:
                total = so_far + step_cost(terrain, cell, near, move)
                if not parent[near] or total < cost[near]:
                    parent[near], cost[near] = cell, total
                    to_go = estimate(terrain, near, target)
                    held = push(frontier, held, (weight * total + to_go, to_go, near))
    return math.inf, expanded
