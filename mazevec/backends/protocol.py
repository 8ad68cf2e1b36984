"""What a back end offers, and how a search of one maze becomes a kernel."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

from mazevec.model.grid import Grid
from mazevec.model.jobs import OVER_BUDGET, UNFINISHED, Queries
from mazevec.model.masks import Mask
from mazevec.model.solution import Path

# A kernel takes a job from `model.jobs`, writes its answers into it, and says whether it finished.
# What it prepares from the walls it gets with `Grid.prepare` or `Grid.borrow`.
Kernel: TypeAlias = Callable[[Any], bool]


class Backend(Protocol):
    """A package in this folder. Importing it must cost next to nothing."""

    COMPILED: bool  # its kernels are machine code, and run without the GIL

    def is_installed(self) -> bool:
        """Say whether what it needs is there, without paying to import it."""

    def load(self) -> Mapping[str, Kernel]:
        """Import its kernels and return them by name; none, if it cannot run here."""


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
