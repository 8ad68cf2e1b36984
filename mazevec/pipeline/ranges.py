"""Cutting a part into ranges of items, and choosing how many threads run them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mazevec.model.masks import MAX_CELLS
from mazevec.pipeline.call import Call
from mazevec.planning.engines import runs_compiled
from mazevec.threads import count_workers, taper

# Fills the outputs of a range. Each output is contiguous, and has a row for each item.
Work: TypeAlias = Callable[[Call, list[Any]], None]

_MAX_RANGE_ITEMS = 1 << 18  # however small their grids are
_MIN_RANGE_CELLS = 1 << 19  # a smaller range would spend most of its time in Python
_MAX_COPIED_CELLS = 1 << 21  # in a range that is computed in a buffer and then copied to `out`

# Work is estimated in cells, as if a queue visited them one at a time.
_THREAD_CELLS = 1 << 21  # a few milliseconds: the least work that is worth starting a thread for
_MIN_ITEM_CELLS = 1 << 10  # the fixed cost of an item, however short its search
_BITWISE_SPEED_UP = 8  # of `auto` over a queue, on a two-dimensional grid without costs
_SAMPLED_QUERIES = 8  # whose endpoints are used to estimate the work of all


class Pace(NamedTuple):
    """How fast an operation goes, which decides the size of its ranges and its threads.

    Attributes:
        range_cells: The most cells in a range, counting a whole grid for each item.
        strategy: The strategy, if the operation only searches from a start to a goal. If it is
            None, every item is taken to visit its whole grid, as a field does.
        speed_up: How many times faster than a queue the operation may visit cells.
    """

    range_cells: int
    strategy: str | None = None
    speed_up: int = 1


SEARCHING = Pace(1 << 26, "auto")
CACHED = Pace(1 << 19)  # ranges that stay in the CPU's cache, where NumPy makes many passes


@dataclass(slots=True)
class Plan:
    """Independent tasks that together fill the outputs of a part, and the threads to use."""

    tasks: list[Callable[[], None]]
    threads: int


def plan_ranges(work: Work, part: Call, outputs: list[Any], pace: Pace) -> Plan:
    """Return a task for each range of a part."""
    if part.out is not None and not outputs[0].flags.carray:
        work = functools.partial(_work_in_buffer, work)
        pace = pace._replace(range_cells=min(pace.range_cells, _MAX_COPIED_CELLS))
    elif pace.strategy and not part.is_stack:
        pace = Pace(MAX_CELLS, pace.strategy)  # searches on one grid need no memory for each item
    if part.count == 1:
        return Plan([functools.partial(work, part, outputs)], 1)

    threads = count_threads(part, pace)
    spans = cut_ranges(part.count, part.grid.cells, pace.range_cells, threads)
    return Plan([functools.partial(_run_range, work, part, outputs, s) for s in spans], threads)


def _run_range(work: Work, part: Call, outputs: list[Any], span: slice) -> None:
    work(part.cut(span), [output[span] for output in outputs])


def _work_in_buffer(work: Work, call: Call, outputs: list[Any]) -> None:
    """Fill a strided or unaligned `out`, which an engine cannot write to directly."""
    (out,) = outputs
    buffer = np.empty(out.shape, out.dtype)
    work(call, [buffer])
    out[...] = buffer


def cut_ranges(count: int, grid_cells: int, range_cells: int, threads: int) -> list[slice]:
    """Cut `count` items into ranges that have at most `range_cells`, or else a single item."""
    longest = min(range_cells // grid_cells, _MAX_RANGE_ITEMS)
    shortest = min(_MIN_RANGE_CELLS // grid_cells, longest)
    return taper(count, shortest, longest, threads)


def count_threads(part: Call, pace: Pace) -> int:
    """Return how many threads are worth starting for a part. It errs toward few.

    Work that is not compiled gets one, since threads that compete for the GIL only slow it down.
    """
    rules = part.grid.rules
    is_plane = rules.ndim == 2 and rules.regular
    is_bitwise = pace.strategy == "auto" and is_plane and not rules.inexact_sums
    thread_cells = _THREAD_CELLS * (_BITWISE_SPEED_UP if is_bitwise else pace.speed_up)

    def count_useful_threads(item_cells: int) -> int:
        return part.count * max(item_cells, _MIN_ITEM_CELLS) // thread_cells

    # An item of a stack counts as its whole grid even for a search, because it has to be packed.
    threads = count_useful_threads(part.grid.cells)
    if threads < 2 or part.workers == 1 or not runs_compiled(pace.strategy or "auto"):
        return 1
    if pace.strategy and not (part.is_stack or part.has_sets):
        threads = count_useful_threads(_estimate_search_cells(part))
    return max(min(threads, count_workers(part.workers, compiled=True)), 1)


def _estimate_search_cells(part: Call) -> int:
    """Guess the cells that a search visits: a diamond round its start that reaches its goal."""
    sample = slice(0, None, part.count // _SAMPLED_QUERIES + 1)
    starts, goals = (np.atleast_2d(cells)[sample] for cells in part.endpoints.values())
    offsets = np.subtract(starts, goals, dtype=float)
    return 2 * int(np.vdot(offsets, offsets)) // len(offsets)
