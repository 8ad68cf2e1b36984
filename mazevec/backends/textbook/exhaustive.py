"""Backtracking over every simple path. Its time is exponential, which is its lesson."""

import numpy as np

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.terrain import make_terrain, offsets_named


def search(query: Query) -> Found:
    """Try right, left, down and up, unmark a square on leaving it, and keep the shortest way."""
    terrain, offsets = query.grid.prepare(make_terrain), offsets_named(query.grid, "RLDU")
    layout, free = terrain.layout, bytearray(terrain.free.data)
    reached = bytearray(len(free))
    goal = index_of(layout, query.goal)
    way, untried = [index_of(layout, query.start)], [iter(offsets)]
    free[way[0]], reached[way[0]] = False, True
    best: list[int] = []
    expanded = 0
    while way and expanded <= query.budget:
        for offset in untried[-1]:
            near = way[-1] + offset
            if not free[near]:
                continue
            expanded += 1
            reached[near] = True
            if near != goal:
                free[near] = False
                way.append(near)
                untried.append(iter(offsets))
            elif not best or len(way) + 1 < len(best):
                best = [*way, goal]
            break
        else:
            free[way.pop()] = True
            untried.pop()

    path = layout.to_path(best) if query.trace and best else None
    mask = layout.view(np.frombuffer(reached, np.bool_))[0]
    return Found(len(best) - 1, expanded, path, mask.copy)
