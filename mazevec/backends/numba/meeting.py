"""Walking from where two waves met to both ends, on boards that hold the cells of each time."""

from collections.abc import Callable
from typing import Any, TypeAlias

from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.words import U, choose, signed
from mazevec.model.solution import Path

# A cell on a shortest path, and its time in the start's wave and in the goal's.
Meeting: TypeAlias = tuple[int, int, int, int]


def compile_walk(holds: Callable[[Any, int, int, int, int], bool]) -> Callable[..., None]:
    """Return the walk, where `holds(boards, side, time, row, col)` says if a wave came there then.

    It is asked only of the neighbours of a cell that the wave reached a step later.
    """

    @inline
    def step_back(boards: Any, side: int, time: int, row: int, col: int) -> tuple[int, int]:
        """Return the neighbour of a time, which cannot be predicted, and so without a branch.

        The start's half tries the column first, and the goal's half the row.
        """
        down, right = 1 - side, side
        before = holds(boards, side, time, row - down, col - right)
        after = holds(boards, side, time, row + down, col + right)
        beside = 1 - 2 * holds(boards, side, time, row - right, col - down)
        along, across = (
            choose(before, signed(-1), signed(after)),
            choose(before | after, signed(0), beside),
        )
        return row + along * down + across * right, col + along * right + across * down

    @inline
    def walk(boards: Any, meeting: Meeting, middle: int, path: Path) -> None:
        """A step must wait for the one before, so the two halves are walked side by side."""
        row, col, time, other_time = meeting
        path[middle, 0], path[middle, 1] = back = forth = row, col
        for gone in range(1, max(middle + 1, len(path) - middle)):
            if gone <= middle:
                back = step_back(boards, signed(0), time - gone, back[0], back[1])
                path[U(middle - gone), 0], path[U(middle - gone), 1] = back
            if middle + gone < len(path):
                forth = step_back(boards, signed(1), other_time - gone, forth[0], forth[1])
                path[U(middle + gone), 0], path[U(middle + gone), 1] = forth

    return walk
