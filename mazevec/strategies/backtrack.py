"""Depth-first search that stops at the first way it finds."""

import numpy as np

from mazevec.strategies.contract import Outcome, Query
from mazevec.strategies.flat import flat_index, flatten, to_path, unflatten


def search(query: Query) -> Outcome:
    """Go north, east, south or west, whichever is first untried; at a dead end, step back."""
    width = query.grid.cols + 1
    free = flatten(~query.grid.unpack(), False)
    untried = bytearray(free.data)
    goal = flat_index(query.goal, width)
    way = [flat_index(query.start, width)]
    untried[way[0]] = False
    expanded = 0
    while way and way[-1] != goal and expanded <= query.budget:
        here = way[-1]
        for near in (here - width, here + 1, here + width, here - 1):
            if untried[near]:
                untried[near] = False
                way.append(near)
                expanded += 1
                break
        else:
            way.pop()

    path = to_path(way, width) if query.path and way else None
    left = np.frombuffer(untried, np.bool_)
    return Outcome(len(way) - 1, expanded, path, lambda: unflatten(free & ~left, query.grid.shape))
