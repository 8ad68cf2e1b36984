"""What `auto` runs: a chain of kernels, each of which takes the queries that the last gave up on.

The choice depends on the task alone, never on what ran before. Where paths are wanted it does not
depend on the number of queries either, so a maze has one path in any company.
"""

from mazevec.planning.bulk import is_dense
from mazevec.planning.task import Task
from mazevec.planning.uncompiled import choose_uncompiled

_TINY = 40 * 40  # cells; up to here, no search is long enough to repay a handover
_SMALL = 160 * 160  # cells; up to here, a queue is done before `detour` would pull ahead
_MEDIUM = 256 * 256  # cells; up to here, sweeping all the rows is quicker than listing some
_WORD = 64  # cells
_NARROW = 16  # cells a side; fewer would leave tiles and planes mostly empty
_THIN = 4  # cells a side; fewer would leave the words of `jumps` almost empty


def choose_searches(task: Task, compiled: bool) -> tuple[str, ...]:
    """Return the names of the kernels that answer a table of queries."""
    chain = _with_numba(task) if compiled else choose_uncompiled(task)
    if not task.trace and is_dense(task.rules, task.shape, task.queries):
        return "lanes" if compiled else "dense", chain[-1]
    return chain


def _with_numba(task: Task) -> tuple[str, ...]:
    rules = task.rules
    if rules.weighted:
        chain = "cost-buckets", "bidirectional"
        return chain if rules.diagonal or rules.ndim == 3 else ("cost-tiles", *chain)
    if rules.ndim == 3 or (rules.diagonal and min(task.shape) < _THIN):
        return ("levels",) if rules.unit else ("astar",)
    if rules.diagonal == "unit" and rules.corners == "cut":
        return (
            ("king-queue",) if task.cells <= _TINY else ("bands", "jumps", "king-queue", "levels")
        )
    if rules.diagonal == "unit":
        return "jumps", "levels"
    if rules.diagonal:  # where no square of four cells is open, no diagonal avoids the corners
        return ("jumps", "flat-queue") if rules.corners == "avoid" else ("jumps",)
    return _for_plain_mazes(task)


def _for_plain_mazes(task: Task) -> tuple[str, ...]:
    """Each kernel suits thinner waves than the one before."""
    if max(task.shape) <= _WORD:
        return ("one-board", *choose_queue(task.shape)) if task.cells > _TINY else ("one-board",)
    wide = min(task.shape) >= _NARROW
    if wide and task.cells <= _MEDIUM:
        return "folded", "checkers", *choose_queue(task.shape)
    detour = ("detour",) if task.cells > _SMALL and task.shape[1] >= _WORD // 2 else ()
    checkers = ("checkers",) if wide else ()
    return *detour, *checkers, *choose_queue(task.shape)


def choose_queue(shape: tuple[int, ...]) -> tuple[str, ...]:
    """Return the kernels of the `flat-queue` strategy, whose waves run ahead in corridors."""
    return ("corridors", "flat-queue") if min(shape) >= _NARROW else ("flat-queue",)
