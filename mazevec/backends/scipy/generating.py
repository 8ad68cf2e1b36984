"""The operations of `protocol.Engine` that make mazes."""

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.scipy import regions
from mazevec.backends.textbook.carve import carve as carve_one
from mazevec.loading import loading
from mazevec.model.endpoints import Indices
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.threads import ranges

_COUNTED_CELLS = 1 << 24  # the labels to count at a time, since `bincount` copies them to 64 bits


def draw_random(seed: int, used: Indices, out: NDArray[np.uint64]) -> None:
    with loading:
        from numpy.random import PCG64

    for number, skipped in enumerate(used.tolist()):
        out[number] = PCG64(seed + number).advance(skipped).random_raw(out.shape[1])


def carve(uncut: NDArray[np.uint8], states: Indices, newest: bool) -> None:
    width = uncut.shape[2]
    for cells, state in zip(uncut, states.tolist(), strict=True):
        carve_one(cells.reshape(-1), width, 2 * width + 2, state, newest)


def blur(heights: NDArray[np.float32], weights: NDArray[np.float64]) -> None:
    with loading:
        from scipy import ndimage

    for axis in (1, 2):
        ndimage.correlate1d(heights, weights, axis, output=heights)


def find_far_endpoints(items: Items, out: Indices) -> None:
    labels = regions.label(items.grid, items.list_layers())
    last_labels = labels.max(axis=1)  # each layer's labels follow those of the layer before
    first_labels = np.concatenate([[0], last_labels[:-1]]) + 1
    sizes = np.zeros(last_labels[-1] + 1, np.int64)
    for span in ranges(labels.size, _COUNTED_CELLS):
        sizes += np.bincount(labels.reshape(-1)[span], minlength=len(sizes))
    # A key holds a region's size and its label, so that the maximum is the first of the largest.
    keys = sizes * len(sizes) - np.arange(len(sizes))
    largest = -np.maximum.reduceat(keys, first_labels) % len(sizes)
    region = (labels == largest[:, None]).reshape(items.count, *items.grid.shape)
    out[:, 0] = _find_nearest_corner(region)
    out[:, 1] = np.subtract(items.grid.shape, 1) - _find_nearest_corner(region[:, ::-1, ::-1])


def _find_nearest_corner(region: Mask) -> Indices:
    """Return the cell of each grid's region with the smallest sum of row and column."""
    cols = region.argmax(axis=2)
    sums = np.where(region.any(axis=2), cols + np.arange(region.shape[1]), sum(region.shape))
    rows = sums.argmin(axis=1)
    return np.stack([rows, cols[np.arange(len(rows)), rows]], axis=1)
