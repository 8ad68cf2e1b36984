"""Letting queries that share an end share one search, where that pays."""

import numpy as np

from mazevec.batch import fields
from mazevec.batch.ends import Cells
from mazevec.batch.pool import run_all
from mazevec.kernels import numba_works
from mazevec.kernels.status import UNFINISHED
from mazevec.model.grid import Grid
from mazevec.model.maze import maze_on
from mazevec.solver import search
from mazevec.strategies.contract import Scratch

_FEWEST = 4  # a smaller group is never worth a look
_SAMPLES = 5
_DETOUR_GAIN = 5  # the cells that `detour` reaches in the time that a field takes for one


def share(grid: Grid, ends: Cells, steps: Cells, workers: int) -> None:
    """Answer each large enough group of queries with a common end from one distance field.

    A few of the queries are searched first, to see how many it takes to cost more than a field.
    """
    for shared, other in ((ends[:, :2], ends[:, 2:]), (ends[:, 2:], ends[:, :2])):
        waiting = np.flatnonzero(steps == UNFINISHED)
        places = shared[waiting, 0] * grid.cols + shared[waiting, 1]
        order = np.argsort(places, kind="stable")
        sources, firsts, sizes = np.unique(places[order], return_index=True, return_counts=True)
        grouped = waiting[order][np.repeat(sizes >= _FEWEST, sizes)]
        if not len(grouped):
            continue
        sample = grouped[
            np.linspace(0, len(grouped) - 1, min(len(grouped) // 4, _SAMPLES), dtype=int)
        ]
        paying = (sizes >= _FEWEST) & (sizes * _mean_cost(grid, ends, steps, sample) > grid.cells)
        groups = [
            (source, waiting[order[first : first + size]], other)
            for source, first, size in zip(
                sources[paying], firsts[paying], sizes[paying], strict=True
            )
        ]

        def work(group: tuple[int, Cells, Cells]) -> None:
            source, members, targets = group
            out, trail = fields.make_fields(grid.shape)
            fields.fill(grid, False, np.array([source]), out, trail)
            steps[members] = out[0, targets[members, 0], targets[members, 1]]

        run_all(work, groups, workers)


def _mean_cost(grid: Grid, ends: Cells, steps: Cells, sample: Cells) -> float:
    """Answer the sample, and return what a query costs, in cells of a field."""
    scratch: Scratch = {}
    cost = 0.0
    for k in sample:
        maze = maze_on(grid, ends[k, :2], ends[k, 2:], "")
        outcome = search(maze, "auto" if numba_works() else "frontier", scratch=scratch)
        steps[k] = outcome.steps
        cost += outcome.expanded / (_DETOUR_GAIN if outcome.strategy == "detour" else 1)
    return cost / len(sample)
