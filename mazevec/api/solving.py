"""Solving one maze."""

import math
from typing import NamedTuple

import numpy as np

from mazevec.errors import BudgetExceeded
from mazevec.model.arguments import as_count
from mazevec.model.grid import Grid
from mazevec.model.jobs import OVER_BUDGET, QUERY, UNFINISHED, UNLIMITED, Queries
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, grid_of, places_of
from mazevec.model.solution import Path, Solution, make_solution
from mazevec.model.thin import ThinMaze
from mazevec.planning.plan import plan_one_search
from mazevec.planning.strategies import KERNEL_STRATEGIES, STRATEGIES, find_strategy


class Outcome(NamedTuple):
    """A solution, and what only the commands want to know of its search."""

    steps: int
    cost: float
    path: Path | None
    strategy: str
    expanded: int
    compiled: bool
    reached: Mask | None

    def to_solution(self, source: str | None = None, index: int | None = None) -> Solution:
        """Return the part that users see."""
        steps, cost, path, strategy, expanded, _, _ = self
        return make_solution(steps, path, strategy, expanded, source, index, None, cost)


def solve(
    maze: Maze, *, strategy: str = "auto", path: bool = False, budget: int | None = None
) -> Solution:
    """Find the cheapest way from the maze's start to its goal. Its `steps` are -1 if there is none.

    Unless the maze's map has diagonals or costs, that is the way of fewest steps.

    Args:
        maze: The maze to solve.
        strategy: A name in `STRATEGIES`.
        path: Whether to return the cells and moves too.
        budget: The most work to do, in the strategy's `expanded_unit`.

    Raises:
        BudgetExceeded: The search needs more than `budget`.

    >>> found = solve(Maze([[0, 1, 0], [0, 0, 0]], goal=(0, 2)), path=True)
    >>> found.steps, found.moves
    (4, 'DRRU')
    """
    if type(maze) is not Maze:
        return search(maze, strategy, path=path, budget=budget).to_solution()
    found = search_between(maze._grid, maze._places, strategy, bool(path), budget)
    steps, cost, cells, ran, expanded, _, _ = found
    return make_solution(steps, cells, ran, expanded, None, None, None, cost)


def search(
    maze: Maze,
    strategy: str,
    *,
    path: bool = False,
    budget: int | None = None,
    compile: bool = True,
    one_off: bool = False,
    watch: bool = False,
) -> Outcome:
    """Do `solve`. See `plan_search` for `compile`, `Task` for `one_off`, `Queries` for `watch`."""
    if isinstance(maze, ThinMaze):
        how = {"path": path, "compile": compile, "one_off": one_off, "watch": watch}
        found = search(maze.lattice, strategy, budget=budget, **how)
        halved = None if found.path is None else found.path[::2] // 2
        return found._replace(steps=found.steps // 2, cost=found.cost / 2, path=halved)
    grid, places = grid_of(maze), places_of(maze)
    return Outcome(
        *search_between(grid, places, strategy, bool(path), budget, compile, one_off, watch)
    )


def search_between(
    grid: Grid,
    places: tuple[int, int],
    strategy: str,
    path: bool = False,
    budget: int | None = None,
    compile: bool = True,
    one_off: bool = False,
    watch: bool = False,
) -> tuple[int, float, Path | None, str, int, bool, Mask | None]:
    """Do `search` from one open place to another, and return the fields of its `Outcome`.

    On a small grid, each function that is called and each object that is made shows in its time.
    """
    start, goal = places
    if not isinstance(strategy, str):
        find_strategy(strategy)
    plan = plan_one_search(strategy, grid.rules, grid.shape, path, one_off, compile)
    limit = plan.budget if budget is None else min(as_count(budget, "budget"), UNLIMITED)
    if start == goal:
        cells = np.array([np.unravel_index(start, grid.shape)], np.int32) if path else None
        reached = np.arange(grid.cells).reshape(grid.shape) == start if watch else None
        return 0, 0.0, cells, strategy, 0, False, reached

    if (direct := plan.direct) and not watch:
        expanded, reached, compiled = 0, None, True
        for answer_one, ran in direct:  # noqa: B007 (the last one is wanted)
            steps, expanded, cells = answer_one(grid, start, goal, expanded, limit)
            if steps != UNFINISHED:
                break
        cost = float(steps)
    else:
        table = np.empty(1, QUERY)
        table[0] = 0, start, goal, UNFINISHED, 0, 0, 0.0
        offer = plan.run(queries := Queries(grid, table, path, limit, watch))
        _, _, _, steps, expanded, _, cost = table.item()
        cost = float(steps) if grid.rules.unit else cost
        cells, reached = queries.cells() if path else None, queries.reached
        ran, compiled = KERNEL_STRATEGIES.get(offer.name, strategy), offer.compiled
    if steps < 0:
        if steps == OVER_BUDGET:
            raise exceed(strategy, limit)
        cost, cells = math.inf, None
    return steps, cost, cells if path else None, ran, expanded, compiled, reached


def exceed(strategy: str, budget: int) -> BudgetExceeded:
    """Return the error of a search that is `OVER_BUDGET`."""
    return BudgetExceeded(
        f"{strategy} used up its budget of {budget:,} {STRATEGIES[strategy].expanded_unit} "
        "without an answer; raise the budget or choose another strategy"
    )
