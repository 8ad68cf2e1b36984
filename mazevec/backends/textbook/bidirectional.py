"""A search from both ends: breadth-first where every move costs 1, and Dijkstra's where not."""

import math
from heapq import heappop, heappush
from typing import Any

from mazevec.backends.layout import cell_at
from mazevec.backends.terrain import Terrain, estimate, exits_of, step_cost


def bidirectional(
    terrain: Terrain, start: int, goal: int, budget: int, parent: Any, cost: Any
) -> tuple[float, int]:
    """Expand the cheapest cells of the smaller frontier, until no meeting could be cheaper.

    The tables are twice the terrain's size: the wave from the goal has the second half. A frontier
    is a level, which holds its cheapest cells, the cells that all cost the next amount seen, and a
    heap for the rest. With equal costs the heap stays empty, and this is breadth-first search.
    """
    free, offsets, size = terrain.free, terrain.offsets, terrain.layout.size
    parent[start], parent[size + goal], cost[start], cost[size + goal] = start, goal, 0.0, 0.0
    # If all moves cost the same, the first way to a cell is its cheapest, and `cost` is not needed.
    even = not (len(terrain.costs) or terrain.spans) and terrain.lengths[0] == terrain.lengths[-1]
    apart = estimate(terrain, start, cell_at(terrain.layout, goal))
    half, other_half = 0, size
    level, other_level, so_far, other_so_far = [start], [goal], 0.0, 0.0
    heap, other_heap, ahead = [(math.inf, 0)], [(math.inf, 0)], [0]
    best, forward_end, backward_end, expanded = math.inf, 0, 0, 0
    while so_far + terrain.rates[0] + other_so_far < best:
        if len(other_level) + len(other_heap) < len(level) + len(heap):
            half, other_half, so_far, other_so_far = other_half, half, other_so_far, so_far
            level, other_level, heap, other_heap = other_level, level, other_heap, heap
        may_meet = not even or so_far + terrain.rates[0] + other_so_far >= apart
        ahead.clear()
        ahead_cost = math.inf
        for cell in level:
            if not even and cost[half + cell] < so_far:  # a cheaper way to it came first
                continue
            expanded += 1
            if expanded > budget:
                return math.inf, expanded
            allowed = exits_of(terrain, cell)
            for move in range(len(offsets)):
                near = cell + offsets[move]
                if not (free[near] and allowed >> move & 1):
                    continue
                known = parent[half + near]
                if known and even:
                    continue
                before, after = (near, cell) if half else (cell, near)
                total = so_far + step_cost(terrain, before, after, move)
                if known and total >= cost[half + near]:
                    continue
                parent[half + near] = cell
                if not even:
                    cost[half + near] = total
                if may_meet and parent[other_half + near]:
                    through = total + (other_so_far if even else cost[other_half + near])
                    if through < best:
                        best, forward_end, backward_end = through, before, after
                if total == ahead_cost or not ahead:
                    ahead_cost = total
                    ahead.append(near)
                else:
                    heappush(heap, (total, near))
            if so_far + terrain.rates[0] + other_so_far >= best:
                break

        so_far = ahead_cost
        if not even and heap[0][0] <= so_far:
            so_far = heap[0][0]
            while ahead and ahead_cost > so_far:
                heappush(heap, (ahead_cost, ahead.pop()))
            while len(heap) > 1 and heap[0][0] == so_far:
                ahead.append(heappop(heap)[1])
        level, ahead = ahead, level

    while best < math.inf and forward_end != goal:  # turn the goal's half of the path round
        parent[backward_end] = forward_end
        forward_end, backward_end = backward_end, int(parent[size + backward_end])
    return best, expanded
