"""Choosing among several goals."""

import math

import numpy as np

from mazevec.model.arguments import Cell
from mazevec.model.endpoints import Indices, locate_endpoint, to_flat_indices
from mazevec.model.faces import as_endpoint
from mazevec.model.grid import Grid
from mazevec.model.items import UNLIMITED, Items
from mazevec.planning.engines import find_engine, runs_compiled
from mazevec.planning.fields import make_fields

_MIN_CELLS = 1 << 16  # on a smaller grid, a whole field is as quick as a search to limit it
_ROUNDING = 1e-6  # relative; two searches may add up the costs of a path in different orders


def find_nearest(grid: Grid, start: Cell | str, goals: Indices) -> Cell:
    """Return the goal that is cheapest to reach, or the first of those that tie.

    `start` is a cell or a face, and `goals` is an array (K, ndim) of open cells. A search for the
    set of goals cannot say which of them tie, so it only tells how far a field must be filled.
    """
    if not isinstance(start, str):
        locate_endpoint(grid, start, "start")  # raises if the start is invalid
    grid = grid.base
    source = np.asarray(as_endpoint(start, grid.shape))
    indices = to_flat_indices(goals, grid.shape)
    limit = math.inf
    if grid.cells >= _MIN_CELLS and runs_compiled("auto"):
        marks = np.zeros(grid.shape, np.bool_)
        marks.put(indices, True)
        least = np.empty(1)
        find_engine().count(Items(grid, 1, (source, marks)), least, "auto", UNLIMITED)
        if least[0] == math.inf:
            return tuple(goals[0].tolist())
        limit = float(least[0]) * (1 + _ROUNDING)
    distances = make_fields(Items(grid, 1, (source,)), limit).take(indices)
    nearest = np.where(distances < 0, np.inf, distances).argmin()
    return tuple(goals[nearest].tolist())
