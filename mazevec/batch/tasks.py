"""What a worker does for `solve_many`. Everything here can be sent to another process."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mazevec.api.nearest import find_nearest
from mazevec.batch.solving import (
    find_stack_kind,
    find_walled_rows,
    goes_in_bulk,
    solve_bulk,
    solve_item,
    stack_mazes,
)
from mazevec.errors import MazeError
from mazevec.formats.choice import read_series
from mazevec.formats.errors import locate
from mazevec.formats.options import Options
from mazevec.formats.series import Series, Single, Source
from mazevec.model.devices import Device
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution

RANGE_CELLS = 1 << 22  # of a stack, in one job

_MOST_ROWS = 8192  # in one job
_FEWEST_STACKED = 8  # mazes


@dataclass(frozen=True, slots=True)
class Settings:
    """What all the jobs of a run have in common."""

    strategy: str
    path: bool
    budget: int | None
    options: Options
    answers_only: bool = False  # nobody will look at a solution's `strategy` or `expanded`
    allows_walls: bool = False  # an end on a wall means no way, and is no error
    device: Device = "cpu"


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
    stacks = settings.path and goes_in_bulk(settings.strategy, settings.budget)
    for kind, group in itertools.groupby(jobs, _find_kind if stacks else lambda job: None):
        alike = list(group)
        stacked = _solve_stacked(alike) if kind and len(alike) >= _FEWEST_STACKED else []
        for job, found in itertools.zip_longest(alike, stacked):
            if found is None:
                _run_job(job, settings, results)
            else:
                results.solutions.append(found)
    return results


def _find_kind(job: Job) -> object:
    return find_stack_kind(job.what.item) if isinstance(job.what, Single) else None


def _solve_stacked(jobs: list[Any]) -> list[Solution | None]:
    """Find the paths of jobs that are one maze each, and of one kind."""
    names = [job.source for job in jobs], [job.index for job in jobs]
    with contextlib.suppress(MemoryError):
        return solve_bulk(*stack_mazes([job.what.item for job in jobs]), names, path=True)
    return []


def _run_job(job: Job, settings: Settings, results: Results) -> None:
    whole, options = isinstance(job.what, File) and job.what.path, settings.options
    for part in split(whole, job.source, options, job.index, settings.path) if whole else [job]:
        if isinstance(part.what, Series):
            results.solutions += _solve_series(part.what, part.source, part.index, settings)
        results.done = part.done
        results.notes += part.notes
        results.applied |= part.applied


def split(path: str, name: str, options: Options, skip: int, traced: bool) -> Iterator[Job]:
    """Read a file as jobs of bounded size, leaving out its first `skip` items.

    A row that is `traced` may hold a path as large as its grid, even where rows share their maps.
    """
    source, index, done = Source(name, options, find_nearest), 0, 0.0
    for series in read_series(path, source):
        count, cells = len(series), max(series.grid_cells, 1)
        size = _count_queries(cells) if series.shares_maps and not traced else RANGE_CELLS // cells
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


def _count_queries(cells: int) -> int:
    """Return how many queries on a grid of that size make one job."""
    return min(max((1 << 27) // cells, 32), 4096)


def _solve_series(series: Series, source: str, first: int, settings: Settings) -> list[Solution]:
    in_bulk = goes_in_bulk(settings.strategy, settings.budget) and (
        series.is_bulk or ((settings.answers_only or settings.path) and len(series) > 1)
    )
    solved: list[Solution | None] = [None] * len(series)
    with contextlib.suppress(MemoryError):  # what is left goes one by one
        for rows, grid, ends in series.bulks() if in_bulk or settings.allows_walls else ():
            names = [source] * len(rows), (first + rows).tolist()
            together = (
                solve_bulk(grid, ends, names, settings.path, settings.device) if in_bulk else []
            )
            for at, found in zip(rows.tolist(), together, strict=False):
                solved[at] = found
            for at in rows[find_walled_rows(grid, ends)].tolist() if settings.allows_walls else ():
                solved[at] = Solution(-1, source=source, index=first + at)

    left = [at for at, found in enumerate(solved) if found is None]
    items = (
        series if len(left) == len(series) else (x for at in left for x in series.cut(at, at + 1))
    )
    for at, item in zip(left, items, strict=True):
        found = _solve_one(item, source, first + at, settings)
        # Report it as the bulk route would: a bad neighbour in the range must change nothing.
        plain = in_bulk and not (settings.path or found.error)
        solved[at] = replace(found, strategy="auto", expanded=None) if plain else found
    return [found for found in solved if found is not None]


def _solve_one(item: Maze | MazeError, source: str, index: int, settings: Settings) -> Solution:
    try:
        return solve_item(
            item, source, index, settings.strategy, settings.path, settings.budget, settings.device
        )
    except MemoryError as error:
        return Solution(None, source=source, index=index, error=str(locate(error, source)))
