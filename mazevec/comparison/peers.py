"""The table of peers, which are other people's libraries, for `compare` and for the benchmarks.

Each is called in the fastest way that we know to be exact. `convert` turns a map into the library's
own array type. `route` then does whatever else the library needs once per map, such as building a
graph, and returns the function that answers queries.
"""

import functools
import importlib
import importlib.util
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.comparison.edges import list_edges
from mazevec.loading import loading
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid

Array: TypeAlias = NDArray[Any]
Router: TypeAlias = Callable[[Cell, Cell], Array | None]  # the cells of a path; None for no path


class Peer(NamedTuple):
    """A library. `route` and `field` take the map too, but read only its rules.

    Attributes:
        module: The module to import.
        supports: Whether the library gives exact answers on a map.
        field: The cost from a source to every cell; huge or infinite where there is no path.
        float32: It adds costs in single precision, so its path may cost slightly too much.
    """

    module: str
    supports: Callable[[Grid], bool]
    convert: Callable[[Grid], Array]
    route: Callable[[Array, Grid], Router]
    field: Callable[[Array, Grid, Cell], Array] | None = None
    float32: bool = False
    compiled: bool = True

    @property
    def is_installed(self) -> bool:
        return importlib.util.find_spec(self.module.partition(".")[0]) is not None

    def load(self) -> None:
        """Import it now, so that the import is never timed."""
        _load(self.module)


@functools.cache
def _load(module: str) -> Any:
    with loading:
        return importlib.import_module(module)


def _costs(grid: Grid, dtype: type[np.floating] = np.float64) -> Array:
    """Return what each cell costs, with inf on walls."""
    if grid.costs is None:
        return np.where(grid.walls, dtype(np.inf), dtype(1))
    return grid.costs.values.astype(dtype)


def _costs_or_open(grid: Grid) -> Array:
    return _costs(grid) if grid.rules.weighted else ~grid.walls


def _has_whole_costs(grid: Grid, most: float) -> bool:
    if grid.costs is None:
        return True
    values = grid.costs.values
    return grid.costs.highest <= most and np.array_equal(values, values.round())


def _is_octile(grid: Grid) -> bool:
    rules = grid.rules
    has_octile_moves = (rules.ndim, rules.diagonal, rules.corners) == (2, "euclidean", "avoid")
    return has_octile_moves and rules.regular and not rules.spaced


def _pays_cells_entered(grid: Grid) -> bool:
    """Return whether a move costs exactly the cell that it enters, and depends on no other cell."""
    rules = grid.rules
    pays = rules.regular and (not rules.weighted or grid.movement.pay == "entered")
    return pays and rules.diagonal != "euclidean" and not (rules.checks_corners or rules.spaced)


def _supports_float32(grid: Grid) -> bool:
    fits = grid.costs is None or 1e-12 < grid.costs.cheapest <= grid.costs.highest < 1e12
    return fits and _pays_cells_entered(grid)


def _nano_astar(walls: Array, grid: Grid) -> Router:
    astar = _load("nano_astar").astar
    diagonal = grid.rules.diagonal is not None
    heuristic = "octile" if diagonal else "manhattan"

    def route(start: Cell, goal: Cell) -> Array | None:
        found = astar(walls, start, goal, heuristic, diagonal)
        return found[0] if found else None

    return route


def _semita(costs: Array, grid: Grid) -> Router:
    cheapest_path = _load("semita").cheapest_path
    return lambda start, goal: getattr(cheapest_path(costs, start, goal), "tiles", None)


def _pyastar2d_weights(grid: Grid) -> Array:
    """Its heuristic assumes that the cheapest cell costs 1."""
    return (_costs(grid) / (grid.costs.cheapest if grid.costs else 1)).astype(np.float32)


def _pyastar2d(weights: Array, grid: Grid) -> Router:
    diagonal = grid.rules.diagonal is not None
    return functools.partial(_load("pyastar2d").astar_path, weights, allow_diagonal=diagonal)


def _dijkstra3d_weights(grid: Grid) -> Array:
    """It needs Fortran order, so transpose. Bytes are faster, but cannot represent a wall."""
    weights = _costs(grid, np.float32).T
    as_bytes = _has_whole_costs(grid, 255) and not grid.bits.any()
    return weights.astype(np.uint8) if as_bytes else weights


def _dijkstra3d(weights: Array, grid: Grid) -> Router:
    """`compass` makes it A*. Its `bidirectional` search sometimes misses the cheapest path."""
    search = _load("dijkstra3d").dijkstra
    cheapest = grid.costs.cheapest if grid.costs else 1
    options = {"connectivity": len(grid.moves), "compass": True, "compass_norm": cheapest}

    def route(start: Cell, goal: Cell) -> Array | None:
        path: Array = search(weights, start[::-1], goal[::-1], **options)
        return path[:, ::-1] if len(path) else None

    return route


def _dijkstra3d_field(weights: Array, grid: Grid, source: Cell) -> Array:
    fill = _load("dijkstra3d").distance_field
    field: Array = fill(weights, source[::-1], connectivity=len(grid.moves))
    return field.T.reshape(grid.shape)


def _supports_tcod(grid: Grid) -> bool:
    """It adds costs as 32-bit integers."""
    plane = grid.rules.ndim == 2 and _pays_cells_entered(grid)
    return plane and _has_whole_costs(grid, 2**30 / grid.cells)


def _tcod_costs(grid: Grid) -> Array:
    costs = np.where(grid.walls, 0, _costs(grid))
    return costs.astype(np.uint8 if costs.max() < 256 else np.int32)


def _tcod(costs: Array, grid: Grid) -> Router:
    """It mistakes a path through every cell of the array for a loop, so add a row of walls."""
    tcod = _load("tcod.path")
    costs = np.pad(costs, ((0, 1), (0, 0)))
    graph = tcod.SimpleGraph(cost=costs, cardinal=1, diagonal=int(bool(grid.rules.diagonal)))

    def route(start: Cell, goal: Cell) -> Array | None:
        finder = tcod.Pathfinder(graph)
        finder.add_root(start)
        path: Array = finder.path_to(goal)
        return path if tuple(path[0]) == start else None

    return route


def _tcod_field(costs: Array, grid: Grid, source: Cell) -> Array:
    tcod = _load("tcod.path")
    field: Array = tcod.maxarray(costs.shape, np.int32)
    field[source] = 0
    tcod.dijkstra2d(field, costs, 1, int(bool(grid.rules.diagonal)), out=field)
    return field


def _sparse_graph(costs: Array, grid: Grid) -> Any:
    tails, heads, weights = list_edges(costs, grid)
    return _load("scipy.sparse").csr_array((weights, (tails, heads)), shape=(grid.cells,) * 2)


def _as_cells(indices: list[int], grid: Grid) -> Array:
    return np.transpose(np.unravel_index(indices, grid.shape))


def _flat_index(cell: Cell, grid: Grid) -> int:
    return int(np.ravel_multi_index(cell, grid.shape))


def _csgraph(costs: Array, grid: Grid) -> Router:
    csgraph = _load("scipy.sparse.csgraph")
    graph = _sparse_graph(costs, grid)

    def route(start: Cell, goal: Cell) -> Array | None:
        first = _flat_index(start, grid)
        indices = [_flat_index(goal, grid)]
        if grid.rules.unit:
            parents = csgraph.breadth_first_order(graph, first)[1].data
        else:
            parents = csgraph.dijkstra(graph, indices=first, return_predecessors=True)[1].data
        while (parent := parents[indices[-1]]) >= 0:
            indices.append(parent)
        return _as_cells(indices[::-1], grid) if indices[-1] == first else None

    return route


def _csgraph_field(costs: Array, grid: Grid, source: Cell) -> Array:
    dijkstra = _load("scipy.sparse.csgraph").dijkstra
    field: Array = dijkstra(_sparse_graph(costs, grid), indices=_flat_index(source, grid))
    return field.reshape(grid.shape)


def _networkx(costs: Array, grid: Grid) -> Router:
    nx = _load("networkx")
    tails, heads, weights = list_edges(costs, grid)
    if grid.rules.unit and not grid.rules.directed:
        once = tails < heads
        graph = nx.Graph(zip(tails[once].tolist(), heads[once].tolist(), strict=True))
    else:
        graph = nx.DiGraph()
        edges = zip(tails.tolist(), heads.tolist(), weights.tolist(), strict=True)
        graph.add_weighted_edges_from(edges)
    weight = None if grid.rules.unit else "weight"

    def route(start: Cell, goal: Cell) -> Array | None:
        endpoints = _flat_index(start, grid), _flat_index(goal, grid)
        graph.add_nodes_from(endpoints)  # an endpoint may have no edge
        try:
            return _as_cells(nx.shortest_path(graph, *endpoints, weight=weight), grid)
        except nx.NetworkXNoPath:
            return None

    return route


PEERS = {
    "nano-astar": Peer(
        "nano_astar",
        lambda grid: grid.rules.classic or (_is_octile(grid) and not grid.rules.weighted),
        lambda grid: grid.walls.astype(np.uint8),
        _nano_astar,
    ),
    "semita": Peer(
        "semita",
        lambda grid: _is_octile(grid) and (not grid.rules.weighted or grid.movement.pay == "mean"),
        _costs_or_open,
        _semita,
    ),
    "pyastar2d": Peer(
        "pyastar2d",
        lambda grid: grid.rules.ndim == 2 and _supports_float32(grid),
        _pyastar2d_weights,
        _pyastar2d,
        float32=True,
    ),
    "dijkstra3d": Peer(
        "dijkstra3d",
        _supports_float32,
        _dijkstra3d_weights,
        _dijkstra3d,
        _dijkstra3d_field,
        float32=True,
    ),
    "tcod": Peer("tcod.path", _supports_tcod, _tcod_costs, _tcod, _tcod_field),
    "csgraph": Peer(
        "scipy.sparse.csgraph", lambda grid: True, _costs_or_open, _csgraph, _csgraph_field
    ),
    "networkx": Peer("networkx", lambda grid: True, _costs_or_open, _networkx, compiled=False),
}
