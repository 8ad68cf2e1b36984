"""Breadth-first search with a NumPy index array as the frontier.

The grids of a stack lie one after another, with padding between, so one frontier serves them all.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Fields, Found, Queries, Query
from mazevec.backends.layout import index_of, make_layout
from mazevec.backends.paths import descend
from mazevec.backends.scipy.walks import walk_back
from mazevec.backends.terrain import pad_terrain, tabulate_moves
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH, UNLIMITED
from mazevec.model.masks import Mask
from mazevec.model.solution import Path
from mazevec.threads import ranges

_UNREACHED, _WALL = NO_PATH, NO_PATH - 1

# A level costs NumPy about as much as this many cells cost a Python loop.
_NARROW = 40
_LEVELS_A_LOOK = 16  # at most, between looks for the waves of a stack that have arrived
_TOGETHER = 1 << 22  # cells of a stack


class Wave:
    """The distances that a wave has written so far, over the walls of one grid or several."""

    def __init__(self, grid: Grid, walls: Mask | None = None) -> None:
        walls = grid.unpack() if walls is None else walls
        self.layout = make_layout(grid.shape)
        self.distances = self.layout.pad(np.subtract(_UNREACHED, walls, dtype=np.int32), _WALL)
        self.offsets: list[int] = tabulate_moves(grid.movement, self.layout, 1)[0].tolist()
        self.exits = pad_terrain(grid, walls, None).exits if grid.rules.checks_corners else None
        self.frontier: Any = []
        self.level = 0
        self.written = self.distances[:0]  # a view that holds all that the last search wrote

    def begin(self, sources: Any) -> None:
        """Forget the last search, and put the wave on the given indices."""
        if len(self.written):
            np.minimum(self.written, _UNREACHED, out=self.written)
        self.distances[sources] = 0
        self.frontier, self.level = sources, 0

    def spread(self, goal: int = 0, budget: int = UNLIMITED, until: int = UNLIMITED) -> int:
        """Go on to the level that reaches `goal`, or to level `until`. Return the cells expanded.

        Index 0 is padding, and is never reached.
        """
        cells = self.distances.data  # reads single items several times faster than the array does
        offsets, frontier, level, expanded = self.offsets, self.frontier, self.level, 0
        exits = None if self.exits is None else self.exits.data
        while len(frontier) and cells[goal] < 0 and expanded <= budget and level < until:
            level += 1
            expanded += len(frontier)
            if len(frontier) > _NARROW:
                frontier = self._spread_wide(np.asarray(frontier), level)
                continue
            narrow = frontier if type(frontier) is list else frontier.tolist()
            frontier = []
            for cell in narrow:
                for offset in offsets:
                    if cells[near := cell + offset] == -1 and (  # `_UNREACHED`, without a look-up
                        exits is None or exits[cell] >> offsets.index(offset) & 1
                    ):
                        cells[near] = level
                        frontier.append(near)
        self.frontier, self.level = frontier, level
        return expanded

    def _spread_wide(self, frontier: NDArray[np.int64], level: int) -> NDArray[np.int64]:
        """Take one move at a time, so that no cell comes in twice."""
        allowed = None if self.exits is None else self.exits.take(frontier)
        found = []
        for move, offset in enumerate(self.offsets):
            near = (frontier if allowed is None else frontier[allowed >> move & 1 == 1]) + offset
            near = near[self.distances.take(near) == _UNREACHED]
            self.distances[near] = level
            found.append(near)
        return np.concatenate(found)

    def descend(self, goal: int) -> list[int]:
        """Return the indices from the source to a cell that the wave has reached."""
        exits = None if self.exits is None else self.exits.data
        return descend(self.distances.data, self.offsets, exits, goal)

    def step_back(self, cells: Indices) -> Indices:
        """Take the first step of `descend` from many cells. A source stays where it is."""
        before, wanted = cells, self.distances[cells] - 1
        allowed = -1 if self.exits is None else self.exits[cells]
        for move, offset in reversed(list(enumerate(self.offsets))):
            fits = (self.distances[cells + offset] == wanted) & (allowed >> move & 1 == 1)
            before = np.where(fits, cells + offset, before)
        return np.where(wanted < 0, cells, before)


def search(query: Query) -> Found:
    """Spread from the start, then walk down the distances from the goal."""
    wave = query.grid.borrow(Wave)
    layout, distances = wave.layout, wave.distances
    start, goal = index_of(layout, query.start), index_of(layout, query.goal)
    wave.begin([start])
    expanded = wave.spread(goal, query.budget)
    steps, path = int(distances[goal]), None
    if query.trace and steps >= 0:
        path = layout.to_path(wave.descend(goal))

    # No cell that it wrote to is farther from the start's index than one largest offset a level.
    radius = wave.level * layout.origin
    wave.written = distances[max(start - radius, 0) : start + radius + 1]
    query.grid.give_back(Wave, wave)
    return Found(steps, expanded, path, lambda: layout.view(distances)[0] >= 0)


def find_path(query: Query) -> Path | None:
    """Return the path that a query asks for, on behalf of a strategy that only counts."""
    return search(query._replace(budget=UNLIMITED)).path if query.trace else None


def answer_stack(queries: Queries) -> bool:
    """Answer many queries at once, each on a copy of its grid, just as `search` would."""
    waiting = queries.waiting()
    for span in ranges(len(waiting), _TOGETHER // queries.grid.cells):
        _answer_together(queries, waiting[span])
    return True


def _answer_together(queries: Queries, rows: Indices) -> None:
    """A grid's wave is dropped soon after it arrives."""
    table = queries.table[rows]
    wave = Wave(queries.grid, queries.grid.select(table["layer"])[0])
    layout = wave.layout
    bases = np.arange(len(rows)) * layout.size
    goals = bases + index_of(layout, table["goal"])
    wave.begin(bases + index_of(layout, table["start"]))
    while len(wave.frontier):
        wave.spread(until=wave.level + min(wave.level + 1, _LEVELS_A_LOOK))
        frontier = np.asarray(wave.frontier, np.int64)
        wave.frontier = frontier[wave.distances[goals[frontier // layout.size]] < 0]
    queries.table["steps"][rows] = steps = wave.distances[goals]
    if queries.trace:
        # As unsigned numbers, walls and unreached cells are farther than any goal.
        ends = np.where(steps < 0, wave.level + 1, steps).astype(np.uint32)
        nearer = wave.distances.view(np.uint32).reshape(len(rows), -1) < ends[:, None]
        queries.table["expanded"][rows] += np.count_nonzero(nearer, axis=1)
        walk_back(queries, rows[steps >= 0], goals[steps >= 0], wave.step_back, wave.descend)


def fill(fields: Fields) -> None:
    """Spread from all the sources until nothing is left, or to the limit."""
    grid = fields.grid
    wave = Wave(grid, grid.select(fields.layers)[0])
    field, place = np.divmod(fields.sources, grid.cells)
    wave.begin(field * wave.layout.size + index_of(wave.layout, place))
    wave.spread(until=int(min(fields.limit, UNLIMITED)))
    np.maximum(wave.layout.view(wave.distances), NO_PATH, out=fields.out)
