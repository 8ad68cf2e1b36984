"""Backtracking over every simple path. It takes exponential time, and is here to show that."""

import numpy as np

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.terrain import make_terrain, offsets_named


def search(query: Query) -> Found:
    """Try right, left, down and up, free a cell again on leaving it, and keep the shortest path."""
    terrain = query.grid.prepare(make_terrain)
    layout = terrain.layout
    offsets = offsets_named(query.grid, "RLDU")
    start = index_of(layout, query.start)
    goal = index_of(layout, query.goal)
    free = bytearray(terrain.free.data)  # the open cells that are not on the current path
    free[start] = False
    reached = bytearray(len(free))
    reached[start] = True

    stack = [start]  # the current path
    untried = [iter(offsets)]  # for each cell of the stack, the moves that are left
    best: list[int] = []
    expanded = 0
    while stack and expanded <= query.budget:
        for offset in untried[-1]:
            neighbour = stack[-1] + offset
            if not free[neighbour]:
                continue
            expanded += 1
            reached[neighbour] = True
            if neighbour != goal:
                free[neighbour] = False
                stack.append(neighbour)
                untried.append(iter(offsets))
            elif not best or len(stack) + 1 < len(best):
                best = [*stack, goal]
            break
        else:
            free[stack.pop()] = True
            untried.pop()

    path = layout.to_path(best) if query.trace and best else None
    mask = layout.view(np.frombuffer(reached, np.bool_))[0]
    return Found(len(best) - 1, expanded, path, mask.copy)
