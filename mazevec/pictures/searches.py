"""Running one search, built in or a user's, for a picture of it."""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.api.fields import cost_field
from mazevec.api.solving import search
from mazevec.api.verdict import as_cells, find_problem
from mazevec.comparison.entrants import Answer, Entrant, Lineup, make_entrants
from mazevec.comparison.judging import fill_in, find_truth, judge
from mazevec.errors import MazeError
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Path


class Trace(NamedTuple):
    """What a still picture shows of a search."""

    path: Path | None
    reached: Mask | None  # None colours every cell that has a path from the start


def check_flat(shape: tuple[int, ...]) -> None:
    if len(shape) != 2:
        raise MazeError("a picture has two dimensions, but this is a volume; try solve --path")


def measure_distances(maze: Maze) -> NDArray[np.float64]:
    """Return the cost from the start to each cell, with -1 where there is no path."""
    costs = cost_field(maze.map, maze.start)
    costs[costs == np.inf] = -1
    return costs


def find_searches(strategies: Lineup, budget: int | None) -> list[Entrant]:
    """Resolve strategies as `compare` does."""
    entrants = make_entrants(strategies, compile=True, budget=budget)
    if budget is not None and not all(entrant.strategy for entrant in entrants):
        raise MazeError("a budget is for built-in strategies, not a search of your own")
    return entrants


def find_one_search(strategy: Lineup, budget: int | None) -> Entrant:
    entrants = find_searches(strategy, budget)
    if len(entrants) > 1:
        names = ", ".join(entrant.name for entrant in entrants)
        raise MazeError(
            f"expected one search, but there are {len(entrants)}: {names}; "
            "an animation shows several"
        )
    return entrants[0]


def trace_search(
    maze: Maze, entrant: Entrant, budget: int | None, log: list[int] | None = None
) -> Trace:
    """Run a search. Raise for an invalid path, and warn about any other wrong answer.

    A `Search.astar` appends to `log` the padded index of each cell that it expands.
    """
    if entrant.strategy:
        outcome = search(maze, entrant.strategy, path=True, budget=budget, watch=True)
        return Trace(outcome.path, outcome.reached)
    name = entrant.name
    if reason := entrant.why_unsupported(grid_of(maze)):
        raise MazeError(f"{name}: {reason}")
    try:
        answer, reached = _run(entrant, maze, log)
        answer = fill_in(maze, answer)
        cells = as_cells(maze, answer.path)
    except (Exception, SystemExit) as error:
        raise MazeError(f"{name} failed: {type(error).__name__}: {error}") from error
    if len(cells) and (problem := find_problem(maze, cells)):
        raise MazeError(f"{name} is wrong: {problem}")
    if not len(cells) and answer.steps not in (None, -1):
        raise MazeError(f"{name} gave steps but no path, so there is nothing to draw")
    ruling = judge(maze, answer, find_truth(maze).cost, entrant.find_bound(grid_of(maze).rules))
    if ruling.status == "wrong":
        warnings.warn(f"{name} is wrong: {ruling.note}", stacklevel=2)
    return Trace(cells.astype(np.int32) if len(cells) else None, reached)


def _run(entrant: Entrant, maze: Maze, log: list[int] | None) -> tuple[Answer, Mask | None]:
    prepared = [entrant.prepare(maze.map)] if entrant.prepare else []
    if entrant.astar is None:
        return entrant.run(maze, prepared[0] if prepared else None, True), None
    found, reached = entrant.astar.watch(maze, *prepared, log=log)
    return Answer(found.steps, found.path, found.cost), reached()
