"""Deciding which path costs are equal except for rounding errors."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.move_rules import select_given_costs

# The tolerance, in units of epsilon, for rounding that does not grow with a path: that of the costs
# and lengths themselves, of their products, and of the last addition.
BASE_ROUNDINGS = 4


def find_ceilings(grid: Grid, layers: Indices, least: NDArray[Any], terms: Any) -> NDArray[Any]:
    """Return the largest computed costs that may tie with the `least` ones, or -1 for inf.

    `least` has a row for each of `layers`, and a path has at most `terms` moves. With no costs and
    no spacing, lengths are added exactly. So are integer costs. Other sums round at each move.
    """
    tolerance = (BASE_ROUNDINGS + terms * grid.rules.inexact_sums) * sys.float_info.epsilon
    ceilings: NDArray[np.float64] = least * (1 + tolerance)
    ceilings[least == np.inf] = -1
    # Different sums of integer costs are at least 0.5 apart. A smaller margin cannot confuse them.
    is_wide = ceilings.max() * np.max(tolerance) > 0.25
    has_whole_lengths = is_wide and all(move.length.is_integer() for move in grid.moves)
    if has_whole_lengths and (selected := select_given_costs(grid, layers)):
        costs, rows = selected
        whole = (costs == np.rint(costs)).all(axis=1)[rows, None]
        np.copyto(ceilings, least, where=whole & (least < 2**52))  # halves are exact to 2⁵²
    return ceilings
