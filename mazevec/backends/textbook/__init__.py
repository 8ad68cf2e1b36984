"""The searches as textbooks give them: plain Python loops, a cell at a time."""

import functools
from collections.abc import Mapping

from mazevec.backends.protocol import Kernel, one_by_one
from mazevec.loading import loading

COMPILED = False


def is_installed() -> bool:
    return True


@functools.cache
def load() -> Mapping[str, Kernel]:
    with loading:
        from mazevec.backends.textbook import backtrack, exhaustive, loops, queue

    return {
        "queue": one_by_one(queue.search),
        "dijkstra": one_by_one(loops.search_dijkstra),
        "backtrack": one_by_one(backtrack.search),
        "exhaustive": one_by_one(exhaustive.search),
        **loops.list_kernels(loops.run_plain),
    }
