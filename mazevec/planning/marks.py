"""Searching within masks: as grids of their own where that is the same, and else as a graph."""

import numpy as np
from numpy.typing import NDArray

from mazevec.loading import loading
from mazevec.model.grid import pack
from mazevec.model.items import UNLIMITED, Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def search_marks(items: Items, marked: Mask) -> tuple[NDArray[np.float64], Mask]:
    """Return the least costs within masks that hold both ends, and whether those ways fill them.

    The corners that a diagonal minds need not be marked, and marks on walls are passed over.
    """
    grid = items.grid
    if not grid.rules.unit or grid.rules.checks_corners:  # a move needs more than the mask
        with loading:
            from mazevec.backends.scipy import masks
        return masks.search_marks(items, marked)
    closed = ~marked | grid.select(items.list_layers())[0]
    within, costs = (
        pack(closed, ndim=grid.rules.ndim, movement=grid.movement),
        np.empty(items.count),
    )
    find_engine().count(Items(within, items.count, items.endpoints), costs, "auto", UNLIMITED)
    return costs, costs + 1 == marked.reshape(items.count, -1).sum(axis=1, dtype=np.int32)
