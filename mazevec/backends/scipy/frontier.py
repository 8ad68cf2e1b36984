"""Breadth-first search with a NumPy array of indices as the frontier.

The grids of a stack lie one after another with padding between, so they can share one frontier.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.exits import NO_WORDS, find_exits, get_offsets, needs_words
from mazevec.backends.jobs import Fields, Found, Queries, Query
from mazevec.backends.layout import index_of, make_layout
from mazevec.backends.paths import descend
from mazevec.backends.scipy.walks import find_nearest, walk_back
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
    """A breadth-first search in progress, on a single grid or on some layers of a stack.

    A `backward` one follows each move in reverse.
    """

    def __init__(self, grid: Grid, layers: Indices | None = None, backward: bool = False) -> None:
        walls = grid.unpack() if layers is None else grid.select(layers)[0]
        layers = np.zeros(1, np.int64) if layers is None else layers
        self.layout = make_layout(grid.shape)
        blank = np.subtract(_UNREACHED, walls, dtype=np.int32)  # which is `_WALL` on walls
        self.distances = self.layout.pad(blank, _WALL)
        self.offsets = get_offsets(grid)
        self.exits = NO_WORDS
        if needs_words(grid.rules):
            self.exits = find_exits(grid, layers, self.distances != _WALL, backward)
        # The exits of the opposite direction. On a directed grid, `find_entries` makes them.
        self.entries = NO_WORDS if grid.rules.directed else self.exits
        self._layers = layers
        self._backward = backward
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
        exits = self.exits.data if len(self.exits) else None
        allowed = self.offsets.allowed
        steps = self.offsets.steps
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
                for _, offset in steps if exits is None else allowed[exits[cell]]:
                    neighbour = cell + offset
                    if cells[neighbour] == -1:  # `_UNREACHED`, without the time of a look-up
                        cells[neighbour] = level
                        frontier.append(neighbour)
        self.frontier = frontier
        self.level = level
        return expanded

    def _expand_with_numpy(self, frontier: NDArray[np.int64], level: int) -> NDArray[np.int64]:
        """Return the next frontier. Making one move at a time ensures that no cell enters twice."""
        allowed = self.exits.take(frontier) if len(self.exits) else None
        found = []
        for move, offset in self.offsets.steps:
            if allowed is None:
                neighbours = frontier + offset
            else:
                moving = frontier[(allowed >> move) & 1 == 1]
                neighbours = self.offsets.follow(self.exits, moving, move)
            neighbours = neighbours[self.distances.take(neighbours) == _UNREACHED]
            self.distances[neighbours] = level
            found.append(neighbours)
        return np.concatenate(found)

    def find_entries(self, grid: Grid) -> None:
        """Get ready for `descend` and `step_back`. The grid is the one that this was made for."""
        if grid.rules.directed and not len(self.entries):
            free = self.distances != _WALL
            self.entries = find_exits(grid, self._layers, free, not self._backward)

    def descend(self, goal: int) -> list[int]:
        """Return the padded indices of the path from a source to a reached cell."""
        return descend(self.distances.data, self.offsets, self.entries.data, goal)

    def step_back(self, cells: Indices) -> Indices:
        """Take the first step of `descend` from many cells. A source stays where it is."""
        previous = cells
        wanted = self.distances[cells] - 1
        allowed = self.entries[cells] if len(self.entries) else -1
        for move, _ in reversed(self.offsets.steps):  # so that the first match wins
            neighbours = self.offsets.follow(self.entries, cells, move)
            matches = (self.distances[neighbours] == wanted) & ((allowed >> move) & 1 == 1)
            previous = np.where(matches, neighbours, previous)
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
    path = None
    if query.trace and steps >= 0:
        wave.find_entries(query.grid)
        path = layout.to_path(wave.descend(goal))

    # Each level gets at most one move's offset farther from the start, and no offset is larger
    # than `origin`, except across a seam. That bounds what the next search has to erase.
    radius = layout.size if query.grid.wrap else wave.level * layout.origin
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
    wave = Wave(queries.grid, table["layer"])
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
        wave.find_entries(queries.grid)
        walk_back(queries, rows[steps >= 0], goals[steps >= 0], wave.step_back, wave.descend)


def answer_sets(queries: Queries, rows: Indices, starts: Mask, goals: Mask) -> None:
    """Answer some rows with one frontier, given a grid of starts and one of goals for each."""
    wave = Wave(queries.grid, queries.table["layer"][rows])
    layout = wave.layout
    all_goals = np.flatnonzero(layout.pad(goals, False))
    reached = all_goals[:0]
    wave.begin(np.flatnonzero(layout.pad(starts, False)))
    while len(wave.frontier):
        # A check reads every goal, so it is made only when the number of levels has doubled.
        wave.spread(until=2 * wave.level + 1)
        reached = all_goals[wave.distances[all_goals] >= 0]
        is_active = np.ones(len(rows), np.bool_)
        is_active[reached // layout.size] = False
        frontier = np.asarray(wave.frontier, np.int64)
        wave.frontier = frontier[is_active[frontier // layout.size]]
    positions, nearest = find_nearest(layout, reached, wave.distances)
    queries.table["steps"][rows[positions]] = wave.distances[nearest]
    if queries.trace:
        wave.find_entries(queries.grid)
        walk_back(queries, rows[positions], nearest, wave.step_back, wave.descend)


def fill(fields: Fields) -> None:
    """Spread from all the sources until the frontier is empty, or reaches the limit."""
    grid = fields.grid
    wave = Wave(grid, fields.layers, fields.backward)
    field, flat = np.divmod(fields.sources, grid.cells)
    wave.begin(field * wave.layout.size + index_of(wave.layout, flat))
    wave.spread(until=int(min(fields.limit, UNLIMITED)))
    np.maximum(wave.layout.view(wave.distances), NO_PATH, out=fields.out)
