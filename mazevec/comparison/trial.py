"""Measuring every entrant on one maze: preparation, a check, timed repeats, and then memory."""

import math
from collections import deque
from dataclasses import dataclass, replace

from mazevec.comparison.entrants import Entrant
from mazevec.comparison.judging import Truth, agrees_with_published, find_truth
from mazevec.comparison.preparation import PreparationCache
from mazevec.comparison.row import Row
from mazevec.comparison.runner import Runner, as_stored
from mazevec.comparison.samples import Sample
from mazevec.errors import MazeError
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze, grid_of


@dataclass(frozen=True, slots=True)
class Method:
    """How a comparison measures."""

    path: bool
    repeats: int
    time_limit: float
    prepared: bool
    memory: bool

    def __post_init__(self) -> None:
        if not self.time_limit > 0:
            raise MazeError(f"the time limit must be above 0, not {self.time_limit}")


def run_trial(
    sample: Sample, entrants: list[Entrant], method: Method, cache: PreparationCache
) -> list[Row]:
    """Return one row for each entrant that takes part."""
    maze = sample.maze
    entrants = [entrant for entrant in entrants if entrant.takes_part(sample.rules)]
    blank = Row(
        group=sample.group,
        source=sample.source,
        index=sample.number,
        bucket=sample.bucket,
        map=sample.map,
        strategy="",
        status="ok",
    )
    if not isinstance(maze, Maze):
        return [replace(blank, strategy=e.name, status="error", note=str(maze)) for e in entrants]
    grid = grid_of(maze)
    truth = find_truth(maze)
    blank = _add_truth(blank, grid, truth.cost, sample.published)
    if not all(entrant.strategy for entrant in entrants):
        _ = maze.walls  # unpack them now, so that no entrant is charged for it
    runners = [
        Runner(e, _initial_row(blank, e, grid, truth, method), maze, truth.cost, method.path)
        for e in entrants
    ]

    cached = cache.find(grid)
    for runner in runners:
        if runner.is_active:
            runner.prepare(cached, method.prepared)
        if runner.is_active:
            runner.warm_up()
    order = deque(runners)
    for _repeat in range(method.repeats):
        for runner in order:
            if runner.is_active and runner.spent < method.time_limit / 2:
                runner.repeat()
        order.rotate(-1)  # so that no entrant always runs first
    for runner in runners:
        if runner.is_active:
            runner.finish()
            if method.memory:
                runner.measure_memory(method.time_limit)
    return [runner.row for runner in runners]


def _add_truth(row: Row, grid: Grid, least: float, published: float | None) -> Row:
    optimum = None
    if grid.rules.unit:
        optimum = -1 if least == math.inf else int(least)
    return replace(
        row,
        floors=grid.shape[0] if grid.rules.ndim == 3 else None,
        rows=grid.rows,
        cols=grid.cols,
        optimum=optimum,
        least_cost=as_stored(least),
        published=published,
        published_agrees=None if published is None else agrees_with_published(least, published),
    )


def _initial_row(blank: Row, entrant: Entrant, grid: Grid, truth: Truth, method: Method) -> Row:
    bound = entrant.find_bound(grid.rules)
    row = replace(blank, strategy=entrant.name, bound=None if bound == math.inf else bound)
    if reason := entrant.why_unsupported(grid):
        return replace(row, status="skipped", note=reason)
    if entrant.strategy and _guess_seconds(entrant, grid, truth) > method.time_limit:
        note = f"a run would take over {method.time_limit:g} s; --time-limit allows more"
        return replace(row, status="skipped", note=note)
    return row


def _guess_seconds(entrant: Entrant, grid: Grid, truth: Truth) -> float:
    """Estimate a run's time roughly. It is only used to skip what would take minutes."""
    if entrant.strategy == "dilation":
        return 1e-8 * grid.cells * truth.reach
    if entrant.compiled:
        return 0
    if entrant.strategy in ("wavefront", "frontier", "auto") and grid.rules.unit:
        return 5e-8 * grid.cells + 1e-6 * truth.reach
    if entrant.strategy == "auto":
        return 5e-8 * grid.cells * len(grid.moves)
    return 1e-6 * grid.cells if grid.rules.classic else 3e-7 * truth.nearer * len(grid.moves)
