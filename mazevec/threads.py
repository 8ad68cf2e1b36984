"""Running tasks on the cores that this process may use."""

import contextlib
import functools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

from mazevec import native
from mazevec.model.arguments import as_count

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_this_thread = threading.local()  # holds the event that cancels its searches


def usable_cores() -> int:
    """Count the cores that this process may run on, within its container's CPU quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else (os.cpu_count() or 1)
    quota = _read_quota()
    return min(cores, quota) if quota else cores


@functools.cache
def _read_quota() -> int | None:
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return math.ceil(int(quota) / int(period))
    except (OSError, ValueError):  # no such file, or a quota of "max"
        return None


def count_workers(workers: int | None, compiled: bool) -> int:
    """Return the threads to use. Only compiled searches release the GIL and gain from several."""
    if workers is not None:
        return as_count(workers, "workers", 1)
    return usable_cores() if compiled else 1


class ThreadPool(Executor):
    """A pool of up to `size` threads, which carries on with fewer if no more can be started.

    That happens under a limit on memory or on processes. When no thread is free, `submit` then runs
    the task itself. The threads' searches on the core stop once `cancelled` is set.
    """

    def __init__(self, size: int, cancelled: threading.Event) -> None:
        self._pool = ThreadPoolExecutor(size, initializer=_prepare_thread, initargs=(cancelled,))

    def submit(self, work: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        future: Future[R] = Future()
        unclaimed = [(future, functools.partial(work, *args, **kwargs))]
        try:
            self._pool.submit(_claim_and_run, unclaimed)
        except RuntimeError:  # no thread could start, but the task may be in the pool's queue too
            _claim_and_run(unclaimed)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _claim_and_run(unclaimed: list[tuple[Future[R], functools.partial[R]]]) -> None:
    """Run the one task in a list, unless another thread has taken it or it has been cancelled."""
    try:
        future, task = unclaimed.pop()
    except IndexError:
        return
    if not future.set_running_or_notify_cancel():
        return
    try:
        future.set_result(task())
    except BaseException as error:
        future.set_exception(error)
        if not isinstance(error, Exception):  # a Ctrl-C must not wait until the result is read
            raise


def run_all(work: Callable[[T], R], tasks: Sequence[T], workers: int) -> list[R]:
    """Return `work(task)` for each task, or raise the error of the earliest task that fails.

    The caller is one of the workers, and each takes the next task when it is free. The threads live
    for this call only, so a forked child never inherits a pool whose threads are gone.
    """
    if workers <= 1 or len(tasks) <= 1:
        return list(map(work, tasks))
    workers = min(workers, len(tasks))
    waiting = deque(enumerate(tasks))
    results: dict[int, R] = {}
    errors: dict[int, Exception] = {}
    cancelled = threading.Event()

    def take_tasks() -> None:
        with contextlib.suppress(IndexError):  # no task is left
            while True:
                number, task = waiting.popleft()
                try:
                    results[number] = work(task)
                except Exception as error:
                    errors[number] = error
                    waiting.clear()

    with ThreadPool(workers - 1, cancelled) as pool:
        try:
            helpers = [pool.submit(take_tasks) for _ in range(workers - 1)]
            take_tasks()
            for helper in helpers:
                if not helper.cancel():  # one that has not begun has nothing left to do
                    helper.result()
        finally:  # after a Ctrl-C too
            waiting.clear()
            cancelled.set()
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(tasks))]


def _prepare_thread(cancelled: threading.Event) -> None:
    """Make this thread's searches on the core stop once an event is set.

    Python delivers a Ctrl-C only to the main thread, so that is how the other threads learn of it.
    """
    _this_thread.cancelled = cancelled
    if native.core:
        native.core.allocate_thread_locals()  # before another thread can use up the memory


def _check_cancelled() -> None:
    if hasattr(_this_thread, "cancelled") and _this_thread.cancelled.is_set():
        raise CancelledError


if native.core:
    native.core.set_interrupt_check(_check_cancelled)


def ranges(count: int, size: int) -> list[slice]:
    """Cut `count` items into ranges of `size`, which is taken to be at least 1."""
    size = max(size, 1)
    return [slice(begin, min(begin + size, count)) for begin in range(0, count, size)]


def taper(count: int, shortest: int, longest: int, workers: int) -> list[slice]:
    """Cut `count` items into ranges that shrink from `longest` to `shortest`.

    Long ranges spend the least time in Python, and short ones at the end leave no worker idle. If
    the two limits conflict, `shortest` wins.

    >>> [span.stop - span.start for span in taper(100, 5, 20, workers=2)]
    [20, 20, 15, 11, 8, 6, 5, 5, 5, 5]
    """
    spans = []
    begin = 0
    while begin < count:
        size = longest if workers == 1 else min((count - begin) // (2 * workers), longest)
        end = min(begin + max(size, shortest, 1), count)
        spans.append(slice(begin, end))
        begin = end
    return spans
