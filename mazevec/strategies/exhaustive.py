"""Backtracking over every simple path. Its time is exponential, which is its lesson."""

import numpy as np

from mazevec.strategies.contract import Outcome, Query
from mazevec.strategies.flat import flat_index, flatten, to_path, unflatten

BUDGET = 1_000_000


def search(query: Query) -> Outcome:
    """Try right, left, down and up, unmark a square on leaving it, and keep the shortest way."""
    width = query.grid.cols + 1
    offsets = (1, -1, width, -width)
    free = bytearray(flatten(~query.grid.unpack(), False).data)
    reached = bytearray(len(free))
    goal = flat_index(query.goal, width)
    way, untried = [flat_index(query.start, width)], [iter(offsets)]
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

    path = to_path(best, width) if query.path and best else None
    mask = unflatten(np.frombuffer(reached, np.bool_), query.grid.shape)
    return Outcome(len(best) - 1, expanded, path, mask.copy)
