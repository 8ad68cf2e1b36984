"""What `auto` runs: a chain of kernels, each of which takes the queries that the last gave up on.

The choice depends on the task alone, never on what ran before. Where paths are wanted it does not
depend on the number of queries either, so a maze has one path in any company.
"""

from typing import NamedTuple

from mazevec.model.grid import Rules
from mazevec.planning.bulk import is_dense

_TINY = 40 * 40  # cells; up to here, the whole flat queue costs less than handing over to it
_THIN = 4  # cells a side; fewer would leave the words of `jumps` almost empty
_LARGE = 128 * 128  # cells; from here, SciPy's dilations beat NumPy's index arrays
_REPAYS_SCIPY = 512 * 512  # cells; from here, they also repay its import
_HUGE = 1024 * 1024  # cells; above this, a wave is so wide that index arrays win again


class Task(NamedTuple):
    """All that the choice depends on."""

    rules: Rules
    shape: tuple[int, ...]
    cells: int
    trace: bool = False
    queries: int = 1
    stacked: bool = False
    one_off: bool = False  # the process ends after this, so an import has to repay itself


def choose_searches(task: Task, compiled: bool) -> tuple[str, ...]:
    """Return the names of the kernels that answer a table of queries."""
    chain = _with_numba(task) if compiled else _without_numba(task)
    if not task.trace and is_dense(task.rules, task.shape, task.queries):
        return "lanes" if compiled else "dense", chain[-1]
    return chain


def _with_numba(task: Task) -> tuple[str, ...]:
    rules = task.rules
    if rules.weighted:
        return "cost-buckets", "bidirectional"
    if rules.ndim == 3 or (rules.diagonal and min(task.shape) < _THIN):
        return ("levels",) if rules.unit else ("astar",)
    if rules.diagonal == "unit":
        return "jumps", "levels"
    if rules.diagonal:  # where no square of four cells is open, no diagonal avoids the corners
        return ("jumps", "flat-queue") if rules.corners == "avoid" else ("jumps",)
    # A tall grid of a few columns would leave the words of `detour` almost empty.
    rows, cols = task.shape
    words = (rows + 2) * ((cols + 63) // 64 + 2)
    if task.cells <= _TINY or 8 * words > task.cells + (1 << 18):
        return ("flat-queue",)
    return "detour", "flat-queue"


def _without_numba(task: Task) -> tuple[str, ...]:
    if not task.rules.unit:
        return ("astar",) if task.one_off and task.cells <= _LARGE else ("csgraph",)
    if task.queries > 1 and task.stacked and not task.trace:
        return ("stack-frontier",)
    # A dilation finds no path, and scans the grid where a frontier costs only what it touches.
    large = (_REPAYS_SCIPY if task.one_off else _LARGE) < task.cells <= _HUGE
    if large and task.queries == 1 and not (task.trace or task.rules.minds_corners):
        return "wavefront", "frontier"
    return ("frontier",)
