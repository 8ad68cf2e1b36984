"""Jump point search for four neighbours.

Of the many shortest paths across open ground it follows only those that move vertically as early as
they can. Such a path turns from a row into a column only just past a wall, since otherwise it could
have turned a step sooner. So A* need only stop at those corners, and at the cells of a column from
which a row leads to one.
"""

from heapq import heappop, heappush
from typing import Any


def jump_points(
    free: Any, width: int, start: int, goal: int, budget: int, parent: Any, cost: Any
) -> tuple[bool, int]:
    """Return whether the goal was reached, and the jump points expanded.

    A jump point's `parent` is the one before it, in the same row or column.
    """

    def along_row(cell: int, step: int) -> int:
        while True:
            behind, cell = cell, cell + step
            if not free[cell]:
                return 0
            past_wall_above = free[cell - width] and not free[behind - width]
            if cell == goal or past_wall_above or (free[cell + width] and not free[behind + width]):
                return cell

    goal_row, goal_col = divmod(goal, width)
    parent[start] = start
    frontier = [(0, 0, start)]
    expanded = 0
    while frontier and expanded <= budget:
        priority, to_go, cell = heappop(frontier)
        if cell == goal:
            return True, expanded
        if priority - to_go > cost[cell]:  # a better entry came first
            continue
        expanded += 1
        for step in (-width, 1, width, -1):
            if abs(step) == 1:
                point = along_row(cell, step)
            else:
                point = cell + step
                while free[point] and point != goal:
                    if along_row(point, 1) or along_row(point, -1):
                        break
                    point += step
            if not free[point]:  # so too for place 0, which is padding
                continue
            steps = cost[cell] + (point - cell) // step
            if not parent[point] or steps < cost[point]:
                parent[point], cost[point] = cell, steps
                row, col = divmod(point, width)
                to_go = abs(row - goal_row) + abs(col - goal_col)
                heappush(frontier, (steps + to_go, to_go, point))
    return False, expanded
