"""Breadth-first search with a NumPy index array as the frontier."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.solution import Path
from mazevec.strategies.contract import UNLIMITED, Outcome, Query, prepare
from mazevec.strategies.flat import flat_index, flatten, to_path, unflatten

UNREACHED, WALL = -1, -2

# A level costs NumPy about as much as this many cells cost a Python loop.
_NARROW = 40


def blank_distances(walls: Mask) -> NDArray[np.int32]:
    """Return the flat distances of a grid or a stack, before any search."""
    return flatten(np.subtract(UNREACHED, walls, dtype=np.int32), WALL)


def spread(
    distances: NDArray[np.int32], width: int, sources: Any, goal: int = 0, budget: int = UNLIMITED
) -> tuple[int, int]:
    """Fill in flat distances from `sources`. Return the last level and the cells expanded.

    It stops with the level that reaches `goal`; place 0 is padding, and is never reached.
    """
    cells = distances.data  # reads single items several times faster than the array does
    offsets = (-width, -1, 1, width)
    distances[sources] = 0
    frontier, level, expanded = sources, 0, 0
    while len(frontier) and cells[goal] < 0 and expanded <= budget:
        level += 1
        expanded += len(frontier)
        if len(frontier) > _NARROW:
            frontier = np.asarray(frontier)
            parts = []
            for offset in offsets:  # one direction at a time, so that no cell comes in twice
                near = frontier + offset
                near = near[distances.take(near) == UNREACHED]
                distances[near] = level
                parts.append(near)
            frontier = np.concatenate(parts)
        else:
            narrow = frontier if type(frontier) is list else frontier.tolist()
            frontier = []
            for cell in narrow:
                for offset in offsets:
                    if cells[cell + offset] == UNREACHED:
                        cells[cell + offset] = level
                        frontier.append(cell + offset)
    return level, expanded


class _Sheet:
    """The distances of one grid, and the part that the last search wrote on."""

    def __init__(self, grid: Grid) -> None:
        self.flat = blank_distances(grid.unpack())
        self.square = unflatten(self.flat, grid.shape)
        self.used = self.square[:0]


def search(query: Query) -> Outcome:
    """Spread from the start, then walk down the distances from the goal."""
    sheet = prepare(query.scratch, _Sheet, query.grid)
    np.minimum(sheet.used, UNREACHED, out=sheet.used)
    width = query.grid.cols + 1
    start, goal = flat_index(query.start, width), flat_index(query.goal, width)
    level, expanded = spread(sheet.flat, width, [start], goal, query.budget)
    sheet.used = sheet.square[tuple(slice(max(x - level, 0), x + level + 1) for x in query.start)]

    steps, path = int(sheet.flat[goal]), None
    if query.path and steps >= 0:
        cells, places = sheet.flat.data, [goal]
        for distance in reversed(range(steps)):
            for near in (goal - width, goal - 1, goal + 1, goal + width):
                if cells[near] == distance:
                    goal = near
                    break
            places.append(goal)
        path = to_path(places[::-1], width)
    return Outcome(steps, expanded, path, lambda: sheet.square >= 0)


def find_path(query: Query, steps: int) -> Path | None:
    """Return the path that a query asks for, on behalf of a strategy that only counts."""
    if not query.path or steps < 0:
        return None
    return search(query._replace(budget=UNLIMITED)).path
