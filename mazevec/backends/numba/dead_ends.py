"""Filling the short dead ends of a maze, 64 cells at a time, which removes most of its forks.

A round closes every cell that has fewer than two open neighbours. No path passes through such a
cell, though one may begin there. So a search reopens the cells within `ROUNDS` of its two ends, and
one filling serves all the searches of a map.

    # # # # #        # # # # #        # # # # #
    # . . # #        # . # # #        # # # # #
    # . # . #   ->   # . # # #   ->   # . # # #
    . . . . .        . . . . .        . . . . .
"""

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.planes import Plane
from mazevec.backends.numba.words import ONE, TOP, ZERO, U
from mazevec.model.masks import Bits

ROUNDS = 6  # even, since two rounds bring the cells back to their own plane


@inline
def _fill_once(source: Bits, target: Bits, stride: int) -> None:
    for k in range(len(source) - 2 * stride):
        at = U(k) + U(stride)
        cells, above, below = source[at], source[U(k)], source[at + U(stride)]
        left, right = cells << ONE | source[at - ONE] >> TOP, cells >> ONE | source[at + ONE] << TOP
        target[at] = cells & (left & right | above & below | (left | right) & (above | below))


@helper
def fill_dead_ends(plane: Plane, spare: Bits) -> None:
    """Do the rounds. `spare` is no shorter than the plane."""
    source, target, stride = plane.words, spare[: len(plane.words)], plane.pitch // 64
    for k in range(stride):
        target[U(k)] = target[U(len(target) - 1 - k)] = ZERO
    for _ in range(ROUNDS):
        _fill_once(source, target, stride)
        source, target = target, source
