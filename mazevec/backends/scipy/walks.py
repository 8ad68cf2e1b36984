"""Tracing many paths back from their goals at once, and gathering them into `Paths`."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Queries
from mazevec.backends.layout import Layout, make_layout
from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.flow import follow_moves
from mazevec.model.grid import Grid

_MAX_LOOP_PATHS = 16  # this many paths, or fewer, are traced faster one by one than with NumPy


def walk_back(
    queries: Queries,
    rows: Indices,
    goals: Indices,
    step_back: Callable[[Indices], Any],
    trace_one: Callable[[int], Any],
) -> None:
    """Give some rows their steps and, if they are wanted, their paths.

    Args:
        queries: The table to write to.
        rows: Those of its rows that have a path.
        goals: Their padded indices, in layers that lie one after another.
        step_back: Returns the cell before each of many cells, or at a start the cell itself.
        trace_one: Returns the padded indices from the start to one cell.
    """
    # While many paths are unfinished, step back along all of them together.
    steps = np.zeros(len(rows), np.int64)
    active = np.arange(len(rows))
    cells = goals
    history: list[tuple[Indices, Indices]] = []  # `active` and `cells` at each step
    while len(active) > _MAX_LOOP_PATHS:
        steps[active] = len(history)
        history.append((active, cells))
        previous = step_back(cells)
        has_moved = previous != cells
        active = active[has_moved]
        cells = previous[has_moved]
    beginnings = list(map(trace_one, cells.tolist()))
    steps[active] = [len(history) + len(beginning) - 1 for beginning in beginnings]
    queries.table["steps"][rows] = steps
    if not (queries.trace and len(rows)):
        return

    # Put the paths one after another.
    lasts = np.cumsum(steps + 1) - 1
    firsts = lasts - steps
    indices = np.empty(lasts[-1] + 1, np.int64)
    for steps_to_goal, (paths, visited) in enumerate(history):
        indices[lasts[paths] - steps_to_goal] = visited
    for first, beginning in zip(firsts[active], beginnings, strict=True):
        indices[first : first + len(beginning)] = beginning
    layout = make_layout(queries.grid.shape)
    queries.table["path_at"][rows] = queries.stored + firsts
    queries.store(layout.to_path(indices % layout.size))


def find_nearest(
    layout: Layout, goals: Indices, distances: NDArray[Any]
) -> tuple[Indices, Indices]:
    """Return the layers that have any of some reached goals, and the first nearest goal of each.

    The goals are padded indices in ascending order, in layers that lie one after another.
    """
    layers = goals // layout.size
    firsts = np.flatnonzero(np.diff(layers, prepend=-1))
    order = np.lexsort((distances[goals], layers))
    return layers[firsts], goals[order[firsts]]


def gather_paths(queries: Queries) -> Paths:
    """Return the stored paths in the order of their rows."""
    steps = queries.table["steps"].copy()
    offsets = np.append(0, (steps + 1).cumsum())
    shifts = np.repeat(queries.table["path_at"] - offsets[:-1], steps + 1)
    cells = queries.cells().take(shifts + np.arange(offsets[-1]), axis=0)
    return Paths(steps=steps, cost=queries.costs(), cells=cells, offsets=offsets)


def follow_flow(
    grid: Grid, cost: NDArray[np.float64], move: NDArray[np.int8], starts: Indices, reverse: bool
) -> Paths:
    """Do `Engine.follow` from some flat indices."""
    costs = cost.take(starts)
    deltas = np.array([each.delta for each in grid.moves], np.int32)
    paths = []
    for start, total in zip(starts.tolist(), costs.tolist(), strict=True):
        path = follow_moves(move, deltas, start) if total < np.inf else []
        paths.append(path[::-1] if reverse else path)
    sizes = np.fromiter(map(len, paths), np.int64, len(paths))
    joined = np.fromiter(itertools.chain.from_iterable(paths), np.int64, sizes.sum())
    cells = np.stack(np.unravel_index(joined, grid.shape), 1, dtype=np.int32)
    return Paths(steps=sizes - 1, cost=costs, cells=cells, offsets=np.append(0, sizes.cumsum()))
