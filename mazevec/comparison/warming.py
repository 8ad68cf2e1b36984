"""Putting the processor in the same state before every timed pass.

A search must not be faster because it, or another entrant, has met the same query before, so each
pass begins with some unrelated work. Nor should its first query pay for imports or for a
just-in-time compiler, so it first searches a small map that is no part of the comparison.
"""

import contextlib
import functools
import warnings

import numpy as np
from numpy.typing import NDArray

from mazevec.comparison.entrants import Entrant
from mazevec.model.directions import Directions, take_directions
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, grid_of, maze_on

_NOISE = 1 << 15  # random numbers; sorting them takes about 2 ms
_SIDE = 12  # of the practice map, in cells


@functools.cache
def _make_noise() -> NDArray[np.float64]:
    return np.random.default_rng(0).random(_NOISE)


def distract_processor() -> None:
    """Overwrite what the branch predictor and the nearest caches have learnt.

    A stable sort of floats takes an unpredictable branch for each comparison. The default sort
    would not do, since it is vectorised.
    """
    np.sort(_make_noise(), kind="stable")


def make_practice_maze(like: Grid) -> Maze:
    """Return a small room with a pillar, under the same rules as a grid."""
    ndim = len(like.shape)
    walls = np.zeros((_SIDE,) * ndim, np.bool_)
    for axis, wraps in enumerate(like.wrap or (False,) * ndim):
        if not wraps:
            walls.swapaxes(0, axis)[[0, -1]] = True
    walls[(slice(4, 7),) * ndim] = True
    costs = None
    if like.costs:
        costs = np.full(walls.shape, like.costs.cheapest, like.costs.values.dtype)
        costs[2] = like.costs.highest
    grid = like.repack(walls, costs, _make_practice_directions(like, walls))
    return maze_on(grid, (1,) * ndim, (_SIDE - 2,) * ndim, "practice")


def _make_practice_directions(like: Grid, walls: Mask) -> Directions | None:
    """Return `exits` and `move_costs` for the room, as far as the grid has them."""
    if like.directions is None:
        return None
    planes = len(like.moves), *walls.shape
    exits = move_costs = None
    if like.directions.closed:
        exits = np.ones(planes, np.bool_)
        exits[0, 2] = False
    if like.move_costs:
        move_costs = np.full(planes, like.move_costs.cheapest, like.move_costs.values.dtype)
        move_costs[:, 2] = like.move_costs.highest
    return take_directions(exits, move_costs, walls, walls.ndim, like.movement, like.wrap)


def practise(entrant: Entrant, maze: Maze, path: bool) -> None:
    """Prepare and search the practice maze. A search may fail there without being blamed."""
    with contextlib.suppress(Exception, SystemExit), warnings.catch_warnings(action="ignore"):
        own = maze_on(grid_of(maze).afresh(), maze.start, maze.goal, maze.name)
        prepared = entrant.prepare(own.map) if entrant.prepare else None
        entrant.run(own, prepared, path)
