"""Exact diameters from a few fields, by bounding (after Takes and Kosters, 2011).

`longest` is a distance that some way in a grid must reach. Each cell has an `upper` bound on any
distance from it that could beat that, and it is *hopeful* while its bound does. A longer way
would join two hopeful cells. So if the farthest hopeful cell is `reach` steps from a source,

    upper[cell] <= steps[cell] + reach

since one may always go by the source. When no region has two hopeful cells, `longest` is the
diameter.

Sources take turns. One with a high `upper` lies far out, and may raise `longest`. A central one
has a short `reach`, which rules out many cells; it is found by a `lower` bound on each cell's
distance to its farthest. Regions do not meet, so one field serves a source in each of them.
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
    live, room = np.arange(len(bounds.owners)), np.empty((len(layers), *grid.shape), np.int32)
    sources, ceilings = bounds.members[bounds.firsts[:-1]].astype(np.int64), bounds.sizes - 1
    for turn in itertools.count(1):
        hopeful = ceilings > bounds.longest[bounds.owners[live]]
        live, sources = live[hopeful], sources[hopeful]
        if not len(live):
            break
        owners = bounds.owners[live]
        is_first = np.diff(owners, prepend=-1) != 0  # among the live regions of its layer
        searched, bases = layers[owners[is_first]], (np.cumsum(is_first) - 1) * grid.cells
        frontier.fill(Fields(grid, searched, np.sort(bases + sources), room[: len(searched)]))
        sources, ceilings = bounds.tighten(live, room.reshape(-1), bases, central=turn % 2 == 0)
    return bounds.longest


class _Bounds:
    """What is known: `upper` and `lower` for each open cell, and `longest` for each layer."""

    def __init__(self, grid: Grid, layers: Indices) -> None:
        self.members, self.firsts, self.owners = list_regions(grid, layers)
        self.sizes = np.diff(self.firsts)
        self.upper = np.full(len(self.members), grid.cells, np.int32)
        self.lower, self.longest = np.zeros_like(self.upper), np.zeros(len(layers), np.int32)
        # A region spans a box that holds its cells. That rules out most pockets before any search.
        sides = (self.sizes ** (1 / grid.rules.ndim)).astype(np.int32)
        np.maximum.at(self.longest, self.owners, sides - 1)

    def tighten(
        self, live: Indices, fields: NDArray[np.int32], bases: Indices, central: bool
    ) -> tuple[Indices, Indices]:
        """Learn from the fields of the `live` regions, which begin at `bases`.

        Returns each one's next source, and its greatest `upper`, or 0 if it is done.
        """
        owners, sizes = self.owners[live], self.sizes[live]
        firsts = np.cumsum(sizes) - sizes
        own = np.repeat(self.firsts[live] - firsts, sizes) + np.arange(sizes.sum())
        members, upper, lower = self.members[own], self.upper[own], self.lower[own]
        steps = fields[np.repeat(bases, sizes) + members]

        farthest = np.maximum.reduceat(steps, firsts)
        np.maximum.at(self.longest, owners, farthest)
        longest = np.repeat(self.longest[owners], sizes)
        reach = np.maximum.reduceat(steps * (upper > longest), firsts)
        self.upper[own] = upper = np.minimum(upper, steps + np.repeat(reach, sizes))
        self.lower[own] = lower = np.max([lower, steps, np.repeat(farthest, sizes) - steps], axis=0)
        hopeful = np.add.reduceat(upper > longest, firsts, dtype=np.int64)
        ceilings = np.maximum.reduceat(upper, firsts) * (hopeful > 1)
        ranks = (lower if central else -upper).astype(np.int64) << 32 | members
        return np.minimum.reduceat(ranks, firsts) & 0xFFFFFFFF, np.minimum(ceilings, sizes - 1)
