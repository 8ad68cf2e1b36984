"""A* and greedy best-first search: the same loop with two different priorities."""

import math
from typing import Any

from mazevec.backends.layout import cell_at
from mazevec.backends.terrain import Terrain, estimate, moves_from, step_cost
from mazevec.backends.textbook.heap import NOTHING, pop, push

_CLOSED = -1.0  # replaces the cost of an expanded cell, so that no later path to it seems cheaper


def best_first(
    terrain: Terrain,
    start: int,
    goal: int,
    budget: int,
    parent: Any,
    cost: Any,
    log: list[int] | None,
    weight: int,
) -> tuple[float, int]:
    """Expand the cell with the least `weight` × cost so far + estimate of the cost to go.

    A weight of 1 is A*, and 0 is greedy. Ties go to the cell nearer the goal, which keeps A* from
    filling open terrain.
    """
    free = terrain.free
    target = cell_at(terrain.layout, goal)
    parent[start] = start
    cost[start] = 0.0
    frontier = [(0.0, 0.0, start)]
    held = NOTHING
    expanded = 0
    while expanded <= budget:
        _, _, cell = pop(frontier, held)
        held = NOTHING
        if not cell:  # the frontier is empty
            break
        so_far = cost[cell]
        if cell == goal:
            return so_far, expanded
        if so_far == _CLOSED:
            continue
        cost[cell] = _CLOSED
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
                    to_go = estimate(terrain, neighbour, target)
                    held = push(frontier, held, (weight * total + to_go, to_go, neighbour))
    return math.inf, expanded
