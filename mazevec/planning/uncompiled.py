"""What `auto` runs without Numba."""

from mazevec.planning.task import Task

_LARGE = 128 * 128  # cells; from here, NumPy's index arrays are no longer the fastest
_REPAYS_SCIPY = 512 * 512  # cells; from here, SciPy's dilations repay its import
_ALONE = 512 * 512  # cells; from here, the grids of a stack gain little from one frontier
_HUGE = 1024 * 1024  # cells; above this, a wave is so wide that index arrays beat dilations
_MOST_NODES = 2048 * 2048  # SciPy's graph takes ten times the memory of a frontier
_THIN = 32  # cells a side; fewer would leave `row-flood` very short rows, or very few


def choose_uncompiled(task: Task) -> tuple[str, ...]:
    """Return the names of the kernels that answer a table of queries."""
    if not task.rules.unit:
        return ("astar",) if task.one_off and task.cells <= _LARGE else ("csgraph",)
    floods = task.rules.classic and task.cells >= _LARGE and min(task.shape) >= _THIN
    counts_stack = task.queries > 1 and task.stacked and not task.trace
    if counts_stack and not (floods and task.cells >= _ALONE):
        return ("stack-frontier",)
    if floods:
        has_graph = task.cells <= _MOST_NODES and not task.one_off
        return "row-flood", "csgraph-order" if has_graph else "frontier"
    # A dilation finds no path, and scans the grid where a frontier costs only what it touches.
    large = (_REPAYS_SCIPY if task.one_off else _LARGE) < task.cells <= _HUGE
    if large and task.queries == 1 and not (task.trace or task.rules.minds_corners):
        return "wavefront", "frontier"
    return ("frontier",)
