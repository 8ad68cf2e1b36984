"""A search from both endpoints: breadth-first if every move costs 1, and otherwise Dijkstra's."""

import math
from heapq import heappop, heappush
from typing import Any

from mazevec.backends.layout import cell_at
from mazevec.backends.terrain import Terrain, estimate, moves_from, step_cost


def bidirectional(
    terrain: Terrain,
    start: int,
    goal: int,
    budget: int,
    parent: Any,
    cost: Any,
    log: list[int] | None,
    backward: Terrain,
) -> tuple[float, int]:
    """Expand the cheapest cells of the smaller frontier, until no meeting could be cheaper.

    The tables are twice the terrain's size, and the search from the goal uses their second half.
    That search follows each move in reverse, so it has the `backward` terrain.

    A frontier has three parts. `level` holds its cheapest cells, which all cost `so_far`.
    `next_level` holds new cells that all cost the same, and `heap` holds the rest. If all moves
    cost the same, the heap stays empty, and this is breadth-first search.
    """
    free = terrain.free
    opposites = terrain.offsets.opposites
    size = terrain.layout.size
    cheapest_move = terrain.rates[0]
    lower_bound = estimate(terrain, start, cell_at(terrain.layout, goal))
    # If all moves cost the same, the first path to a cell is its cheapest, and `cost` is not used.
    uniform = not (len(terrain.costs) or len(terrain.move_costs) or terrain.spans)
    uniform = uniform and terrain.lengths[0] == terrain.lengths[-1]
    parent[start] = start
    parent[size + goal] = goal
    cost[start] = cost[size + goal] = 0.0

    # The state of the current search and of the other. `half` is a search's offset in the tables.
    half, other_half = 0, size
    level, other_level = [start], [goal]
    heap, other_heap = [(math.inf, 0)], [(math.inf, 0)]
    so_far = other_so_far = 0.0
    next_level: list[int] = []

    # The best path so far, and the two cells of the move by which it joins the searches.
    best = math.inf
    forward_cell = backward_cell = 0
    expanded = 0
    while so_far + cheapest_move + other_so_far < best:
        if len(other_level) + len(other_heap) < len(level) + len(heap):
            half, other_half = other_half, half
            level, other_level = other_level, level
            heap, other_heap = other_heap, heap
            so_far, other_so_far = other_so_far, so_far
        may_meet = not uniform or so_far + cheapest_move + other_so_far >= lower_bound
        next_level.clear()
        next_cost = math.inf
        for cell in level:
            if not uniform and cost[half + cell] < so_far:  # it was expanded at a lower cost
                continue
            expanded += 1
            if log is not None:
                log.append(cell)
            if expanded > budget:
                return math.inf, expanded
            for move, offset in moves_from(backward if half else terrain, cell):
                neighbour = cell + offset
                if not free[neighbour]:
                    continue
                is_reached = parent[half + neighbour]
                if is_reached and uniform:
                    continue
                left, entered = (neighbour, cell) if half else (cell, neighbour)
                made = opposites[move] if half else move
                total = so_far + step_cost(terrain, left, entered, made)
                if is_reached and total >= cost[half + neighbour]:
                    continue
                parent[half + neighbour] = cell
                if not uniform:
                    cost[half + neighbour] = total
                if may_meet and parent[other_half + neighbour]:
                    through = total + (other_so_far if uniform else cost[other_half + neighbour])
                    if through < best:
                        best = through
                        forward_cell = left
                        backward_cell = entered
                if total == next_cost or not next_level:
                    next_cost = total
                    next_level.append(neighbour)
                else:
                    heappush(heap, (total, neighbour))
            if so_far + cheapest_move + other_so_far >= best:
                break

        # The cheapest cells are now in `next_level`, in the heap, or in both.
        so_far = next_cost
        if not uniform and heap[0][0] <= so_far:
            so_far = heap[0][0]
            while next_level and next_cost > so_far:
                heappush(heap, (next_cost, next_level.pop()))
            while len(heap) > 1 and heap[0][0] == so_far:
                next_level.append(heappop(heap)[1])
        level, next_level = next_level, level

    # Reverse the links of the goal's half of the path, so that they all point toward the start.
    while best < math.inf and forward_cell != goal:
        parent[backward_cell] = forward_cell
        forward_cell = backward_cell
        backward_cell = int(parent[size + backward_cell])
    return best, expanded
