"""Letting queries that share an end share one search, where that pays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import UNLIMITED, Items
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import make_fields
from mazevec.threads import run_all

_FEWEST = 4  # a smaller group is never worth a look
_SAMPLES = 5
_CALL_CELLS = 1 << 14  # the Python round a field takes as long as so many of its cells


def share(items: Items, out: NDArray[Any], workers: int) -> Indices | None:
    """Do `Engine.count` from one field for each large enough group of queries with a common end.

    A few of the queries are searched first, to see how many it takes to cost more than a field.
    Returns the rows that are left, or None if that is all of them.
    """
    grid = items.grid
    if items.count < _FEWEST or grid.layers is not None or not grid.rules.unit:
        return None
    _, ends, blocked = items.locate()
    waiting, shared = ~blocked & (ends[0] != ends[1]), np.zeros(items.count, np.bool_)
    for common, other in (ends, ends[::-1]):
        rows = np.flatnonzero(waiting & ~shared)
        rows = rows[np.argsort(common[rows], kind="stable")]
        firsts = np.flatnonzero(np.diff(common[rows], prepend=-1))
        sizes = np.diff(firsts, append=len(rows))
        grouped = rows[np.repeat(sizes >= _FEWEST, sizes)]
        if not len(grouped):
            continue
        count = min(len(grouped) // _FEWEST, _SAMPLES)
        sample = grouped[np.linspace(0, len(grouped) - 1, count, dtype=int)]
        each = _weigh(grid, ends[0][sample], ends[1][sample])
        paying = (sizes >= _FEWEST) & (sizes * each > grid.cells + _CALL_CELLS)

        def work(group: Indices, common: Indices = common, other: Indices = other) -> None:
            source = np.array(np.unravel_index(common[group[0]], grid.shape))
            steps = make_fields(Items(grid, 1, (source,))).take(other[group])
            out[group] = steps if out.dtype.kind == "i" else np.where(steps < 0, np.inf, steps)
            shared[group] = True

        spans = zip(firsts[paying], sizes[paying], strict=True)
        run_all(work, [rows[first : first + size] for first, size in spans], workers)
    return np.flatnonzero(~shared) if shared.any() else None


def _weigh(grid: Grid, starts: Indices, goals: Indices) -> float:
    """Return the cells that one search expands. A field's cells cost as much."""
    solve, pairs = find_engine().solve, zip(starts.tolist(), goals.tolist(), strict=True)
    work = [solve(grid, *pair, "auto", False, UNLIMITED, False)[4] for pair in pairs]
    return sum(work) / len(work)
