"""The choice of kernels on a GPU, by the size of the grids and by how their waves behave.

A wave on open ground is about as wide as its grid, and wants a large block. One in corridors wakes
a few tiles for very many rounds, so it wants many grids in flight, each with a small block. The
host never sees a wave, so it starts a chain of launches, and the device shares out the items:

1. Large blocks begin every item, and put off those whose waves stay narrow.
2. Small blocks take those, if there are enough. A block of a quarter the size takes about twice as
   long over one grid, so the break-even is the geometric mean of the two launches' capacities.
3. If there are not, large blocks finish them.
"""

from mazevec.cuda import waves
from mazevec.cuda.runtime import Limits, current_device, find_limits
from mazevec.cuda.waves import Job, Launch, Turn

_WARP_WORDS = 16  # of a grid, in each lane's registers
_THREADS = 1024  # of `tiles.cu`, that a processor has registers for
_LARGE, _SMALL = 2, 8  # cells of a grid's shorter side, for each thread of such a block
_NARROW = 1.5  # tiles a round for each warp, which parts `dfs` from `prim` at 1024×1024
_SPARE_WORDS = 1 << 28  # of global memory, for the tiles of a launch


def search(job: Job, king: bool) -> None:
    """Start the kernels that do a job."""
    if waves.count_words(job.rows) * waves.count_words(job.cols) <= _WARP_WORDS:
        waves.dilate(job, king)
    else:
        waves.run_tiles(job, king, choose_launches(job, find_limits(current_device())))


def choose_launches(job: Job, limits: Limits) -> list[Launch]:
    """Return the chain for a job whose grids do not fit in a warp."""
    side, crossing = min(job.rows, job.cols), job.rows + job.cols
    large, small = (_share_out(job, limits, side // cells) for cells in (_LARGE, _SMALL))
    enough = int(large.blocks * (large.threads / small.threads) ** 0.5) + 1
    if small.blocks < enough or job.limit < 4 * crossing:  # starting again could not pay
        return [large]
    trial = Turn(trial=crossing // 2 // waves.ROUND, width=int(_NARROW * large.threads / 32))
    return [
        large._replace(turn=trial),
        small._replace(turn=Turn(fewest=enough)),
        large._replace(turn=Turn(fewest=1)),
    ]


def _share_out(job: Job, limits: Limits, wanted: int) -> Launch:
    """Fill the GPU with blocks of so many threads, or more if the items would not go round."""
    room = min(_THREADS, limits.threads)
    at_once = max(min(job.items, _SPARE_WORDS // (waves.count_tiles(job) * waves.TILE_WORDS)), 1)
    wanted = max(wanted, room * limits.processors // at_once)
    threads = min(max(wanted // 32, 1) * 32, limits.block_threads)
    resident = room // threads
    shared = resident * waves.count_shared_words(job, threads, True) <= limits.shared_words
    return Launch(min(at_once, resident * limits.processors), threads, shared)
