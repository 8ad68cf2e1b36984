"""Masks of moves and of cells, as arithmetic on whole stacks."""

import functools
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Queries
from mazevec.backends.layout import index_of
from mazevec.backends.scipy.tours import find_tour
from mazevec.backends.terrain import pad_terrain, step_costs
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.model.movement import move_cost
from mazevec.model.ties import find_ceilings


def mark_paths(queries: Queries, out: Mask) -> None:
    """Turn every stored cell into a position in the flattened masks, and set them all at once."""
    table, shape = queries.table, queries.grid.shape
    sizes, order = table["steps"] + 1, np.argsort(table["path_at"])
    first, *others = queries.cells().T
    at = np.repeat((order * shape[0]).astype(np.int32), sizes[order])  # a range fits 32 bits
    at += first
    for indices, side in zip(others, shape[1:], strict=True):
        at *= side
        at += indices
    out.reshape(-1)[at.astype(np.intp)] = True


def find_downhill(items: Items, stack: NDArray[Any], out: Mask) -> None:
    """Mark each move whose price is all that it saves, in a stack of fields toward their sources.

    Each move compares the whole stack, flattened, with itself at an offset. That pairs the cells
    of an edge with those of the opposite one, so the edge is wiped afterwards.
    """
    grid, layers, fields = items.grid, items.list_layers(), stack.reshape(-1)
    out = out.reshape(items.count, -1, *grid.shape)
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
        most = find_ceilings(grid, layers, fields.reshape(-1, grid.cells), grid.cells).ravel()
        levels = widen(fields)
        costs = grid.select(layers)[1]
        paid = None if costs is None else widen(costs.reshape(-1).astype(np.float64))
    # Cells beside a diagonal are open if they were reached: a way round it passes them.
    passable = widen(reached) if grid.rules.checks_corners else reached

    for number, move in enumerate(grid.moves):
        near = shifted(levels, move.delta)
        if unit:
            best = near == wanted
        else:
            price: Any = move.scaled_length(grid.scale) / grid.scale
            if paid is not None:
                here, there = paid[margin:-margin], shifted(paid, move.delta)
                price = move_cost(price, here, there, grid.movement.pay)
            best = (near + price <= most) & (near <= fields)
        if move.needed:
            combine = np.bitwise_and if move.needed == len(move.beside) else np.bitwise_or
            best &= functools.reduce(combine, (shifted(passable, cell) for cell in move.beside))
        best = best.reshape(stack.shape)
        for axis, side in enumerate(move.delta, 1):
            if side:
                best.swapaxes(0, axis)[-(side > 0)] = False
        out[:, number] = best


def search_marks(items: Items, masks: Mask) -> tuple[NDArray[np.float64], Mask]:
    """Do `planning.marks.search_marks` on the graph of the marked cells, in one search for all."""
    with loading:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

    grid, (layers, ends, _) = items.grid, items.locate()
    terrain = pad_terrain(grid, *grid.select(layers))
    layout, bases = terrain.layout, np.arange(len(layers)) * terrain.layout.size
    marked = layout.pad(masks, False)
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
    arrays = step_costs(terrain, cells[node], near, move), nodes[near], firsts
    graph = csr_array(arrays, shape=(len(cells), len(cells)))
    starts, goals = (nodes[bases + index_of(layout, places)] for places in ends)
    costs, parents, _ = dijkstra(graph, indices=starts, min_only=True, return_predecessors=True)

    # The tree of ways from a start is one path if each cell but the goal leads on to another.
    leads_on = np.zeros(len(cells), np.bool_)
    leads_on[parents[parents >= 0]] = leads_on[goals] = True
    begins = cells.searchsorted(bases)
    least, whole = costs[goals], np.logical_and.reduceat(leads_on, begins)
    if grid.rules.inexact_sums and (doubtful := ~whole & (least < np.inf)).any():
        sizes = np.diff(begins, append=len(cells))
        reached = np.where(doubtful, least, 0)
        ceilings = find_ceilings(grid, layers, reached[:, None], sizes[:, None])[:, 0]
        most = costs + np.repeat(ceilings - reached, sizes)  # that a best way may have spent

        # A best way through all the cells enters each at the price of some move that ties.
        ties = costs[node] + graph.data <= most[graph.indices]
        entering = np.full(len(cells), np.inf)
        np.minimum.at(entering, graph.indices[ties], graph.data[ties])
        entering[starts], entering[costs == np.inf] = 0, np.inf
        leads_on[node[ties]] = True
        doubtful &= np.logical_and.reduceat(leads_on, begins)
        doubtful &= np.add.reduceat(entering, begins) <= 2 * ceilings - reached
        for item in np.flatnonzero(doubtful):
            own = slice(first := begins[item], first + sizes[item])
            moves = _list_moves(graph[own, own])
            tour = find_tour(moves, most[own].tolist(), starts[item] - first, goals[item] - first)
            least[item], whole[item] = (tour, True) if tour < np.inf else (least[item], False)
    return least / grid.scale, whole


def _list_moves(graph: Any) -> list[list[tuple[int, float]]]:
    moves = list(zip(graph.indices.tolist(), graph.data.tolist(), strict=True))
    return [moves[begin:end] for begin, end in itertools.pairwise(graph.indptr.tolist())]
