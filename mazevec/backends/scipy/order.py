"""Paths by SciPy's breadth-first search, on a graph of the open cells with four edges each.

Every edge into a wall leads to node 0, which leads nowhere else. So the edges are a plain table,
which is far quicker to make than the exact graph of `graph.py`. The search cannot stop at the goal,
but it takes no longer in corridors than in the open.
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
    indices: Indices  # for each node, where it lies in the layout
    nodes: NDArray[np.int32]  # the other way round


def _build_graph(grid: Grid) -> _Graph:
    with loading:
        from scipy.sparse import csr_array

    layout = make_layout(grid.shape)
    free = layout.pad(~grid.unpack(), False)
    free[0] = True  # node 0
    indices = np.flatnonzero(free)
    count, nodes = len(indices), np.zeros(layout.size, np.int32)
    nodes[indices] = np.arange(count, dtype=np.int32)
    table, before = np.zeros((count, 4), np.int32), indices[1:] - layout.width
    for column, move in zip(table[1:].T, grid.moves, strict=True):
        column[:] = nodes[layout.width + layout.offset(move.delta) :].take(before)
    firsts = np.arange(0, table.size + 1, 4, dtype=np.int32)
    edges = csr_array((np.broadcast_to(1.0, table.size), table.ravel(), firsts), (count, count))
    return _Graph(edges, indices, nodes)


def search(query: Query) -> Found:
    """Search from the goal, and follow the links from the start."""
    with loading:
        from scipy.sparse.csgraph import breadth_first_order

    layout, graph = make_layout(query.grid.shape), query.grid.prepare(_build_graph)
    node, goal = (graph.nodes.item(index_of(layout, end)) for end in (query.start, query.goal))
    order, links = breadth_first_order(graph.edges, goal)

    def find_reached() -> Mask:
        reached = np.zeros(layout.size, np.bool_)
        reached[graph.indices[order]] = True
        return layout.view(reached).reshape(layout.shape)

    expanded = len(order) - int(links[0] >= 0)
    if links[node] < 0:
        return Found(NO_PATH, expanded, None, find_reached)
    way, onward = [node], links.data
    while (node := onward[node]) >= 0:
        way.append(node)
    path = (
        layout.to_path(graph.indices[np.fromiter(way, np.intp, len(way))]) if query.trace else None
    )
    return Found(len(way) - 1, expanded, path, find_reached)
