"""Breadth-first search in its simplest form: dilate the reached cells until they cover the goal."""

import functools

import numpy as np

from mazevec.backends.jobs import Found, Query
from mazevec.backends.scipy.frontier import find_path
from mazevec.loading import loading
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask
from mazevec.model.movement import Movement, list_moves


def make_structure(grid: Grid) -> Mask:
    """Return the structuring element: the middle cell and those one move from it.

    That is a cross for straight moves, and a square or cube for diagonals that cut corners. A
    structuring element cannot express that a diagonal needs the cells beside it to be open.
    """
    return _make_structure(grid.movement, len(grid.shape))


@functools.cache
def _make_structure(movement: Movement, ndim: int) -> Mask:
    structure = np.zeros((3,) * ndim, np.bool_)
    for delta in [(0,) * ndim, *(move.delta for move in list_moves(movement, ndim))]:
        structure[tuple(step + 1 for step in delta)] = True
    return structure


def dilate(reached: Mask, structure: Mask, free: Mask, steps: int = 1) -> Mask:
    """Return the cells within `steps` moves of `reached`. `steps` must be at least 1."""
    with loading:
        from scipy.ndimage import binary_dilation

    steps = min(steps, free.size)  # no path is longer, and SciPy takes it as a C int
    wider: Mask = binary_dilation(reached, structure, iterations=steps, mask=free)
    return wider


def search(query: Query) -> Found:
    """Dilate once for each step. Each dilation scans the whole grid, so it takes cells × steps."""
    free = ~query.grid.unpack()
    structure = make_structure(query.grid)
    reached = np.zeros_like(free)
    reached.flat[query.start] = True
    dilations = 0
    while not reached.flat[query.goal]:
        wider = dilate(reached, structure, free)
        dilations += 1
        if np.array_equal(wider, reached) or dilations > query.budget:
            return Found(NO_PATH, dilations, None, wider.copy)
        reached = wider
    return Found(dilations, dilations, find_path(query), reached.copy)
