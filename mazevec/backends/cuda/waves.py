"""Running the searches of a job: the launches of `dilation.cu` and `queue.cu`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mazevec.backends.cuda.runtime import Array, launch, load_cupy
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import MAX_CELLS

_WARP = 32


class Layers(NamedTuple):
    """See `common.cu`."""

    words: Array = None
    first: int = 0
    stride: int = 0


class Job(NamedTuple):
    """See `common.cu`."""

    items: int
    rows: int
    cols: int
    walls: Layers
    marks: Layers = Layers()
    sources: Array = None
    targets: Array = None
    steps: Array = None
    fields: Array = None
    limit: int = MAX_CELLS
    farthest: Array = None

    @property
    def cells(self) -> int:
        return self.rows * self.cols


class Pass(NamedTuple):
    """One launch of `queue.cu`, which takes the items that the last left unfinished."""

    blocks: int
    threads: int  # in a block
    team: int  # threads for each cell
    ring: int
    shared_ring: bool
    shared_board: bool


def count_words(side: int) -> int:
    """Return the words of a row, or the rows of a lane, in `dilation.cu`."""
    return -(-side // _WARP)


def count_board_words(cells: int) -> int:
    """Return the size of a board in `queue.cu`."""
    return cells // 32 + cells // 1024 + 1


def dilate(job: Job, king: bool) -> None:
    """Do a job whose grids fit in a warp."""
    shape = {"TALL": count_words(job.rows), "WIDE": count_words(job.cols)}
    kind = {"KING": king, "FIELDS": job.fields is not None}
    launch("dilation.dilation", _WARP * job.items, job, block=4 * _WARP, **shape, **kind)


def run_queues(job: Job, king: bool, passes: Sequence[Pass]) -> None:
    """Do a job. The last pass must have a ring that cannot be outgrown."""
    cupy, board = load_cupy(), count_board_words(job.cells)
    if job.fields is not None:
        job.fields.fill(NO_WAY)
        job = job._replace(steps=cupy.empty(job.items, np.int64))
    job.steps.fill(UNFINISHED)
    for each in passes:
        shared = each.ring * each.shared_ring + board * each.shared_board
        own = each.ring + board - shared
        launch(
            "queue.queue",
            each.blocks * each.threads,
            *(job, each.ring, cupy.empty(each.blocks * own, np.uint32), own),
            block=each.threads,
            shared_words=shared,
            KING=king,
            FIELDS=job.fields is not None,
            TEAM=each.team,
            SHARED_RING=each.shared_ring,
            SHARED_BOARD=each.shared_board,
        )
