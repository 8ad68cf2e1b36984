"""Breadth-first search as mask dilations, with many in each call.

Asked for several iterations, SciPy scans the grid once and from then on follows only the cells that
changed. So a long stride costs little more than the cells it reaches. The search takes growing
strides until one covers the goal, then bisects that stride for the exact count.

SciPy's dilation knows neither exits nor wrap, so on such a grid every stride is one step.
"""

import numpy as np

from mazevec.backends.jobs import UNFINISHED, Found, Query
from mazevec.backends.scipy.dilation import dilate, make_step, make_structure
from mazevec.backends.scipy.frontier import find_path
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask

# A stride should be long enough that its call scans at most this many cells for each new one.
_SCANS_PER_NEW_CELL = 12

# What the search of `frontier.py` would cost, in units of the time that SciPy takes to scan a cell.
_NARROW_CELL_COST = 64  # a cell of a narrow frontier, which a Python loop expands
_WIDE_CELL_COST = 6  # a cell of a wide frontier, which NumPy expands
_LEVEL_COST = 2048  # the NumPy calls for one level of a wide frontier


def search(query: Query) -> Found:
    """Count steps by strided dilation. It keeps no distances, so a path takes a second pass."""
    grid = query.grid
    if not grid.rules.regular:
        return _search_step_by_step(query)
    start = tuple(map(int, np.unravel_index(query.start, grid.shape)))
    goal = tuple(map(int, np.unravel_index(query.goal, grid.shape)))
    free = ~grid.unpack()
    structure = make_structure(grid)
    reached = np.zeros(grid.shape, np.bool_)
    reached[start] = True
    # No path is shorter than it would be with no walls, and in open terrain few are much longer.
    apart = [abs(a - b) for a, b in zip(start, goal, strict=True)]
    distance = max(apart) if grid.rules.diagonal else sum(apart)
    stride = max(distance - 1, 1)
    done = 0  # the steps that led to `reached`
    count = 1  # of its cells
    while True:
        window = _around(start, done + stride)
        ahead = reached.copy()
        ahead[window] = dilate(reached[window], structure, free[window], stride)
        covered = int(np.count_nonzero(ahead))
        if covered == count or covered > query.budget:
            return Found(NO_PATH, covered, None, ahead.copy)
        if query.may_give_up:
            # Give up if starting again with a frontier is cheaper than the next stride, or than
            # the bisection, which scans about eight times.
            narrow_cost = _NARROW_CELL_COST * covered
            wide_cost = _WIDE_CELL_COST * covered + _LEVEL_COST * (done + stride)
            scans = 8 * free[_around(goal, stride)].size if ahead[goal] else free[window].size
            if scans > min(narrow_cost, wide_cost) + _LEVEL_COST:
                return Found(UNFINISHED, covered, None, ahead.copy)
        if ahead[goal]:
            steps = done + _bisect(reached, ahead, structure, goal, stride)
            return Found(steps, covered, find_path(query), ahead.copy)
        worthwhile = stride * free[window].size // (_SCANS_PER_NEW_CELL * (covered - count))
        grown = 4 * stride if done else distance // 8 + 1
        reached = ahead
        count = covered
        done += stride
        stride = max(grown, worthwhile)


def _bisect(reached: Mask, ahead: Mask, structure: Mask, goal: Cell, stride: int) -> int:
    """Return the steps from `reached` to the goal, given that `stride` steps lead to `ahead`."""
    done = 0
    while stride > 1:
        # The rest of the path lies within `stride` of the goal, and inside `ahead`.
        window = _around(goal, stride)
        if stride > max(ahead.shape):  # the path winds, so its region is a tighter bound
            window = _region(ahead & ~reached, structure, goal)
        reached = reached[window]
        ahead = ahead[window]
        goal = tuple(index - span.start for index, span in zip(goal, window, strict=True))
        half = stride // 2
        middle = dilate(reached, structure, ahead, half)
        if middle[goal]:
            ahead = middle
            stride = half
        else:
            reached = middle
            done += half
            stride -= half
    return done + 1


def _search_step_by_step(query: Query) -> Found:
    """Dilate with `make_step`, which scans the whole grid for each step."""
    step = make_step(query.grid)
    reached = np.zeros(query.grid.shape, np.bool_)
    reached.flat[query.start] = True
    steps = 0
    count = 1  # of the reached cells
    while not reached.flat[query.goal]:
        reached = step(reached)
        steps += 1
        covered = int(np.count_nonzero(reached))
        if covered == count or covered > query.budget:
            return Found(NO_PATH, covered, None, reached.copy)
        count = covered
    return Found(steps, count, find_path(query), reached.copy)


def _region(mask: Mask, structure: Mask, cell: Cell) -> tuple[slice, ...]:
    """Return the bounding box of the cell's connected region of the mask, with a margin of 1."""
    with loading:
        from scipy import ndimage

    labels, _ = ndimage.label(mask, structure)
    region = labels == labels[cell]
    axes = set(range(mask.ndim))
    spans = (np.flatnonzero(region.any(axis=tuple(axes - {axis}))) for axis in range(mask.ndim))
    return tuple(slice(max(span[0] - 1, 0), span[-1] + 2) for span in spans)


def _around(cell: Cell, radius: int) -> tuple[slice, ...]:
    return tuple(slice(max(index - radius, 0), index + radius + 1) for index in cell)
