"""Planning a part on a single grid so that queries with a common endpoint share one search."""

import functools
from collections.abc import Callable

import numpy as np

from mazevec.model.endpoints import Indices
from mazevec.model.items import Items
from mazevec.model.masks import MAX_CELLS
from mazevec.pipeline.call import Call
from mazevec.pipeline.ranges import SEARCHING, Plan, count_threads, cut_ranges
from mazevec.planning.sharing import Group, find_groups


def plan_groups(
    part: Call,
    answer_group: Callable[[Group], None],
    answer_others: Callable[[Indices, Items], None],
) -> Plan | None:
    """Return a task for each group of queries, and tasks for the queries that are in no group.

    `answer_others` gets some of the latter, with their rows in the part. The result is None if no
    search is worth sharing.
    """
    items = part.pack()
    groups = find_groups(items)
    if not groups:
        return None
    threads = count_threads(part, SEARCHING)
    tasks: list[Callable[[], None]] = [functools.partial(answer_group, group) for group in groups]
    others = np.delete(np.arange(part.count), np.concatenate([group.rows for group in groups]))
    for span in cut_ranges(len(others), part.grid.cells, MAX_CELLS, threads):
        rows = others[span]
        tasks.append(functools.partial(answer_others, rows, items.pick(rows, len(rows))))
    return Plan(tasks, threads)
