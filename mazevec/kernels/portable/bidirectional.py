"""Breadth-first search from both ends."""

from typing import Any


def bidirectional(
    free: Any, width: int, start: int, goal: int, budget: int, parent: Any, side: Any
) -> tuple[bool, int]:
    """Advance the smaller frontier by a whole level, until it touches the other side's cells.

    Return whether it did, and the cells expanded. `parent` then leads from the goal to the start.
    """
    parent[start], parent[goal] = start, goal
    side[start], side[goal] = 1, 2
    frontier, resting = [goal], [start]
    expanded = 0
    while frontier:
        if len(resting) <= len(frontier):
            frontier, resting = resting, frontier
        ours = side[frontier[0]]
        ahead = []
        for cell in frontier:
            expanded += 1
            if expanded > budget:
                return False, expanded
            for near in (cell - width, cell + 1, cell + width, cell - 1):
                if not free[near] or side[near] == ours:
                    continue
                if side[near]:
                    # They meet. Turn the goal's half of the path round.
                    before, here = (cell, near) if ours == 1 else (near, cell)
                    while before != goal:
                        after = int(parent[here])
                        parent[here] = before
                        before, here = here, after
                    return True, expanded
                parent[near], side[near] = cell, ours
                ahead.append(near)
        frontier = ahead
    return False, expanded
