"""Searches in which an endpoint is a set of cells. Each reads its answer from a field."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.scipy.walks import follow_flows
from mazevec.model.answers import Paths, join_paths
from mazevec.model.items import NO_PATH, Items
from mazevec.threads import ranges

_BATCH_CELLS = 1 << 21  # in the fields that exist at one time


def count(items: Items, out: NDArray[Any], fill: Callable[..., None]) -> None:
    """Do `Engine.count` with the engine's `fill`: take the least distance among the goals."""
    grid = items.grid
    for span, some in _cut(items):
        fields = np.empty((some.count, grid.cells), np.int32 if grid.rules.unit else np.float64)
        fill(some.with_endpoints(some.endpoints[0]), fields, math.inf, False)
        least = np.min(
            fields.astype(np.float64), 1, where=some.mark(1) & (fields >= 0), initial=np.inf
        )
        if out.dtype.kind == "i":
            least[least == np.inf] = NO_PATH
        out.reshape(-1)[span] = least


def trace(items: Items, flow: Callable[..., None]) -> Paths:
    """Do `Engine.trace` with the engine's `flow`: follow it from the start that is nearest."""
    grid = items.grid
    pieces = []
    for _, some in _cut(items):
        starts = some.mark(0)
        goal = some.mark(1).reshape(-1, *grid.shape) - np.int32(1)  # 0 on goals, and -1 elsewhere
        cost = np.empty(goal.shape)
        move = np.empty(goal.shape, np.int8)
        flow(some, goal, cost, move, math.inf, not grid.is_symmetric)
        cost[~starts.reshape(goal.shape)] = np.inf
        nearest = cost.reshape(some.count, -1).argmin(axis=1)
        pieces.append(follow_flows(grid, cost, move, np.arange(some.count), nearest, False))
    return join_paths(pieces, len(grid.shape))


def _cut(items: Items) -> Iterator[tuple[slice, Items]]:
    for span in ranges(items.count, _BATCH_CELLS // items.grid.cells):
        yield span, items.pick(span, span.stop - span.start)
