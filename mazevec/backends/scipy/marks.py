"""Searching within masks on an explicit graph, for `check_masks`.

A mask is one path if the cheapest path within it passes through all its cells. Rounding can hide
that. Beside a cost of 1e20, a cost of 3 vanishes in the sum. So a best path may go round a corner
that it could cut, while a search within its cells takes the short cut and leaves a cell over. For
such a mask, `_find_tour` looks for an equally cheap path through every cell.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import index_of, make_layout
from mazevec.backends.terrain import stack_terrain, step_costs
from mazevec.loading import loading
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.model.ties import find_ceilings

# A path needs about one try for each cell. Only a wide area of vanishing costs uses up this many.
_TRIES_PER_CELL = 64


def search_marks(items: Items, masks: Mask) -> tuple[NDArray[np.float64], Mask]:
    """Do `planning.marks.search_marks`, with one search on a graph of all the marked cells."""
    grid = items.grid
    flat = masks.reshape(items.count, -1)
    endpoints = [np.flatnonzero(items.mark(role) & flat) for role in (0, 1)]
    rows = np.intersect1d(endpoints[0] // grid.cells, endpoints[1] // grid.cells)
    least = np.full(items.count, np.inf)
    is_one_path = np.zeros(items.count, np.bool_)
    if not len(rows):
        return least, is_one_path

    # Search the items that have an open, marked cell of each endpoint.
    layout = make_layout(grid.shape)
    padded_endpoints = []
    for positions in endpoints:
        owners, cells = np.divmod(positions[np.isin(positions // grid.cells, rows)], grid.cells)
        padded_endpoints.append(rows.searchsorted(owners) * layout.size + index_of(layout, cells))
    layers = items.list_layers()[rows]
    least[rows], is_one_path[rows] = _search(grid, layers, masks[rows], *padded_endpoints)
    return least, is_one_path


def _search(
    grid: Grid, layers: Indices, masks: Mask, start_cells: Indices, goal_cells: Indices
) -> tuple[NDArray[np.float64], Mask]:
    """Search a mask for each of some layers. The endpoints are padded indices, in order."""
    with loading:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

    # Number the marked cells. They are the nodes of the graph.
    terrain = stack_terrain(grid, layers)
    layout = terrain.layout
    bases = np.arange(len(layers)) * layout.size
    marked = layout.pad(masks, False)
    cells = np.flatnonzero(marked)
    marked &= terrain.free
    nodes = np.empty(len(marked), np.int32)
    nodes[cells] = np.arange(len(cells))
    first_nodes = cells.searchsorted(bases)  # of each item

    # The edges are the allowed moves from one marked cell to another.
    numbers = np.arange(len(grid.moves))
    allowed = marked[terrain.offsets.follow(terrain.exits, cells[:, None], numbers)]
    if len(terrain.exits):
        allowed &= (terrain.exits[cells, None] >> numbers) & 1 == 1
    tails, moves = np.nonzero(allowed)
    neighbours = terrain.offsets.follow(terrain.exits, cells[tails], moves)
    weights = step_costs(terrain, cells[tails], neighbours, moves)
    first_edges = np.append(0, np.cumsum(np.bincount(tails, minlength=len(cells)))).astype(np.int32)
    graph = csr_array((weights, nodes[neighbours], first_edges), shape=(len(cells), len(cells)))
    starts = nodes[start_cells]
    costs, parents, _ = dijkstra(graph, indices=starts, min_only=True, return_predecessors=True)
    has_child = np.zeros(len(cells), np.bool_)
    has_child[parents[parents >= 0]] = True

    # Choose each item's cheapest goal. Among equally cheap ones, a path ends at a leaf.
    goals = nodes[goal_cells]
    owners = goal_cells // layout.size
    order = np.lexsort((has_child[goals], costs[goals], owners))
    goals = goals[order[owners.searchsorted(np.arange(len(layers)))]]
    least = costs[goals]

    # The search tree is one path if every cell but the goal has a child.
    has_child[goals] = True
    is_one_path = np.logical_and.reduceat(has_child, first_nodes)
    doubtful = ~is_one_path & (least < np.inf)
    if not (grid.rules.inexact_sums and doubtful.any()):
        return least / grid.scale, is_one_path

    # Find the most that a best path may have cost on reaching each cell, allowing for rounding.
    sizes = np.diff(first_nodes, append=len(cells))
    totals = np.where(doubtful, least, 0)
    ceilings = find_ceilings(grid, layers, totals[:, None], sizes[:, None])[:, 0]
    cell_ceilings = costs + np.repeat(ceilings - totals, sizes)

    # A best path through all the cells uses only edges that stay within those ceilings. Rule out
    # the masks in which some cell has no such edge out, or the cheapest edges in cost too much.
    is_tie = costs[tails] + graph.data <= cell_ceilings[graph.indices]
    cheapest_entry = np.full(len(cells), np.inf)
    np.minimum.at(cheapest_entry, graph.indices[is_tie], graph.data[is_tie])
    cheapest_entry[starts] = 0
    cheapest_entry[costs == np.inf] = np.inf
    has_child[tails[is_tie]] = True
    doubtful &= np.logical_and.reduceat(has_child, first_nodes)
    doubtful &= np.add.reduceat(cheapest_entry, first_nodes) <= 2 * ceilings - totals

    for item in np.flatnonzero(doubtful):
        first = first_nodes[item]
        own = slice(first, first + sizes[item])
        edges = _list_edges(graph[own, own])
        goal = goals[item] - first
        for start in starts[(starts >= own.start) & (starts < own.stop)] - first:
            cost = _find_tour(edges, cell_ceilings[own].tolist(), start, goal)
            if cost < np.inf:
                least[item] = cost
                is_one_path[item] = True
                break
    return least / grid.scale, is_one_path


def _list_edges(graph: Any) -> list[list[tuple[int, float]]]:
    """Return each node's neighbours, with the cost of the move to each."""
    edges = list(zip(graph.indices.tolist(), graph.data.tolist(), strict=True))
    return [edges[begin:end] for begin, end in itertools.pairwise(graph.indptr.tolist())]


def _find_tour(
    edges: list[list[tuple[int, float]]], ceilings: list[float], start: int, goal: int
) -> float:
    """Return the cost of a path through all the nodes that exceeds no node's ceiling, or inf.

    The search backtracks. It first tries the neighbour that has the fewest unvisited neighbours.
    Two nodes are neighbours if an edge joins them in either direction.
    """
    neighbours = [{other for other, _ in own} for own in edges]
    for node, own in enumerate(edges):
        for other, _ in own:
            neighbours[other].add(node)
    unvisited = [True] * len(edges)
    degrees = list(map(len, neighbours))  # each node's number of unvisited neighbours
    stack: list[tuple[int, Iterator[tuple[int, float]]]] = []  # the path, with its untried moves

    def enter(node: int, so_far: float) -> None:
        unvisited[node] = False
        for other in neighbours[node]:
            degrees[other] -= 1
        options = [(other, so_far + cost) for other, cost in edges[node] if unvisited[other]]
        # A neighbour that has only one other edge left must come next, unless it is the goal.
        forced = [
            (other, total) for other, total in options if degrees[other] < 2 and other != goal
        ]
        if len(forced) > 1 or node == goal:
            options = []
        elif forced:
            options = forced
        options.sort(key=lambda option: degrees[option[0]])
        stack.append((node, iter(options)))

    def leave() -> None:
        node, _ = stack.pop()
        unvisited[node] = True
        for other in neighbours[node]:
            degrees[other] += 1

    enter(start, 0.0)
    for _ in range(_TRIES_PER_CELL * len(edges)):
        if not stack:
            break
        _, untried = stack[-1]
        node, so_far = next(untried, (-1, 0.0))
        if node < 0:
            leave()
        elif so_far <= ceilings[node]:
            if node == goal and len(stack) + 1 == len(edges):
                return so_far
            enter(node, so_far)
    return math.inf
