"""Filling fields and flows as an intermediate step of other answers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.scipy.masks import find_downhill
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def is_directed(grid: Grid) -> bool:
    """Return whether a path may have a different cost when it is walked backward."""
    return grid.rules.weighted and grid.movement.pay == "entered"


def make_fields(
    items: Items, marks: Mask | None = None, limit: float = math.inf, toward: bool = False
) -> NDArray[Any]:
    """Return a new stack of fields from `Engine.fill`. With `toward`, paths end at the sources."""
    grid = items.grid
    out = np.empty((items.count, *grid.shape), np.int32 if grid.rules.unit else np.float64)
    backward = toward and is_directed(grid)
    find_engine().fill(items, out, marks, limit, backward)
    return out


def make_flow(
    grid: Grid, marks: Mask, toward: bool
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    """Return the cost and the first move between each cell of a single grid and its nearest mark.

    With `toward`, the costs are those of the paths to the marks, and otherwise from them.
    """
    cost = np.empty(grid.shape)
    move = np.empty(grid.shape, np.int8)
    goal = marks - np.int32(1)  # 0 on the marks, and -1 elsewhere
    backward = toward and is_directed(grid)
    find_engine().flow(Items(grid, 1), goal, cost, move, math.inf, backward)
    return cost, move


def mark_downhill(items: Items, out: Mask, marks: Mask | None = None) -> None:
    """Do `Engine.mark_downhill` with NumPy, for the maps that the engines do not support there."""
    find_downhill(items, make_fields(items, marks, toward=True), out)
