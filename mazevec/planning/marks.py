"""Searching within masks, for `check_masks`."""

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.scipy import marks
from mazevec.model.items import UNLIMITED, Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine


def search_marks(items: Items, marked: Mask) -> tuple[NDArray[np.float64], Mask]:
    """Return the least cost within each mask, and whether the mask holds only such a path.

    A path begins and ends on marked cells of the endpoints. The cells that a diagonal move needs
    open beside it do not have to be marked, and marks on walls are ignored.
    """
    grid = items.grid
    if not grid.rules.unit or grid.rules.checks_corners:
        # A move depends on costs, or on cells outside the mask, so search an explicit graph.
        return marks.search_marks(items, marked)

    # Otherwise each mask is a grid of its own, whose unmarked cells are walls.
    closed = ~marked | grid.select(items.list_layers())[0]
    span = slice(items.first, items.first + items.count)
    within = grid.repack(closed, None, grid.directions and grid.directions.cut(span))
    costs = np.empty(items.count)
    find_engine().count(Items(within, items.count, items.endpoints), costs, "auto", UNLIMITED)
    marked_cells = marked.reshape(items.count, -1).sum(axis=1, dtype=np.int32)
    return costs, costs + 1 == marked_cells
