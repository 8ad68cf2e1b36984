"""Cheapest ways by SciPy's Dijkstra search, on a sparse graph of the allowed moves."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import index_of, lay_out
from mazevec.backends.paths import follow
from mazevec.backends.terrain import Terrain, find_exits, lay_terrain
from mazevec.errors import MazeError
from mazevec.loading import loading
from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, OVER_BUDGET, Fields, Queries

_MOST_EDGES = 2**31 - 1  # csgraph counts them in 32 bits


def _build_graph(grid: Grid, layers: Indices | None = None) -> Any:
    """Return the graph whose nodes are the indices of some layers, laid one after another."""
    with loading:
        from scipy.sparse import csr_array

    terrain = lay_terrain(grid, *grid.select(np.zeros(1, np.int64) if layers is None else layers))
    free, offsets = terrain.free, terrain.offsets
    if len(free) * len(offsets) > _MOST_EDGES:
        raise MazeError(
            "this grid has more moves than SciPy's graphs can hold; install Numba to search it"
        )
    exits = terrain.exits if len(terrain.exits) else find_exits(free, terrain.layout, grid.moves)
    octets = (exits * free).astype("<u4").view(np.uint8).reshape(-1, 4)
    allowed = np.unpackbits(octets, axis=1, count=len(offsets), bitorder="little")
    cell, move = np.nonzero(allowed)
    near = cell + offsets[move]
    firsts = np.append(0, np.cumsum(np.bitwise_count(exits * free), dtype=np.int64))
    arrays = _prices(terrain, cell, near, move), near.astype(np.int32), firsts.astype(np.int32)
    return csr_array(arrays, shape=(len(free), len(free)))


def _prices(terrain: Terrain, cell: Indices, near: Indices, move: Indices) -> NDArray[np.float64]:
    """Return `terrain.price` for arrays of moves."""
    prices: NDArray[np.float64] = terrain.lengths[move]
    if len(terrain.costs):
        entered = terrain.costs[near]
        prices *= (terrain.costs[cell] + entered) / 2 if terrain.mean else entered
    return prices


def _search(grid: Grid, layers: Indices, sources: Indices, parents: bool) -> Any:
    """Search some layers side by side. Their graphs are not joined, so one call serves all."""
    with loading:
        from scipy.sparse.csgraph import dijkstra

    graph = grid.prepare(_build_graph) if grid.layers is None else _build_graph(grid, layers)
    return dijkstra(graph, indices=sources, min_only=True, return_predecessors=parents)


def answer(queries: Queries) -> bool:
    """Answer every query on a stack with one search, or on a lone grid with one for each start."""
    grid, table, rows = queries.grid, queries.table, queries.waiting()
    if grid.layers is None:
        rows = rows[np.argsort(table["start"][rows], kind="stable")]
        for group in np.split(rows, np.flatnonzero(np.diff(table["start"][rows])) + 1):
            _answer_together(queries, group, np.zeros_like(group))
    else:
        _answer_together(queries, rows, np.arange(len(rows)))
    return True


def _answer_together(queries: Queries, rows: Indices, positions: Indices) -> None:
    """`positions` says of each row which of the layers that are searched is its own."""
    if not len(rows):
        return
    grid, table, layout = queries.grid, queries.table[rows], lay_out(queries.grid.shape)
    bases = positions * layout.size
    starts, goals = (bases + index_of(layout, table[end]) for end in ("start", "goal"))
    costs, parent, _ = _search(grid, table["layer"], starts[: positions[-1] + 1], True)
    parent[starts] = starts
    reached = np.isfinite(costs)
    table["cost"] = costs[goals] / grid.scale
    table["expanded"] += reached.reshape(-1, layout.size).sum(axis=1)[positions]
    for query, base, goal in zip(table, bases.tolist(), goals.tolist(), strict=True):
        query["steps"] = steps = follow(parent.data, goal, ()) if reached[goal] else NO_WAY
        if query["expanded"] > queries.budget:
            query["steps"] = OVER_BUDGET
        elif queries.trace and steps >= 0:
            follow(parent.data, goal, (indices := np.empty(steps + 1, np.int64)).data)
            query["path_at"] = queries.stored
            queries.store(layout.to_path(indices - base))
    queries.table[rows] = table
    if queries.watch:
        queries.reached = layout.view(reached)[-1]


def fill(fields: Fields) -> bool:
    """Fill all the fields of a stack with one search, or of a lone grid with one each."""
    grid, layout, out = fields.grid, lay_out(fields.grid.shape), fields.room()
    field, place = np.divmod(fields.sources, grid.cells)
    together = 1 if grid.layers is None else len(out)
    for first in range(0, len(out), together):
        own = slice(*field.searchsorted([first, first + together]))
        sources = (field[own] - first) * layout.size + index_of(layout, place[own])
        costs = (
            layout.view(_search(grid, fields.layers, sources, False)) if len(sources) else np.inf
        )
        np.divide(costs, grid.scale, out=out[first : first + together])
    return True
