"""Choosing among several goals."""

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices, locate_endpoint, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.planning.fields import make_fields


def find_nearest(grid: Grid, start: Cell, goals: Indices) -> Cell:
    """Return the cheapest to reach of the open cells `goals` (K, ndim); the first among equals."""
    locate_endpoint(grid, start, "start")  # only to check it
    costs = make_fields(Items(grid, 1, (np.array(start),))).take(to_flat_indices(goals, grid.shape))
    return tuple(goals[np.where(costs < 0, np.inf, costs).argmin()].tolist())
