"""Regions by SciPy's labelling: the connected parts of the open cells, in reading order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.loading import loading
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.movement import STRAIGHT, Move, list_moves
from mazevec.model.wrap import Wrap, read_neighbours


class Regions(NamedTuple):
    """The regions of some layers, as lists of cells."""

    members: NDArray[np.int32]  # the flat indices of the open cells, region after region
    firsts: Indices  # where each region begins in `members`, and where the last one ends
    owners: Indices  # for each region, the position of its layer in `layers`


def number(grid: Grid, layers: Indices, out: NDArray[np.int32]) -> None:
    """Write 0 on walls, and elsewhere the region's number within its layer, from 1."""
    labels = label(grid, layers)
    labels[1:] -= np.maximum.accumulate(labels.max(axis=1))[:-1, None]
    np.maximum(labels, 0, out=out.reshape(labels.shape))


def list_regions(grid: Grid, layers: Indices) -> Regions:
    """Return the cells of each region."""
    labels = label(grid, layers)
    totals = np.cumsum(np.bincount(labels.ravel()))
    wall_count = totals[0]  # walls have label 0, so they sort first
    order = np.argsort(labels, axis=None, kind="stable")[wall_count:]
    firsts = totals - wall_count
    return Regions((order % grid.cells).astype(np.int32), firsts, order[firsts[:-1]] // grid.cells)


def label(grid: Grid, layers: Indices) -> NDArray[np.int32]:
    """Label a whole stack in one call, with a structure that joins no layer to the next."""
    with loading:
        from scipy import ndimage

    structure = np.zeros((3,) * (grid.rules.ndim + 1), np.bool_)
    # A diagonal that may not cut corners can be replaced by straight moves, so it joins no more.
    moves = list_moves(STRAIGHT, grid.rules.ndim) if grid.rules.checks_corners else grid.moves
    for move in moves:
        structure[(1, *(step + 1 for step in move.delta))] = True
    labels: NDArray[np.int32] = ndimage.label(~grid.select(layers)[0], structure)[0]
    if grid.wrap:
        labels = _join_across_seams(labels, moves, grid.wrap)
    return labels.reshape(len(layers), -1)


def _join_across_seams(
    labels: NDArray[np.int32], moves: tuple[Move, ...], wrap: Wrap
) -> NDArray[np.int32]:
    """Merge the labels that a move joins. The new ones are again in reading order."""
    with loading:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

    pairs = []
    for move in moves:
        # Of two opposite moves, one is enough.
        if move.delta > (0,) * len(wrap) and np.logical_and(move.delta, wrap).any():
            beyond = read_neighbours(labels, move.delta, wrap, 0)
            joins = (labels != beyond) & (labels > 0) & (beyond > 0)
            pairs.append([labels[joins], beyond[joins]])
    tails, heads = np.concatenate(pairs, axis=1)
    count = int(labels.max()) + 1
    links = csr_array((np.ones(len(tails)), (tails, heads)), shape=(count, count))
    components = connected_components(links, directed=False)[1]
    lowest_labels = np.unique(components, return_index=True)[1]  # of each component
    merged = np.unique(lowest_labels[components], return_inverse=True)[1]
    return merged.astype(np.int32)[labels]
