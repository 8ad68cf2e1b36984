"""A *sketch* is a path as its straight legs, a byte each: four times the length, plus the heading.

A *heading* is 0 to 3 for left, right, up and down, so that `heading ^ 1` is its opposite. A leg of
five cells takes one byte in place of forty. So where many paths are to end up in one array, they
wait as sketches and are drawn only there.

For drawing, a cell is one number with the row in its low half, as a row of a `Path` is in memory.
"""

from typing import Any

import numpy as np

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.vectors import LANES, load, store_front
from mazevec.backends.numba.words import U, signed
from mazevec.model.arguments import Cell
from mazevec.model.solution import Path

_MOVES = np.array([-1 << 32, 1 << 32, -1, 1])
_RAMPS = np.outer(_MOVES, range(LANES)).ravel()  # for each heading, from a cell to those ahead


@inline
def draw_leg(cells: Any, step: int, cell: int, heading: int, length: int) -> int:
    """Draw a cell at a step, and `length` more. Return the last, and leave rubbish beyond it."""
    ramp, move = load(_RAMPS, heading * LANES), _MOVES[U(heading)]
    store_front(cells, step, ramp + cell)
    for gone in range(LANES, length + 1, LANES):
        store_front(cells, step + gone, ramp + (cell + gone * move))
    last: int = cell + length * move
    return last


@helper
def draw(sketch: Any, start: Cell, path: Path) -> None:
    """Fill `path` from the first legs of an array of them."""
    cells, cell, step, leg = path.view(np.int64), start[0] + (start[1] << 32), signed(0), 0
    while step < len(path) - 1:
        length, heading = divmod(signed(sketch[U(leg)]), 4)
        cell = draw_leg(cells, step, cell, heading, length)
        step, leg = step + length, leg + 1
