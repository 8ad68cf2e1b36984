"""Finding queries that have a common endpoint, where one field is faster than their searches."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import UNLIMITED, Endpoint, Items, has_rows
from mazevec.model.sets import is_set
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
    common: Endpoint  # one cell, or one set
    others: Indices  # the flat index of each query's other endpoint
    is_goal: bool  # whether the common endpoint is their goal, rather than their start

    def measure(self, out: NDArray[Any]) -> None:
        """Write the steps or costs to `out[rows]`, as `Engine.count` would, from one field."""
        field = make_fields(Items(self.grid, 1, (self.common,)), toward=self.is_goal)
        found = field.take(self.others)
        out[self.rows] = found if out.dtype.kind == "i" else np.where(found < 0, np.inf, found)

    def trace(self) -> Paths:
        """Return the paths, as `Engine.trace` would, from one flow."""
        marks = Items(self.grid, 1, (self.common,)).mark(0).reshape(self.grid.shape)
        cost, move = make_flow(self.grid, marks, toward=self.is_goal)
        cells = np.stack(np.unravel_index(self.others, self.grid.shape), 1)
        items = Items(self.grid, len(cells), (cells,))
        return find_engine().follow(items, cost, move, not self.is_goal)


def find_groups(items: Items) -> list[Group]:
    """Return the groups on a single grid whose searches would take longer than one field.

    Queries are grouped by their starts first, and those that remain by their goals.
    """
    if items.has_sets:
        return _group_by_set(items)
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
            cell = np.array(np.unravel_index(common[members[0]], grid.shape))
            groups.append(Group(grid, members, cell, other[members], is_goal))
    return groups


def _group_by_set(items: Items) -> list[Group]:
    """Return all the queries as one group, if they lead between one set and many single cells."""
    grid = items.grid
    is_goal = is_set(items.endpoints[1])
    common, cells = items.endpoints[::-1] if is_goal else items.endpoints
    if has_rows(common, grid) or is_set(cells):
        return []
    if native.core:  # the SciPy engine would fill a whole field for each
        if items.count < _MIN_GROUP:
            return []
        rows = _choose_trials(items.count)
        trials = find_engine().trace_as_solve(items.pick(rows, len(rows)))
        assert trials is not None
        if items.count * np.mean(trials[2]) <= grid.cells + _FIELD_OVERHEAD_CELLS:
            return []
    else:
        Items(grid, 1, (common,), items.allows_walls).mark(0)  # raises if the set is invalid
    others = items.with_endpoints(cells).locate().endpoints[0]
    return [Group(grid, np.arange(items.count), common, others, is_goal)]


def _choose_trials(count: int) -> Indices:
    """Return a few of so many queries, to be searched for an estimate of the work of all."""
    return np.linspace(0, count - 1, min(count // _MIN_GROUP, _MAX_TRIAL_SEARCHES), dtype=np.int64)


def _estimate_search_cells(grid: Grid, starts: Indices, goals: Indices) -> float:
    """Return the mean work of the searches between some flat indices, in cells of a field."""
    if grid.rules.inexact_sums:
        # A search with costs covers about half a square or cube as wide as its endpoints are apart.
        start_cells = np.unravel_index(starts, grid.shape)
        goal_cells = np.unravel_index(goals, grid.shape)
        distances = np.abs(np.subtract(start_cells, goal_cells)).sum(axis=0, dtype=float)
        return float(np.minimum(distances ** len(grid.shape), grid.cells).mean() / 2)

    # Otherwise it depends on the walls, so run a few of the searches.
    trials = _choose_trials(len(starts))
    total = 0
    for row in trials:
        start, goal = int(starts[row]), int(goals[row])
        solved = find_engine().solve(grid, start, goal, "auto", False, UNLIMITED, False)
        *_, expanded, unit, _ = solved
        total += expanded * (_JUMP_POINT_CELLS if unit == "jump points" else 1)
    return total / len(trials)
