"""Running a user's search once, for a picture of it."""

import warnings

from mazevec.api.verdict import as_cells, find_problem
from mazevec.comparison.entrants import Answer, Entrant, make_entrants
from mazevec.comparison.judging import fill_in, find_truth, judge
from mazevec.errors import MazeError
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, grid_of
from mazevec.pictures import Trace, trace_strategy


def trace_named(maze: Maze, spec: str) -> Trace:
    """Run `module:name`. Raise for an invalid path, and warn about any other wrong answer."""
    entrants = make_entrants(spec, compile=True, budget=None)
    if len(entrants) > 1:
        names = ", ".join(one.name for one in entrants)
        raise MazeError(f"a picture shows one search, but {spec} has {len(entrants)}: {names}")
    entrant = entrants[0]
    if entrant.strategy:
        return trace_strategy(maze, entrant.strategy, None)
    if reason := entrant.why_unsupported(grid_of(maze)):
        raise MazeError(f"{spec}: {reason}")
    try:
        answer, reached = _run(entrant, maze)
        answer = fill_in(maze, answer)
        cells = as_cells(maze, answer.path)
    except (Exception, SystemExit) as error:
        raise MazeError(f"{spec} failed: {type(error).__name__}: {error}") from None
    if len(cells) and (problem := find_problem(maze, cells)):
        raise MazeError(f"{spec} is wrong: {problem}")
    if not len(cells) and answer.steps not in (None, -1):
        raise MazeError(f"{spec} gave steps but no path, so there is nothing to draw")
    ruling = judge(maze, answer, find_truth(maze).cost, entrant.find_bound(grid_of(maze).rules))
    if ruling.status == "wrong":
        warnings.warn(f"{spec} is wrong: {ruling.note}", stacklevel=2)
    return Trace(cells.astype("int32") if len(cells) else None, reached)


def _run(entrant: Entrant, maze: Maze) -> tuple[Answer, Mask | None]:
    prepared = [entrant.prepare(maze.map)] if entrant.prepare else []
    if entrant.astar is None:
        return entrant.run(maze, prepared[0] if prepared else None, True), None
    found, reached = entrant.astar.watch(maze, *prepared)
    return Answer(found.steps, found.path, found.cost), reached()
