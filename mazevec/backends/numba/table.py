"""The loop over a table of queries, which every compiled search of two ends shares.

Such a search is three functions over its own kind of work space:

    make(grid) -> space                                  plain Python; a named tuple
    search(space, layout, bits, query, budget, allowance) -> (steps, expanded, note)
    retrace(space, layout, bits, query, note, path)      fills the `steps + 1` rows of `path`

`note` is whatever `search` wants to tell `retrace`. `allowance` is the work after which the search
should give up, with `UNFINISHED`, if the grid suits it badly. A search that can give its paths as
`sketches` has two more:

    count_legs(space, note) -> the bytes of the sketch
    sketch(space, note, legs)                            fills those bytes
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from mazevec.backends.layout import Layout, cell_at, lay_out
from mazevec.backends.numba.jit import inline, kernel, routine
from mazevec.backends.numba.words import signed
from mazevec.model.grid import Grid
from mazevec.model.jobs import OVER_BUDGET, UNFINISHED, UNLIMITED, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_QUOTA = 1 << 25  # the work of one call: a fraction of a second, after which Python sees a Ctrl-C
_MISSES = 3  # a search that gives up so often in a row on one map leaves it the other counts too
_GROWTH = 7.0  # times the paths so far, at most, are made room for
_SKETCH = 2  # in place of a `trace` of 1
LARGE_GRID = 1 << 24  # cells; the work space of such a one is not kept while another is made


@inline
def write_cell(path: Path, step: int, layout: Layout, index: int) -> None:
    """Write the cell at an index of the layout to one row of a path."""
    floor, row, col = cell_at(layout, index)
    path[step, 0] = floor
    path[step, layout.ndim - 2], path[step, layout.ndim - 1] = row, col


@inline
def record(query: Any, steps: int, expanded: int, budget: int) -> None:
    """Write a search's outcome in its row. An answer that took more than the budget is dropped."""
    query.expanded += expanded
    query.steps = OVER_BUDGET if query.expanded > budget else steps


@routine
def _grow(cells: Path, used: int, needed: int, done: int, left: int) -> Path:
    """Return room for the paths of the queries that are done, and a guess at the others."""
    spare = needed * min(5 * left / (4 * done) + 0.125, _GROWTH) if left else 0
    roomy = np.empty((needed + int(spare), cells.shape[1]), np.int32)
    for at in range(used * cells.shape[1]):
        roomy.flat[at] = cells.flat[at]
    return roomy


def compile_loop(
    kind: type,
    search: Callable[..., Any],
    retrace: Callable[..., None],
    count_legs: Callable[..., int] | None = None,
    sketch: Any = None,
) -> Callable[..., Any]:
    """Return the compiled loop for `answer_all`, where the work space is of class `kind`."""

    def loop(
        fields: Any, sizes: Any, bits: Bits, table: Any, first: int, settings: tuple[int, ...]
    ) -> tuple[int, bool, Path]:
        """Return the row to go on from, whether all before it are finished, and their paths."""
        space, layout = kind(*fields), Layout(*sizes)
        trace, stored, budget, allowance, most_misses, quota = settings
        cells, used = np.empty((0, layout.ndim), np.int32), signed(0)
        row, misses, finished = first, 0, True
        while row < len(table) and quota >= 0:
            query = table[row]
            row += 1
            if query.steps != UNFINISHED:
                continue
            left = budget - query.expanded
            steps, expanded, note = search(space, layout, bits, query, left, allowance)
            record(query, steps, expanded, budget)
            steps, quota = query.steps, quota - expanded
            misses = misses + 1 if steps == UNFINISHED else 0
            finished &= steps != UNFINISHED
            if misses == most_misses:
                row = len(table)
            if trace and steps >= 0:
                end = used + steps + 1
                if count_legs is not None and trace == _SKETCH:
                    end = used + (count_legs(space, note) + 7) // 8  # a cell is eight bytes
                if end > len(cells):
                    cells = _grow(cells, used, end, row - first, len(table) - row)
                if count_legs is not None and trace == _SKETCH:
                    sketch(space, note, cells[used:end].ravel().view(np.uint8))
                else:
                    retrace(space, layout, bits, query, note, cells[used:end])
                query.path_at, used = stored + used, end
        return row, finished, cells[:used]

    loop.__module__, loop.__qualname__ = search.__module__, "loop"  # its name in the cache
    compiled: Any = kernel(loop)
    compiled.kind, compiled.search = kind, search  # for `direct.py`
    compiled.sketches = sketch is not None
    return compiled  # type: ignore[no-any-return]


def answer_all(
    queries: Queries,
    make: Callable[[Grid], Any],
    loop: Any,
    find_reached: Callable[[Any, Grid], Mask] | None,
    allowance: int = UNLIMITED,
    most_misses: int = _MISSES,
) -> bool:
    """Run a loop from `compile_loop` over all the queries, and say whether it finished them."""
    grid, table, sketches = queries.grid, queries.table, queries.may_sketch and loop.sketches
    trace = _SKETCH if sketches else int(queries.trace)
    # Which kernel finds a path must not depend on the queries before it.
    misses = UNLIMITED if trace or grid.layers else most_misses
    limits = queries.budget, allowance if queries.may_give_up else UNLIMITED, misses, _QUOTA
    space, row, finished = grid.borrow(make), 0, True
    plain = tuple(space), tuple(lay_out(grid.shape))  # Numba takes microseconds over a named tuple
    while row < len(table):
        row, done, cells = loop(*plain, grid.bits, table, row, (trace, queries.stored, *limits))
        finished &= done
        if len(cells):
            queries.store(cells, sketches)
    if queries.watch and find_reached:
        queries.reached = find_reached(space, grid)
    if finished or grid.cells <= LARGE_GRID:
        grid.give_back(make, space)
    return finished
