"""The choice of kernels on a GPU, by the size of the grids and by how their waves behave.

One block of threads searches one grid. In open terrain a wave is about as wide as its grid, so it
needs a large block. In corridors it activates only a few tiles at a time, but for very
many rounds, so it is better to search many grids at once, each with a small block. The host cannot
see which kind a wave is without waiting, so it queues three launches and the device divides the
items among them:

1. Large blocks begin every item, and postpone those whose waves stay narrow.
2. Small blocks take the postponed items, if there are enough of them. A block of a quarter the size
   takes about twice as long for one grid, so the break-even is the geometric mean of the number of
   items that each of the two launches runs at once.
3. If there are too few, large blocks finish them.
"""

from mazevec.cuda import waves
from mazevec.cuda.runtime import Limits, current_device, find_limits
from mazevec.cuda.waves import Job, Launch, Schedule

_WARP_WORDS = 16  # the most words of a grid that each lane of a warp keeps in registers
_PROCESSOR_THREADS = 1024  # the threads of `tiles.cu` that one processor has registers for
_WORKSPACE_WORDS = 1 << 28  # the most global memory for the tiles of one launch

# A block has one thread for this many cells of the grid's shorter side.
_LARGE_BLOCK_CELLS = 2
_SMALL_BLOCK_CELLS = 8

# A wave is narrow if it has fewer active tiles than this for each warp, in an average round. The
# value separates `dfs` mazes from `prim` mazes at 1024×1024.
_NARROW_TILES = 1.5


def search(job: Job, king: bool) -> None:
    """Start the kernels that do a job."""
    if waves.count_words(job.rows) * waves.count_words(job.cols) <= _WARP_WORDS:
        waves.dilate(job, king)
    else:
        waves.run_tiles(job, king, choose_launches(job, find_limits(current_device())))


def choose_launches(job: Job, limits: Limits) -> list[Launch]:
    """Return the launches for a job whose grids do not fit in a warp."""
    side = min(job.rows, job.cols)
    crossing = job.rows + job.cols  # about the steps between opposite corners of an empty grid
    large = _size_launch(job, limits, side // _LARGE_BLOCK_CELLS)
    small = _size_launch(job, limits, side // _SMALL_BLOCK_CELLS)
    enough = int(large.blocks * (large.threads / small.threads) ** 0.5) + 1
    if small.blocks < enough or job.limit < 4 * crossing:  # restarting an item cannot be faster
        return [large]
    trial = Schedule(
        trial_round=crossing // 2 // waves.ROUND, min_tiles=int(_NARROW_TILES * large.threads / 32)
    )
    return [
        large._replace(schedule=trial),
        small._replace(schedule=Schedule(min_postponed=enough)),
        large._replace(schedule=Schedule(min_postponed=1)),
    ]


def _size_launch(job: Job, limits: Limits, wanted: int) -> Launch:
    """Fill the GPU with blocks of `wanted` threads, or larger ones if there are few items."""
    capacity = min(_PROCESSOR_THREADS, limits.threads)
    grid_words = waves.count_tiles(job) * waves.TILE_WORDS
    at_once = max(min(job.items, _WORKSPACE_WORDS // grid_words), 1)
    wanted = max(wanted, capacity * limits.processors // at_once)
    threads = min(max(wanted // 32, 1) * 32, limits.block_threads)
    per_processor = capacity // threads
    shared = per_processor * waves.count_shared_words(job, threads, True) <= limits.shared_words
    return Launch(min(at_once, per_processor * limits.processors), threads, shared)
