"""Breadth-first search as mask dilations, many to a call.

Asked for several iterations, SciPy scans the grid once and from then on follows only the cells that
changed. So a long stride costs little more than the cells it reaches. The search takes growing
strides until one covers the goal, then bisects that stride for the exact count.
"""

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask
from mazevec.strategies.contract import Outcome, Query, mask_of
from mazevec.strategies.dilation import dilate
from mazevec.strategies.frontier import find_path

_SCAN_RATIO = 12  # a stride should reach one cell for every so many that its call has to scan


def search(query: Query) -> Outcome:
    """Count steps by strided dilation. It keeps no distances, so a path takes a second pass."""
    start, goal = query.start, query.goal
    free = ~query.grid.unpack()
    reached = mask_of(query.grid, start)
    # No path is shorter than the Manhattan distance, and in open ground few are much longer.
    distance = abs(start[0] - goal[0]) + abs(start[1] - goal[1])
    done, count, stride = 0, 1, max(distance - 1, 1)
    while True:
        window = _around(start, done + stride)
        ahead = reached.copy()
        ahead[window] = dilate(reached[window], free[window], stride)
        covered = int(np.count_nonzero(ahead))
        if covered == count or covered > query.budget:
            return Outcome(-1, covered, None, ahead.copy)
        if ahead[goal]:
            steps = done + _bisect(reached, ahead, goal, stride)
            return Outcome(steps, covered, find_path(query, steps), ahead.copy)
        worthwhile = stride * free[window].size // (_SCAN_RATIO * (covered - count))
        next_stride = max(4 * stride if done else distance // 8 + 1, worthwhile)
        reached, count, done, stride = ahead, covered, done + stride, next_stride


def _bisect(reached: Mask, ahead: Mask, goal: Cell, stride: int) -> int:
    """Return the steps from `reached` to the goal, given that `stride` steps lead to `ahead`."""
    done = 0
    while stride > 1:
        # The rest of the path lies within `stride` of the goal, and inside `ahead`.
        window = _around(goal, stride)
        if stride > max(ahead.shape):  # a winding way: it is bounded better by its surroundings
            window = _region(ahead & ~reached, goal)
        reached, ahead = reached[window], ahead[window]
        goal = goal[0] - window[0].start, goal[1] - window[1].start
        half = stride // 2
        middle = dilate(reached, ahead, half)
        if middle[goal]:
            ahead, stride = middle, half
        else:
            reached, done, stride = middle, done + half, stride - half
    return done + 1


def _region(mask: Mask, cell: Cell) -> tuple[slice, slice]:
    """Return the box round the cell's connected region of the mask, with one cell to spare."""
    from scipy import ndimage

    labels, _ = ndimage.label(mask)
    region = labels == labels[cell]
    rows, cols = np.flatnonzero(region.any(axis=1)), np.flatnonzero(region.any(axis=0))
    return np.s_[max(rows[0] - 1, 0) : rows[-1] + 2, max(cols[0] - 1, 0) : cols[-1] + 2]


def _around(cell: Cell, radius: int) -> tuple[slice, slice]:
    row, col = cell
    return np.s_[max(row - radius, 0) : row + radius + 1, max(col - radius, 0) : col + radius + 1]
