"""What a worker does for `solve_many`. Everything here can be sent to another process."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mazevec.batch import engine
from mazevec.batch.ends import is_on_wall, is_outside
from mazevec.batch.steps import RANGE_CELLS, count_queries, query_range
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.formats.options import Options
from mazevec.formats.parts import Part, read_parts
from mazevec.formats.picture import Note
from mazevec.formats.series import Bulk, Queries, Series
from mazevec.formats.stream import locate, located
from mazevec.kernels.status import NO_WAY, UNFINISHED
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution
from mazevec.solver import search, to_solution
from mazevec.strategies.contract import Scratch


@dataclass(frozen=True, slots=True)
class Settings:
    """What all the jobs of a run have in common."""

    strategy: str
    path: bool
    budget: int | None
    options: Options


class File(NamedTuple):
    """A file for a worker to read, by its absolute path."""

    path: str


class Job(NamedTuple):
    """Something to solve, and what to call its solutions."""

    what: Part | File
    source: str
    index: int  # type: ignore[assignment]  # of the first solution; in a file, of the first wanted
    cells: int  # roughly the memory it holds, or the work it makes


def run_jobs(jobs: list[Job], settings: Settings) -> list[Solution | Note]:
    """Return the solutions of some jobs, in order, and any notes on their files."""
    results: list[Solution | Note] = []
    for job in jobs:
        if isinstance(job.what, File):
            parts = read_parts(job.what.path, job.source, settings.options)
            for piece in split(parts, job.source, job.index):
                results += _solve_job(piece, settings)
        else:
            results += _solve_job(job, settings)
    return results


def split(parts: Iterator[Part], source: str, skip: int) -> Iterator[Job]:
    """Turn a file's parts into jobs of bounded size, leaving out its first `skip` items."""
    index = 0
    for part in parts:
        if isinstance(part, Series):
            cells = part.grid_cells
            size = query_range(cells) if isinstance(part, Queries) else RANGE_CELLS // cells
            size = min(max(size, 1), 8192)
            for begin in range(max(skip - index, 0), len(part), size):
                piece = part.cut(begin, begin + size)
                yield Job(
                    piece, source, index + begin, min(len(piece) * cells, max(cells, RANGE_CELLS))
                )
            index += len(part)
            continue
        if index >= skip:
            yield Job(part, source, index, grid_of(part).cells if isinstance(part, Maze) else 0)
        index += not isinstance(part, Note)


def _solve_job(job: Job, settings: Settings) -> list[Solution | Note]:
    what = job.what
    assert not isinstance(what, File)
    if isinstance(what, Note):
        return [what]
    if not isinstance(what, Series):
        return [_solve_one(what, job.source, job.index, settings, None)]
    try:
        with located(job.source):
            return list(_solve_series(what, job.source, job.index, settings))
    except MazeError as error:  # the file cannot be read here, or has changed
        return [
            _solve_one(error, job.source, job.index + k, settings, None) for k in range(len(what))
        ]


def _solve_one(
    item: Maze | MazeError, source: str, index: int, settings: Settings, scratch: Scratch | None
) -> Solution:
    if isinstance(item, Maze):
        try:
            outcome = search(
                item, settings.strategy, path=settings.path, budget=settings.budget, scratch=scratch
            )
            return to_solution(outcome, source, index)
        except (MazeError, BudgetExceeded) as error:
            return Solution(None, source=source, index=index, error=str(error))
    return Solution(None, source=source, index=index, error=str(item))


def _solve_series(
    series: Series, source: str, first: int, settings: Settings
) -> Iterator[Solution]:
    scratch: Scratch | None = {} if isinstance(series, Queries) else None

    def one_by_one(part: Series, first: int) -> Iterator[Solution]:
        for index, item in enumerate(part, first):
            item = locate(item, source) if isinstance(item, MazeError) else item
            yield _solve_one(item, source, index, settings, scratch)

    if settings.strategy != "auto" or settings.path or settings.budget is not None:
        yield from one_by_one(series, first)
        return
    if (bulk := series.bulk()) is None:
        for found in one_by_one(series, first):
            # Report it as the bulk route would: a bad neighbour in the range must change nothing.
            yield (
                found
                if found.error
                else Solution(found.steps, strategy="auto", source=source, index=found.index)
            )
        return
    steps, bad = _count(bulk)
    for at, count in enumerate(steps):
        if bad[at]:
            yield from one_by_one(series.cut(at, at + 1), first + at)
        else:
            yield Solution(count, strategy="auto", source=source, index=first + at)


def _count(bulk: Bulk) -> tuple[list[int], list[bool]]:
    """Return the steps of each query, and whether one of its ends is not on open ground."""
    grid, stacked, ends = bulk
    bad = is_outside(ends[:, :2], grid.shape) | is_outside(ends[:, 2:], grid.shape)
    ends = np.where(bad[:, None], 0, ends)
    bad |= is_on_wall(grid, stacked, ends[:, :2]) | is_on_wall(grid, stacked, ends[:, 2:])
    steps = np.where(bad, NO_WAY, UNFINISHED).astype(np.int64)
    if stacked:
        engine.answer(grid, True, ends, steps, "auto", {})
    else:
        count_queries(grid, ends, steps, "auto", 1)
    return steps.tolist(), bad.tolist()
