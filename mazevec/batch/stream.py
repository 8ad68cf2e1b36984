"""Solving a stream of mazes and files, in order, with a bounded amount of work in flight."""

import contextlib
import functools
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeAlias, Unpack

from mazevec.batch.tasks import File, Job, Results, Settings, run_jobs, split
from mazevec.errors import MazeError
from mazevec.formats.choice import TEXT_SUFFIXES, may_hold_many, suffix_of
from mazevec.formats.options import Options, ReadKeywords
from mazevec.formats.series import Single
from mazevec.model.arguments import as_count
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution
from mazevec.planning.engines import choose_engine, runs_compiled
from mazevec.threads import count_workers, stop_when

Item: TypeAlias = Maze | str | os.PathLike[str]

_TASK_CELLS = 1 << 22  # small jobs are bundled up to this size,
_TASK_JOBS = 128  # or this number
_TASK_SECONDS = 0.02  # or for this long, so that a slow iterable holds no results back
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C cannot interrupt a wait, so waits are kept short
_TASKS_A_WORKER = 4
_CELLS_A_WORKER = 1 << 24
_ASSUMED_WORKERS = 16  # of an executor whose size we are not told
_LIGHT_CELLS = 1 << 17  # a smaller plain maze spends longer in Python than in `auto`'s kernels


def solve_many(
    mazes: Iterable[Item],
    *,
    strategy: str = "auto",
    path: bool = False,
    budget: int | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    **options: Unpack[ReadKeywords],
) -> Iterator[Solution]:
    """Yield a solution for every maze, lazily and in order.

    A bad item yields a solution whose `error` is set and whose `steps` is None, and the rest go on.

    Args:
        mazes: Mazes and paths of files, in any mix. It may be endless. It is read ahead of
            the results, so it must not wait for them.
        strategy, path, budget: As for `solve`.
        workers: The threads to use; by default, every core this process may use. With an
            executor, the number of its workers to keep busy (16 by default).
        executor: Any `concurrent.futures.Executor`, in place of threads. It is left open.
        options: How to read the files, as for `read_all`.

    >>> [found.steps for found in solve_many(Maze([[0] * n]) for n in (1, 2, 5))]
    [0, 1, 4]
    """
    settings = make_settings(strategy, path, budget, Options(**options))
    if workers is not None:
        as_count(workers, "workers", 1)
    items = [mazes] if isinstance(mazes, Maze | str | os.PathLike) else mazes
    batches = solve_in_order(plan(items, settings), settings, workers, executor)
    return _flatten(batches, settings.options)


def _flatten(batches: Generator[Results, None, None], options: Options) -> Iterator[Solution]:
    applied: set[str] = set()
    with contextlib.closing(batches):
        for results in batches:
            applied |= results.applied
            for note in results.notes:
                warnings.warn(note, stacklevel=2)
            yield from results.solutions
    for note in options.note_unapplied(applied):
        warnings.warn(note, stacklevel=2)


def make_settings(strategy: str, path: bool, budget: int | None, options: Options) -> Settings:
    """Check what would otherwise fail on every item."""
    choose_engine(strategy, options.find_rules())
    return Settings(strategy, path, None if budget is None else as_count(budget, "budget"), options)


def plan(items: Iterable[Any], settings: Settings, skip: int = 0) -> Iterator[Job]:
    """Yield the jobs for some items, leaving out the first `skip` solutions of the first file."""
    for index, item in enumerate(items):
        if isinstance(item, Maze):
            yield Job(Single(item), item.name, index, grid_of(item).cells)
        elif isinstance(item, str | os.PathLike):
            yield from _plan_file(os.fsdecode(item), settings, 0 if index else skip)
        else:
            cause = f"expected a Maze or a file's path, not {type(item).__name__}"
            yield Job(Single(MazeError(f"{cause}; count_steps takes arrays")), "", index, 0)


def _plan_file(name: str, settings: Settings, skip: int) -> Iterator[Job]:
    path, suffix = os.path.abspath(name), suffix_of(name)
    if may_hold_many(path, settings.options):
        yield from split(path, name, settings.options, skip, settings.path)
        return
    try:
        size = os.path.getsize(path)
    except (OSError, ValueError):
        size = 0  # the worker will say why
    plain = suffix in TEXT_SUFFIXES and not name.lower().endswith(".gz")
    yield Job(File(path), name, skip, size if plain else min(100 * size, _CELLS_A_WORKER))


def solve_in_order(
    jobs: Iterator[Job], settings: Settings, workers: int | None, executor: Executor | None
) -> Generator[Results, None, None]:
    """Yield each task's results. The caller's thread never searches, so it hears a Ctrl-C."""
    own = single = None
    unwanted = threading.Event()
    if executor is None:
        workers = count_workers(workers, runs_compiled(settings.strategy))
        make = functools.partial(ThreadPoolExecutor, initializer=stop_when, initargs=(unwanted,))
        executor = own = make(workers)
        single = make(1) if workers > 1 and settings.strategy == "auto" else None
    workers = workers or _ASSUMED_WORKERS
    flying: deque[tuple[Future[Results], int]] = deque()

    def is_full() -> bool:
        heavy = sum(cells for _, cells in flying) >= _CELLS_A_WORKER * workers
        return len(flying) >= (workers if heavy else _TASKS_A_WORKER * workers)

    def collect() -> Results:
        while not flying[0][0].done():
            wait([flying[0][0]], _POLL_SECONDS)
        results = flying[0][0].result()  # it counts as flying until then, so nothing waits for it
        flying.popleft()
        return results

    try:
        failure = None
        for task in _bundle(jobs):
            if isinstance(task, Exception):
                failure = task
                break
            pool = single if single and all(map(_is_light, task)) else executor
            flying.append((pool.submit(run_jobs, task, settings), sum(j.cells for j in task)))
            while flying and (is_full() or flying[0][0].done()):
                yield collect()
        while flying:
            yield collect()
        if failure:
            raise failure
    finally:
        unwanted.set()
        for future, _ in flying:
            future.cancel()
        for made in filter(None, (own, single)):
            made.shutdown(wait=not flying, cancel_futures=True)


def _is_light(job: Job) -> bool:
    """Say whether a job is so much Python that several threads would only fight for the GIL."""
    maze = job.what.item if isinstance(job.what, Single) else None
    return job.cells < _LIGHT_CELLS and isinstance(maze, Maze) and grid_of(maze).rules.classic


def _bundle(jobs: Iterator[Job]) -> Iterator[list[Job] | Exception]:
    """Group jobs into tasks, small at first so that results begin at once.

    If the user's iterable raises, its exception comes last, so that no earlier item is lost.
    """
    task: list[Job] = []
    cells, most, began = 0, 1, time.monotonic()
    failure: list[Exception] = []
    try:
        for job in jobs:
            task.append(job)
            cells += job.cells
            overdue = time.monotonic() - began > _TASK_SECONDS
            if cells >= _TASK_CELLS or len(task) >= most or overdue:
                yield task
                task, cells, most, began = [], 0, min(2 * most, _TASK_JOBS), time.monotonic()
    except Exception as error:
        failure.append(error)
    if task:
        yield task
    yield from failure
