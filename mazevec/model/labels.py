"""The jobs behind labels, other than queries and fields. As in `jobs`, all has been checked."""

import sys
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.model.answers import Paths
from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import Queries
from mazevec.model.masks import Mask
from mazevec.model.movement import STRAIGHT, Move, list_moves


class Regions:
    """The connected parts of some layers' open ground, in the reading order of their first cells.

    Attributes:
        out: For each of `layers`, a grid of zeros to number its regions in, from 1. If it is None,
            the kernel lists the regions in the next three instead.
        members: The places of the open cells, region after region.
        firsts: Where each region begins in `members`, and where the last one ends.
        owners: For each region, the position of its layer in `layers`.
    """

    __slots__ = ("firsts", "grid", "layers", "members", "out", "owners")

    members: NDArray[np.int32]
    firsts: Indices
    owners: Indices

    def __init__(self, grid: Grid, layers: Indices, out: NDArray[np.int32] | None = None) -> None:
        self.grid, self.layers, self.out = grid, layers, out

    def joining_moves(self) -> tuple[Move, ...]:
        """Return the moves that matter. A diagonal that minds corners has a straight way round."""
        rules = self.grid.rules
        return list_moves(STRAIGHT, rules.ndim) if rules.minds_corners else self.grid.moves


class Diameters(NamedTuple):
    """The longest shortest path of each of some layers."""

    grid: Grid
    layers: Indices
    out: Indices


class Bounds(NamedTuple):
    """One round of `planning.diameters`: fields to learn from, and the bounds that they tighten."""

    members: NDArray[np.int32]  # these three are those of `Regions`
    firsts: Indices
    owners: Indices
    upper: NDArray[np.int32]  # for each member
    lower: NDArray[np.int32]
    longest: NDArray[np.int32]  # for each layer
    live: Indices  # the regions that were searched
    fields: NDArray[np.int32]  # their steps, flattened
    bases: Indices  # for each live region, where its field begins
    central: bool  # whether the next source should have the least `lower`, or the greatest `upper`
    sources: Indices  # to be filled: for each live region, the place of its next source
    ceilings: NDArray[np.int32]  # to be filled: each one's greatest `upper`, or 0 if it is done


class Matrices(NamedTuple):
    """Distances from each of K places to each of L, on G layers. An end may be on a wall."""

    grid: Grid
    layers: Indices  # (G,)
    sources: Indices  # (G, K)
    targets: Indices  # (G, L)
    out: NDArray[Any]  # (G, K, L), with the values of `Fields`


class LineUp(NamedTuple):
    """Copying the answers of queries into `Paths`, whose offsets are filled up to `first`."""

    queries: Queries
    paths: Paths
    first: int  # the number of the path that the table's first row gives


class PathMasks(NamedTuple):
    """Marking the path of each answered query in a mask of its own."""

    queries: Queries
    out: Mask  # (len(queries.table), *grid.shape), all false


class Downhill(NamedTuple):
    """The moves that begin a best way to the sources of some fields."""

    grid: Grid
    layers: Indices
    fields: NDArray[Any]  # as `Fields` has them, but always toward the sources
    out: Mask  # (len(layers), len(grid.moves), *grid.shape)


class Marks(NamedTuple):
    """Searches that keep to marked cells. The corners that a diagonal minds need not be marked."""

    grid: Grid
    layers: Indices
    marked: Mask  # (len(layers), *grid.shape), with both ends; what is on a wall is passed over
    starts: Indices
    goals: Indices
    costs: NDArray[np.float64]  # to be filled: those of the cheapest ways, or inf
    whole: Mask  # to be filled: whether such a way takes in every marked cell


def find_ceilings(grid: Grid, layers: Indices, least: NDArray[Any], terms: Any) -> NDArray[Any]:
    """Return the greatest sums that may truly equal the `least` costs, or -1 where those are inf.

    `least` has a row for each of `layers`, and `terms` bounds the moves in a way. Lengths alone are
    added exactly, and rounded once. A sum of costs is rounded at every move, unless all are whole.
    """
    share = (4 + terms * grid.rules.weighted) * sys.float_info.epsilon
    ceilings: NDArray[np.float64] = least * (1 + share)
    ceilings[least == np.inf] = -1
    blurs_halves = ceilings.max() * np.max(share) > 0.25  # if not, whole costs are safe already
    if blurs_halves and grid.costs and grid.rules.diagonal != "euclidean":
        distinct, which = np.unique(layers, return_inverse=True)
        costs = grid.costs.values.reshape(-1, grid.cells)[distinct]
        whole = (costs == np.rint(costs)).all(axis=1)[which, None]
        np.copyto(ceilings, least, where=whole & (least < 2**52))  # which leaves room for halves
    return ceilings
