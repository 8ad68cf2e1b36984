"""Which kernels `auto` runs on this engine. Each takes the queries that the one before gave up on.

Where paths are wanted, the choice does not depend on the number of queries. So a maze gets the same
path alone as it does in a stack.
"""

from mazevec.model.grid import Grid

# From this many cells, a frontier of NumPy indices is not always the fastest kernel.
_LARGE_CELLS = 128 * 128

# From this many cells, the grids of a stack gain little from sharing one frontier.
_SEPARATE_CELLS = 512 * 512

# Above this many cells, a wave is so wide that a frontier is faster than dilations.
_MAX_DILATED_CELLS = 1024 * 1024

# SciPy's graph takes ten times the memory of a frontier, so it is not built for more cells.
_MAX_GRAPH_CELLS = 2048 * 2048

# With a shorter side than this, `row-flood` would have very short rows, or very few.
_MIN_FLOOD_SIDE = 32

# `dense` needs this many queries to be worthwhile, and each row must fit one machine word.
_MIN_DENSE_QUERIES = 8
_MAX_DENSE_SIDE = 64


def choose_search(grid: Grid, trace: bool) -> tuple[str, ...]:
    """Return the names of the kernels that answer one query."""
    if not grid.rules.unit:
        return ("csgraph",)
    if _suits_row_flood(grid):
        fallback = "csgraph-order" if grid.cells <= _MAX_GRAPH_CELLS else "frontier"
        return ("row-flood", fallback)
    # A dilation finds no path, and scans the whole grid. A frontier costs only what it touches.
    has_structure = grid.rules.regular and not grid.rules.checks_corners
    if _LARGE_CELLS < grid.cells <= _MAX_DILATED_CELLS and has_structure and not trace:
        return ("wavefront", "frontier")
    return ("frontier",)


def choose_counts(grid: Grid, queries: int) -> tuple[str, ...]:
    """Return the names of the kernels that find the steps or the costs of some queries."""
    # No path is wanted. Here `trace` only rules out `wavefront`, which suits a single query.
    chain = choose_search(grid, trace=queries > 1)
    stacked = queries > 1 and grid.layers is not None and grid.rules.unit
    if stacked and not (_suits_row_flood(grid) and grid.cells >= _SEPARATE_CELLS):
        chain = ("stack-frontier",)
    if grid.rules.dilates and queries >= _MIN_DENSE_QUERIES and max(grid.shape) <= _MAX_DENSE_SIDE:
        return ("dense", chain[-1])
    return chain


def choose_paths(grid: Grid) -> tuple[str, ...]:
    """Return the names of the kernels that find many paths, the same ones as `choose_search`'s."""
    chain = choose_search(grid, trace=True)
    # `stack-frontier` gives each query its own copy of its grid.
    copies_are_cheap = grid.layers is not None or grid.cells <= _LARGE_CELLS
    return ("stack-frontier",) if chain == ("frontier",) and copies_are_cheap else chain


def _suits_row_flood(grid: Grid) -> bool:
    return grid.rules.classic and grid.cells >= _LARGE_CELLS and min(grid.shape) >= _MIN_FLOOD_SIDE
