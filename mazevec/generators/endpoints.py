"""Endpoints for stacks of new mazes, as an array (B, 2, 2): each grid's start and its goal."""

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.random_streams import RandomStreams
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import UNLIMITED, Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import make_fields

_ATTEMPTS = 8  # the most starts that are tried for each seed


def find_far_endpoints(grid: Grid, count: int) -> Indices:
    """Return the cells of each largest region that are nearest the first and last corners."""
    endpoints = np.empty((count, 2, 2), np.int64)
    find_engine().find_far_endpoints(Items(grid, count), endpoints)
    return endpoints


def count_steps_between(grid: Grid, endpoints: Indices) -> Indices:
    """Return the steps from each grid's start to its goal."""
    steps = np.empty(len(endpoints), np.int64)
    items = Items(grid, len(endpoints), (endpoints[:, 0], endpoints[:, 1]))
    find_engine().count(items, steps, "auto", UNLIMITED)
    return steps


def draw_endpoints(
    grid: Grid, endpoints: Indices, streams: RandomStreams, min_steps: int, max_steps: int
) -> tuple[Indices, Indices]:
    """Replace far endpoints with random ones that are `min_steps` to `max_steps` apart.

    The start is any cell of the largest region, and the goal any cell at such a distance from it.

    Returns:
        The numbers of the grids for which that succeeded, and the greatest distance that was seen
        in each grid.
    """
    count = len(endpoints)
    numbers = streams.draw_int64(2 * _ATTEMPTS).reshape(-1, _ATTEMPTS, 2)
    succeeded = np.zeros(count, np.bool_)

    # A first field, from the far start, shows the cells of the largest region.
    pending = np.arange(count)  # the grids that `fields` belongs to
    fields = make_fields(Items(grid, count, (endpoints[:, 0],))).reshape(count, -1)
    farthest = fields.max(axis=1).astype(np.int64)
    # Any two cells are joined through that start, so none are more than twice `farthest` apart.
    try_again = 2 * farthest >= min_steps

    for attempt in range(_ATTEMPTS):
        pending = pending[try_again]
        if not len(pending):
            break
        starts = _pick((fields >= 0)[try_again], numbers[pending, attempt, 0], grid.cols)
        stack = grid if len(pending) == count else grid.repack(grid.walls[pending])
        fields = make_fields(Items(stack, len(pending), (starts,))).reshape(len(pending), -1)
        reach = fields.max(axis=1)
        farthest[pending] = np.maximum(farthest[pending], reach)
        try_again = reach < min_steps
        done = pending[~try_again]
        succeeded[done] = True
        in_range = ((fields >= min_steps) & (fields <= max_steps))[~try_again]
        endpoints[done, 0] = starts[~try_again]
        endpoints[done, 1] = _pick(in_range, numbers[done, attempt, 1], grid.cols)
    return np.flatnonzero(succeeded), farthest


def _pick(marks: Mask, numbers: Indices, cols: int) -> Indices:
    """Return one of the marked cells of each flattened grid, chosen by its random number."""
    marked = np.flatnonzero(marks)
    firsts = marked.searchsorted(np.arange(len(marks) + 1) * marks.shape[1])
    flat = marked[firsts[:-1] + numbers % np.diff(firsts)] % marks.shape[1]
    return np.stack(np.divmod(flat, cols), axis=1)


def seal_goals(walls: Mask, endpoints: Indices) -> None:
    """Surround each goal with walls."""
    starts = endpoints[:, 0]
    goals = endpoints[:, 1]
    if (np.abs(starts - goals).sum(axis=1) < 2).any():
        raise MazeError("there is no room to wall in the goal; use a larger size or fewer walls")
    grids = np.arange(len(walls))
    last_cell = np.subtract(walls.shape[1:], 1)
    for move in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        walls[grids, *(goals + move).clip(0, last_cell).T] = True
    walls[grids, *goals.T] = False  # at an edge, a clipped move was the goal itself
