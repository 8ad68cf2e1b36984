"""Letting queries that share an end share one search, where that pays."""

from collections.abc import Iterator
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

_FEWEST = 4  # a smaller group is never worth a look
_SAMPLES = 5
_CALL_CELLS = 1 << 14  # the Python round a field takes as long as so many of its cells
_JUMP_CELLS = 4  # a jump point takes as long as so many of a field's cells


class Group(NamedTuple):
    """Queries on a lone grid that have a common end."""

    grid: Grid
    rows: Indices
    common: int  # its place
    others: Indices  # the places of their other ends
    is_goal: bool

    def answer(self, out: NDArray[Any]) -> None:
        """Do `Engine.count` for these rows, from one field."""
        source = np.array(np.unravel_index(self.common, self.grid.shape))
        found = make_fields(Items(self.grid, 1, (source,)), toward=self.is_goal).take(self.others)
        out[self.rows] = found if out.dtype.kind == "i" else np.where(found < 0, np.inf, found)

    def trace(self) -> Paths:
        """Do `Engine.trace` for them, from one flow."""
        marks = np.zeros(self.grid.shape, np.bool_)
        marks.flat[self.common] = True
        cells = np.stack(np.unravel_index(self.others, self.grid.shape), 1)
        flow = make_flow(self.grid, marks, toward=self.is_goal)
        return find_engine().follow(Items(self.grid, len(cells), (cells,)), *flow, not self.is_goal)


def find_groups(items: Items) -> Iterator[Group]:
    """Yield each group whose searches would together take longer than a field."""
    grid = items.grid
    if items.count < _FEWEST or grid.layers is not None:
        return
    _, ends, blocked = items.locate()
    waiting = ~blocked & (ends[0] != ends[1])
    for is_goal, (common, other) in enumerate((ends, ends[::-1])):
        rows = np.flatnonzero(waiting)
        rows = rows[np.argsort(common[rows], kind="stable")]
        firsts = np.flatnonzero(np.diff(common[rows], prepend=-1))
        sizes = np.diff(firsts, append=len(rows))
        grouped = rows[np.repeat(sizes >= _FEWEST, sizes)]
        if not len(grouped):
            continue
        each = _weigh(grid, ends[0][grouped], ends[1][grouped])
        paying = (sizes >= _FEWEST) & (sizes * each > grid.cells + _CALL_CELLS)
        for first, size in zip(firsts[paying], sizes[paying], strict=True):
            waiting[own := rows[first : first + size]] = False
            yield Group(grid, own, int(common[own[0]]), other[own], bool(is_goal))


def is_flow_quicker(items: Items, marks: Mask) -> bool:
    """Guess whether one flow beats a search from each start, which covers one mark's ground."""
    return items.count > (max(int(np.count_nonzero(marks)), 1) if native.core else 1)


def _weigh(grid: Grid, starts: Indices, goals: Indices) -> float:
    """Return the cells of a field that take as long as one of some searches."""
    if grid.rules.inexact_sums:  # it covers about a cube as wide as its ends are apart
        apart = np.abs(
            np.subtract(np.unravel_index(starts, grid.shape), np.unravel_index(goals, grid.shape))
        )
        return float(
            np.minimum(apart.sum(axis=0, dtype=float) ** len(apart), grid.cells).mean() / 2
        )
    # The walls decide, so a few are searched.
    some = np.linspace(0, len(starts) - 1, min(len(starts) // _FEWEST, _SAMPLES), dtype=int)
    pairs = zip(starts[some].tolist(), goals[some].tolist(), strict=True)
    solved = (find_engine().solve(grid, *pair, "auto", False, UNLIMITED, False) for pair in pairs)
    work = [n * (_JUMP_CELLS if unit == "jump points" else 1) for *_, n, unit, _ in solved]
    return sum(work) / len(work)
