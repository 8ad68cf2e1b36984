"""Breadth-first search with a NumPy array of indices as the frontier.

The grids of a stack lie one after another with padding between, so they can share one frontier.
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

_UNREACHED = NO_PATH
_WALL = NO_PATH - 1

# Up to this many cells, a Python loop expands a frontier faster than NumPy's calls do.
_MAX_LOOP_CELLS = 40
_MAX_LEVELS_PER_CHECK = 16  # between two checks for the searches of a stack that have finished
_BATCH_CELLS = 1 << 22  # the most cells of a stack that share a frontier


class Wave:
    """A breadth-first search in progress, over the walls of one grid or several."""

    def __init__(self, grid: Grid, walls: Mask | None = None) -> None:
        walls = grid.unpack() if walls is None else walls
        self.layout = make_layout(grid.shape)
        blank = np.subtract(_UNREACHED, walls, dtype=np.int32)  # which is `_WALL` on walls
        self.distances = self.layout.pad(blank, _WALL)
        self.offsets: list[int] = tabulate_moves(grid.movement, self.layout, 1)[0].tolist()
        self.exits = pad_terrain(grid, walls, None).exits if grid.rules.checks_corners else None
        self.frontier: Any = []
        self.level = 0  # the distance of the frontier's cells
        self.written = self.distances[:0]  # a view that covers all that the last search wrote

    def begin(self, sources: Any) -> None:
        """Erase the last search, and start a new one from some padded indices."""
        if len(self.written):
            np.minimum(self.written, _UNREACHED, out=self.written)
        self.distances[sources] = 0
        self.frontier = sources
        self.level = 0

    def spread(self, goal: int = 0, budget: int = UNLIMITED, until: int = UNLIMITED) -> int:
        """Expand levels until `goal` or the level `until` is reached. Return the cells expanded.

        The default goal is index 0, which is padding and so is never reached.
        """
        cells = self.distances.data  # reads single items several times faster than the array does
        exits = None if self.exits is None else self.exits.data
        offsets = self.offsets
        frontier = self.frontier
        level = self.level
        expanded = 0
        while len(frontier) and cells[goal] < 0 and expanded <= budget and level < until:
            level += 1
            expanded += len(frontier)
            if len(frontier) > _MAX_LOOP_CELLS:
                frontier = self._expand_with_numpy(np.asarray(frontier), level)
                continue
            current = frontier if type(frontier) is list else frontier.tolist()
            frontier = []
            for cell in current:
                for offset in offsets:
                    neighbour = cell + offset
                    if cells[neighbour] != -1:  # `_UNREACHED`, without the time of a look-up
                        continue
                    if exits is None or (exits[cell] >> offsets.index(offset)) & 1:
                        cells[neighbour] = level
                        frontier.append(neighbour)
        self.frontier = frontier
        self.level = level
        return expanded

    def _expand_with_numpy(self, frontier: NDArray[np.int64], level: int) -> NDArray[np.int64]:
        """Return the next frontier. Making one move at a time ensures that no cell enters twice."""
        allowed = None if self.exits is None else self.exits.take(frontier)
        found = []
        for move, offset in enumerate(self.offsets):
            moving = frontier if allowed is None else frontier[(allowed >> move) & 1 == 1]
            neighbours = moving + offset
            neighbours = neighbours[self.distances.take(neighbours) == _UNREACHED]
            self.distances[neighbours] = level
            found.append(neighbours)
        return np.concatenate(found)

    def descend(self, goal: int) -> list[int]:
        """Return the padded indices of the path from the source to a reached cell."""
        exits = None if self.exits is None else self.exits.data
        return descend(self.distances.data, self.offsets, exits, goal)

    def step_back(self, cells: Indices) -> Indices:
        """Take the first step of `descend` from many cells. A source stays where it is."""
        previous = cells
        wanted = self.distances[cells] - 1
        allowed = -1 if self.exits is None else self.exits[cells]
        for move, offset in reversed(list(enumerate(self.offsets))):  # so the first match wins
            matches = (self.distances[cells + offset] == wanted) & ((allowed >> move) & 1 == 1)
            previous = np.where(matches, cells + offset, previous)
        return np.where(wanted < 0, cells, previous)


def search(query: Query) -> Found:
    """Spread from the start, then walk down the distances from the goal."""
    wave = query.grid.borrow(Wave)
    layout = wave.layout
    distances = wave.distances
    start = index_of(layout, query.start)
    goal = index_of(layout, query.goal)
    wave.begin([start])
    expanded = wave.spread(goal, query.budget)
    steps = int(distances[goal])
    path = layout.to_path(wave.descend(goal)) if query.trace and steps >= 0 else None

    # Each level gets at most one move's offset farther from the start, and no offset is larger
    # than `origin`. That bounds what the next search has to erase.
    radius = wave.level * layout.origin
    wave.written = distances[max(start - radius, 0) : start + radius + 1]
    query.grid.give_back(Wave, wave)
    return Found(steps, expanded, path, lambda: layout.view(distances)[0] >= 0)


def find_path(query: Query) -> Path | None:
    """Return the path if the query asks for one, on behalf of a strategy that only counts steps."""
    return search(query._replace(budget=UNLIMITED)).path if query.trace else None


def answer_stack(queries: Queries) -> bool:
    """Answer many queries at once, each on a copy of its grid, just as `search` would."""
    unfinished = queries.list_unfinished()
    for span in ranges(len(unfinished), _BATCH_CELLS // queries.grid.cells):
        _answer_together(queries, unfinished[span])
    return True


def _answer_together(queries: Queries, rows: Indices) -> None:
    """Search with one frontier. A grid's cells leave it soon after that grid's goal is reached."""
    table = queries.table[rows]
    wave = Wave(queries.grid, queries.grid.select(table["layer"])[0])
    layout = wave.layout
    bases = np.arange(len(rows)) * layout.size
    goals = bases + index_of(layout, table["goal"])
    wave.begin(bases + index_of(layout, table["start"]))
    while len(wave.frontier):
        wave.spread(until=wave.level + min(wave.level + 1, _MAX_LEVELS_PER_CHECK))
        frontier = np.asarray(wave.frontier, np.int64)
        wave.frontier = frontier[wave.distances[goals[frontier // layout.size]] < 0]
    steps = wave.distances[goals]
    queries.table["steps"][rows] = steps
    if queries.trace:
        # `search` would have expanded the cells that are nearer than the goal. As unsigned numbers,
        # walls and unreached cells are farther than any goal.
        goal_levels = np.where(steps < 0, wave.level + 1, steps).astype(np.uint32)
        nearer = wave.distances.view(np.uint32).reshape(len(rows), -1) < goal_levels[:, None]
        queries.table["expanded"][rows] += np.count_nonzero(nearer, axis=1)
        walk_back(queries, rows[steps >= 0], goals[steps >= 0], wave.step_back, wave.descend)


def fill(fields: Fields) -> None:
    """Spread from all the sources until the frontier is empty, or reaches the limit."""
    grid = fields.grid
    wave = Wave(grid, grid.select(fields.layers)[0])
    field, flat = np.divmod(fields.sources, grid.cells)
    wave.begin(field * wave.layout.size + index_of(wave.layout, flat))
    wave.spread(until=int(min(fields.limit, UNLIMITED)))
    np.maximum(wave.layout.view(wave.distances), NO_PATH, out=fields.out)
