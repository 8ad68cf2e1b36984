"""The choice of a kernel on a GPU, and of the size of its blocks."""

from mazevec.backends.cuda import waves
from mazevec.backends.cuda.runtime import Limits, current_device, find_limits
from mazevec.backends.cuda.waves import Job, Launch

_WARP_WORDS = 16  # of a grid, in each lane's registers
_THREADS = 1024  # of `tiles.cu`, that a processor has registers for
_WIDTH_A_THREAD = 2  # cells
_SPARE_WORDS = 1 << 28  # of global memory, for the tiles of a launch


def search(job: Job, king: bool) -> None:
    """Start the kernel that does a job."""
    if waves.count_words(job.rows) * waves.count_words(job.cols) <= _WARP_WORDS:
        waves.dilate(job, king)
    else:
        waves.run_tiles(job, king, choose_launch(job, find_limits(current_device())))


def choose_launch(job: Job, limits: Limits) -> Launch:
    """Share the GPU among the items of a job whose grids do not fit in a warp.

    A wave on open ground wants many warps, while corridors want many grids in flight. So a block
    has threads in proportion to the widest wave, and more if there are too few items to go round.
    """
    tiles, room = waves.count_tiles(job), min(_THREADS, limits.threads)
    at_once = max(min(job.items, _SPARE_WORDS // (tiles * waves.TILE_WORDS)), 1)
    wanted = max(min(job.rows, job.cols) // _WIDTH_A_THREAD, room * limits.processors // at_once)
    threads = min(max(wanted // 32, 1) * 32, limits.block_threads)
    resident = room // threads
    shared = resident * (tiles + 2 * threads) <= limits.shared_words
    return Launch(min(at_once, resident * limits.processors), threads, shared)
