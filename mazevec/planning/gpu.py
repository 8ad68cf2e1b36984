"""The choice of kernels on a GPU, by the size of the grids and by how their waves behave.

The host never looks at a wave. Instead a large grid meets a chain of launches, and each passes on
the items whose frontier outgrows its ring:

1. For corridors. Their waves have a few cells and very many levels, so what counts is how many
   grids are in flight. The blocks are small, and the boards stay out of shared memory.
2. For open ground: many threads a grid, and the board in shared memory if it fits.
3. For the rest, such as a wave from very many sources: a ring with room for every cell.
"""

from mazevec.backends.cuda import waves
from mazevec.backends.cuda.runtime import Limits, current_device, find_limits
from mazevec.backends.cuda.waves import Job, Pass

_WARP_WORDS = 16  # of a grid, in each lane's registers
_NARROW_RING = 128
_FEW_BLOCKS = 4  # on a processor; with more, corridors gain nothing from a launch of their own
_SPARE_WORDS = 1 << 27  # of global memory, for the boards and rings of a launch


def search(job: Job, king: bool) -> None:
    """Start the kernels that do a job."""
    if waves.count_words(job.rows) * waves.count_words(job.cols) <= _WARP_WORDS:
        waves.dilate(job, king)
    else:
        waves.run_queues(job, king, choose_passes(job, king, find_limits(current_device())))


def choose_passes(job: Job, king: bool, limits: Limits) -> list[Pass]:
    """Return the chain of launches for grids that do not fit in a warp."""
    board, moves = waves.count_board_words(job.cells), 8 if king else 4
    width = min(job.rows, job.cols, job.cells // 128)
    threads = min(max(_round_up(width), 64), limits.block_threads)
    # Two levels of a wave on open ground are at most about 8 times the width, and ragged ones more.
    ring = min(_round_up(16 * max(width, 32)), _round_up(limits.shared_words) // 4)
    fits = ring + board <= limits.shared_words
    resident = min(limits.threads // threads, limits.shared_words // (ring + board * fits))

    def count_blocks(each_processor: int, words: int) -> int:
        return max(min(job.items, each_processor * limits.processors, _SPARE_WORDS // words), 1)

    passes = []
    if resident <= _FEW_BLOCKS and job.items > resident * limits.processors:
        blocks = count_blocks(limits.threads // 64, board)
        passes.append(Pass(blocks, 64, moves, _NARROW_RING, True, False))
    blocks = job.items if fits else count_blocks(resident, board)
    passes.append(Pass(blocks, threads, 1, ring, True, fits))
    if ring < job.cells:
        ring = _round_up(job.cells)
        passes.append(
            Pass(count_blocks(1, ring + board), limits.block_threads, 1, ring, False, False)
        )
    return passes


def _round_up(number: int) -> int:
    """Return the least power of two that is no smaller."""
    return 1 << (number - 1).bit_length()
