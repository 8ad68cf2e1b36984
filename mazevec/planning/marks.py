"""Searching within masks: as grids of their own where that is the same, and else as a graph."""

import numpy as np

from mazevec.model.ends import is_on_wall
from mazevec.model.grid import pack
from mazevec.model.jobs import Queries
from mazevec.model.labels import Marks
from mazevec.planning.plan import describe_task, plan_search, run_kernel


def search_marks(job: Marks) -> None:
    """Do the job. A move that has a price, or minds corners, needs more than the mask."""
    rules, count = job.grid.rules, len(job.layers)
    if not rules.unit or rules.minds_corners:
        run_kernel("marked-ways", job, compile=False)
        return
    closed = ~job.marked | job.grid.select(job.layers)[0]
    within, each = pack(closed, ndim=rules.ndim, movement=job.grid.movement), np.arange(count)
    blocked = is_on_wall(within, each, job.starts) | is_on_wall(within, each, job.goals)
    queries = Queries.between(within, each, job.starts, job.goals, blocked)
    plan_search("auto", describe_task(within, False, count)).run(queries)
    job.costs[:] = queries.costs()
    job.whole[:] = job.costs + 1 == job.marked.reshape(count, -1).sum(axis=1, dtype=np.int32)
