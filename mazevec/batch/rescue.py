"""Running a task again after its workers died, so that only the item that kills them is lost."""

from collections.abc import Callable, Iterator
from typing import Any

from mazevec.batch.tasks import File, Job, Results, Settings, run_jobs, split_file
from mazevec.errors import MazeError
from mazevec.formats.errors import locate
from mazevec.formats.series import Series, Single

_CAUSE = "each worker that tried it died, most likely for lack of memory"


class WorkerDied(Exception):
    """A task was given up, because the workers that ran it died."""


def run_one_by_one(call: Callable[..., Any], jobs: list[Job], settings: Settings) -> Results:
    """Do `run_jobs` one item at a time. `call` runs a function on a worker with no other work.

    Bisecting the jobs would take fewer calls, but every call that fails kills more workers.
    """
    results = Results()
    for job in jobs:
        for item in _split_into_items(call, job, settings):
            try:
                item_results = call(run_jobs, [item], settings)
            except WorkerDied:
                item_results = run_jobs([_as_failed(item)], settings)
            results.solutions += item_results.solutions
            results.notes += item_results.notes
            results.applied |= item_results.applied
            results.done = item_results.done
    return results


def _split_into_items(call: Callable[..., Any], job: Job, settings: Settings) -> Iterator[Job]:
    """Yield a job for each item of a job. A file is read on a worker."""
    try:
        parts = call(_read_file, job, settings) if isinstance(job.content, File) else [job]
    except WorkerDied:
        parts = [_as_failed(job)]
    for part in parts:
        if not isinstance(part.content, Series):
            yield part
            continue
        for i in range(len(part.content)):
            notes = part.notes if i == 0 else ()
            yield part._replace(
                content=part.content.cut(i, i + 1), index=part.index + i, notes=notes
            )


def _read_file(job: Job, settings: Settings) -> list[Job]:
    """Return the jobs of a file. A single maze is not sent back, since it may be very large."""
    assert isinstance(job.content, File)
    parts = list(split_file(job.content.path, job.source, settings, job.index))
    count = sum(len(part.content) for part in parts if isinstance(part.content, Series))
    return parts if count > 1 else [job]


def _as_failed(job: Job) -> Job:
    """Return a job whose only solution is the error."""
    if job.content is None:
        return job
    return job._replace(content=Single(locate(MazeError(_CAUSE), job.source)))
