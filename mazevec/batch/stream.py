"""Solving a stream of mazes and files, in order, with a bounded amount of work in flight."""

import contextlib
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from typing import Any, NamedTuple, TypeAlias, Unpack

from mazevec.batch.tasks import File, Job, Results, Settings, run_jobs, split_file
from mazevec.errors import MazeError
from mazevec.formats.choice import TEXT_SUFFIXES, may_hold_many, suffix_of
from mazevec.formats.options import Options, ReadKeywords
from mazevec.formats.series import Single
from mazevec.model.arguments import as_count
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution
from mazevec.planning.engines import choose_engine, runs_compiled
from mazevec.threads import ThreadPool, count_workers

Item: TypeAlias = Maze | str | os.PathLike[str]

# Jobs are bundled into a task until it reaches one of these limits. The limit on time keeps a slow
# iterable from delaying the results.
_TASK_CELLS = 1 << 22
_TASK_JOBS = 128
_TASK_SECONDS = 0.02

# The limits on work in flight, for each worker.
_TASKS_PER_WORKER = 4
_CELLS_PER_WORKER = 1 << 24

_ASSUMED_WORKERS = 16  # for an executor whose size is not given
_LIGHT_CELLS = 1 << 17  # a smaller plain maze spends longer in Python than in `auto`'s kernels
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C cannot interrupt a wait, so waits are kept short


class _Submitted(NamedTuple):
    """A task in flight."""

    future: Future[Results]
    cells: int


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

    A bad item yields a solution whose `error` is set and whose `steps` is None. The run goes on.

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
    """Return a run's settings. Raise now for arguments that would fail on every item."""
    choose_engine(strategy, options.find_rules())
    if budget is not None:
        budget = as_count(budget, "budget")
    return Settings(strategy, path, budget, options)


def plan(items: Iterable[Any], settings: Settings, skip: int = 0) -> Iterator[Job]:
    """Yield the jobs for some items, leaving out the first `skip` solutions of the first file."""
    for index, item in enumerate(items):
        if isinstance(item, Maze):
            yield Job(Single(item), item.name, index, grid_of(item).cells)
        elif isinstance(item, str | os.PathLike):
            yield from _plan_file(os.fsdecode(item), settings, skip if index == 0 else 0)
        else:
            cause = f"expected a Maze or a file's path, not {type(item).__name__}"
            yield Job(Single(MazeError(f"{cause}; count_steps takes arrays")), "", index, 0)


def _plan_file(name: str, settings: Settings, skip: int) -> Iterator[Job]:
    """Split a file that may hold many mazes here. Any other file is left for a worker to read."""
    path = os.path.abspath(name)
    if may_hold_many(path, settings.options):
        yield from split_file(path, name, settings, skip)
        return
    try:
        size = os.path.getsize(path)
    except (OSError, ValueError):
        size = 0  # the worker will report the error
    is_plain_text = suffix_of(name) in TEXT_SUFFIXES and not name.lower().endswith(".gz")
    cells = size if is_plain_text else min(100 * size, _CELLS_PER_WORKER)  # it may be compressed
    yield Job(File(path), name, skip, cells)


def solve_in_order(
    jobs: Iterator[Job], settings: Settings, workers: int | None, executor: Executor | None
) -> Generator[Results, None, None]:
    """Yield each task's results. Other threads search, so that the caller's responds to Ctrl-C."""
    own_pools = []
    single_thread = None  # for light jobs
    stopped = threading.Event()
    if executor is None:
        workers = count_workers(workers, runs_compiled(settings.strategy))
        executor = ThreadPool(workers, stopped)
        own_pools.append(executor)
        if workers > 1 and settings.strategy == "auto":
            single_thread = ThreadPool(1, stopped)
            own_pools.append(single_thread)
    workers = workers or _ASSUMED_WORKERS
    in_flight: deque[_Submitted] = deque()

    def is_full() -> bool:
        if sum(task.cells for task in in_flight) >= _CELLS_PER_WORKER * workers:
            return len(in_flight) >= workers
        return len(in_flight) >= _TASKS_PER_WORKER * workers

    def collect_oldest() -> Results:
        future = in_flight[0].future
        while not future.done():
            wait([future], _POLL_SECONDS)
        results = future.result()
        in_flight.popleft()  # only now, so that the shutdown after an interrupt does not wait
        return results

    try:
        failure = None
        for task in _bundle(jobs):
            if isinstance(task, Exception):
                failure = task
                break
            pool = single_thread if single_thread and all(map(_is_light, task)) else executor
            future = pool.submit(run_jobs, task, settings)
            in_flight.append(_Submitted(future, sum(job.cells for job in task)))
            while in_flight and (is_full() or in_flight[0].future.done()):
                yield collect_oldest()
        while in_flight:
            yield collect_oldest()
        if failure:
            raise failure
    finally:
        stopped.set()
        for submitted in in_flight:
            submitted.future.cancel()
        for pool in own_pools:
            pool.shutdown(wait=not in_flight, cancel_futures=True)


def _is_light(job: Job) -> bool:
    """Return whether a job is mostly Python, so that threads would only compete for the GIL."""
    maze = job.content.item if isinstance(job.content, Single) else None
    return job.cells < _LIGHT_CELLS and isinstance(maze, Maze) and grid_of(maze).rules.classic


def _bundle(jobs: Iterator[Job]) -> Iterator[list[Job] | Exception]:
    """Group jobs into tasks. The first tasks are small, so that results begin at once.

    If the user's iterable raises, its exception is yielded last, so that no earlier item is lost.
    """
    task: list[Job] = []
    cells = 0
    max_jobs = 1
    began = time.monotonic()
    failure = None
    try:
        for job in jobs:
            task.append(job)
            cells += job.cells
            overdue = time.monotonic() - began > _TASK_SECONDS
            if cells >= _TASK_CELLS or len(task) >= max_jobs or overdue:
                yield task
                task = []
                cells = 0
                max_jobs = min(2 * max_jobs, _TASK_JOBS)
                began = time.monotonic()
    except Exception as error:
        failure = error
    if task:
        yield task
    if failure is not None:
        yield failure
