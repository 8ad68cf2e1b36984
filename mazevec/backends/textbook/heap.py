"""A heap of (priority, tie-break, cell) with the best of its new entries *held* outside it.

In A* the best of a cell's neighbours is often the next cell to expand, and then never has to enter
the heap. The order in which entries come out is that of a plain heap.
"""

import math
from heapq import heappop, heappush, heappushpop
from typing import TypeAlias

Entry: TypeAlias = tuple[float, float, int]

NOTHING: Entry = (math.inf, math.inf, 0)  # cell 0 is padding, so no real entry has it


def push(heap: list[Entry], held: Entry, entry: Entry) -> Entry:
    """Add an entry, and return the entry that is held from here on."""
    if entry < held:
        entry, held = held, entry
    if entry[2]:
        heappush(heap, entry)
    return held


def pop(heap: list[Entry], held: Entry) -> Entry:
    """Remove and return the smallest entry, or `NOTHING`. The caller must then hold `NOTHING`."""
    if held[2]:
        return heappushpop(heap, held)
    return heappop(heap) if len(heap) else NOTHING
