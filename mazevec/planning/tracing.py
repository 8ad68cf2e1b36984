"""Finding the paths of a table of queries, each with a kernel that suits its grid."""

import numpy as np
from numpy.typing import NDArray

from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED, Queries
from mazevec.model.masks import Mask
from mazevec.planning.backends import can_compile
from mazevec.planning.plan import plan_paths
from mazevec.planning.strategies import STRATEGIES

_NARROW = 32  # columns; up to here the lanes are quick even in corridors


def trace(queries: Queries) -> None:
    """Find a best path for each query. No choice of a kernel depends on the other queries."""
    grid, steps = queries.grid, queries.table["steps"]
    if grid.rules.classic and grid.cols > _NARROW and grid.rows >= 6:
        rows = queries.waiting()
        others = rows[~_is_corridors(grid, queries.table["layer"][rows])]
        if len(others) < len(rows):
            steps[others] = NO_WAY  # hidden from the first plan
            plan_paths(grid, "corridors").run(queries)
            steps[others] = UNFINISHED
            if not len(others):
                return
    plan_paths(grid, "any").run(queries)


def can_trace_as_solve(grid: Grid) -> bool:
    """Say whether other layers are sure to leave a query's choice among equal paths alone.

    They need not where they share a range of costs, or the heap of one SciPy search.
    """
    return grid.layers is None or (grid.costs is None and (grid.rules.unit or can_compile()))


def trace_as_solve(queries: Queries) -> NDArray[np.object_]:
    """Find the path that `solve` would for each query, and return the strategy that it reports."""
    names = np.full(len(queries.table), "auto", object)
    offers = plan_paths(queries.grid, "as solve").offers
    for offer in offers:
        name = "frontier" if offer.name == "stack-frontier" else offer.name
        names[queries.waiting()] = name if name in STRATEGIES else "auto"
        queries.may_give_up = offer is not offers[-1]
        if offer.kernel(queries):
            break
    return names


def _is_corridors(grid: Grid, layers: Indices) -> Mask:
    """Guess of each layer whether its ways are one cell wide, so that words would be wasted on it.

    It is so if three strips of 2×56 cells in its middle all have open cells, but no square of 2×2.
    """
    length = min(grid.cols, 56)
    rows = grid.rows // 2 + np.array([-3, -1, 1])
    at = layers * grid.cells + (rows * grid.cols + (grid.cols - length) // 2)[:, None]
    # A word that begins at every byte; the spare one at the end of `bits` keeps it inside.
    words: NDArray[np.uint64] = np.ndarray(grid.bits.nbytes - 7, np.uint64, grid.bits, 0, (1,))
    upper, lower = (words[bit >> 3] >> (bit & 7).view(np.uint64) for bit in (at, at + grid.cols))
    inside = np.uint64((1 << length) - 1)
    pairs = ~(upper | lower) & inside
    narrow: Mask = ((pairs & pairs >> 1 == 0) & (~(upper & lower) & inside != 0)).all(axis=0)
    return narrow
