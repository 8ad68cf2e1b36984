"""The work that the SciPy engine gives its kernels, with room for their answers.

All in it has been checked: every end and source is the place of an open cell.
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

# What `steps` may hold in place of a count, beside `NO_PATH`.
UNFINISHED = -2  # nobody has tried yet, or a kernel gave up and left it to the next
OVER_BUDGET = -3

QUERY = np.dtype(
    [
        ("layer", np.int64),  # which grid of a stack; 0 for a lone grid
        ("start", np.int64),
        ("goal", np.int64),
        ("steps", np.int64),
        ("expanded", np.int64),  # the work of all the kernels that tried
        ("path_at", np.int64),  # where its cells begin among those that were stored
        ("cost", np.float64),  # read only where there is a way and moves differ in cost
    ],
    align=True,
)


class Queries:
    """A table of searches on one grid or stack. One search is a table of one row.

    A kernel answers the rows that are `UNFINISHED`, whose ends always differ.

    Attributes:
        table: One `QUERY` record a search.
        trace: Whether paths are wanted.
        budget: A search stops soon after its `expanded` passes this, and is `OVER_BUDGET`.
        may_give_up: Whether another kernel comes next, and takes what suits this one badly.
        watch: Whether the kernel should set `reached`, for a picture of the last search.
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
        self.grid, self.table, self.trace, self.budget = grid, table, trace, budget
        self.watch, self.may_give_up, self.stored = watch, False, 0
        self.reached: Mask | None = None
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
        """Make the table, and settle what needs no search: equal ends, and the `blocked` rows."""
        table = np.zeros(len(starts), QUERY)
        table["layer"], table["start"], table["goal"] = layers, starts, goals
        table["steps"] = np.where(blocked, NO_PATH, np.where(starts == goals, 0, UNFINISHED))
        queries = cls(grid, table, trace)
        if trace and len(standing := (table["steps"] == 0).nonzero()[0]):
            table["path_at"][standing] = np.arange(len(standing))
            cells = np.unravel_index(table["start"][standing], grid.shape)
            queries.store(np.stack(cells, 1, dtype=np.int32))
        return queries

    def waiting(self) -> Indices:
        """Return the rows that are `UNFINISHED`."""
        return np.flatnonzero(self.table["steps"] == UNFINISHED)

    def store(self, cells: Path) -> None:
        """Keep the cells of one or more paths, and no others. They begin at what `stored` was."""
        self._pieces.append(cells)
        self.stored += len(cells)

    def cells(self) -> Path:
        """Return all that was stored. A row's path is the `steps + 1` cells from its `path_at`."""
        if len(self._pieces) != 1:
            none = np.empty((0, len(self.grid.shape)), np.int32)
            self._pieces = [np.concatenate([none, *self._pieces])]
        return self._pieces[0]

    def costs(self) -> NDArray[np.float64]:
        """Return each row's cost, with inf where there is no way."""
        steps = self.table["steps"]
        return np.where(steps < 0, np.inf, steps if self.grid.rules.unit else self.table["cost"])


class Fields(NamedTuple):
    """The fields of `Engine.fill`, from any number of sources each."""

    grid: Grid
    layers: Indices  # for each field, its grid in the stack; 0 for a lone grid
    sources: Indices  # sorted positions in the flattened `out`
    out: NDArray[Any]  # (len(layers), *grid.shape)
    limit: float = math.inf
    backward: bool = False


# A kernel writes its answers into the table, and says whether it finished. What it prepares from
# the walls it gets with `Grid.prepare` or `Grid.borrow`.
Kernel: TypeAlias = Callable[[Queries], bool]


class Query(NamedTuple):
    """One row of `Queries`, on a lone grid. The ends are places."""

    grid: Grid
    start: int
    goal: int
    trace: bool
    budget: int
    may_give_up: bool


class Found(NamedTuple):
    """The result of one search."""

    steps: int
    expanded: int
    path: Path | None
    reached: Callable[[], Mask]
    cost: float = 0


def one_by_one(search: Callable[[Query], Found]) -> Kernel:
    """Return the kernel that calls `search` for each query."""

    def answer(queries: Queries) -> bool:
        table, finished = queries.table, True
        for row, (layer, start, goal, steps, spent, *_) in enumerate(table.tolist()):
            if steps != UNFINISHED:
                continue
            grid, budget = queries.grid.cut(layer), queries.budget - spent
            found = search(Query(grid, start, goal, queries.trace, budget, queries.may_give_up))
            steps = OVER_BUDGET if found.expanded > budget else found.steps
            spent += found.expanded
            table[row] = layer, start, goal, steps, spent, queries.stored, found.cost
            finished &= steps != UNFINISHED
            if found.path is not None:
                queries.store(found.path)
            if queries.watch:
                queries.reached = found.reached()
        return finished

    return answer
