"""What `auto` runs without Numba."""

from mazevec.planning.task import Task

_LARGE = 128 * 128  # cells; from here, SciPy's dilations beat NumPy's index arrays
_REPAYS_SCIPY = 512 * 512  # cells; from here, they also repay its import
_HUGE = 1024 * 1024  # cells; above this, a wave is so wide that index arrays win again


def choose_uncompiled(task: Task) -> tuple[str, ...]:
    """Return the names of the kernels that answer a table of queries."""
    if not task.rules.unit:
        return ("astar",) if task.one_off and task.cells <= _LARGE else ("csgraph",)
    if task.queries > 1 and task.stacked and not task.trace:
        return ("stack-frontier",)
    # A dilation finds no path, and scans the grid where a frontier costs only what it touches.
    large = (_REPAYS_SCIPY if task.one_off else _LARGE) < task.cells <= _HUGE
    if large and task.queries == 1 and not (task.trace or task.rules.minds_corners):
        return "wavefront", "frontier"
    return ("frontier",)
