"""Carving a perfect maze with the growing-tree algorithm."""

import numpy as np
from numpy.typing import NDArray


def carve(cells: NDArray[np.uint8], width: int, first: int, state: int, newest: bool) -> None:
    """Cut a tree of passages through the rooms of a flat grid, which lie two cells apart.

    `cells` is 1 on every cell that may be cut, and becomes 0 on those that are. Growing from the
    `newest` room gives long winding passages, and from a random one many short dead ends. The
    random numbers are Lehmer's, from `state`: they fit 64 bits, so the core's twin agrees.
    """
    uncut, active = cells.data, [first]
    uncut[first] = 0
    while active:
        state = state * 48271 % 2147483647
        pick = -1 if newest else state % len(active)
        room = active[pick]
        ways = [offset for offset in (-width, 1, width, -1) if uncut[room + 2 * offset]]
        if not ways:
            active[pick] = active[-1]
            active.pop()
            continue
        state = state * 48271 % 2147483647
        offset = ways[state % len(ways)]
        uncut[room + offset] = uncut[room + 2 * offset] = 0
        active.append(room + 2 * offset)
