"""Depth-first search that stops at the first way it finds."""

import numpy as np

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.terrain import make_terrain, offsets_named


def search(query: Query) -> Found:
    """Go north, east, south or west, whichever is first untried; at a dead end, step back."""
    layout, free, *_ = query.grid.prepare(make_terrain)
    offsets = offsets_named(query.grid, "URDL")
    untried = bytearray(free.data)
    way, goal = [index_of(layout, query.start)], index_of(layout, query.goal)
    untried[way[0]] = False
    expanded = 0
    while way and way[-1] != goal and expanded <= query.budget:
        for offset in offsets:
            near = way[-1] + offset
            if untried[near]:
                untried[near] = False
                way.append(near)
                expanded += 1
                break
        else:
            way.pop()

    path = layout.to_path(way) if query.trace and way else None
    left = np.frombuffer(untried, np.bool_)
    return Found(len(way) - 1, expanded, path, lambda: layout.view(free & ~left)[0])
