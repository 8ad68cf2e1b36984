"""Choosing among several goals."""

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.ends import Indices, find_place, to_places
from mazevec.model.grid import Grid
from mazevec.model.jobs import Fields
from mazevec.planning.fields import fill_fields

_COMPILE_FROM = 1 << 22  # cells; with fewer, a field is done before Numba has loaded


def find_nearest(grid: Grid, start: Cell, goals: Indices) -> Cell:
    """Return the cheapest to reach of the open cells `goals` (K, ndim); the first among equals."""
    fields = Fields(grid, np.zeros(1, np.int64), np.array([find_place(grid, start, "start")]))
    costs = fill_fields(fields, grid.cells >= _COMPILE_FROM).take(to_places(goals, grid.shape))
    return tuple(goals[np.where(costs < 0, np.inf, costs).argmin()].tolist())
