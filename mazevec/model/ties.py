"""Telling which sums of costs are equal but for rounding."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid


def find_ceilings(grid: Grid, layers: Indices, least: NDArray[Any], terms: Any) -> NDArray[Any]:
    """Return the greatest sums that may truly equal the `least` costs, or -1 where those are inf.

    `least` has a row for each of `layers`, and `terms` bounds the moves in a way. With no costs and
    no spacing, lengths are added exactly. Other sums are rounded at each move, unless whole.
    """
    share = (4 + terms * grid.rules.inexact_sums) * sys.float_info.epsilon
    ceilings: NDArray[np.float64] = least * (1 + share)
    ceilings[least == np.inf] = -1
    blurs_halves = ceilings.max() * np.max(share) > 0.25  # if not, whole costs are safe already
    if blurs_halves and grid.costs and all(move.length.is_integer() for move in grid.moves):
        distinct, which = np.unique(layers, return_inverse=True)
        costs = grid.costs.values.reshape(-1, grid.cells)[distinct]
        whole = (costs == np.rint(costs)).all(axis=1)[which, None]
        np.copyto(ceilings, least, where=whole & (least < 2**52))  # which leaves room for halves
    return ceilings
