"""What a worker does for `solve_many`. Everything here can be sent to another process."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from mazevec.api.steps import RANGE_CELLS, query_range
from mazevec.batch.solving import goes_in_bulk, solve_bulk, solve_item
from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.formats.parts import Part, read_parts
from mazevec.formats.picture import Note
from mazevec.formats.series import Queries, Series
from mazevec.formats.stream import locate, located
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution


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
        return [_solve_one(what, job.source, job.index, settings)]
    try:
        with located(job.source):
            return list(_solve_series(what, job.source, job.index, settings))
    except MazeError as error:  # the file cannot be read here, or has changed
        return [_solve_one(error, job.source, job.index + k, settings) for k in range(len(what))]


def _solve_one(item: Maze | MazeError, source: str, index: int, settings: Settings) -> Solution:
    return solve_item(item, source, index, settings.strategy, settings.path, settings.budget)


def _solve_series(
    series: Series, source: str, first: int, settings: Settings
) -> Iterator[Solution]:
    def one_by_one(part: Series, first: int) -> Iterator[Solution]:
        for index, item in enumerate(part, first):
            item = locate(item, source) if isinstance(item, MazeError) else item
            yield _solve_one(item, source, index, settings)

    if not goes_in_bulk(settings.strategy, settings.path, settings.budget):
        yield from one_by_one(series, first)
    elif (bulk := series.bulk()) is None:
        for found in one_by_one(series, first):
            # Report it as the bulk route would: a bad neighbour in the range must change nothing.
            yield found if found.error else replace(found, strategy="auto", expanded=None)
    else:
        for at, solved in enumerate(solve_bulk(bulk.grid, bulk.ends, source, first)):
            yield from [solved] if solved else one_by_one(series.cut(at, at + 1), first + at)
