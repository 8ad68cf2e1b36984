"""Breadth-first search as its definition: dilate the reached cells until they cover the goal."""

import numpy as np

from mazevec.kernels.forking import loading
from mazevec.model.masks import Mask
from mazevec.strategies.contract import Outcome, Query, mask_of
from mazevec.strategies.frontier import find_path

CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], np.bool_)


def dilate(reached: Mask, free: Mask, steps: int = 1) -> Mask:
    """Return the cells within `steps` moves of `reached`; SciPy takes 0 steps to mean all."""
    with loading():
        from scipy.ndimage import binary_dilation

    wider: Mask = binary_dilation(reached, CROSS, iterations=steps, mask=free)
    return wider


def search(query: Query) -> Outcome:
    """Dilate once a step. Each dilation scans the whole grid, so this costs cells × steps."""
    free = ~query.grid.unpack()
    reached = mask_of(query.grid, query.start)
    dilations = 0
    while not reached[query.goal]:
        wider = dilate(reached, free)
        dilations += 1
        if np.array_equal(wider, reached) or dilations > query.budget:
            return Outcome(-1, dilations, None, wider.copy)
        reached = wider
    return Outcome(dilations, dilations, find_path(query, dilations), reached.copy)
