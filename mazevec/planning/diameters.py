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

from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import Fields
from mazevec.model.labels import Bounds, Diameters, Regions
from mazevec.planning.backends import can_compile
from mazevec.planning.fields import fill_fields
from mazevec.planning.plan import run_kernel

_SMALL_ROWS, _SMALL_COLS = 32, 16  # up to here, a kernel that needs no fields does it all


def find_diameters(job: Diameters) -> None:
    """Do the job, on a grid where every move costs 1."""
    grid, layers, out = job
    small = grid.rows <= _SMALL_ROWS and grid.cols <= _SMALL_COLS
    if small and grid.rules.classic and can_compile():
        run_kernel("reaches", job, compile=True)
    else:
        out[:] = _bound(grid, layers)


def _bound(grid: Grid, layers: Indices) -> NDArray[np.int32]:
    run_kernel("regions", regions := Regions(grid, layers), compile=True)
    members, firsts, owners = regions.members, regions.firsts, regions.owners
    sizes = np.diff(firsts).astype(np.int32)
    upper, lower = np.full(len(members), grid.cells, np.int32), np.zeros(len(members), np.int32)
    longest, room = np.zeros(len(layers), np.int32), np.empty((len(layers), *grid.shape), np.int32)
    # A region spans a box that holds its cells. That rules out most pockets before any search.
    np.maximum.at(longest, owners, (sizes ** (1 / grid.rules.ndim)).astype(np.int32) - 1)
    known = members, firsts, owners, upper, lower, longest
    live, sources, ceilings = (
        np.arange(len(owners)),
        members[firsts[:-1]].astype(np.int64),
        sizes - 1,
    )
    for turn in itertools.count(1):
        hopeful = ceilings > longest[owners[live]]
        live, sources = live[hopeful], sources[hopeful]
        if not len(live):
            break
        is_first = np.ones(len(live), np.bool_)  # among the live regions of its layer
        np.not_equal(owners[live[1:]], owners[live[:-1]], out=is_first[1:])
        searched, bases = layers[owners[live[is_first]]], (np.cumsum(is_first) - 1) * grid.cells
        fields = Fields(grid, searched, np.sort(bases + sources), room[: len(searched)])
        steps, ceilings = fill_fields(fields).reshape(-1), np.empty(len(live), np.int32)
        bounds = Bounds(*known, live, steps, bases, turn % 2 == 0, sources, ceilings)
        run_kernel("bounds", bounds, compile=True)
        np.minimum(ceilings, sizes[live] - 1, out=ceilings)
    return longest
