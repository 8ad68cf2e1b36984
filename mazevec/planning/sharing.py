"""Finding queries that have a common endpoint, where one field is faster than their searches."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import UNLIMITED, Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import make_fields, make_flow

_MIN_GROUP = 4  # queries; a smaller group is not even considered
_MAX_TRIAL_SEARCHES = 5  # that are run to estimate the work of the others

# Work is estimated in cells of a field.
_FIELD_OVERHEAD_CELLS = 1 << 14  # the time that Python spends on each field
_JUMP_POINT_CELLS = 4  # the time to expand one jump point


class Group(NamedTuple):
    """Queries on a single grid that have a common endpoint."""

    grid: Grid
    rows: Indices  # which of the items they are, in ascending order
    common: int  # the flat index of the common endpoint
    others: Indices  # the flat index of each query's other endpoint
    is_goal: bool  # whether the common endpoint is their goal, rather than their start

    def measure(self, out: NDArray[Any]) -> None:
        """Write the steps or costs to `out[rows]`, as `Engine.count` would, from one field."""
        source = np.array(np.unravel_index(self.common, self.grid.shape))
        field = make_fields(Items(self.grid, 1, (source,)), toward=self.is_goal)
        found = field.take(self.others)
        out[self.rows] = found if out.dtype.kind == "i" else np.where(found < 0, np.inf, found)

    def trace(self) -> Paths:
        """Return the paths, as `Engine.trace` would, from one flow."""
        marks = np.zeros(self.grid.shape, np.bool_)
        marks.flat[self.common] = True
        cost, move = make_flow(self.grid, marks, toward=self.is_goal)
        cells = np.stack(np.unravel_index(self.others, self.grid.shape), 1)
        items = Items(self.grid, len(cells), (cells,))
        return find_engine().follow(items, cost, move, not self.is_goal)


def find_groups(items: Items) -> list[Group]:
    """Return the groups on a single grid whose searches would take longer than one field.

    Queries are grouped by their starts first, and those that remain by their goals.
    """
    if items.count < _MIN_GROUP:
        return []
    grid = items.grid
    _, (starts, goals), blocked = items.locate()
    ungrouped = ~blocked & (starts != goals)
    groups = []
    for common, other, is_goal in ((starts, goals, False), (goals, starts, True)):
        # Sort the queries by this endpoint, and find the runs in which it is the same.
        rows = np.flatnonzero(ungrouped)
        rows = rows[np.argsort(common[rows], kind="stable")]
        run_starts = np.flatnonzero(np.diff(common[rows], prepend=-1))
        run_sizes = np.diff(run_starts, append=len(rows))
        large_enough = run_sizes >= _MIN_GROUP
        candidates = rows[np.repeat(large_enough, run_sizes)]
        if not len(candidates):
            continue
        search_cells = _estimate_search_cells(grid, starts[candidates], goals[candidates])
        worthwhile = large_enough & (run_sizes * search_cells > grid.cells + _FIELD_OVERHEAD_CELLS)
        for first, size in zip(run_starts[worthwhile], run_sizes[worthwhile], strict=True):
            members = rows[first : first + size]
            ungrouped[members] = False
            groups.append(Group(grid, members, int(common[members[0]]), other[members], is_goal))
    return groups


def is_flow_faster(start_count: int, marks: Mask) -> bool:
    """Guess whether one flow from all the marks is faster than a search from each start.

    On the core, a search stops at the nearest mark, so it visits about one mark's share of the
    grid. The SciPy engine fills a whole flow in any case.
    """
    searches_per_flow = max(int(np.count_nonzero(marks)), 1) if native.core else 1
    return start_count > searches_per_flow


def _estimate_search_cells(grid: Grid, starts: Indices, goals: Indices) -> float:
    """Return the mean work of the searches between some flat indices, in cells of a field."""
    if grid.rules.inexact_sums:
        # A search with costs covers about half a square or cube as wide as its endpoints are apart.
        start_cells = np.unravel_index(starts, grid.shape)
        goal_cells = np.unravel_index(goals, grid.shape)
        distances = np.abs(np.subtract(start_cells, goal_cells)).sum(axis=0, dtype=float)
        return float(np.minimum(distances ** len(grid.shape), grid.cells).mean() / 2)

    # Otherwise it depends on the walls, so run a few of the searches.
    trials = min(len(starts) // _MIN_GROUP, _MAX_TRIAL_SEARCHES)
    total = 0
    for row in np.linspace(0, len(starts) - 1, trials, dtype=int):
        start, goal = int(starts[row]), int(goals[row])
        solved = find_engine().solve(grid, start, goal, "auto", False, UNLIMITED, False)
        *_, expanded, unit, _ = solved
        total += expanded * (_JUMP_POINT_CELLS if unit == "jump points" else 1)
    return total / trials
