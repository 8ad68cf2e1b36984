"""Which kernels `auto` runs on this engine. Each takes the queries that the last gave up on.

Where paths are wanted the choice does not depend on the number of queries, so a maze has one path
in any company.
"""

from mazevec.model.grid import Grid

_LARGE = 128 * 128  # cells; from here, NumPy's index arrays are no longer the fastest
_ALONE = 512 * 512  # cells; from here, the grids of a stack gain little from one frontier
_HUGE = 1024 * 1024  # cells; above this, a wave is so wide that index arrays beat dilations
_MOST_NODES = 2048 * 2048  # SciPy's graph takes ten times the memory of a frontier
_THIN = 32  # cells a side; fewer would leave `row-flood` very short rows, or very few
_FEW = 8  # queries; fewer do not pay for dilating side by side
_WORD = 64  # cells; a longer row does not fit the one word that `dense` gives it


def choose_search(grid: Grid, trace: bool) -> tuple[str, ...]:
    """Return the names of the kernels that answer one query."""
    if not grid.rules.unit:
        return ("csgraph",)
    if _floods(grid):
        return "row-flood", "csgraph-order" if grid.cells <= _MOST_NODES else "frontier"
    # A dilation finds no path, and scans the grid where a frontier costs only what it touches.
    if _LARGE < grid.cells <= _HUGE and not (trace or grid.rules.checks_corners):
        return "wavefront", "frontier"
    return ("frontier",)


def choose_counts(grid: Grid, queries: int) -> tuple[str, ...]:
    """Return those that count steps or costs."""
    chain = choose_search(grid, trace=queries > 1)
    stacked = queries > 1 and grid.layers is not None and grid.rules.unit
    if stacked and not (_floods(grid) and grid.cells >= _ALONE):
        chain = ("stack-frontier",)
    if grid.rules.dilates and queries >= _FEW and max(grid.shape) <= _WORD:
        return "dense", chain[-1]
    return chain


def choose_paths(grid: Grid) -> tuple[str, ...]:
    """Return those that find many paths. Their paths and work are those of `choose_search`."""
    chain = choose_search(grid, trace=True)
    copies = grid.layers is not None or grid.cells <= _LARGE  # each query gets one of its grid
    return ("stack-frontier",) if chain == ("frontier",) and copies else chain


def _floods(grid: Grid) -> bool:
    return grid.rules.classic and grid.cells >= _LARGE and min(grid.shape) >= _THIN
