"""Carving a perfect maze with the growing-tree algorithm."""

from typing import Any


def carve(uncut: Any, width: int, first: int, active: Any, state: int, newest: bool) -> None:
    """Cut a tree of passages through the rooms of a flat grid, which lie two cells apart.

    `uncut` is 1 on every cell that may be cut, and becomes 0 on those that are. Growing from the
    `newest` room gives long winding passages, and from a random one many short dead ends. The
    random numbers are Lehmer's, from `state`: they fit 64 bits, so Python and Numba agree.
    """
    offsets = (-width, 1, width, -1)
    uncut[first] = 0
    active[0], count = first, 1
    while count:
        state = state * 48271 % 2147483647
        pick = count - 1 if newest else state % count
        room = active[pick]
        choices = 0
        for offset in offsets:
            choices += int(uncut[room + 2 * offset])
        if not choices:
            count -= 1
            active[pick] = active[count]
            continue
        state = state * 48271 % 2147483647
        choice = state % choices
        for offset in offsets:
            choice -= int(uncut[room + 2 * offset])
            if choice < 0:
                uncut[room + offset] = uncut[room + 2 * offset] = 0
                active[count] = room + 2 * offset
                count += 1
                break
