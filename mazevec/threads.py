"""Running tasks on the cores that this process may use."""

import contextlib
import functools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from mazevec import native
from mazevec.model.arguments import as_count

T = TypeVar("T")
R = TypeVar("R")

_helper = threading.local()


def usable_cores() -> int:
    """Count the cores that this process may run on, within its container's CPU quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, _read_quota() or cores)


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


def run_all(work: Callable[[T], R], tasks: Sequence[T], workers: int) -> list[R]:
    """Return what `work` makes of each task, or raise the error of the first that fails.

    The caller is one of the workers, and each takes the next task when it is free. The threads live
    for this call only, so a fork inherits no dead pool.
    """
    if (workers := min(workers, len(tasks))) <= 1:
        return list(map(work, tasks))
    waiting, results, errors = deque(enumerate(tasks)), dict[int, R](), dict[int, Exception]()
    unwanted = threading.Event()

    def take_tasks() -> None:
        with contextlib.suppress(IndexError):  # no task is left
            while True:
                number, task = waiting.popleft()
                try:
                    results[number] = work(task)
                except Exception as error:
                    errors[number] = error
                    waiting.clear()

    with ThreadPoolExecutor(workers - 1, initializer=stop_when, initargs=(unwanted,)) as pool:
        try:
            helpers = [pool.submit(take_tasks) for _ in range(workers - 1)]
            take_tasks()
            for helper in helpers:
                helper.result()
        finally:  # after a Ctrl-C too
            waiting.clear()
            unwanted.set()
    if errors:
        raise errors[min(errors)]
    return [results[number] for number in range(len(tasks))]


def stop_when(unwanted: threading.Event) -> None:
    """Let an event end this thread's searches on the core. Only the main thread hears a Ctrl-C."""
    _helper.unwanted = unwanted


def _check_cancelled() -> None:
    if hasattr(_helper, "unwanted") and _helper.unwanted.is_set():
        raise CancelledError


if native.core:
    native.core.set_interrupt_check(_check_cancelled)


def ranges(count: int, size: int) -> list[slice]:
    """Cut `count` items into ranges of `size`, which is taken to be at least 1."""
    size = max(size, 1)
    return [slice(begin, min(begin + size, count)) for begin in range(0, count, size)]


def taper(count: int, least: int, most: int, workers: int) -> list[slice]:
    """Cut `count` items into ranges that shrink from `most` to `least`, which wins over `most`.

    Long ranges cost the fewest turns in Python, and short ones at the end leave no worker idle.

    >>> [span.stop - span.start for span in taper(100, 5, 20, workers=2)]
    [20, 20, 15, 11, 8, 6, 5, 5, 5, 5]
    """
    spans, begin = [], 0
    while begin < count:
        share = most if workers == 1 else min((count - begin) // (2 * workers), most)
        spans.append(slice(begin, begin := min(begin + max(share, least, 1), count)))
    return spans
