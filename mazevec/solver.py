"""Solving one maze."""

from mazevec.errors import BudgetExceeded, MazeError
from mazevec.model.arguments import as_count
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution
from mazevec.strategies import STRATEGIES, find_strategy
from mazevec.strategies.contract import UNLIMITED, Outcome, Query, Scratch


def solve(
    maze: Maze, *, strategy: str = "auto", path: bool = False, budget: int | None = None
) -> Solution:
    """Find the fewest steps from the maze's start to its goal, or -1 if there is no way.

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
    return to_solution(search(maze, strategy, path=path, budget=budget))


def search(
    maze: Maze,
    strategy: str,
    *,
    path: bool = False,
    budget: int | None = None,
    compile: bool = True,
    scratch: Scratch | None = None,
) -> Outcome:
    """Run a strategy and hold it to its budget. `Query` explains `compile` and `scratch`."""
    check_maze(maze)
    chosen = find_strategy(strategy)
    limit = chosen._budget if budget is None else min(as_count(budget, "budget"), UNLIMITED)
    if maze.start == maze.goal:
        return Outcome.standing(grid_of(maze), maze.start, path)._replace(strategy=strategy)
    scratch = {} if scratch is None else scratch
    outcome = chosen._search(
        Query(grid_of(maze), maze.start, maze.goal, path, limit, compile, scratch)
    )
    if outcome.expanded > limit:
        raise BudgetExceeded(
            f"{strategy} used up its budget of {limit:,} {STRATEGIES[strategy].expanded_unit} "
            "without an answer; raise the budget or choose another strategy"
        )
    return outcome if outcome.strategy else outcome._replace(strategy=strategy)


def to_solution(outcome: Outcome, source: str | None = None, index: int | None = None) -> Solution:
    """Keep the part of an outcome that users see, and let go of the search's memory."""
    return Solution(
        outcome.steps,
        path=outcome.path,
        strategy=outcome.strategy,
        expanded=outcome.expanded,
        source=source,
        index=index,
    )


def check_maze(maze: object) -> None:
    """Raise unless `maze` is a `Maze`."""
    if not isinstance(maze, Maze):
        raise MazeError(
            f"expected a Maze, not {type(maze).__name__}; "
            "make one with Maze(walls, start, goal), read(file) or parse(text)"
        )
