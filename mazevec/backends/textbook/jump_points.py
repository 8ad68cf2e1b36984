"""Jump point search: A* that follows only canonical paths, and stops only where they may turn.

`backends.canonical` explains the rule for eight neighbours. With four, the canonical path moves
vertically as early as it can. It turns from a row into a column only just past a wall, since
otherwise it could have turned a step sooner. So A* need only stop at those corners, and at the
cells of a column from which a row leads to one.
"""

import math
from heapq import heappop, heappush
from typing import Any

from mazevec.backends.canonical import AT_START
from mazevec.backends.layout import cell_at
from mazevec.backends.paths import fill_in_jumps
from mazevec.backends.terrain import Terrain, estimate
from mazevec.backends.textbook.heap import NOTHING, pop, push

_ALL_OPEN = 255


def search_four_neighbours(
    terrain: Terrain,
    start: int,
    goal: int,
    budget: int,
    parent: Any,
    cost: Any,
    log: list[int] | None,
) -> tuple[float, int]:
    """Return the steps, or inf, and the number of jump points that were expanded."""
    free = terrain.free
    width = terrain.layout.width
    target = cell_at(terrain.layout, goal)

    def jump_along_row(cell: int, step: int) -> int:
        """Return the goal or the first cell just past a wall, or 0 if the row is blocked first."""
        while True:
            behind = cell
            cell += step
            if not free[cell]:
                return 0
            if (
                cell == goal
                or (free[cell - width] and not free[behind - width])
                or (free[cell + width] and not free[behind + width])
            ):
                return cell

    parent[start] = start
    cost[start] = 0.0
    frontier = [(0.0, 0.0, start)]
    held = NOTHING
    expanded = 0
    while expanded <= budget:
        priority, to_go, cell = pop(frontier, held)
        held = NOTHING
        if not cell:  # the frontier is empty
            break
        if cell == goal:
            fill_in_jumps(terrain.layout, parent, goal)
            return priority, expanded
        if priority - to_go > cost[cell]:  # it was expanded at a lower cost
            continue
        expanded += 1
        if log is not None:
            log.append(cell)
        for step in (-width, 1, width, -1):
            if abs(step) == 1:
                point = jump_along_row(cell, step)
            else:
                point = cell + step
                while free[point] and point != goal:
                    if jump_along_row(point, 1) or jump_along_row(point, -1):
                        break
                    point += step
            if not free[point]:  # no jump point: it is a wall, or index 0, which is padding
                continue
            total = cost[cell] + (point - cell) // step
            if not parent[point] or total < cost[point]:
                parent[point] = cell
                cost[point] = total
                to_go = estimate(terrain, point, target)
                held = push(frontier, held, (total + to_go, to_go, point))
    return math.inf, expanded


def search_eight_neighbours(
    terrain: Terrain,
    start: int,
    goal: int,
    budget: int,
    parent: Any,
    cost: Any,
    log: list[int] | None,
    successors: Any,
) -> tuple[float, int]:
    """Return the cost, or inf, and the number of jump points that were expanded.

    `successors` is the flattened table of `tabulate_successors`, and `terrain.exits` holds each
    cell's open neighbours. Moves 0 to 3 are straight, and the others diagonal.
    """
    neighbours = terrain.exits
    offsets = terrain.offsets.inner.tolist()
    target = cell_at(terrain.layout, goal)

    def moves_after(move: int, cell: int) -> int:
        """Return a bit for each canonical move from a cell that was entered by `move`."""
        return int(successors[256 * move + neighbours[cell]])

    def must_stop(move: int, cell: int) -> bool:
        """Return whether a cell is the goal, or has a forced move."""
        natural = int(successors[256 * move + _ALL_OPEN])
        return cell == goal or (moves_after(move, cell) & ~natural) != 0

    def jump_straight(cell: int, move: int) -> int:
        """Return the jump point that lies ahead, or 0. The first move is known to be allowed."""
        while True:
            cell += int(offsets[move])
            if must_stop(move, cell):
                return cell
            if not moves_after(move, cell):
                return 0

    def jump_diagonally(cell: int, move: int) -> int:
        """Do the same for a diagonal, but also stop where a straight jump finds a point."""
        while True:
            cell += int(offsets[move])
            if must_stop(move, cell):
                return cell
            onward = moves_after(move, cell)
            for straight in range(4):
                if (onward >> straight) & 1 and jump_straight(cell, straight):
                    return cell
            if not (onward >> move) & 1:
                return 0

    parent[start] = start
    cost[start] = 0.0
    frontier = [(0.0, 0.0, start, 0.0, AT_START)]
    expanded = 0
    while frontier and expanded <= budget:
        _, _, cell, so_far, entered_by = heappop(frontier)
        if cell == goal:
            fill_in_jumps(terrain.layout, parent, goal)
            return so_far, expanded
        if so_far > cost[cell]:  # it was expanded at a lower cost
            continue
        expanded += 1
        if log is not None:
            log.append(cell)
        for move in range(8):
            if not (moves_after(entered_by, cell) >> move) & 1:
                continue
            point = jump_straight(cell, move) if move < 4 else jump_diagonally(cell, move)
            total = so_far + (point - cell) // offsets[move] * terrain.lengths[move]
            if point and (not parent[point] or total < cost[point]):
                parent[point] = cell
                cost[point] = total
                to_go = estimate(terrain, point, target)
                heappush(frontier, (total + to_go, to_go, point, total, move))
    return math.inf, expanded
