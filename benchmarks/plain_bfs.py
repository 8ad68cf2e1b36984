"""The baseline that needs no library: the breadth-first search that a Numba user would write.

It has a queue that is made once, stops at the goal, and loops over a batch in compiled code.
The moves are a tuple, so that Numba compiles a version for four and one for eight.
"""

import heapq

import numpy as np
from numba import njit

STRAIGHT = ((-1, 0), (1, 0), (0, -1), (0, 1))
KING = (*STRAIGHT, (-1, -1), (-1, 1), (1, -1), (1, 1))
_SIX = ((-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1))


@njit(inline="always")
def _spread(walls, source, goal, moves, steps, queue):
    rows, cols = walls.shape
    steps[:] = -1
    steps[source] = 0
    queue[0, 0], queue[0, 1] = source
    head, tail = 0, 1
    while head < tail:
        row, col = queue[head, 0], queue[head, 1]
        head += 1
        if row == goal[0] and col == goal[1]:
            break
        further = steps[row, col] + 1
        for down, right in moves:
            r, c = row + down, col + right
            if 0 <= r < rows and 0 <= c < cols and not walls[r, c] and steps[r, c] < 0:
                steps[r, c] = further
                queue[tail, 0], queue[tail, 1] = r, c
                tail += 1


@njit(inline="always")
def _find_path(walls, start, goal, moves, steps, queue):
    """Spread from the goal, and walk down the steps from the start."""
    _spread(walls, goal, start, moves, steps, queue)
    (rows, cols), (row, col) = walls.shape, start
    path = np.empty((steps[start] + 1, 2), np.int32)
    for at in range(len(path)):
        path[at, 0], path[at, 1] = row, col
        for down, right in moves:
            r, c = row + down, col + right
            if 0 <= r < rows and 0 <= c < cols and steps[r, c] == len(path) - at - 2:
                row, col = r, c
                break
    return path


@njit
def _make_room(walls):
    rows, cols = walls.shape[-2:]
    return np.empty((rows, cols), np.int32), np.empty((rows * cols, 2), np.int32)


@njit
def find_path(walls, start, goal):
    steps, queue = _make_room(walls)
    return _find_path(walls, start, goal, STRAIGHT, steps, queue)


@njit
def find_king_path(walls, start, goal):
    steps, queue = _make_room(walls)
    return _find_path(walls, start, goal, KING, steps, queue)


@njit
def find_paths(stack, starts, goals):
    """A stack of one grid serves every query, here and below."""
    (steps, queue), paths = _make_room(stack), []
    for k in range(len(starts)):
        start, goal = (starts[k, 0], starts[k, 1]), (goals[k, 0], goals[k, 1])
        paths.append(_find_path(stack[k % len(stack)], start, goal, STRAIGHT, steps, queue))
    return paths


@njit
def count_steps(stack, starts, goals):
    (steps, queue), counts = _make_room(stack), np.empty(len(starts), np.int64)
    for k in range(len(starts)):
        start, goal = (starts[k, 0], starts[k, 1]), (goals[k, 0], goals[k, 1])
        _spread(stack[k % len(stack)], start, goal, STRAIGHT, steps, queue)
        counts[k] = steps[goal]
    return counts


@njit
def _fill_fields(stack, sources, moves, fields):
    queue = np.empty((fields[0].size, 2), np.int32)
    for k in range(len(sources)):
        source = sources[k, 0], sources[k, 1]
        _spread(stack[k % len(stack)], source, (-1, -1), moves, fields[k], queue)


def fill_fields(stack, sources, moves=STRAIGHT):
    """NumPy makes the result, since it asks the system for huge pages and Numba does not."""
    fields = np.empty((len(sources), *stack.shape[1:]), np.int32)
    _fill_fields(stack, sources, moves, fields)
    return fields


@njit
def fill_volume(walls, source):
    """The same search with a third axis."""
    floors, rows, cols = walls.shape
    steps, queue = np.full(walls.shape, -1, np.int32), np.empty((walls.size, 3), np.int32)
    steps[source] = 0
    queue[0, 0], queue[0, 1], queue[0, 2] = source
    head, tail = 0, 1
    while head < tail:
        floor, row, col = queue[head, 0], queue[head, 1], queue[head, 2]
        head += 1
        further = steps[floor, row, col] + 1
        for up, down, right in _SIX:
            f, r, c = floor + up, row + down, col + right
            inside = 0 <= f < floors and 0 <= r < rows and 0 <= c < cols
            if inside and not walls[f, r, c] and steps[f, r, c] < 0:
                steps[f, r, c] = further
                queue[tail, 0], queue[tail, 1], queue[tail, 2] = f, r, c
                tail += 1
    return steps


@njit
def find_costs(costs, source, goal, moves):
    """Dijkstra's search on a heap, which pays for the cell entered. It stops at any goal."""
    rows, cols = costs.shape
    best, heap = np.full(costs.shape, np.inf), [(0.0, source[0], source[1])]
    best[source] = 0
    while heap:
        so_far, row, col = heapq.heappop(heap)
        if row == goal[0] and col == goal[1]:
            break
        for down, right in moves:
            r, c = row + down, col + right
            is_new = so_far == best[row, col] and 0 <= r < rows and 0 <= c < cols
            if is_new and so_far + costs[r, c] < best[r, c]:
                best[r, c] = so_far + costs[r, c]
                heapq.heappush(heap, (best[r, c], r, c))
    return best


def tabulate_exits(free, exits, moves, wrap):
    """Return the table for `follow_exits`: `exits`, less the moves into walls and off the edges."""
    table = exits & free
    for allowed, move in zip(table, moves, strict=True):
        allowed &= np.roll(free, -move, (0, 1, 2))
        for axis in np.flatnonzero(move * np.logical_not(wrap)):
            allowed.swapaxes(0, axis)[-1 if move[axis] > 0 else 0] = False
    return table


@njit(inline="always")
def _wrap(at, side):
    if at == side:
        return 0
    return at + side if at < 0 else at


@njit
def follow_exits(table, moves, source):
    """Return the field of a volume, given whether each move may be made from each cell."""
    _, floors, rows, cols = table.shape
    steps = np.full((floors, rows, cols), -1, np.int32)
    queue = np.empty((steps.size, 3), np.int32)
    steps[source] = 0
    queue[0] = source
    head, tail = 0, 1
    while head < tail:
        floor, row, col = queue[head, 0], queue[head, 1], queue[head, 2]
        head += 1
        for move in range(len(moves)):
            if table[move, floor, row, col]:
                f = _wrap(floor + moves[move, 0], floors)
                r = _wrap(row + moves[move, 1], rows)
                c = _wrap(col + moves[move, 2], cols)
                if steps[f, r, c] < 0:
                    steps[f, r, c] = steps[floor, row, col] + 1
                    queue[tail, 0], queue[tail, 1], queue[tail, 2] = f, r, c
                    tail += 1
    return steps
