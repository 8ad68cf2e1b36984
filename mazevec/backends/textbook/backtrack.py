"""Depth-first search that stops at the first path it finds."""

import numpy as np

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.terrain import make_terrain, offsets_named


def search(query: Query) -> Found:
    """Go to the first unvisited neighbour, trying up, right, down and left. Else step back."""
    layout, free, *_ = query.grid.prepare(make_terrain)
    offsets = offsets_named(query.grid, "URDL")
    start = index_of(layout, query.start)
    goal = index_of(layout, query.goal)
    unvisited = bytearray(free.data)
    unvisited[start] = False
    stack = [start]  # the path so far
    log = query.log
    if log is not None:
        log.append(start)
    expanded = 0
    while stack and stack[-1] != goal and expanded <= query.budget:
        for offset in offsets:
            neighbour = stack[-1] + offset
            if unvisited[neighbour]:
                unvisited[neighbour] = False
                stack.append(neighbour)
                if log is not None and neighbour != goal:
                    log.append(neighbour)
                expanded += 1
                break
        else:
            stack.pop()

    path = layout.to_path(stack) if query.trace and stack else None
    unreached = np.frombuffer(unvisited, np.bool_)
    return Found(len(stack) - 1, expanded, path, lambda: layout.view(free & ~unreached)[0])
