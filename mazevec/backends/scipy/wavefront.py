"""Breadth-first search as mask dilations, many to a call.

Asked for several iterations, SciPy scans the grid once and from then on follows only the cells that
changed. So a long stride costs little more than the cells it reaches. The search takes growing
strides until one covers the goal, then bisects that stride for the exact count.
"""

import numpy as np

from mazevec.backends.jobs import UNFINISHED, Found, Query
from mazevec.backends.scipy.dilation import dilate, make_structure
from mazevec.backends.scipy.frontier import find_path
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask

_SCAN_RATIO = 12  # a stride should reach one cell for every so many that its call has to scan

# The cells that SciPy scans while a frontier of indices expands one, if it is narrow or wide.
_NARROW_COST, _WIDE_COST = 64, 6
_LEVEL_COST = 2048  # likewise, for the NumPy calls of one level of a wide frontier


def search(query: Query) -> Found:
    """Count steps by strided dilation. It keeps no distances, so a path takes a second pass."""
    grid = query.grid
    start, goal = (
        tuple(map(int, np.unravel_index(end, grid.shape))) for end in (query.start, query.goal)
    )
    free, structure = ~grid.unpack(), make_structure(grid)
    reached = np.zeros(grid.shape, np.bool_)
    reached[start] = True
    # No path is shorter than it would be with no walls, and in open ground few are much longer.
    apart = [abs(a - b) for a, b in zip(start, goal, strict=True)]
    distance = max(apart) if grid.rules.diagonal else sum(apart)
    done, count, stride = 0, 1, max(distance - 1, 1)
    while True:
        window = _around(start, done + stride)
        ahead = reached.copy()
        ahead[window] = dilate(reached[window], structure, free[window], stride)
        covered = int(np.count_nonzero(ahead))
        if covered == count or covered > query.budget:
            return Found(NO_PATH, covered, None, ahead.copy)
        if query.may_give_up:
            # Is the next scan dearer than starting again with a frontier? A bisection is many.
            again = min(
                _NARROW_COST * covered, _WIDE_COST * covered + _LEVEL_COST * (done + stride)
            )
            scans = 8 * free[_around(goal, stride)].size if ahead[goal] else free[window].size
            if scans > again + _LEVEL_COST:
                return Found(UNFINISHED, covered, None, ahead.copy)
        if ahead[goal]:
            steps = done + _bisect(reached, ahead, structure, goal, stride)
            return Found(steps, covered, find_path(query), ahead.copy)
        worthwhile = stride * free[window].size // (_SCAN_RATIO * (covered - count))
        next_stride = max(4 * stride if done else distance // 8 + 1, worthwhile)
        reached, count, done, stride = ahead, covered, done + stride, next_stride


def _bisect(reached: Mask, ahead: Mask, structure: Mask, goal: Cell, stride: int) -> int:
    """Return the steps from `reached` to the goal, given that `stride` steps lead to `ahead`."""
    done = 0
    while stride > 1:
        # The rest of the path lies within `stride` of the goal, and inside `ahead`.
        window = _around(goal, stride)
        if stride > max(ahead.shape):  # a winding way: it is bounded better by its surroundings
            window = _region(ahead & ~reached, structure, goal)
        reached, ahead = reached[window], ahead[window]
        goal = tuple(index - span.start for index, span in zip(goal, window, strict=True))
        half = stride // 2
        middle = dilate(reached, structure, ahead, half)
        if middle[goal]:
            ahead, stride = middle, half
        else:
            reached, done, stride = middle, done + half, stride - half
    return done + 1


def _region(mask: Mask, structure: Mask, cell: Cell) -> tuple[slice, ...]:
    """Return the box round the cell's connected region of the mask, with one cell to spare."""
    with loading:
        from scipy import ndimage

    labels, _ = ndimage.label(mask, structure)
    region, axes = labels == labels[cell], {*range(mask.ndim)}
    spans = (np.flatnonzero(region.any(axis=tuple(axes - {axis}))) for axis in range(mask.ndim))
    return tuple(slice(max(span[0] - 1, 0), span[-1] + 2) for span in spans)


def _around(cell: Cell, radius: int) -> tuple[slice, ...]:
    return tuple(slice(max(index - radius, 0), index + radius + 1) for index in cell)
