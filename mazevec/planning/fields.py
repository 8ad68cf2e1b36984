"""Fields as a step toward other answers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.loading import loading
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def make_fields(
    items: Items, marks: Mask | None = None, limit: float = math.inf, toward: bool = False
) -> NDArray[Any]:
    """Return a stack of the fields of `Engine.fill`, or of the ways `toward` its sources."""
    grid = items.grid
    out = np.empty((items.count, *grid.shape), np.int32 if grid.rules.unit else np.float64)
    backward = toward and grid.rules.weighted and grid.movement.pay == "entered"
    find_engine().fill(items, out, marks, limit, backward)
    return out


def mark_downhill(items: Items, out: Mask) -> None:
    """Do `Engine.mark_downhill` where moves have prices or corners, with NumPy."""
    with loading:
        from mazevec.backends.scipy.masks import find_downhill
    find_downhill(items, make_fields(items, toward=True), out)
