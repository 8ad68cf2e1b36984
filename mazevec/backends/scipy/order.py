"""Paths by SciPy's breadth-first search, on a graph of the open cells with four edges each.

Every move into a wall is an edge to node 0, which is a dead end. So the edges are a plain table,
which is far quicker to make than the exact graph of `graph.py`. The search cannot stop at the goal,
but it takes no longer in corridors than in open terrain.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of, make_layout
from mazevec.loading import loading
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask


class _Graph(NamedTuple):
    edges: Any
    indices: Indices  # the padded index of each node
    nodes: NDArray[np.int32]  # the node of each padded index


def _build_graph(grid: Grid) -> _Graph:
    with loading:
        from scipy.sparse import csr_array

    layout = make_layout(grid.shape)
    free = layout.pad(~grid.unpack(), False)
    free[0] = True  # node 0
    indices = np.flatnonzero(free)
    count = len(indices)
    nodes = np.zeros(layout.size, np.int32)
    nodes[indices] = np.arange(count, dtype=np.int32)
    table = np.zeros((count, 4), np.int32)
    # Slicing `nodes` applies each move's offset, so that one array of indices does for all four.
    above = indices[1:] - layout.width
    for column, move in zip(table[1:].T, grid.moves, strict=True):
        column[:] = nodes[layout.width + layout.offset(move.delta) :].take(above)
    first_edges = np.arange(0, table.size + 1, 4, dtype=np.int32)
    weights = np.broadcast_to(1.0, table.size)
    edges = csr_array((weights, table.ravel(), first_edges), (count, count))
    return _Graph(edges, indices, nodes)


def search(query: Query) -> Found:
    """Search from the goal, and follow the links from the start."""
    with loading:
        from scipy.sparse.csgraph import breadth_first_order

    layout = make_layout(query.grid.shape)
    graph = query.grid.prepare(_build_graph)
    start = graph.nodes.item(index_of(layout, query.start))
    goal = graph.nodes.item(index_of(layout, query.goal))
    order, links = breadth_first_order(graph.edges, goal)

    def find_reached() -> Mask:
        reached = np.zeros(layout.size, np.bool_)
        reached[graph.indices[order]] = True
        return layout.view(reached).reshape(layout.shape)

    expanded = len(order) - int(links[0] >= 0)  # node 0 is not a cell
    if links[start] < 0:
        return Found(NO_PATH, expanded, None, find_reached)
    next_node = links.data
    nodes = []
    node = start
    while node >= 0:
        nodes.append(node)
        node = next_node[node]
    path = None
    if query.trace:
        path = layout.to_path(graph.indices[np.fromiter(nodes, np.intp, len(nodes))])
    return Found(len(nodes) - 1, expanded, path, find_reached)
