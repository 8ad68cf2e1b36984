"""Breadth-first search in its simplest form: dilate the reached cells until they cover the goal."""

import functools
from collections.abc import Callable

import numpy as np

from mazevec.backends.jobs import Found, Query
from mazevec.backends.scipy.frontier import find_path
from mazevec.loading import loading
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask
from mazevec.model.movement import Movement, list_moves
from mazevec.model.wrap import read_neighbours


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


def make_step(grid: Grid) -> Callable[[Mask], Mask]:
    """Return the function that dilates a mask by one move of a grid.

    A structuring element is the same for every cell, and stops at the edges. So for a grid with
    exits or wrap, the dilation is written out as a shift for each move. An exit is one more mask
    before the shift, and on a periodic axis what is shifted out comes back in at the other edge.
    """
    free = ~grid.unpack()
    if grid.rules.regular:
        return functools.partial(dilate, structure=make_structure(grid), free=free)
    exits = None if grid.directions is None else ~grid.directions.forbidden.unpack()

    def step(reached: Mask) -> Mask:
        wider = reached.copy()
        for number, move in enumerate(grid.moves):
            leaving = reached if exits is None else reached & exits[number]
            behind = tuple(-side for side in move.delta)
            wider |= read_neighbours(leaving, behind, grid.wrap, False)
        return wider & free

    return step


def search(query: Query) -> Found:
    """Dilate once for each step. Each dilation scans the whole grid, so it takes cells × steps."""
    step = make_step(query.grid)
    reached = np.zeros(query.grid.shape, np.bool_)
    reached.flat[query.start] = True
    dilations = 0
    while not reached.flat[query.goal]:
        wider = step(reached)
        dilations += 1
        if np.array_equal(wider, reached) or dilations > query.budget:
            return Found(NO_PATH, dilations, None, wider.copy)
        reached = wider
    return Found(dilations, dilations, find_path(query), reached.copy)
