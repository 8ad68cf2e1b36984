"""Running a strategy in plain Python, to record the order in which it expands cells.

The compiled searches expand the same cells in the same order as their Python versions, so this
serves both engines.
"""

from collections.abc import Callable

from mazevec.backends.jobs import Found, Query
from mazevec.backends.textbook import backtrack, loops, queue
from mazevec.model.grid import Grid
from mazevec.model.solution import Path
from mazevec.planning.engines import exceed

# The strategies that expand one cell at a time.
SEARCHES: dict[str, Callable[[Query], Found]] = {
    "queue": queue.search,
    "dijkstra": loops.search_dijkstra,
    "bidirectional": loops.search_bidirectional,
    "astar": loops.search_astar,
    "jps": loops.search_jump_points,
    "greedy": loops.search_greedy,
    "backtrack": backtrack.search,
}


def record_expansions(
    grid: Grid, start: int, goal: int, strategy: str, budget: int
) -> tuple[list[int], Path | None]:
    """Return the padded index of each expanded cell, in order, and the path."""
    log: list[int] = []
    if start == goal:
        return log, None
    found = SEARCHES[strategy](Query(grid, start, goal, True, budget, False, log))
    if found.expanded > budget:
        raise exceed(strategy, budget)
    return log, found.path
