"""Finding the spots of colour that mark the start and the goal in a picture."""

import numpy as np

from mazevec.formats import outline
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.masks import Mask


def find_spots(painted: Mask) -> list[Cell]:
    """Return the middle pixel of each connected spot.

    The list is empty if any painted shape is long or thin, like a drawn route.
    """
    box = outline.bounding_box(painted)
    if box is None:
        return []
    if (box.top, box.left) == (box.bottom, box.right):  # one pixel, so SciPy need not be loaded
        return [(box.top, box.left)]
    with loading:
        from scipy import ndimage

    labels, _ = ndimage.label(painted[box.inside])
    middles: list[Cell] = []
    for label, (rows, cols) in enumerate(ndimage.find_objects(labels), 1):
        spot = labels[rows, cols] == label
        fills_half_its_box = 2 * np.count_nonzero(spot) >= spot.size
        if not fills_half_its_box or max(spot.shape) > 3 * min(spot.shape):
            return []
        pixels = np.argwhere(spot)
        distances = np.abs(2 * pixels - spot.shape + 1).sum(axis=1)  # from the centre, doubled
        row, col = pixels[distances.argmin()].tolist()
        middles.append((box.top + rows.start + row, box.left + cols.start + col))
    return middles
