"""The work that a back end is given, with room for its answers: queries, or fields.

All in them has been checked: every end and source is the place of an open cell.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mazevec.model.ends import Indices
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.solution import Path

# What `steps` holds in place of a count.
NO_WAY = -1
UNFINISHED = -2  # nobody has tried yet, or a kernel gave up and left it to the next
OVER_BUDGET = -3

UNLIMITED = 1 << 62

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
        may_sketch: Whether a kernel may store a path in a shorter form, which only the compiled
            line-up can read.
        sketched: Where each piece begins that is in that form.
        watch: Whether the kernel should set `reached`, for a picture of the last search.
    """

    __slots__ = (
        "_pieces",
        "budget",
        "grid",
        "may_give_up",
        "may_sketch",
        "reached",
        "sketched",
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
        self.may_sketch = False
        self.sketched: tuple[int, ...] = ()
        self.reached: Mask | None = None
        self._pieces: list[Path] = []

    @classmethod
    def between(
        cls,
        grid: Grid,
        layers: Indices | int,
        starts: Indices,
        goals: Indices,
        blocked: Mask,
        trace: bool = False,
    ) -> Self:
        """Make the table, and settle what needs no search: equal ends, and the `blocked` rows."""
        table = np.zeros(len(starts), QUERY)
        table["layer"], table["start"], table["goal"] = layers, starts, goals
        table["steps"] = np.where(blocked, NO_WAY, np.where(starts == goals, 0, UNFINISHED))
        queries = cls(grid, table, trace)
        if trace and len(standing := (table["steps"] == 0).nonzero()[0]):
            table["path_at"][standing] = np.arange(len(standing))
            cells = np.unravel_index(table["start"][standing], grid.shape)
            queries.store(np.stack(cells, 1, dtype=np.int32))
        return queries

    def waiting(self) -> Indices:
        """Return the rows that are `UNFINISHED`."""
        return np.flatnonzero(self.table["steps"] == UNFINISHED)

    def store(self, cells: Path, sketched: bool = False) -> None:
        """Keep the cells of one or more paths, and no others. They begin at what `stored` was."""
        self._pieces.append(cells)
        self.sketched += (self.stored,) * sketched
        self.stored += len(cells)

    def count_cells(self) -> int:
        """Return the cells in all the paths."""
        return int(self.table["steps"].sum()) + len(self.table) if self.sketched else self.stored

    def cells(self) -> Path:
        """Return all that was stored. A row's path is the `steps + 1` cells from its `path_at`."""
        if len(self._pieces) != 1:
            none = np.empty((0, len(self.grid.shape)), np.int32)
            self._pieces = [np.concatenate([none, *self._pieces])]
        return self._pieces[0]

    def pieces(self) -> list[Path]:
        """Return all that was stored, without joining it. No path spans two pieces."""
        return self._pieces

    def costs(self) -> NDArray[np.float64]:
        """Return each row's cost, with inf where there is no way."""
        steps = self.table["steps"]
        return np.where(steps < 0, np.inf, steps if self.grid.rules.unit else self.table["cost"])


class Pairing(NamedTuple):
    """The job of filling a table of K queries, as `Queries.between` does, from cells."""

    queries: Queries
    layers: Indices  # (K,)
    starts: Indices  # (K, ndim), or (1, ndim) for a cell that serves every query
    goals: Indices


class Fields:
    """Distances to every cell, from one or more sources a field.

    Where every move costs 1 they are int32 steps, with -1 on walls and unreached cells. Otherwise
    they are float64 costs, with inf there.

    Attributes:
        layers: For each field, its grid in the stack; 0 for a lone grid.
        sources: Sorted positions in the flattened `out`.
        out: The fields, of shape (len(layers), *grid.shape). If None, the kernel makes it.
        limit: Cells farther than this are left unreached.
        backward: Whether the costs are those of the ways to the sources. It is set only where
            that differs: a move then pays for the cell that the wave leaves.
        may_give_up: Whether another kernel comes next, and would start all the fields again.
    """

    __slots__ = ("backward", "grid", "layers", "limit", "may_give_up", "out", "sources")

    def __init__(
        self, grid: Grid, layers: Indices, sources: Indices, out: NDArray[Any] | None = None
    ) -> None:
        self.grid, self.layers, self.sources, self.out = grid, layers, sources, out
        self.limit, self.backward, self.may_give_up = math.inf, False, False

    def room(self) -> NDArray[Any]:
        """Return `out`, making it if need be."""
        if self.out is None:
            dtype: DTypeLike = np.int32 if self.grid.rules.unit else np.float64
            self.out = np.empty((len(self.layers), *self.grid.shape), dtype)
        return self.out
