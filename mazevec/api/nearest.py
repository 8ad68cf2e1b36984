"""Choosing among several goals."""

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices, locate_endpoint, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.planning.fields import make_fields


def find_nearest(grid: Grid, start: Cell, goals: Indices) -> Cell:
    """Return the goal that is cheapest to reach, or the first of those that tie.

    `goals` is an array (K, ndim) of open cells.
    """
    locate_endpoint(grid, start, "start")  # raises if the start is invalid
    field = make_fields(Items(grid, 1, (np.array(start),)))
    distances = field.take(to_flat_indices(goals, grid.shape))
    nearest = np.where(distances < 0, np.inf, distances).argmin()
    return tuple(goals[nearest].tolist())
