"""Solving one maze."""

from typing import NamedTuple

from mazevec.errors import BudgetExceeded
from mazevec.model.arguments import as_count
from mazevec.model.items import UNLIMITED
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, endpoints_of, grid_of
from mazevec.model.solution import Path, Solution, make_solution
from mazevec.model.thin import ThinMaze
from mazevec.model.uniform import ONE
from mazevec.planning.engines import choose_engine, exceed, find_engine
from mazevec.planning.strategies import STRATEGIES


class Outcome(NamedTuple):
    """A solution, with the details of its search that only the commands show."""

    steps: int
    cost: float
    path: Path | None
    strategy: str
    expanded: int | None
    unit: str  # what `expanded` counts; "mixed" if kernels with different units took part
    reached: Mask | None

    def to_solution(self, source: str | None = None, index: int | None = None) -> Solution:
        """Return the public part."""
        steps, cost, path, strategy, expanded, _, _ = self
        return make_solution(steps, path, strategy, expanded, source, index, None, cost)


def solve(
    maze: Maze, *, strategy: str = "auto", path: bool = False, budget: int | None = None
) -> Solution:
    """Find the cheapest path from the maze's start to its goal. `steps` is -1 if there is none.

    Unless the maze's map has diagonals or costs, that is the path with the fewest steps.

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
    if type(maze) is not Maze or strategy != "auto" or budget is not None:
        return search(maze, strategy, path=path, budget=budget).to_solution()
    # The defaults need none of the checks in `search`, which would show on a small maze.
    start, goal = maze._endpoints
    grid = maze._grid
    steps, cost, cells, ran, expanded, _, _ = find_engine().solve(
        grid._base or grid, start, goal, "auto", bool(path), UNLIMITED, False
    )
    if grid.factor is not ONE:
        cost = grid.factor.scale(cost)
    return make_solution(steps, cells, ran, expanded, None, None, None, cost)


def search(
    maze: Maze,
    strategy: str,
    *,
    path: bool = False,
    budget: int | None = None,
    plain: bool = False,
    watch: bool = False,
) -> Outcome:
    """Solve a maze as `solve` does, and return more details.

    With `plain`, it avoids the core where it can. With `watch`, it returns the reached cells too.
    """
    if isinstance(maze, ThinMaze):
        found = search(maze.lattice, strategy, path=path, budget=budget, plain=plain, watch=watch)
        halved = None if found.path is None else found.path[::2] // 2
        return found._replace(steps=found.steps // 2, cost=found.cost / 2, path=halved)
    grid = grid_of(maze)
    start, goal = endpoints_of(maze)
    engine = choose_engine(strategy, grid.rules, plain)
    if budget is None:
        budget = STRATEGIES[strategy]._budget
    else:
        budget = min(as_count(budget, "budget"), UNLIMITED)
    try:
        steps, cost, *rest = engine.solve(
            grid.base, start, goal, strategy, bool(path), budget, watch
        )
    except BudgetExceeded:
        raise exceed(strategy, budget) from None
    return Outcome._make((steps, grid.factor.scale(cost), *rest))
