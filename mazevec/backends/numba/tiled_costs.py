"""Paths and fields from one wave of `tiles`. What that cannot serve is left to `costs`."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout, lay_out
from mazevec.backends.numba.costs import MOST_BUCKETS, split_costs
from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.table import answer_all, compile_loop
from mazevec.backends.numba.tiles import (
    HEIGHT,
    WIDTH,
    Goal,
    Tiles,
    add_source,
    clear,
    cost_at,
    count_tiles,
    index_at,
    lay,
    visit,
)
from mazevec.backends.numba.vectors import lesser
from mazevec.backends.numba.words import ONE, U, Word
from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED, Fields, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_CAUTION = 1 - 2.0**-20  # keeps an estimate below the true cost, however that is rounded
_GREEDY = 1e120  # a rate beside which no cost counts
_PROBE = 64  # of so many tiles, one may be spent on finding that the goal is sealed in


def _serves(grid: Grid) -> bool:
    """Say whether moves pay for the cell entered, and the tiles would not be nearly all padding."""
    padded = math.prod(count_tiles(grid.shape)) * HEIGHT * WIDTH
    most = min(13 * grid.cells + (1 << 16), 3 * grid.cells + (1 << 24))
    return grid.movement.pay == "entered" and padded <= most


def _make_aligned(size: int) -> NDArray[np.float64]:
    """Return an array in which each row of a tile is one line of the processor's cache."""
    roomy = np.empty(size + WIDTH)
    return roomy[-roomy.ctypes.data // 8 % WIDTH :][:size]


def _make_tiles(grid: Grid) -> Tiles:
    assert grid.costs
    down, across = count_tiles(grid.shape)
    count = down * across
    return Tiles(
        *split_costs(grid.costs.values),
        _make_aligned(HEIGHT * WIDTH),
        _make_aligned(count * HEIGHT * WIDTH),
        np.full(2 * count, np.inf),
        np.zeros(2 * count, np.uint32),
        np.zeros(count, np.bool_),
        np.zeros(count + 1, np.int64),
        across,
        float(grid.costs.cheapest),
    )


def _find_reached(tiles: Tiles, grid: Grid) -> Mask:
    best = tiles.best.reshape(-1, HEIGHT, tiles.across, WIDTH)
    reached = np.where(tiles.is_laid.reshape(-1, 1, tiles.across, 1), best, np.inf) < np.inf
    inner: Mask = reached.reshape(-1, tiles.across * WIDTH)[HEIGHT:, WIDTH:]
    return inner[: grid.rows, : grid.cols]


@inline
def _step_back(tiles: Tiles, row: int, col: int) -> tuple[int, int]:
    """Return the neighbour that is cheapest to reach."""
    least, before = math.inf, (row, col)
    for near in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
        cost = float(tiles.best[index_at(tiles, *near)])
        if cost < least:
            least, before = cost, near
    return before


@helper
def _begin(tiles: Tiles, layout: Layout, layer: int, source: int, target: int) -> Word:
    """Begin a wave from one place to another, and return the index of that."""
    clear(tiles)
    row, col = divmod(target, layout.cols)
    lay(tiles, row - row % HEIGHT, col - col % WIDTH)
    add_source(tiles, layout, layer, source, False)
    return index_at(tiles, row, col)


@inline
def _probe(tiles: Tiles, layout: Layout, query: Any) -> tuple[bool, int]:
    """Dash a short way from the goal toward the start. Say if it is sealed in, and count cells."""
    at, expanded = _begin(tiles, layout, query.layer, query.goal, query.start), 0
    start = Goal(query.start // layout.cols, query.start % layout.cols, _GREEDY)
    for _ in range(len(tiles.is_laid) // _PROBE):
        expanded += visit(tiles, layout, query.layer, start)
        if tiles.best[at] < math.inf or tiles.keys[1] == math.inf:
            return bool(tiles.best[at] == math.inf), expanded
    return False, expanded


@helper
def _search(
    tiles: Tiles, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, int]:
    """Return the steps, and the cells of the tiles visited."""
    is_sealed, expanded = _probe(tiles, layout, query)
    if is_sealed:
        return NO_WAY, expanded, 0
    row, col = divmod(query.goal, layout.cols)
    at = _begin(tiles, layout, query.layer, query.start, query.goal)
    goal = Goal(row, col, tiles.cheapest * _CAUTION)
    while tiles.keys[1] < tiles.best[at]:
        expanded += visit(tiles, layout, query.layer, goal)
        if expanded > budget:
            return UNFINISHED, expanded, 0
    if tiles.best[at] == math.inf:
        return NO_WAY, expanded, 0
    if tiles.best[at] > tiles.cheapest * MOST_BUCKETS:  # the walk back could go round in circles
        return UNFINISHED, expanded, 0
    query.cost, steps = tiles.best[at], 0
    while tiles.best[index_at(tiles, row, col)] > 0:
        (row, col), steps = _step_back(tiles, row, col), steps + 1
    return steps, expanded, 0


@helper
def _retrace(tiles: Tiles, layout: Layout, bits: Bits, query: Any, _: int, path: Path) -> None:
    row, col = divmod(query.goal, layout.cols)
    for step in range(len(path) - 1, -1, -1):
        path[step, 0], path[step, 1] = row, col
        row, col = _step_back(tiles, row, col)


_loop = compile_loop(Tiles, _search, _retrace)


def answer(queries: Queries) -> bool:
    """Answer the queries, but for those where cheap moves vanish in the rounding of the sum."""
    return _serves(queries.grid) and answer_all(queries, _make_tiles, _loop, _find_reached)


@helper
def _copy_out(
    tiles: Tiles, layout: Layout, layer: int, limit: float, backward: bool, out: NDArray[np.float64]
) -> None:
    """A way to the sources does not pay for its own cell, so it costs what a neighbour's does."""
    best, down = tiles.best, U(tiles.across * WIDTH)
    for row in range(layout.rows):
        first, target = index_at(tiles, row, 0), U(row * layout.cols)
        for col in range(U(layout.cols)):
            at = first + col
            cost = best[at]
            if backward:
                near = lesser(best[at - down], best[at + down])
                near = lesser(near, lesser(best[at - ONE], best[at + ONE]))
                cost = (
                    near
                    if cost_at(tiles, U(layer * len(out)) + target + col) < math.inf
                    else math.inf
                )
            out[target + col] = cost if cost <= limit else math.inf


@kernel
def _fill(
    tiles: Tiles,
    layout: Layout,
    layers: Indices,
    sources: Indices,
    limit: float,
    backward: bool,
    out: NDArray[np.float64],
) -> None:
    size, end = out.shape[1], 0
    for field, layer in enumerate(layers):
        clear(tiles)
        first = end
        while end < len(sources) and sources[end] < (field + 1) * size:
            add_source(tiles, layout, layer, sources[end] - field * size, backward)
            end += 1
        while tiles.keys[1] <= limit and tiles.keys[1] < math.inf:
            visit(tiles, layout, layer, Goal(0, 0, 0.0))
        ring = int(backward)
        for top in range(-ring * HEIGHT, layout.rows + ring, HEIGHT):
            for left in range(-ring * WIDTH, layout.cols + ring, WIDTH):
                lay(tiles, top, left)
        _copy_out(tiles, layout, layer, limit, backward, out[field])
        for source in sources[first:end]:
            out[field, source - field * size] = 0


def fill(fields: Fields) -> bool:
    """Fill every field, or none."""
    grid, limit, backward = fields.grid, float(fields.limit), bool(fields.backward)
    if not _serves(grid):
        return False
    tiles, out = grid.borrow(_make_tiles), fields.room().reshape(-1, grid.cells)
    _fill(tiles, lay_out(grid.shape), fields.layers, fields.sources, limit, backward, out)
    grid.give_back(_make_tiles, tiles)
    return True
