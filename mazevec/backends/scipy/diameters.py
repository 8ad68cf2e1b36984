"""Exact diameters from a few fields, by bounding (after Takes and Kosters, 2011).

`longest` is a lower bound on a grid's diameter. Each cell has an `upper` bound on any distance from
it that could exceed `longest`, and is a *candidate* while that bound is above `longest`. A longer
shortest path would have to join two candidates. So if the farthest candidate is `reach` steps from
a source, then

    upper[cell] <= steps[cell] + reach

because a path may always go through the source. When no region has two candidates left, `longest`
is the diameter.

Two kinds of source alternate. One with a high `upper` lies far out, and may raise `longest`. A
central one has a short `reach`, which rules out many cells. It is found by a `lower` bound on each
cell's distance to the cell farthest from it. Regions are not connected, so one field can have a
source in each of them.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Fields
from mazevec.backends.scipy import frontier
from mazevec.backends.scipy.regions import list_regions
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid


def find(grid: Grid, layers: Indices) -> NDArray[np.int32]:
    """Return the diameters of some layers, on which every move costs 1."""
    bounds = _Bounds(grid, layers)
    fields = np.empty((len(layers), *grid.shape), np.int32)

    # The regions that may hold a longer path, each with its next source and an upper bound.
    active = np.arange(len(bounds.owners))
    sources = bounds.members[bounds.firsts[:-1]].astype(np.int64)
    ceilings = bounds.sizes - 1
    for iteration in itertools.count(1):
        may_be_longer = ceilings > bounds.longest[bounds.owners[active]]
        active = active[may_be_longer]
        sources = sources[may_be_longer]
        if not len(active):
            break
        owners = bounds.owners[active]
        is_first = np.diff(owners, prepend=-1) != 0  # among the active regions of its layer
        searched = layers[owners[is_first]]
        bases = (np.cumsum(is_first) - 1) * grid.cells
        frontier.fill(Fields(grid, searched, np.sort(bases + sources), fields[: len(searched)]))
        central = iteration % 2 == 0
        sources, ceilings = bounds.tighten(active, fields.reshape(-1), bases, central)
        # With no walls, the first source is a corner, and no cell is farther out. On a torus the
        # bounds would never show that.
        ceilings[bounds.sizes[active] == grid.cells] = 0
    return bounds.longest


class _Bounds:
    """The bounds so far: `upper` and `lower` for each open cell, and `longest` for each layer."""

    def __init__(self, grid: Grid, layers: Indices) -> None:
        self.members, self.firsts, self.owners = list_regions(grid, layers)
        self.sizes = np.diff(self.firsts)
        self.upper = np.full(len(self.members), grid.cells, np.int32)
        self.lower = np.zeros_like(self.upper)
        self.longest = np.zeros(len(layers), np.int32)
        # A region is at least as long as the side of a square or cube with as many cells. That
        # rules out most small regions before any search. Across a seam, it may be half as long.
        sides = (self.sizes ** (1 / grid.rules.ndim)).astype(np.int32)
        np.maximum.at(self.longest, self.owners, (sides - 1) // (2 if grid.wrap else 1))

    def tighten(
        self, active: Indices, fields: NDArray[np.int32], bases: Indices, central: bool
    ) -> tuple[Indices, Indices]:
        """Update the bounds of the `active` regions from their fields, which begin at `bases`.

        Returns each region's next source, and its highest `upper`, or 0 if the region is finished.
        """
        owners = self.owners[active]
        sizes = self.sizes[active]
        firsts = np.cumsum(sizes) - sizes
        positions = np.repeat(self.firsts[active] - firsts, sizes) + np.arange(sizes.sum())
        members = self.members[positions]
        upper = self.upper[positions]
        lower = self.lower[positions]
        steps = fields[np.repeat(bases, sizes) + members]

        farthest = np.maximum.reduceat(steps, firsts)
        np.maximum.at(self.longest, owners, farthest)
        longest = np.repeat(self.longest[owners], sizes)
        reach = np.maximum.reduceat(steps * (upper > longest), firsts)
        upper = np.minimum(upper, steps + np.repeat(reach, sizes))
        lower = np.max([lower, steps, np.repeat(farthest, sizes) - steps], axis=0)
        self.upper[positions] = upper
        self.lower[positions] = lower

        candidates = np.add.reduceat(upper > longest, firsts, dtype=np.int64)
        ceilings = np.where(candidates > 1, np.maximum.reduceat(upper, firsts), 0)
        # With the priority in the high half and the cell in the low one, a minimum finds both.
        priorities = (lower if central else -upper).astype(np.int64)
        sources = np.minimum.reduceat((priorities << 32) | members, firsts) & 0xFFFFFFFF
        return sources, np.minimum(ceilings, sizes - 1)
