"""Checking a strategy's answer against the optimum, and the optimum against a scenario's."""

import math
import numbers
from typing import NamedTuple

import numpy as np

from mazevec.api.fields import cost_field, distance_field
from mazevec.api.verdict import as_cells, find_problem, is_same_cost, measure_cost
from mazevec.comparison.entrants import Answer
from mazevec.comparison.row import Status
from mazevec.comparison.waypoints import fill_runs
from mazevec.errors import MazeError
from mazevec.model.map import map_on
from mazevec.model.maze import Maze, grid_of

# The relative error allowed in a cost that a search reports. With a path, the cost is only a
# cross-check, so single precision is enough. With no path, it is all that there is to judge.
_ROUNDING_WITH_PATH = 1e-4
_ROUNDING = 1e-9


class Truth(NamedTuple):
    """The right answer, and how much work a plain search needs to find it."""

    cost: float  # inf for no path
    reach: float  # the cost to the goal; with no path, to the farthest cell
    nearer: int  # the number of cells within that reach


class Ruling(NamedTuple):
    """The judgement on an answer. With no path the steps are -1 and the cost is inf."""

    status: Status
    steps: int | None = None
    cost: float | None = None
    note: str | None = None


def find_truth(maze: Maze) -> Truth:
    """Find the optimum from a full field, so that it depends on no entrant's stopping rule."""
    grid = grid_of(maze).afresh()
    compute_field = distance_field if grid.rules.unit else cost_field
    field = compute_field(map_on(grid), maze.start)
    reached = (field >= 0) & (field < np.inf)
    cost = float(field[maze.goal]) if reached[maze.goal] else math.inf
    reach = min(cost, float(field.max(where=reached, initial=0)))
    return Truth(cost, reach, int(np.count_nonzero(reached & (field <= reach))))


def agrees_with_published(least: float, published: float) -> bool:
    """Scenarios round to six digits or more, or to two decimals. They give 0 for no path."""
    if least == math.inf:
        return published == 0
    rounding = 0.005 if published == round(published, 2) else 0
    return math.isclose(least, published, rel_tol=1e-5, abs_tol=rounding)


def fill_in(maze: Maze, answer: Answer) -> Answer:
    """Return a user's answer with every cell of its path, which may list only turning points.

    Its steps may count the moves or the runs. As in the Grid-based Path Planning Competition, the
    path from a cell to itself may be empty.
    """
    if answer.path is None:
        return answer
    try:
        points = as_cells(maze, answer.path)
    except MazeError:
        return answer  # `judge` says what is wrong with it
    if not len(points) and maze.start == maze.goal:
        return answer._replace(path=[maze.start])
    is_moves = isinstance(answer.path, str | list) and all(isinstance(m, str) for m in answer.path)
    cells = points if is_moves else fill_runs(grid_of(maze), points)  # a letter is never a run
    runs = len(points) - 1
    counts_runs = isinstance(answer.steps, numbers.Integral) and int(answer.steps) == runs
    if len(cells) > len(points) and counts_runs:
        cost = None if answer.cost == runs else answer.cost  # the default cost is the steps
        return answer._replace(path=cells, steps=None, cost=cost)
    return answer._replace(path=cells)


def judge(maze: Maze, answer: Answer, least: float, bound: float) -> Ruling:
    """Judge an answer from a search that promises a cost of at most `bound` times the `least`."""
    grid = grid_of(maze)
    found = _measure(maze, answer)
    steps, cost = found.steps, found.cost
    if found.status == "wrong" or steps is None or cost is None:
        return found
    if answer.path is None and not grid.rules.unit:
        is_least = math.isclose(cost, least, rel_tol=_ROUNDING)
    else:
        best_steps = min(least / grid.cheapest_move, grid.cells)  # an upper bound
        is_least = is_same_cost(grid, cost, least, steps + int(best_steps))
    if is_least:
        return found
    limit = math.inf if bound == math.inf else bound * least * (1 + _ROUNDING)
    if bound > 1 and least < cost < limit:
        return found._replace(status="longer")
    return found._replace(
        status="wrong", note=_describe_wrong_cost(grid.rules.unit, cost, least, bound)
    )


def _measure(maze: Maze, answer: Answer) -> Ruling:
    """Return the answer's steps and cost. It is `wrong` if it is invalid or contradicts itself."""
    grid = grid_of(maze)
    steps = answer.steps
    claim = answer.cost
    if not isinstance(steps, numbers.Integral | None):
        return Ruling("wrong", note=f"its steps are {steps!r}, not a whole number")
    steps = None if steps is None else int(steps)
    if not (claim is None or (isinstance(claim, numbers.Real) and float(claim) >= 0)):
        return Ruling("wrong", steps, note=f"its cost is {claim!r}, not a number from 0")
    try:
        cells = as_cells(maze, answer.path)
    except MazeError as error:
        return Ruling("wrong", steps, note=str(error))
    if not len(cells):
        if steps is None or steps == -1:
            return Ruling("ok", -1, math.inf)
        if steps < 0:
            return Ruling("wrong", steps, note=f"its steps are {steps}; no path is -1")
        return Ruling("ok", steps, float(steps if grid.rules.unit or claim is None else claim))
    walked = len(cells) - 1
    if problem := find_problem(maze, cells):
        return Ruling("wrong", walked, note=problem)
    if steps not in (None, walked):
        return Ruling("wrong", steps, note=f"it says {steps} steps, but its path has {walked}")
    cost = measure_cost(grid, cells)
    if claim is None or claim == steps:  # a `Solution` that is given no cost takes its steps
        claim = cost
    if not math.isclose(claim, cost, rel_tol=_ROUNDING_WITH_PATH):
        note = f"it says that it costs {claim:.10g}, but its path costs {cost:.10g}"
        return Ruling("wrong", walked, cost, note)
    return Ruling("ok", walked, cost)


def _describe_wrong_cost(unit: bool, cost: float, least: float, bound: float) -> str:
    if cost == math.inf:
        best = f"of {least:.0f} steps" if unit else f"that costs {least:.10g}"
        return f"it found no path, but there is one {best}"
    said = f"it says {cost:.0f} steps" if unit else f"its path costs {cost:.15g}"
    if least == math.inf:
        return f"{said}, but there is no path"
    truth = f"the fewest is {least:.0f}" if unit else f"the least is {least:.15g}"
    if bound > 1 and cost > least:
        truth += f", and its bound is {bound:g} times that"
    return f"{said}, but {truth}"
