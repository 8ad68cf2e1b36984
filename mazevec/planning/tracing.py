"""Finding the paths of a table of queries, each with a kernel that suits its grid."""

import numpy as np
from numpy.typing import NDArray

from mazevec.model.grid import Grid
from mazevec.model.jobs import Queries
from mazevec.planning.backends import can_compile
from mazevec.planning.plan import plan_paths
from mazevec.planning.strategies import KERNEL_STRATEGIES


def trace(queries: Queries) -> None:
    """Find a best path for each query. No choice of a kernel depends on the other queries."""
    plan_paths(queries.grid, as_solve=False).run(queries)


def can_trace_as_solve(grid: Grid) -> bool:
    """Say whether other layers are sure to leave a query's choice among equal paths alone.

    They need not where they share a range of costs, or the heap of one SciPy search.
    """
    return grid.layers is None or (grid.costs is None and (grid.rules.unit or can_compile()))


def trace_as_solve(queries: Queries) -> NDArray[np.object_]:
    """Find the path that `solve` would for each query, and return the strategy that it reports."""
    names = np.full(len(queries.table), "auto", object)
    offers = plan_paths(queries.grid, as_solve=True).offers
    for offer in offers:
        names[queries.waiting()] = KERNEL_STRATEGIES.get(offer.name, "auto")
        queries.may_give_up = offer is not offers[-1]
        if offer.kernel(queries):
            break
    return names
