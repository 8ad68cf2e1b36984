"""Carving a perfect maze with the growing-tree algorithm."""

import numpy as np
from numpy.typing import NDArray


def carve(cells: NDArray[np.uint8], width: int, first: int, state: int, newest: bool) -> None:
    """Cut a tree of passages through the rooms of a flattened grid, which lie two cells apart.

    `cells` is 1 on every cell that may be cut, and becomes 0 on those that are. Growing from the
    `newest` room gives long winding passages, and from a random one many short dead ends.

    The random numbers come from Lehmer's generator, starting at `state`. Its products fit 64 bits,
    so the C++ version makes the same mazes.
    """
    uncut = cells.data
    uncut[first] = 0
    active = [first]  # the rooms that may still have an uncut neighbour
    while active:
        state = state * 48271 % 2147483647
        pick = -1 if newest else state % len(active)
        room = active[pick]
        choices = [offset for offset in (-width, 1, width, -1) if uncut[room + 2 * offset]]
        if not choices:
            active[pick] = active[-1]
            active.pop()
            continue
        state = state * 48271 % 2147483647
        offset = choices[state % len(choices)]
        uncut[room + offset] = uncut[room + 2 * offset] = 0
        active.append(room + 2 * offset)
