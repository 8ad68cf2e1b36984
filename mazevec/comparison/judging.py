"""Checking a strategy's answer against the optimum."""

import numbers

from mazevec.api.verdict import as_cells, find_problem
from mazevec.comparison.entrants import Answer
from mazevec.comparison.row import Status
from mazevec.errors import MazeError
from mazevec.model.maze import Maze


def judge(
    maze: Maze, answer: Answer, optimum: int, promised: bool
) -> tuple[Status, int | None, str | None]:
    """Return the status, the steps and what is wrong. `promised` rules out a longer way."""
    steps = answer.steps
    if not isinstance(steps, numbers.Integral | None):
        return "wrong", None, f"its steps are {steps!r}, not a whole number"
    try:
        cells = as_cells(maze, answer.path)
    except MazeError as error:
        return "wrong", steps, str(error)
    if len(cells):
        walked = len(cells) - 1
        if problem := find_problem(maze, cells):
            return "wrong", walked, problem
        if steps not in (None, walked):
            return "wrong", steps, f"it says {steps} steps, but its path has {walked}"
        steps = walked
    steps = -1 if steps is None else int(steps)
    if steps == optimum:
        return "ok", steps, None
    if steps > optimum >= 0 and not promised:
        return "longer", steps, None
    if steps < 0:
        return "wrong", steps, f"it found no way, but there is one of {optimum} steps"
    truth = f"the fewest is {optimum}" if optimum >= 0 else "there is no way"
    return "wrong", steps, f"it says {steps} steps, but {truth}"
