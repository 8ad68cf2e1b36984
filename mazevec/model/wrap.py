"""Periodic axes, on which a move off one edge arrives at the opposite edge, across the *seam*."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.arguments import Cell

Wrap: TypeAlias = tuple[bool, ...]  # for each axis; None instead means that none is periodic

AXIS_NAMES = ("floors", "rows", "cols")

# On a shorter axis, two different moves would lead to the same cell, and a path could not say which
# of them it made.
MIN_SIDE = 3


def as_wrap(given: Any, ndim: int) -> Wrap | None:
    """Return whether each axis is periodic, or None if none is."""
    if given is None:
        return None
    flags = np.array(given, object)
    # Integers are refused, since (0, 1) could be two flags or the numbers of two axes.
    if flags.ndim > 1 or not all(isinstance(flag, bool | np.bool_) for flag in flags.flat):
        raise MazeError(f"wrap must be True or False, or one of those for each axis, not {given!r}")
    if flags.ndim and len(flags) != ndim:
        advice = "; for a volume, give ndim=3" if len(flags) == 3 else ""
        raise MazeError(f"wrap is {given!r}, but a grid has {ndim} axes{advice}")
    wrap = tuple(map(bool, np.broadcast_to(flags, ndim)))
    return wrap if any(wrap) else None


def check_wrapped_sides(wrap: Wrap, shape: tuple[int, ...]) -> None:
    """Raise if a periodic axis is too short."""
    for name, wraps, side in zip(AXIS_NAMES[-len(shape) :], wrap, shape, strict=True):
        if wraps and side < MIN_SIDE:
            raise MazeError(
                f"the {name} cannot wrap: a wrapped axis needs at least {MIN_SIDE} cells, "
                f"but that one has {side}"
            )


def name_wrap(wrap: Wrap) -> str:
    """Return the names of the periodic axes.

    >>> name_wrap((False, True, True))
    'rows and cols'
    """
    names = zip(AXIS_NAMES[-len(wrap) :], wrap, strict=True)
    return " and ".join(name for name, wraps in names if wraps)


def wrap_cells(
    cells: NDArray[np.int64], shape: tuple[int, ...], wrap: Wrap | None
) -> NDArray[np.int64]:
    """Bring cells (..., ndim) back inside the grid along each periodic axis.

    >>> wrap_cells(np.array([(-1, -1), (0, 4)]), (2, 3), (False, True)).tolist()
    [[-1, 2], [0, 1]]
    """
    return np.where(wrap, cells % shape, cells) if wrap else cells


def read_neighbours(grids: NDArray[Any], delta: Cell, wrap: Wrap | None, outside: Any) -> Any:
    """Return a new array in which each cell has the value of its neighbour at an offset.

    The last axes of `grids` are those of one grid. Beyond an edge that does not wrap, the value is
    `outside`.

    >>> read_neighbours(np.array([[1, 2, 3], [4, 5, 6]]), (1, 1), (False, True), 0)
    array([[5, 6, 4],
           [0, 0, 0]])
    """
    axes = range(-len(delta), 0)
    neighbours = np.roll(grids, [-step for step in delta], tuple(axes))
    for axis, step in zip(axes, delta, strict=True):
        if step and not (wrap and wrap[axis]):
            edge = -1 if step > 0 else 0
            neighbours.swapaxes(0, axis)[edge] = outside
    return neighbours
