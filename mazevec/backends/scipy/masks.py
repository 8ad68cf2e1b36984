"""Masks of moves and of cells, as arithmetic on whole stacks."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import index_of
from mazevec.backends.scipy.graph import price_all
from mazevec.backends.terrain import lay_terrain
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.labels import Downhill, Marks, PathMasks, find_ceilings


def mark_paths(job: PathMasks) -> bool:
    """Turn every stored cell into a position in the flattened masks, and set them all at once."""
    table, shape = job.queries.table, job.queries.grid.shape
    sizes, order = table["steps"] + 1, np.argsort(table["path_at"])
    first, *others = job.queries.cells().T
    at = np.repeat((order * shape[0]).astype(np.int32), sizes[order])  # a range fits 32 bits
    at += first
    for indices, side in zip(others, shape[1:], strict=True):
        at *= side
        at += indices
    job.out.reshape(-1)[at.astype(np.intp)] = True
    return True


def find_downhill(job: Downhill) -> bool:
    """Mark each move whose price is all that it saves.

    Each move compares the whole stack, flattened, with itself at an offset. That pairs the cells
    of an edge with those of the opposite one, so the edge is wiped afterwards.
    """
    grid, fields = job.grid, job.fields.reshape(-1)
    unit, margin = grid.rules.unit, sum(math.prod(grid.shape[axis:]) for axis in (1, 2, 3))

    def widen(flat: NDArray[Any]) -> NDArray[Any]:
        wide = np.zeros(len(flat) + 2 * margin, flat.dtype)
        wide[margin:-margin] = flat
        return wide

    def shifted(wide: NDArray[Any], delta: Cell) -> NDArray[Any]:
        first = margin + sum(side * math.prod(grid.shape[k + 1 :]) for k, side in enumerate(delta))
        return wide[first : first + len(fields)]

    reached = fields >= 0 if unit else fields < np.inf
    if unit:
        # Neighbours differ by one step at most, so seven bits tell them apart. Unreached is 255.
        unreached = reached.view(np.uint8) - np.uint8(1)
        steps = fields.astype(np.uint8) & 127
        levels, wanted = widen(steps | unreached), (steps - np.uint8(1) & 127) | unreached & 128
    else:
        most = find_ceilings(grid, job.layers, fields.reshape(-1, grid.cells), grid.cells).ravel()
        levels = widen(fields)
        costs = grid.select(job.layers)[1]
        paid = None if costs is None else widen(costs.reshape(-1).astype(np.float64))
    # Cells beside a diagonal are open if they were reached: a way round it passes them.
    passable = widen(reached) if grid.rules.minds_corners else reached

    for number, move in enumerate(grid.moves):
        near = shifted(levels, move.delta)
        if unit:
            best = near == wanted
        else:
            price: Any = move.scaled_length(grid.scale) / grid.scale
            if paid is not None:
                here, there = paid[margin:-margin], shifted(paid, move.delta)
                price *= (here + there) / 2 if grid.movement.pay == "mean" else there
            best = (near + price <= most) & (near <= fields)
        if move.needed:
            combine = np.bitwise_and if move.needed == len(move.beside) else np.bitwise_or
            best &= functools.reduce(combine, (shifted(passable, cell) for cell in move.beside))
        best = best.reshape(job.fields.shape)
        for axis, side in enumerate(move.delta, 1):
            if side:
                best.swapaxes(0, axis)[-(side > 0)] = False
        job.out[:, number] = best
    return True


def search_marks(job: Marks) -> bool:
    """Search the graph of the marked cells alone, for all the masks in one call."""
    with loading:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

    grid = job.grid
    terrain = lay_terrain(grid, *grid.select(job.layers))
    layout, bases = terrain.layout, np.arange(len(job.layers)) * terrain.layout.size
    marked = layout.pad(job.marked, False)
    cells = np.flatnonzero(marked)
    marked &= terrain.free
    nodes = np.empty(len(marked), np.int32)
    nodes[cells] = np.arange(len(cells))

    allowed = marked[cells[:, None] + terrain.offsets]
    if len(terrain.exits):
        allowed &= terrain.exits[cells, None] >> np.arange(len(grid.moves)) & 1 == 1
    node, move = np.nonzero(allowed)
    near = cells[node] + terrain.offsets[move]
    firsts = np.append(0, np.cumsum(np.bincount(node, minlength=len(cells)))).astype(np.int32)
    arrays = price_all(terrain, cells[node], near, move), nodes[near], firsts
    graph = csr_array(arrays, shape=(len(cells), len(cells)))
    starts, goals = (nodes[bases + index_of(layout, ends)] for ends in (job.starts, job.goals))
    costs, parents, _ = dijkstra(graph, indices=starts, min_only=True, return_predecessors=True)

    # The tree of ways from a start is one path if each cell but the goal leads on to another.
    leads_on = np.zeros(len(cells), np.bool_)
    leads_on[parents[parents >= 0]] = leads_on[goals] = True
    job.costs[:] = costs[goals] / grid.scale
    job.whole[:] = np.logical_and.reduceat(leads_on, cells.searchsorted(bases))
    return True
