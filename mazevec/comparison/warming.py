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
from mazevec.model.grid import Grid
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
    walls = np.pad(np.zeros((_SIDE - 2,) * ndim, np.bool_), 1, constant_values=True)
    walls[(slice(4, 7),) * ndim] = True
    costs = None
    if like.costs:
        costs = np.full(walls.shape, like.costs.cheapest, like.costs.values.dtype)
        costs[2] = like.costs.highest
    return maze_on(like.repack(walls, costs), (1,) * ndim, (_SIDE - 2,) * ndim, "practice")


def practise(entrant: Entrant, maze: Maze, path: bool) -> None:
    """Prepare and search the practice maze. A search may fail there without being blamed."""
    with contextlib.suppress(Exception, SystemExit), warnings.catch_warnings(action="ignore"):
        own = maze_on(grid_of(maze).afresh(), maze.start, maze.goal, maze.name)
        prepared = entrant.prepare(own.map) if entrant.prepare else None
        entrant.run(own, prepared, path)
