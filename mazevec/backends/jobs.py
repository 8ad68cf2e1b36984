"""The work that the SciPy engine gives its kernels, with room for their answers.

Everything here has been checked: each endpoint and source is the flat index of an open cell.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH, UNLIMITED
from mazevec.model.masks import Mask
from mazevec.model.solution import Path

# Besides a count or `NO_PATH`, `steps` may hold one of these.
UNFINISHED = -2  # no kernel has tried yet, or one gave up and left the query to the next
OVER_BUDGET = -3

QUERY = np.dtype(
    [
        ("layer", np.int64),  # which grid of a stack; 0 for a single grid
        ("start", np.int64),
        ("goal", np.int64),
        ("steps", np.int64),
        ("expanded", np.int64),  # the work of all the kernels that tried
        ("path_at", np.int64),  # where its path begins among the stored cells
        ("cost", np.float64),  # only meaningful if there is a path, and moves differ in cost
    ],
    align=True,
)


class Queries:
    """A table of searches on one grid or stack. A single search is a table of one row.

    A kernel answers the rows that are `UNFINISHED`. Their start and goal always differ.

    Attributes:
        table: A `QUERY` record for each search.
        trace: Whether paths are wanted.
        budget: A search stops soon after its `expanded` passes this, and is `OVER_BUDGET`.
        may_give_up: Whether another kernel follows, so that this one may leave unsuitable queries.
        watch: Whether the kernel should set `reached`.
        reached: The cells that the last search reached, for drawing it.
        stored: The number of path cells that have been stored so far.
    """

    __slots__ = (
        "_pieces",
        "budget",
        "grid",
        "may_give_up",
        "reached",
        "stored",
        "table",
        "trace",
        "watch",
    )

    def __init__(
        self,
        grid: Grid,
        table: NDArray[Any],
        trace: bool = False,
        budget: int = UNLIMITED,
        watch: bool = False,
    ) -> None:
        self.grid = grid
        self.table = table
        self.trace = trace
        self.budget = budget
        self.watch = watch
        self.may_give_up = False
        self.reached: Mask | None = None
        self.stored = 0
        self._pieces: list[Path] = []

    @classmethod
    def between(
        cls,
        grid: Grid,
        layers: Indices,
        starts: Indices,
        goals: Indices,
        blocked: Mask,
        trace: bool = False,
    ) -> Self:
        """Make the table, and answer the rows that need no search.

        Those are the `blocked` rows, which have an endpoint on a wall, and the rows whose start is
        their goal.
        """
        table = np.zeros(len(starts), QUERY)
        table["layer"] = layers
        table["start"] = starts
        table["goal"] = goals
        table["steps"] = np.where(blocked, NO_PATH, np.where(starts == goals, 0, UNFINISHED))
        queries = cls(grid, table, trace)
        if trace:
            at_goal = np.flatnonzero(table["steps"] == 0)
            if len(at_goal):
                table["path_at"][at_goal] = np.arange(len(at_goal))
                cells = np.unravel_index(table["start"][at_goal], grid.shape)
                queries.store(np.stack(cells, 1, dtype=np.int32))
        return queries

    def list_unfinished(self) -> Indices:
        """Return the numbers of the rows that are `UNFINISHED`."""
        return np.flatnonzero(self.table["steps"] == UNFINISHED)

    def store(self, cells: Path) -> None:
        """Append the cells of one or more paths. Every stored cell must belong to some row."""
        self._pieces.append(cells)
        self.stored += len(cells)

    def cells(self) -> Path:
        """Return all the stored cells. A row's path is the `steps + 1` cells from its `path_at`."""
        if len(self._pieces) != 1:
            empty = np.empty((0, len(self.grid.shape)), np.int32)
            self._pieces = [np.concatenate([empty, *self._pieces])]
        return self._pieces[0]

    def costs(self) -> NDArray[np.float64]:
        """Return each row's cost, with inf where there is no path."""
        steps = self.table["steps"]
        return np.where(steps < 0, np.inf, steps if self.grid.rules.unit else self.table["cost"])


class Fields(NamedTuple):
    """The fields of `Engine.fill`. Each may have any number of sources."""

    grid: Grid
    layers: Indices  # for each field, its grid in the stack; 0 for a single grid
    sources: Indices  # sorted positions in the flattened `out`
    out: NDArray[Any]  # (len(layers), *grid.shape)
    limit: float = math.inf
    backward: bool = False


# A kernel writes its answers into the table, and returns whether it finished every row. It gets
# its precomputed tables from `Grid.prepare`, and its scratch space from `Grid.borrow`.
Kernel: TypeAlias = Callable[[Queries], bool]


class Query(NamedTuple):
    """One row of `Queries`, on a single grid. The endpoints are flat indices."""

    grid: Grid
    start: int
    goal: int
    trace: bool
    budget: int
    may_give_up: bool
    log: list[int] | None = None  # a textbook search appends the padded index of each expansion


class Found(NamedTuple):
    """The result of one search."""

    steps: int
    expanded: int
    path: Path | None
    reached: Callable[[], Mask]  # a function, because the mask is seldom wanted
    cost: float = 0


def one_by_one(search: Callable[[Query], Found]) -> Kernel:
    """Return the kernel that calls `search` for each query."""

    def answer(queries: Queries) -> bool:
        table = queries.table
        finished = True
        for row, (layer, start, goal, steps, expanded, *_) in enumerate(table.tolist()):
            if steps != UNFINISHED:
                continue
            grid = queries.grid.cut(layer)
            budget = queries.budget - expanded
            found = search(Query(grid, start, goal, queries.trace, budget, queries.may_give_up))
            steps = OVER_BUDGET if found.expanded > budget else found.steps
            expanded += found.expanded
            table[row] = (layer, start, goal, steps, expanded, queries.stored, found.cost)
            if steps == UNFINISHED:
                finished = False
            if found.path is not None:
                queries.store(found.path)
            if queries.watch:
                queries.reached = found.reached()
        return finished

    return answer
