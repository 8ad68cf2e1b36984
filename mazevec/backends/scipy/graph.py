"""Cheapest paths by SciPy's Dijkstra search, on a sparse graph of the allowed moves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.backends.exits import MOVE_BITS, find_exits, spread_offsets
from mazevec.backends.jobs import OVER_BUDGET, Fields, Queries
from mazevec.backends.layout import index_of, make_layout
from mazevec.backends.paths import follow
from mazevec.backends.scipy.walks import find_nearest, walk_back
from mazevec.backends.terrain import stack_terrain, step_costs
from mazevec.errors import MazeError
from mazevec.loading import loading
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask
from mazevec.threads import ranges

_MAX_EDGES = 2**31 - 1  # csgraph counts them in 32 bits
# The most cells of a stack to search at once. Their graph takes a few hundred bytes for each.
_BATCH_CELLS = 1 << 17


def count_layers_per_tree(grid: Grid) -> int:
    """Return how many layers of a stack may share a search whose paths or moves are wanted.

    Before version 1.16, the order in which SciPy's heap releases equal costs depends on all else
    that it holds. So each layer needs its own search, or the others would decide its ties.
    """
    with loading:
        import scipy

    if np.lib.NumpyVersion(scipy.__version__) < "1.16.0":
        return 1
    return _BATCH_CELLS // grid.cells


def count_items_per_search(grid: Grid, trace: bool) -> int:
    """Return how many items with different sources may share one search."""
    if grid.layers is None:
        return 1
    return count_layers_per_tree(grid) if trace else _BATCH_CELLS // grid.cells


def _build_graph(grid: Grid, layers: Indices | None = None, backward: bool = False) -> Any:
    """Return the graph whose nodes are the padded indices of some layers, one after another."""
    with loading:
        from scipy.sparse import csr_array

    layers = np.zeros(1, np.int64) if layers is None else layers
    terrain = stack_terrain(grid, layers, backward)
    free = terrain.free
    move_count = len(grid.moves)
    if len(free) * move_count > _MAX_EDGES:
        raise MazeError(
            "this grid has more moves than SciPy's graphs can hold, and needs the compiled core: "
            + native.advise_core()
        )
    words = terrain.exits if len(terrain.exits) else find_exits(grid, layers, free)
    exits = (words & MOVE_BITS) * free  # a wall has none
    exit_bytes = exits.astype("<u4").view(np.uint8).reshape(-1, 4)
    allowed = np.unpackbits(exit_bytes, axis=1, count=move_count, bitorder="little")
    cells, moves = np.nonzero(allowed)
    neighbours = terrain.offsets.follow(words, cells, moves)
    first_edges = np.append(0, np.cumsum(np.bitwise_count(exits), dtype=np.int64))
    if backward:
        weights = step_costs(terrain, neighbours, cells, np.take(terrain.offsets.opposites, moves))
    else:
        weights = step_costs(terrain, cells, neighbours, moves)
    arrays = (weights, neighbours.astype(np.int32), first_edges.astype(np.int32))
    return csr_array(arrays, shape=(len(free), len(free)))


def _build_backward_graph(grid: Grid) -> Any:
    return _build_graph(grid, backward=True)


def _search(
    grid: Grid, layers: Indices, sources: Indices, backward: bool = False, **options: Any
) -> Any:
    """Search some layers in one call. That is possible because no edge joins two of them."""
    with loading:
        from scipy.sparse.csgraph import dijkstra

    if grid.layers is None:
        graph = grid.prepare(_build_backward_graph if backward else _build_graph)
    else:
        graph = _build_graph(grid, layers, backward)
    return dijkstra(graph, indices=sources, min_only=True, **options)


def answer(queries: Queries) -> bool:
    """Answer a stack's queries with one search, or a single grid's with one for each start."""
    grid = queries.grid
    starts = queries.table["start"]
    rows = queries.list_unfinished()
    if grid.layers is None:
        rows = rows[np.argsort(starts[rows], kind="stable")]
        for group in np.split(rows, np.flatnonzero(np.diff(starts[rows])) + 1):
            _answer_together(queries, group, np.zeros_like(group))
    else:
        for span in ranges(len(rows), count_items_per_search(grid, queries.trace)):
            _answer_together(queries, rows[span], np.arange(span.stop - span.start))
    return True


def _answer_together(queries: Queries, rows: Indices, positions: Indices) -> None:
    """Answer some rows with one search. `positions` gives each row's layer in the graph."""
    if not len(rows):
        return
    grid = queries.grid
    table = queries.table[rows]
    layout = make_layout(grid.shape)
    bases = positions * layout.size
    starts = bases + index_of(layout, table["start"])
    goals = bases + index_of(layout, table["goal"])
    sources = starts[: positions[-1] + 1]  # one in each layer of the graph
    costs, parent, _ = _search(grid, table["layer"], sources, return_predecessors=True)
    parent[starts] = starts
    reached = np.isfinite(costs)
    table["cost"] = costs[goals] / grid.scale
    table["expanded"] += reached.reshape(-1, layout.size).sum(axis=1)[positions]
    table["steps"] = np.where(table["expanded"] > queries.budget, OVER_BUDGET, NO_PATH)
    queries.table[rows] = table
    found = reached[goals] & (table["steps"] == NO_PATH)
    _walk_tree(queries, rows[found], goals[found], parent)
    if queries.watch:
        queries.reached = layout.view(reached)[-1]


def answer_sets(queries: Queries, rows: Indices, starts: Mask, goals: Mask) -> None:
    """Answer some rows with one search, given a grid of starts and one of goals for each."""
    grid = queries.grid
    layout = make_layout(grid.shape)
    sources = np.flatnonzero(layout.pad(starts, False))
    layers = queries.table["layer"][rows]
    costs, parent, _ = _search(grid, layers, sources, return_predecessors=True)
    parent[sources] = sources
    reached = np.flatnonzero(layout.pad(goals, False) & (costs < np.inf))
    positions, nearest = find_nearest(layout, reached, costs)
    queries.table["cost"][rows[positions]] = costs[nearest] / grid.scale
    _walk_tree(queries, rows[positions], nearest, parent)


def _walk_tree(queries: Queries, rows: Indices, goals: Indices, parent: NDArray[np.int32]) -> None:
    """Do `walk_back` along the links of a search, in which a source is its own parent."""

    def trace_one(goal: int) -> Indices:
        steps = follow(parent.data, goal, ())
        indices = np.empty(steps + 1, np.int64)
        follow(parent.data, goal, indices.data)
        return indices

    walk_back(queries, rows, goals, parent.take, trace_one)


def fill(fields: Fields) -> None:
    """Fill many fields of a stack with one search, or those of a single grid with one each."""
    grid = fields.grid
    out = fields.out
    layout = make_layout(grid.shape)
    field, flat = np.divmod(fields.sources, grid.cells)
    limit = _scale_limit(fields)
    for span in ranges(len(out), count_items_per_search(grid, trace=False)):
        in_span = slice(*field.searchsorted([span.start, span.stop]))
        sources = (field[in_span] - span.start) * layout.size + index_of(layout, flat[in_span])
        if not len(sources):
            out[span] = np.inf
            continue
        costs = _search(grid, fields.layers[span], sources, fields.backward, limit=limit)
        np.divide(layout.view(costs), grid.scale, out=out[span])
    if fields.limit < np.inf:
        np.copyto(out, np.inf, where=out > fields.limit)


def _scale_limit(fields: Fields) -> float:
    """Return the limit in the graph's units, and a little more in case the product rounds down."""
    return fields.limit * fields.grid.scale * (1 + 1e-15)


def flow(fields: Fields, goal: NDArray[np.int32], move: NDArray[np.int8]) -> None:
    """Fill some fields with one search, and read each cell's source and move from its tree."""
    grid = fields.grid
    layout = make_layout(grid.shape)
    field, flat = np.divmod(fields.sources, grid.cells)
    sources = field * layout.size + index_of(layout, flat)
    labels = goal.take(fields.sources)
    fields.out[...] = np.inf
    goal[...] = NO_PATH
    move[...] = NO_PATH
    if not len(sources):
        return
    options = {"limit": _scale_limit(fields), "return_predecessors": True}
    costs, parents, roots = _search(grid, fields.layers, sources, fields.backward, **options)
    costs = layout.view(costs) / grid.scale
    reached = (costs <= fields.limit) & (costs < np.inf)
    fields.out[reached] = costs[reached]
    goal[reached] = labels[sources.searchsorted(layout.view(roots)[reached])]
    to_parent = layout.view(np.where(parents < 0, 0, parents - np.arange(len(parents))))
    for number, offset in enumerate(spread_offsets(grid)):
        move[reached & (to_parent == offset)] = number
