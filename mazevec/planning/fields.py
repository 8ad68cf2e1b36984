"""Fields as a step toward other answers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.loading import loading
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def is_directed(grid: Grid) -> bool:
    """Say whether the way back may cost another amount."""
    return grid.rules.weighted and grid.movement.pay == "entered"


def make_fields(
    items: Items, marks: Mask | None = None, limit: float = math.inf, toward: bool = False
) -> NDArray[Any]:
    """Return a stack of the fields of `Engine.fill`, or of the ways `toward` its sources."""
    grid = items.grid
    out = np.empty((items.count, *grid.shape), np.int32 if grid.rules.unit else np.float64)
    backward = toward and is_directed(grid)
    find_engine().fill(items, out, marks, limit, backward)
    return out


def make_flow(
    grid: Grid, marks: Mask, toward: bool
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    """Return the costs and moves of the ways `toward` a lone grid's marks, or else from them."""
    cost, move, goal = np.empty(grid.shape), np.empty(grid.shape, np.int8), marks - np.int32(1)
    find_engine().flow(Items(grid, 1), goal, cost, move, math.inf, toward and is_directed(grid))
    return cost, move


def mark_downhill(items: Items, out: Mask, marks: Mask | None = None) -> None:
    """Do `Engine.mark_downhill` where moves have prices or corners, with NumPy."""
    with loading:
        from mazevec.backends.scipy.masks import find_downhill
    find_downhill(items, make_fields(items, marks, toward=True), out)
