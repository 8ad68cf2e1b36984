"""The peers: one table, for the cross-check of answers and for the timings.

A rival turns walls into its own array type off the clock. On the clock it makes a solver of that,
which for the graph libraries means building the graph, once a grid.
"""

import importlib.util
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Cell = tuple[int, int]


class Rival(NamedTuple):
    module: str
    convert: Callable[[np.ndarray], Any]
    steps: Callable[[Any], Callable[[Cell, Cell], int]] | None = None
    field: Callable[[Any, Cell], np.ndarray] | None = None  # huge or infinite where unreached
    slow: bool = False  # timed on a part of each workload


def _nano_astar(grid: np.ndarray) -> Callable[[Cell, Cell], int]:
    from nano_astar import astar

    def steps(start: Cell, goal: Cell) -> int:
        found = astar(grid, start, goal, heuristic="manhattan", diagonal=False)
        return -1 if found is None else len(found[0]) - 1

    return steps


def _pyastar2d(weights: np.ndarray) -> Callable[[Cell, Cell], int]:
    from pyastar2d import astar_path

    def steps(start: Cell, goal: Cell) -> int:
        path = astar_path(weights, start, goal)
        return -1 if path is None else len(path) - 1

    return steps


def _weights(walls: np.ndarray) -> np.ndarray:
    return np.where(walls, np.inf, 1).astype(np.float32)


def _dijkstra3d(weights: np.ndarray, source: Cell) -> np.ndarray:
    import dijkstra3d

    # It works in Fortran order, which the transpose is without a copy.
    return dijkstra3d.distance_field(weights.T, source[::-1], connectivity=4).T


def _tcod(cost: np.ndarray, source: Cell) -> np.ndarray:
    import tcod.path

    distances = tcod.path.maxarray(cost.shape, np.int32)
    distances[source] = 0
    return tcod.path.dijkstra2d(distances, cost, 1, None, out=distances)


def _edges(free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    number = np.arange(free.size, dtype=np.int32).reshape(free.shape)
    above, left = number[:-1][free[:-1] & free[1:]], number[:, :-1][free[:, :-1] & free[:, 1:]]
    return np.concatenate([above, left]), np.concatenate([above + free.shape[1], left + 1])


def _sparse_graph(free: np.ndarray) -> Any:
    from scipy import sparse

    a, b = _edges(free)
    both_ways = np.concatenate([a, b]), np.concatenate([b, a])
    return sparse.csr_array((np.ones(2 * len(a)), both_ways), shape=(free.size, free.size))


def _csgraph(free: np.ndarray) -> Callable[[Cell, Cell], int]:
    from scipy.sparse.csgraph import breadth_first_order

    graph, cols = _sparse_graph(free), free.shape[1]

    def steps(start: Cell, goal: Cell) -> int:
        first, at, count = start[0] * cols + start[1], goal[0] * cols + goal[1], 0
        before = breadth_first_order(graph, first)[1].data
        while at != first and at >= 0:
            at, count = before[at], count + 1
        return count if at == first else -1

    return steps


def _csgraph_field(free: np.ndarray, source: Cell) -> np.ndarray:
    from scipy.sparse.csgraph import dijkstra

    first = source[0] * free.shape[1] + source[1]
    return dijkstra(_sparse_graph(free), indices=first).reshape(free.shape)


def _networkx(free: np.ndarray) -> Callable[[Cell, Cell], int]:
    import networkx as nx

    graph, cols = nx.Graph(zip(*(e.tolist() for e in _edges(free)), strict=True)), free.shape[1]

    def steps(start: Cell, goal: Cell) -> int:
        try:
            ends = start[0] * cols + start[1], goal[0] * cols + goal[1]
            return len(nx.shortest_path(graph, *ends)) - 1
        except (nx.NetworkXNoPath, nx.NodeNotFound):
            return 0 if start == goal else -1

    return steps


RIVALS = {
    "nano-astar": Rival("nano_astar", lambda walls: walls.astype(np.uint8), _nano_astar),
    "pyastar2d": Rival("pyastar2d", _weights, _pyastar2d),
    "dijkstra3d": Rival("dijkstra3d", _weights, field=_dijkstra3d),
    "tcod": Rival("tcod", lambda walls: (~walls).astype(np.uint8), field=_tcod),
    "csgraph": Rival("scipy", np.logical_not, _csgraph, _csgraph_field),
    "networkx": Rival("networkx", np.logical_not, _networkx, slow=True),
}


def installed(ability: str) -> dict[str, Rival]:
    """Return the rivals that can run here and have `steps`, or have `field`."""
    able = {name: rival for name, rival in RIVALS.items() if getattr(rival, ability)}
    return {name: rival for name, rival in able.items() if importlib.util.find_spec(rival.module)}


def as_field(distances: np.ndarray) -> np.ndarray:
    """Return a rival's field as mazevec gives it."""
    return np.where(distances < 2**30, distances, -1).astype(np.int32)
