"""Walking many paths back from their goals, all in step, and lining them up."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Queries
from mazevec.backends.layout import make_layout
from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.flow import follow_moves
from mazevec.model.grid import Grid

_FEW = 16  # walkers; so few are quicker one by one


def walk_back(
    queries: Queries,
    rows: Indices,
    goals: Indices,
    step_back: Callable[[Indices], Any],
    walk_alone: Callable[[int], Any],
) -> None:
    """Give some rows their steps and, if they are wanted, their paths.

    The goals are indices into layers that lie one after another. `step_back` returns the cell
    before each of many, or the cell itself at a start. `walk_alone` returns the indices from a
    start to one cell.
    """
    steps, walkers, cells = np.zeros(len(rows), np.int64), np.arange(len(rows)), goals
    trail: list[tuple[Indices, Indices]] = []
    while len(walkers) > _FEW:
        steps[walkers] = len(trail)
        trail.append((walkers, cells))
        before = step_back(cells)
        walkers, cells = walkers[before != cells], before[before != cells]
    rests = list(map(walk_alone, cells.tolist()))
    steps[walkers] = [len(trail) + len(rest) - 1 for rest in rests]
    queries.table["steps"][rows] = steps
    if not (queries.trace and len(rows)):
        return
    lasts = np.cumsum(steps + 1) - 1
    firsts, indices = lasts - steps, np.empty(lasts[-1] + 1, np.int64)
    for behind, (those, visited) in enumerate(trail):
        indices[lasts[those] - behind] = visited
    for first, rest in zip(firsts[walkers], rests, strict=True):
        indices[first : first + len(rest)] = rest
    layout = make_layout(queries.grid.shape)
    queries.table["path_at"][rows] = queries.stored + firsts
    queries.store(layout.to_path(indices % layout.size))


def line_up(queries: Queries) -> Paths:
    """Gather every cell from where it was stored."""
    steps = queries.table["steps"].copy()
    offsets = np.append(0, (steps + 1).cumsum())
    shifts = np.repeat(queries.table["path_at"] - offsets[:-1], steps + 1)
    cells = queries.cells().take(shifts + np.arange(offsets[-1]), axis=0)
    return Paths(steps=steps, cost=queries.costs(), cells=cells, offsets=offsets)


def follow_flows(
    grid: Grid,
    cost: NDArray[np.float64],
    move: NDArray[np.int8],
    flows: Indices,
    places: Indices,
    turned: bool,
) -> Paths:
    """Do `Engine.follow` on a stack of flows, of which `flows` names one for each place."""
    costs = cost.reshape(len(cost), -1)[flows, places]
    moves = np.array([each.delta for each in grid.moves], np.int32)
    ways = [
        follow_moves(move[flow], moves, place)[:: -1 if turned else 1] if least < np.inf else []
        for flow, place, least in zip(flows.tolist(), places.tolist(), costs.tolist(), strict=True)
    ]
    sizes = np.fromiter(map(len, ways), np.int64, len(ways))
    joined = np.fromiter(itertools.chain.from_iterable(ways), np.int64, sizes.sum())
    cells = np.stack(np.unravel_index(joined, grid.shape), 1, dtype=np.int32)
    return Paths(steps=sizes - 1, cost=costs, cells=cells, offsets=np.append(0, sizes.cumsum()))
