"""Letting queries that share an end share one search, where that pays."""

import numpy as np

from mazevec.model.ends import Indices
from mazevec.model.jobs import Fields, Queries
from mazevec.planning.fields import fill_fields
from mazevec.planning.plan import describe_task, plan_search
from mazevec.threads import run_all

_FEWEST = 4  # a smaller group is never worth a look
_SAMPLES = 5
_CALL_CELLS = 1 << 14  # the Python round a field takes as long as so many of its cells


def share(queries: Queries, workers: int) -> None:
    """Count steps from one field for each large enough group of queries with a common end.

    A few of the queries are searched first, to see how many it takes to cost more than a field.
    The grid is a lone one, on which every move costs 1.
    """
    grid, table = queries.grid, queries.table
    field_cost = grid.cells + _CALL_CELLS
    for common, other in (("start", "goal"), ("goal", "start")):
        rows = queries.waiting()
        rows = rows[np.argsort(table[common][rows], kind="stable")]
        firsts = np.flatnonzero(np.diff(table[common][rows], prepend=-1))
        sizes = np.diff(firsts, append=len(rows))
        grouped = rows[np.repeat(sizes >= _FEWEST, sizes)]
        if not len(grouped):
            continue
        count = min(len(grouped) // 4, _SAMPLES)
        sample = grouped[np.linspace(0, len(grouped) - 1, count, dtype=int)]
        paying = (sizes >= _FEWEST) & (sizes * _answer_sample(queries, sample) > field_cost)

        def work(group: Indices, common: str = common, other: str = other) -> None:
            fields = Fields(grid, np.zeros(1, np.int64), table[common][group[:1]])
            table["steps"][group] = fill_fields(fields).take(table[other][group])

        spans = zip(firsts[paying], sizes[paying], strict=True)
        run_all(work, [rows[first : first + size] for first, size in spans], workers)


def _answer_sample(queries: Queries, rows: Indices) -> float:
    """Answer some rows, and return the cells that one expands. A field's cells cost as much."""
    plan = plan_search("auto", describe_task(queries.grid, False, queries=2))
    for row in rows:
        plan.run(Queries(queries.grid, queries.table[row : row + 1]))
    return float(queries.table["expanded"][rows].mean())
