"""Finding the spots of colour that mark a picture's ends."""

import numpy as np

from mazevec.formats.pictures import outline
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask


def find_spots(painted: Mask, several: bool) -> list[Cell]:
    """Return the middle of each spot; nothing for a route, or for several where one is wanted."""
    box = outline.bounds(painted)
    if box is None or (box.top, box.left) == (box.bottom, box.right):  # with no need of SciPy
        return [(box.top, box.left)] if box else []
    with loading:
        from scipy import ndimage

    labels, count = ndimage.label(painted[box.inside])
    middles: list[Cell] = []
    for label, (rows, cols) in enumerate(ndimage.find_objects(labels), 1):
        spot = labels[rows, cols] == label
        compact = 2 * np.count_nonzero(spot) >= spot.size and max(spot.shape) <= 3 * min(spot.shape)
        if not compact or (count > 1 and not several):
            return []
        cells = np.argwhere(spot)
        row, col = cells[np.abs(2 * cells - spot.shape + 1).sum(axis=1).argmin()].tolist()
        middles.append((box.top + rows.start + row, box.left + cols.start + col))
    return middles
