"""Ends for stacks of new mazes, as an array (B, 2, 2): each grid's start, and then its goal."""

import numpy as np

from mazevec.errors import MazeError
from mazevec.generators.random_streams import RandomStreams
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import UNLIMITED, Items
from mazevec.model.masks import Mask
from mazevec.planning.engines import find_engine
from mazevec.planning.fields import make_fields

DRAWS = 8  # of a start, for each seed


def find_far_endpoints(grid: Grid, count: int) -> Indices:
    """Return the cells of each largest region that are nearest the first and last corners."""
    ends = np.empty((count, 2, 2), np.int64)
    find_engine().find_far_endpoints(Items(grid, count), ends)
    return ends


def measure_ends(grid: Grid, ends: Indices) -> Indices:
    """Return the steps between each grid's ends."""
    steps, items = np.empty(len(ends), np.int64), Items(grid, len(ends), (ends[:, 0], ends[:, 1]))
    find_engine().count(items, steps, "auto", UNLIMITED)
    return steps


def draw_ends(
    grid: Grid, ends: Indices, dice: RandomStreams, least: int, most: int
) -> tuple[Indices, Indices]:
    """Replace far ends with random ones that are `least` to `most` steps apart.

    The start is any cell of the largest region, and the goal any cell at such a distance from it.
    Returns the grids that have such ends now, and the most steps that were seen in each grid.
    """
    rolls, waiting = dice.roll_wide(2 * DRAWS).reshape(-1, DRAWS, 2), np.arange(len(ends))
    fields = make_fields(Items(grid, len(ends), (ends[:, 0],))).reshape(len(ends), -1)
    farthest = fields.max(axis=1).astype(np.int64)
    hopeful = 2 * farthest >= least  # any two cells are joined by way of the first
    kept = np.zeros(len(ends), np.bool_)
    for draw in range(DRAWS):
        if not len(waiting := waiting[hopeful]):
            break
        starts = _pick((fields >= 0)[hopeful], rolls[waiting, draw, 0], grid.cols)
        some = grid if len(waiting) == len(ends) else grid.repack(grid.walls[waiting])
        fields = make_fields(Items(some, len(waiting), (starts,))).reshape(len(waiting), -1)
        farthest[waiting] = np.maximum(farthest[waiting], reach := fields.max(axis=1))
        hopeful, met = reach < least, waiting[reach >= least]
        kept[met] = True
        within = ((fields >= least) & (fields <= most))[~hopeful]
        ends[met, 0], ends[met, 1] = starts[~hopeful], _pick(within, rolls[met, draw, 1], grid.cols)
    return np.flatnonzero(kept), farthest


def _pick(marks: Mask, rolls: Indices, cols: int) -> Indices:
    """Return one of the marked cells of each flattened grid."""
    marked = np.flatnonzero(marks)
    firsts = marked.searchsorted(np.arange(len(marks) + 1) * marks.shape[1])
    places = marked[firsts[:-1] + rolls % np.diff(firsts)] % marks.shape[1]
    return np.stack(np.divmod(places, cols), axis=1)


def seal_goals(walls: Mask, ends: Indices) -> None:
    """Wall each goal in."""
    if (np.abs(ends[:, 0] - ends[:, 1]).sum(axis=1) < 2).any():
        raise MazeError("there is no room to wall in the goal; use a larger size or fewer walls")
    grids, last = np.arange(len(walls)), np.subtract(walls.shape[1:], 1)
    for move in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        walls[grids, *(ends[:, 1] + move).clip(0, last).T] = True
    walls[grids, *ends[:, 1].T] = False
