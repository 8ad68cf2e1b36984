"""Running the searches of a job: the launches of `dilation.cu` and `tiles.cu`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mazevec.cuda.runtime import Array, launch, load_cupy

_WARP = 32
_SIDE = 16  # of a tile
_COUNTS = 3  # at the head of a `Backlog`
NO_LIMIT = 1 << 30  # more steps than any path has, since no grid has more cells
ROUND = 8  # steps
TILE_WORDS = 2 * _SIDE + 4  # of work space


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
    limit: int = NO_LIMIT
    farthest: Array = None

    @property
    def cells(self) -> int:
        return self.rows * self.cols


class Turn(NamedTuple):
    """See `tiles.cu`. By default a launch does the whole job."""

    trial: int = 0
    width: int = 0
    fewest: int = 0


class Launch(NamedTuple):
    """How `tiles.cu` is started."""

    blocks: int
    threads: int  # in a block
    shared: bool  # whether a word for each tile goes in shared memory
    turn: Turn = Turn()


def count_words(side: int) -> int:
    """Return the words of a row, or the rows of a lane, in `dilation.cu`."""
    return -(-side // _WARP)


def count_across(job: Job) -> int:
    """Return the tiles in a row of `tiles.cu`, with the frame."""
    return -(-job.cols // _SIDE) + 1


def count_tiles(job: Job) -> int:
    """Return the tiles of a grid, with the frame."""
    return (-(-job.rows // _SIDE) + 2) * count_across(job) + 1


def count_shared_words(job: Job, threads: int, shared: bool) -> int:
    """Return the shared memory of a block of `tiles.cu`."""
    return 2 * threads + count_tiles(job) * shared


def dilate(job: Job, king: bool) -> None:
    """Do a job whose grids fit in a warp."""
    shape = {"TALL": count_words(job.rows), "WIDE": count_words(job.cols)}
    kind = {"KING": king, "FIELDS": job.fields is not None}
    launch("dilation.dilation", _WARP * job.items, job, block=4 * _WARP, **shape, **kind)


def run_tiles(job: Job, king: bool, launches: Sequence[Launch]) -> None:
    """Do a job whose grids are of any size. Only the first launch may put items off."""
    cupy, tiles = load_cupy(), count_tiles(job)
    words = -(-tiles * TILE_WORDS // 32) * 32  # so that a tile's rows are one line of the cache
    spare = cupy.empty(max(how.blocks for how in launches) * words, np.uint32)
    backlog = cupy.zeros(_COUNTS + job.items, np.uint64)
    for how in launches:
        launch(
            "tiles.tiles",
            how.blocks * how.threads,
            *(job, how.turn, backlog, count_across(job), tiles, spare, words),
            block=how.threads,
            shared_words=count_shared_words(job, how.threads, how.shared),
            KING=king,
            FIELDS=job.fields is not None,
            SHARED=how.shared,
        )
