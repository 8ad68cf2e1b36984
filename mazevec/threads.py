"""Running tasks on the cores that this process may use."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from mazevec.model.arguments import as_count

T = TypeVar("T")


def usable_cores() -> int:
    """Count the cores that this process may run on, within its container's CPU quota."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return max(1, min(cores, math.ceil(int(quota) / int(period))))
    except (OSError, ValueError):  # no such file, or a quota of "max"
        return cores


def count_workers(workers: int | None, compiled: bool) -> int:
    """Return the threads to use. Only compiled searches release the GIL and gain from several."""
    if workers is not None:
        return as_count(workers, "workers", 1)
    return usable_cores() if compiled else 1


def run_all(work: Callable[[T], object], tasks: Sequence[T], workers: int) -> None:
    """Do every task. The threads live for this call only, so a fork inherits no dead pool."""
    if min(workers, len(tasks)) <= 1:
        for task in tasks:
            work(task)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        for _ in pool.map(work, tasks):
            pass
    finally:
        pool.shutdown(cancel_futures=True)


def ranges(count: int, size: int) -> list[slice]:
    """Cut `count` items into ranges of `size`, which is taken to be at least 1."""
    size = max(size, 1)
    return [slice(begin, min(begin + size, count)) for begin in range(0, count, size)]
