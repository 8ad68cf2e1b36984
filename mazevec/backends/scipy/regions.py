"""Regions by SciPy's labelling, and the bounds on their diameters with NumPy alone."""

import numpy as np

from mazevec.loading import loading
from mazevec.model.labels import Bounds, Regions


def find(regions: Regions) -> bool:
    """Label a whole stack in one call, with a structure that joins no layer to the next."""
    with loading:
        from scipy import ndimage

    grid = regions.grid
    structure = np.zeros((3,) * (grid.rules.ndim + 1), np.bool_)
    for move in regions.joining_moves():
        structure[(1, *(side + 1 for side in move.delta))] = True
    labels, _ = ndimage.label(~grid.select(regions.layers)[0], structure)
    labels = labels.reshape(len(labels), -1)
    lasts = np.maximum.accumulate(labels.max(axis=1))
    if regions.out is not None:
        labels[1:] -= lasts[:-1, None]
        np.maximum(labels, 0, out=regions.out.reshape(labels.shape))
        return True
    ends = np.cumsum(np.bincount(labels.ravel()))  # the walls come first
    order = np.argsort(labels, axis=None, kind="stable")[ends[0] :]
    regions.members, regions.firsts = (order % grid.cells).astype(np.int32), ends - ends[0]
    regions.owners = order[regions.firsts[:-1]] // grid.cells
    return True


def tighten(bounds: Bounds) -> bool:
    """Do one round of `planning.diameters`, which explains it."""
    live, owners = bounds.live, bounds.owners[bounds.live]
    sizes = bounds.firsts[live + 1] - bounds.firsts[live]
    firsts = np.cumsum(sizes) - sizes
    own = np.repeat(bounds.firsts[live] - firsts, sizes) + np.arange(sizes.sum())
    members, upper, lower = bounds.members[own], bounds.upper[own], bounds.lower[own]
    steps = bounds.fields[np.repeat(bounds.bases, sizes) + members]

    farthest = np.maximum.reduceat(steps, firsts)
    np.maximum.at(bounds.longest, owners, farthest)
    longest = np.repeat(bounds.longest[owners], sizes)
    reach = np.maximum.reduceat(steps * (upper > longest), firsts)
    bounds.upper[own] = upper = np.minimum(upper, steps + np.repeat(reach, sizes))
    bounds.lower[own] = lower = np.max([lower, steps, np.repeat(farthest, sizes) - steps], axis=0)
    hopeful = np.add.reduceat(upper > longest, firsts, dtype=np.int64)
    bounds.ceilings[:] = np.maximum.reduceat(upper, firsts) * (hopeful > 1)
    ranks = (lower if bounds.central else -upper).astype(np.int64) << 32 | members
    bounds.sources[:] = np.minimum.reduceat(ranks, firsts) & 0xFFFFFFFF
    return True
