"""Doing a task again after its workers died, so that only the item to blame is lost."""

from collections.abc import Callable, Iterator
from typing import Any

from mazevec.batch.tasks import File, Job, Results, Settings, run_jobs, split
from mazevec.errors import MazeError
from mazevec.formats.errors import locate
from mazevec.formats.series import Series, Single

_CAUSE = "each worker that tried it died, most likely for lack of memory"


class WorkerDied(Exception):
    """A call was given up, because the workers that had it died."""


def run_one_by_one(call: Callable[..., Any], jobs: list[Job], settings: Settings) -> Results:
    """Do `run_jobs` an item at a time. `call` runs a function on a worker that has no other work.

    Halving the jobs would take fewer calls, but each that fails costs the cluster workers.
    """
    results = Results()
    for job in jobs:
        try:
            parts = call(_open, job, settings) if isinstance(job.what, File) else [job]
        except WorkerDied:
            parts = [_give_up(job)]
        for item in (item for part in parts for item in _cut(part)):
            try:
                own = call(run_jobs, [item], settings)
            except WorkerDied:
                own = run_jobs([_give_up(item)], settings)
            results.solutions += own.solutions
            results.notes += own.notes
            results.applied |= own.applied
            results.done = own.done
    return results


def _open(job: Job, settings: Settings) -> list[Job]:
    """Return the jobs of a file. A lone maze stays there, since it may be vast."""
    assert isinstance(job.what, File)
    parts = list(split(job.what.path, job.source, settings.options, job.index, settings.path))
    count = sum(len(part.what) for part in parts if isinstance(part.what, Series))
    return parts if count > 1 else [job]


def _cut(job: Job) -> Iterator[Job]:
    if not isinstance(job.what, Series):
        yield job
        return
    for at in range(len(job.what)):
        notes = () if at else job.notes
        yield job._replace(what=job.what.cut(at, at + 1), index=job.index + at, notes=notes)


def _give_up(job: Job) -> Job:
    """Return a job whose only solution is the error."""
    return job._replace(what=job.what and Single(locate(MazeError(_CAUSE), job.source)))
