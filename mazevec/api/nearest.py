"""Choosing among several goals."""

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.ends import Indices
from mazevec.model.grid import Grid


def find_nearest(grid: Grid, start: Cell, goals: Indices) -> Cell:
    """Return the cheapest to reach of the open cells `goals` (K, ndim); the first among equals."""
    from mazevec.batch.fields import distance_field

    steps = distance_field(grid.walls, start)[tuple(goals.T)]
    return tuple(goals[np.where(steps < 0, np.inf, steps).argmin()].tolist())
