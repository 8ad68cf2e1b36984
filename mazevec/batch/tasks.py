"""What a worker does for `solve_many`. Everything here can be sent to another process.

A job is a maze, a file, or a range of a file's mazes. A task is a list of jobs for one worker.
"""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mazevec.api.nearest import find_nearest
from mazevec.batch.solving import (
    find_walled_rows,
    solve_bulk,
    solve_item,
    stack_mazes,
    stacking_key,
)
from mazevec.errors import MazeError
from mazevec.formats.choice import read_series
from mazevec.formats.errors import locate
from mazevec.formats.options import Options
from mazevec.formats.series import Series, Single, Source
from mazevec.model.devices import Device
from mazevec.model.faces import Crossing
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution

RANGE_CELLS = 1 << 22  # the most cells of a stack in one job

_MAX_ROWS = 8192  # the most mazes in one job
_MIN_STACKED = 8  # fewer separate mazes than this are not worth stacking


@dataclass(frozen=True, slots=True)
class Settings:
    """What all the jobs of a run have in common."""

    strategy: str
    path: bool
    budget: int | None
    options: Options
    answers_only: bool = False  # the caller ignores each solution's `strategy` and `expanded`
    allows_walls: bool = False  # an endpoint on a wall means no path, and is not an error
    device: Device = "cpu"

    @property
    def allows_bulk(self) -> bool:
        """Whether `solve_bulk` supports the run."""
        return self.strategy == "auto" and self.budget is None

    @property
    def depends_on_search(self) -> bool:
        """Whether the rows may differ between engines or releases.

        Steps and costs are the same everywhere, but paths and amounts of work are not. Nor are the
        cells of a face between which a named strategy runs.
        """
        return self.path or self.budget is not None or self.chooses_cells

    @property
    def chooses_cells(self) -> bool:
        """Whether `auto` chooses the endpoints for another strategy."""
        return any(self.options.faces) and self.strategy != "auto"


class File(NamedTuple):
    """A file for a worker to read, by its absolute path."""

    path: str


class Job(NamedTuple):
    """Something to solve.

    Attributes:
        content: Some mazes, or a file. A job with None marks the end of a file, and only carries
            the reader's last notes.
        source: The `source` of its solutions.
        index: The `index` of its first solution. For a file, the number of mazes to skip.
        cells: A rough measure of the memory that it holds, or the work that it needs.
        done: The fraction of its file that is finished once it is solved.
        notes: The reader's notes for the user.
        applied: The names of the reading options that had an effect on the file.
    """

    content: Series | File | None
    source: str
    index: int  # type: ignore[assignment]
    cells: int
    done: float = 1.0
    notes: Sequence[str] = ()
    applied: frozenset[str] = frozenset()


@dataclass(slots=True)
class Results:
    """What a task returns: its solutions, and the `done`, `notes` and `applied` of its jobs."""

    solutions: list[Solution] = field(default_factory=list)
    done: float = 1.0
    notes: list[str] = field(default_factory=list)
    applied: set[str] = field(default_factory=set)


def run_jobs(jobs: list[Job], settings: Settings) -> Results:
    """Solve some jobs in order. Paths in consecutive small mazes are found as one stack."""
    results = Results()
    may_stack = settings.path and settings.allows_bulk
    for key, grouped in itertools.groupby(jobs, _stacking_key if may_stack else lambda job: None):
        group = list(grouped)
        stacked = _solve_stacked(group) if key and len(group) >= _MIN_STACKED else []
        for job, solution in itertools.zip_longest(group, stacked):
            if solution is None:
                _run_job(job, settings, results)
            else:
                results.solutions.append(solution)
    return results


def _stacking_key(job: Job) -> object:
    return stacking_key(job.content.item) if isinstance(job.content, Single) else None


def _solve_stacked(jobs: list[Any]) -> list[Solution | None]:
    """Find the paths of jobs that hold one maze each, all with the same stacking key."""
    sources = [job.source for job in jobs]
    indices = [job.index for job in jobs]
    try:
        stack, endpoints = stack_mazes([job.content.item for job in jobs])
        return solve_bulk(stack, endpoints, sources, indices, path=True)
    except MemoryError:
        return []


def _run_job(job: Job, settings: Settings, results: Results) -> None:
    parts: Iterable[Job] = [job]
    if isinstance(job.content, File):
        parts = split_file(job.content.path, job.source, settings, job.index)
    for part in parts:
        if isinstance(part.content, Series):
            results.solutions += _solve_series(part.content, part.source, part.index, settings)
        results.done = part.done
        results.notes += part.notes
        results.applied |= part.applied


def split_file(path: str, name: str, settings: Settings, skip: int) -> Iterator[Job]:
    """Read a file as jobs of bounded size, leaving out its first `skip` items."""
    source = Source(name, settings.options, find_nearest)
    index = 0
    done = 0.0
    for series in read_series(path, source):
        count = len(series)
        cells = max(series.grid_cells, 1)
        # A path may be as large as its grid, even where the queries share a map.
        size = _rows_per_job(cells, series.shares_maps and not settings.path)
        for begin in range(max(skip - index, 0), count, size):
            end = min(begin + size, count)
            notes = source.notes
            source.notes = []
            fraction = done + (source.done - done) * end / count
            weight = _weigh(end - begin, cells)
            yield Job(series.cut(begin, end), name, index + begin, weight, fraction, notes)
        index += count
        done = source.done
    yield Job(None, name, index, 0, notes=source.notes, applied=frozenset(source.applied))


def _rows_per_job(cells: int, shares_memory: bool) -> int:
    """Return how many rows make a job: by their work if they share a map, or else their memory."""
    if shares_memory:
        return min(max((1 << 27) // cells, 32), 4096)
    return min(max(RANGE_CELLS // cells, 1), _MAX_ROWS)


def _weigh(rows: int, cells: int) -> int:
    """Return `Job.cells` for some rows on grids of a size."""
    for_grids = min(rows * cells, max(cells, RANGE_CELLS))
    for_rows = rows * RANGE_CELLS // _MAX_ROWS  # a row takes memory, however small its grid
    return max(for_grids, for_rows)


def _solve_series(series: Series, source: str, first: int, settings: Settings) -> list[Solution]:
    """Solve a range of mazes, in bulk where possible. `first` is the index of the first."""
    # Without paths, solutions found in bulk lack `strategy` and `expanded`.
    loses_nothing = settings.answers_only or settings.path
    in_bulk = settings.allows_bulk and (series.is_bulk or (loses_nothing and len(series) > 1))
    solutions: list[Solution | None] = [None] * len(series)
    bulks = series.bulks() if in_bulk or settings.allows_walls else ()
    with contextlib.suppress(MemoryError):  # whatever is left is solved one by one below
        for rows, grid, endpoints in bulks:
            if in_bulk:
                sources = [source] * len(rows)
                indices = (first + rows).tolist()
                found = solve_bulk(
                    grid, endpoints, sources, indices, settings.path, settings.device, series.faces
                )
                for row, solution in zip(rows.tolist(), found, strict=True):
                    solutions[row] = solution
            if settings.allows_walls:
                for row in rows[find_walled_rows(grid, endpoints, series.faces)].tolist():
                    solutions[row] = Solution(-1, source=source, index=first + row)

    unsolved = [row for row, solution in enumerate(solutions) if solution is None]
    for row, item in zip(unsolved, _select(series, unsolved), strict=True):
        solution = _solve_one(item, source, first + row, settings)
        if in_bulk and not settings.path and not solution.error:
            # Match `solve_bulk`, so that a bad neighbour in the range changes nothing.
            solution = replace(solution, strategy="auto", expanded=None)
        solutions[row] = solution
    return [solution for solution in solutions if solution is not None]


def _select(series: Series, rows: list[int]) -> Iterator[Maze | Crossing | MazeError]:
    """Yield the items in some rows of a series."""
    if len(rows) == len(series):
        yield from series
    else:
        for row in rows:
            yield from series.cut(row, row + 1)


def _solve_one(
    item: Maze | Crossing | MazeError, source: str, index: int, settings: Settings
) -> Solution:
    try:
        return solve_item(
            item, source, index, settings.strategy, settings.path, settings.budget, settings.device
        )
    except MemoryError as error:
        return Solution(None, source=source, index=index, error=str(locate(error, source)))
