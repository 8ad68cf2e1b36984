"""Running the searches of a job: the launches of `dilation.cu` and `tiles.cu`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mazevec.cuda.runtime import Array, launch, load_cupy

_WARP = 32  # the threads in a warp, and also the bits in a word
_SIDE = 16  # of a tile
_BACKLOG_COUNTS = 3  # the words of the `Backlog` in `tiles.cu`, before its list of items
NO_LIMIT = 1 << 30  # more steps than any path has, since no grid has more cells
ROUND = 8  # the steps in a round of `tiles.cu`
TILE_WORDS = 2 * _SIDE + 4  # the workspace for each tile


class Layers(NamedTuple):
    """Packed grids on the device. `common.cu` explains the fields."""

    words: Array = None
    first: int = 0
    stride: int = 0


class Job(NamedTuple):
    """Some searches, one for each item. `common.cu` explains the fields."""

    items: int
    rows: int
    cols: int
    walls: Layers
    marks: Layers = Layers()
    sources: Array = None
    targets: Array = None
    steps: Array = None
    fields: Array = None
    limit: int = NO_LIMIT
    farthest: Array = None

    @property
    def cells(self) -> int:
        return self.rows * self.cols


class Schedule(NamedTuple):
    """Which items a launch takes and postpones, as `tiles.cu` explains. By default it does all."""

    trial_round: int = 0
    min_tiles: int = 0
    min_postponed: int = 0


class Launch(NamedTuple):
    """How `tiles.cu` is started."""

    blocks: int
    threads: int  # in a block
    shared: bool  # whether a word for each tile goes in shared memory
    schedule: Schedule = Schedule()


def count_words(side: int) -> int:
    """Return the words in a row of `side` cells, or the rows for each lane, in `dilation.cu`."""
    return math.ceil(side / _WARP)


def count_across(job: Job) -> int:
    """Return the tiles in a row of `tiles.cu`, including the frame."""
    return math.ceil(job.cols / _SIDE) + 1


def count_tiles(job: Job) -> int:
    """Return the tiles of a grid, including the frame."""
    return (math.ceil(job.rows / _SIDE) + 2) * count_across(job) + 1


def count_shared_words(job: Job, threads: int, shared: bool) -> int:
    """Return the words of shared memory for a block of `tiles.cu`."""
    return 2 * threads + (count_tiles(job) if shared else 0)


def dilate(job: Job, king: bool) -> None:
    """Do a job whose grids fit in a warp."""
    shape = {"TALL": count_words(job.rows), "WIDE": count_words(job.cols)}
    kind = {"KING": king, "FIELDS": job.fields is not None}
    launch("dilation.dilation", _WARP * job.items, job, block=4 * _WARP, **shape, **kind)


def run_tiles(job: Job, king: bool, launches: Sequence[Launch]) -> None:
    """Do a job whose grids are of any size. Only the first launch may postpone items."""
    cupy = load_cupy()
    tiles = count_tiles(job)
    # Round each block's workspace up, so that the rows of a tile fill exactly one cache line.
    words = math.ceil(tiles * TILE_WORDS / 32) * 32
    workspace = cupy.empty(max(each.blocks for each in launches) * words, np.uint32)
    backlog = cupy.zeros(_BACKLOG_COUNTS + job.items, np.uint64)
    for each in launches:
        launch(
            "tiles.tiles",
            each.blocks * each.threads,
            *(job, each.schedule, backlog, count_across(job), tiles, workspace, words),
            block=each.threads,
            shared_words=count_shared_words(job, each.threads, each.shared),
            KING=king,
            FIELDS=job.fields is not None,
            SHARED=each.shared,
        )
