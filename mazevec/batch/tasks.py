"""What a worker does for `solve_many`. Everything here can be sent to another process."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mazevec.api.steps import RANGE_CELLS, query_range
from mazevec.batch.solving import goes_in_bulk, solve_bulk, solve_item
from mazevec.errors import MazeError
from mazevec.formats.choice import read_series
from mazevec.formats.options import Options
from mazevec.formats.series import Series, Source
from mazevec.formats.stream import locate
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution

_MOST_ROWS = 8192  # in one job


@dataclass(frozen=True, slots=True)
class Settings:
    """What all the jobs of a run have in common."""

    strategy: str
    path: bool
    budget: int | None
    options: Options
    answers_only: bool = False  # nobody will look at a solution's `strategy` or `expanded`


class File(NamedTuple):
    """A file for a worker to read, by its absolute path."""

    path: str


class Job(NamedTuple):
    """Something to solve, what to call its solutions, and what its reader had to say."""

    what: Series | File | None  # nothing follows a file's last maze, to bring the last word on it
    source: str
    index: int  # type: ignore[assignment]  # of the first solution; in a file, of the first wanted
    cells: int  # roughly the memory it holds, or the work it makes
    done: float = 1.0  # the share of its file that is behind, once it is solved
    notes: Sequence[str] = ()
    applied: frozenset[str] = frozenset()


@dataclass(slots=True)
class Results:
    """What a task gives back. The fields after the first are those of its jobs."""

    solutions: list[Solution] = field(default_factory=list)
    done: float = 1.0
    notes: list[str] = field(default_factory=list)
    applied: set[str] = field(default_factory=set)


def run_jobs(jobs: list[Job], settings: Settings) -> Results:
    """Solve some jobs in order."""
    results = Results()
    for job in jobs:
        whole = isinstance(job.what, File) and job.what.path
        for part in split(whole, job.source, settings.options, job.index) if whole else [job]:
            if isinstance(part.what, Series):
                results.solutions += _solve_series(part.what, part.source, part.index, settings)
            results.done = part.done
            results.notes += part.notes
            results.applied |= part.applied
    return results


def split(path: str, name: str, options: Options, skip: int) -> Iterator[Job]:
    """Read a file as jobs of bounded size, leaving out its first `skip` items."""
    source, index, done = Source(name, options), 0, 0.0
    for series in read_series(path, source):
        count, cells = len(series), max(series.grid_cells, 1)
        size = query_range(cells) if series.shares_maps else RANGE_CELLS // cells
        size = min(max(size, 1), _MOST_ROWS)
        for begin in range(max(skip - index, 0), count, size):
            end, notes, source.notes = min(begin + size, count), source.notes, []
            weight = min((end - begin) * cells, max(cells, RANGE_CELLS))
            # Rows take memory too, however small their grids.
            weight = max(weight, (end - begin) * RANGE_CELLS // _MOST_ROWS)
            share = done + (source.done - done) * end / count
            yield Job(series.cut(begin, end), name, index + begin, weight, share, notes)
        index, done = index + count, source.done
    yield Job(None, name, index, 0, notes=source.notes, applied=frozenset(source.applied))


def _solve_series(series: Series, source: str, first: int, settings: Settings) -> list[Solution]:
    in_bulk = goes_in_bulk(settings.strategy, settings.path, settings.budget) and (
        series.is_bulk or (settings.answers_only and len(series) > 1)
    )
    solved: list[Solution | None] = [None] * len(series)
    with contextlib.suppress(MemoryError):  # what is left goes one by one
        for rows, grid, ends in series.bulks() if in_bulk else ():
            for at, found in zip(rows.tolist(), solve_bulk(grid, ends, source, first), strict=True):
                moved = found is not None and found.index != first + at  # among other maps' rows
                solved[at] = replace(found, index=first + at) if found and moved else found

    left = [at for at, found in enumerate(solved) if found is None]
    items = (
        series if len(left) == len(series) else (x for at in left for x in series.cut(at, at + 1))
    )
    for at, item in zip(left, items, strict=True):
        found = _solve_one(item, source, first + at, settings)
        # Report it as the bulk route would: a bad neighbour in the range must change nothing.
        plain = in_bulk and not found.error
        solved[at] = replace(found, strategy="auto", expanded=None) if plain else found
    return [found for found in solved if found is not None]


def _solve_one(item: Maze | MazeError, source: str, index: int, settings: Settings) -> Solution:
    try:
        return solve_item(item, source, index, settings.strategy, settings.path, settings.budget)
    except MemoryError as error:
        return Solution(None, source=source, index=index, error=str(locate(error, source)))
