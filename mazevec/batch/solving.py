"""Solving the items of a batch: a maze, or a range of a stack or a scenario."""

from collections.abc import Iterator

import numpy as np

from mazevec.api.solving import search
from mazevec.api.steps import answer
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.model.ends import OUTSIDE, Indices, is_on_wall, to_places
from mazevec.model.grid import Grid
from mazevec.model.jobs import Queries
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution


def solve_item(
    item: Maze | MazeError, source: str, index: int, strategy: str, path: bool, budget: int | None
) -> Solution:
    """Return an item's solution, which holds its error if it has one."""
    if isinstance(item, Maze):
        try:
            return search(item, strategy, path=path, budget=budget).to_solution(source, index)
        except (MazeError, BudgetExceeded) as error:
            return Solution(None, source=source, index=index, error=str(error))
    return Solution(None, source=source, index=index, error=str(item))


def goes_in_bulk(strategy: str, path: bool, budget: int | None) -> bool:
    """Say whether `solve_bulk` can serve a run."""
    return strategy == "auto" and not path and budget is None


def solve_bulk(grid: Grid, ends: Indices, source: str, first: int) -> Iterator[Solution | None]:
    """Yield the solution for each row of `ends`, or None where an end is not on open ground.

    A row is a start and then a goal, on the lone grid or on the stack's layer of that number.
    """
    layers = 0 if grid.layers is None else np.arange(len(ends))
    starts, goals = (to_places(cells, grid.shape) for cells in np.hsplit(ends, 2))
    bad = (starts == OUTSIDE) | (goals == OUTSIDE)
    bad |= is_on_wall(grid, layers, starts) | is_on_wall(grid, layers, goals)
    queries = Queries.between(grid, layers, starts, goals, bad)
    answer(queries, "auto", 1)
    rows = zip(bad.tolist(), queries.table["steps"].tolist(), queries.costs().tolist(), strict=True)
    for index, (is_bad, steps, cost) in enumerate(rows, first):
        found = Solution(steps, strategy="auto", source=source, index=index, cost=cost)
        yield None if is_bad else found
