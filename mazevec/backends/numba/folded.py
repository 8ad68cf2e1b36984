"""The folded kernel: the levels of `flood`, for grids so small that each may sweep all its rows.

The wave comes from the goal, and the grid is folded at the start (see `quarters`). Then every move
toward the start goes to a higher bit or a lower row, on whichever side of it the wave may be. So a
level is one pass over the rows of each strip, with no list of seeds, and no branch to mispredict.

Two boards hold the cells of the even levels and of the odd ones. A level's seeds in a row are

    the wave in the row before, and in the strip outside      moves toward the start, which are free
    the other board's cells in the next row, or one bit up    moves away, which cost this level

It floods those toward the start, through the open cells that the other board has not taken.
"""

from typing import Any, NamedTuple

import numpy as np

from mazevec.backends.layout import Layout
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.glance import is_roomy
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.quarters import (
    ODD,
    OPEN,
    ROW,
    STRIPS,
    Quarters,
    Space,
    count_reached,
    cover,
    find_quarters,
    find_reached,
    fold,
    locate,
    make_fields,
)
from mazevec.backends.numba.sketches import draw_leg
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.vectors import Vector, any_set, load, repeat, store, swap
from mazevec.backends.numba.words import ONE, TOP, ZERO, U, bits_above, flood_right, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits
from mazevec.model.solution import Path

_SWEEP = 8  # rows take as long as starting and ending a sweep
_SIDEWAYS, _UPRIGHT = 1, 2  # how far apart the lanes are that share each crease


class Extent(NamedTuple):
    """The rows and the strips from which a level may spread, counted from the corner."""

    farthest: int
    nearest: int
    outer: int
    inner: int


@inline
def _sweep(
    quarters: Quarters, strip: int, is_outer: bool, farthest: int, nearest: int, own: int
) -> tuple[int, Vector]:
    """Flood a strip for the board `own`, from one row to another and on until the wave dies.

    Return the row at which it ended, and the columns in which it found new cells. What a lane
    reaches on a crease is copied to the lane on the crease's other side.
    """
    words, apart, other = quarters.words, quarters.apart, own ^ ODD
    first = quarters.first + strip * apart
    at, wave, fresh = first + farthest * ROW, repeat(ZERO, 4), repeat(ZERO, 4)
    taken = load(words, at + other, 4)
    while True:
        had, taken_ahead = load(words, at + own, 4), load(words, at - ROW + other, 4)
        seeds = had | taken_ahead | taken >> 1
        if not is_outer:
            seeds |= load(words, at + apart + own, 4) >> 63
        if strip:
            seeds |= load(words, at - apart + other, 4) << 63
        free = load(words, at + OPEN, 4) & ~taken
        wave = flood_right((seeds | wave) & free, free)
        fresh |= wave ^ had
        store(words, at + own, wave if strip else wave | swap(wave, _SIDEWAYS) & ONE << TOP)
        if at <= first + nearest * ROW and (at == first or not any_set(wave)):
            break
        at, taken = at - ROW, taken_ahead
    crease = load(words, first + own, 4)
    store(words, first + own, crease | swap(crease, _UPRIGHT))
    return signed(U(at - first) // U(ROW)), fresh


@inline
def _flood_level(quarters: Quarters, extent: Extent, own: int) -> tuple[Extent, bool]:
    """Sweep the strips, from the outside in. Return the next extent, and whether the wave grew.

    The extent widens where the wave has touched its edge.
    """
    farthest, nearest, outer, inner = extent
    strip, grew, spills, rises = outer, False, False, False
    while strip >= inner:
        nearest, fresh = _sweep(quarters, strip, strip == outer, farthest, nearest, own)
        edge = quarters.first + strip * quarters.apart + farthest * ROW
        grew |= any_set(fresh)
        rises |= any_set(load(quarters.words, edge + own, 4))
        spills |= strip == outer and any_set(fresh & 1)
        inner -= strip == inner > 0 and any_set(fresh >> 63)
        strip -= 1
    return Extent(farthest + rises, nearest, outer + spills, inner), grew


@helper
def _search(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, int]:
    """Return the steps, the cells reached, and the board of the last level.

    It gives up once it has swept for about as long as `checkers` would take between such ends.
    """
    words, quarters = space.words, fold(space.words, layout, query.start)
    row, col = divmod(query.goal, layout.cols)
    if not is_roomy(layout, bits, query.layer, row, col):
        return UNFINISHED, 0, 0
    down, across = abs(row - quarters.row), abs(col - quarters.col)
    extent = Extent(down, down, (across + 1) // 64, max(across - 1, 0) // 64)
    cover(quarters, layout, bits, query.layer, extent.outer + 1, extent.farthest + 2)
    at, above = locate(quarters, row, col)
    words[U(at)] = ONE << TOP >> above
    level, steps, own = 0, UNFINISHED, signed(0)
    patience = min((down + across + 64) ** 2 // 8, allowance)
    while steps == UNFINISHED and patience > 0:
        own = level % 2 * ODD
        cover(quarters, layout, bits, query.layer, extent.outer + 1, extent.farthest + 2)
        extent, grew = _flood_level(quarters, extent, own)
        if words[U(quarters.first + own)] >> TOP:
            steps = down + across + 2 * level
        elif level and not grew:
            steps = NO_WAY
        farthest, nearest, outer, inner = extent
        level, patience = level + 1, patience - (farthest - nearest + _SWEEP) * (outer + 1 - inner)
    return steps, count_reached(quarters, extent.nearest), own


@inline
def _run_out(quarters: Quarters, own: int, row: int, col: int, cells: Any, step: int) -> int:
    """Draw the path from a cell for as long as it stays in one level and one strip of a quarter.

    In each row it goes as far from the corner as that level reached. Return the next step.
    """
    at, above = locate(quarters, row, col)
    heading, down = signed(col > quarters.col), 1 if row > quarters.row else -1
    cell = row + (col << 32)
    while quarters.words[U(at + own)] << above >> TOP:
        run = bits_above(~(quarters.words[U(at + own)] << above << ONE))
        cell = draw_leg(cells, step, cell, heading, signed(run)) + down
        step, at, above = step + signed(run) + 1, at + ROW, above + run
    return step


@helper
def _retrace(space: Space, layout: Layout, bits: Bits, query: Any, own: int, path: Path) -> None:
    """Fill `path`, from the corner.

    The next cell is a neighbour farther from the corner in the same level, or a nearer one in the
    level before. Neighbours differ by at most one level, so the board tells which is which.
    """
    quarters, cells = find_quarters(space.words, layout.rows), path.view(np.int64)
    step = _run_out(quarters, own, quarters.row, quarters.col, cells, signed(0))
    while step < len(path):
        row, col = signed(path[U(step - 1), 0]), signed(path[U(step - 1), 1])
        down, right = -1 if row > quarters.row else 1, 0
        for _ in range(4):
            nearer = down * (quarters.row - row) + right * (quarters.col - col) > 0
            board, (at, above) = own ^ ODD * nearer, locate(quarters, row + down, col + right)
            is_laid = abs(col + right - quarters.col) < 64 * signed(space.words[STRIPS])
            if is_laid and space.words[U(at + board)] << above >> TOP:
                break
            down, right = right, -down
        own, step = board, _run_out(quarters, board, row + down, col + right, cells, step)


def _allow(cells: int) -> int:
    """Return the rows of strips that can be swept while waves would cover the whole grid."""
    return cells // 5


answer = Search.by_shape(make_fields, compile_loop(Space, _search, _retrace), find_reached, _allow)
