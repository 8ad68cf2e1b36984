"""The choice of kernels for whole arrays of answers."""

from mazevec.model.grid import Grid, Rules
from mazevec.planning.task import Task

_FEW = 8  # fewer queries than this do not fill enough lanes to pay for dilating side by side
_COPIED = 128 * 128  # cells; up to here, NumPy gains by giving each query a copy of a lone grid


def choose_paths(
    task: Task, chain: tuple[str, ...], compiled: bool, as_solve: bool
) -> tuple[str, ...]:
    """Return the names of the kernels that find many paths, given those that find one.

    The number of queries plays no part, so a query has one path in any company. With `as_solve`,
    that is the very path that `solve` gives.
    """
    dense = is_dense(task.rules, task.shape, _FEW) and not task.rules.classic
    if compiled and dense and not as_solve:
        return "lanes", chain[-1]
    if chain == ("frontier",) and (task.stacked or task.cells <= _COPIED):
        return ("stack-frontier",)  # its paths and its work are the same
    return chain


def is_flooded(grid: Grid) -> bool:
    """Say whether flooding numbers regions faster than SciPy does, whose gain is in long rows."""
    return grid.cols <= 64


def dilates(rules: Rules) -> bool:
    """Say whether a step of a wave is a plain dilation of a flat grid."""
    return rules.unit and rules.ndim == 2 and not rules.minds_corners


def is_dense(rules: Rules, shape: tuple[int, ...], queries: int) -> bool:
    """Say whether to dilate many grids side by side, which needs a row to be one word."""
    return dilates(rules) and queries >= _FEW and max(shape) <= 64
