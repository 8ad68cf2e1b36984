"""A* for king moves by dilation, eight rows of 64 cells at a time.

Turn the grid so that the goal lies down from the start, and more down than aside. A cell's *delay*
is its steps from the start less the rows that it lies below it. A move down, straight or not, adds
nothing to that, so in clutter and on open ground the goal's delay is small:

    . S . .         1 0 1 2
    . # # .         0 # # 1
    . . # .         0 0 # 1
    # . G .         # 0 0 1
      walls         delays

Breadth-first search would dilate every row at every step. Here a *band* of eight rows slides down
the grid, a row a step, and dilates only those. Band 0 so finds the cells of delay 0 to 7, band 1
follows eight rows behind it for 8 to 15, and so on until one finds the goal.

A *strip* is a column of words, 64 cells wide, so a band is one vector of each strip. A strip has
four planes: the cells reached in 0, 1 and 2 steps modulo 3, and the open cells that are unreached.
Neighbours differ by one step at most, so that is enough to walk the path back.

Before all that, the *beeline* is tried. And what bands would do slowly is left to the next kernel:
wide open ground, which a sample shows, and long ways round, which the pace of the first bands does.
"""

from typing import Any, NamedTuple

import numpy as np

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline, share
from mazevec.backends.numba.planes import read_block
from mazevec.backends.numba.table import answer_all, compile_loop
from mazevec.backends.numba.vectors import LANES, Vector, any_set, load, repeat, store
from mazevec.backends.numba.words import ONE, ZERO, U, Word, count_bits, open_cells
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_UNREACHED = 3  # the plane
_MOST_BANDS = 24  # they cost about what a search by cells does
_PATIENCE = 3  # bands that may be spent on getting out of a pocket
_LONG_RUN = 28  # cells; where runs are longer, ways round are long too, and jumps are quicker
_SAMPLES = 64

_STATE = np.dtype(
    [
        (name, np.int64)
        for name in (
            "turned",  # 1 if the strips run along the rows of the grid
            "pitch",  # words from one plane to the next
            "top",  # the rows and strips that are laid, with the ends excluded
            "bottom",
            "left",
            "right",
            "lowest",  # no row below this is reached
            "start",  # the places of the beeline's ends, while no strip is laid
            "goal",
        )
    ],
    align=True,
)


class Space(NamedTuple):
    """The memory for searching the grids of one shape, one after another."""

    words: Bits  # by strip, plane and row
    block: Bits
    state: Any  # one record


class _Search(NamedTuple):
    """What stays the same while a search runs. Cells are those of the turned grid."""

    space: Space
    layout: Layout
    bits: Bits
    layer: int
    rows: int
    strips: int
    start: tuple[int, int]
    goal: tuple[int, int]


def _pitch_of(rows: int) -> int:
    """Leave a block of wall above and below, and keep the planes apart in the cache."""
    return (rows + 63) // 64 * 64 + 128 + LANES


def _count_beeline(start: Cell, goal: Cell) -> int:
    return max(abs(goal[0] - start[0]), abs(goal[1] - start[1]))


def _on_beeline(start: Cell, goal: Cell, step: int) -> tuple[int, int]:
    """Return a cell of the way that ignores walls: diagonally, and then straight."""
    down, right = goal[0] - start[0], goal[1] - start[1]
    return start[0] + max(min(down, step), -step), start[1] + max(min(right, step), -step)


share(_pitch_of, _count_beeline, _on_beeline)


def _make_space(grid: Grid) -> Space:
    rows, cols = grid.shape
    size = max(_pitch_of(rows) * -(-cols // 64), _pitch_of(cols) * -(-rows // 64))
    return Space(np.empty(4 * size, np.uint64), np.empty(128, np.uint64), np.zeros(1, _STATE))


def _find_reached(space: Space, grid: Grid) -> Mask:
    turned, pitch, top, bottom, left, right, _, *places = space.state.item()
    if not right:
        cells = np.zeros(grid.shape, np.bool_)
        start, goal = (divmod(place, grid.cols) for place in places)
        for step in range(_count_beeline(start, goal) + 1):
            cells[_on_beeline(start, goal, step)] = True
        return cells
    rows, cols = grid.shape[::-1] if turned else grid.shape
    planes = space.words[: right * 4 * pitch].reshape(right, 4, pitch)
    laid, words = slice(64 + top, 64 + bottom), np.zeros((pitch, cols // 64 + 1), np.uint64)
    words[laid, left:right] = np.bitwise_or.reduce(planes[left:, :_UNREACHED, laid], 1).T
    cells = np.unpackbits(words[64 : 64 + rows].view(np.uint8), 1, cols, "little").view(np.bool_)
    return cells.T if turned else cells


@inline
def _word_of(space: Space, strip: int, plane: int, row: int) -> Word:
    return U((4 * strip + plane) * space.state[0].pitch + 64 + row)


@helper
def _lay(search: _Search, top: int, bottom: int, left: int, right: int) -> None:
    """Lay some whole blocks of 64 rows, in some strips."""
    space, state = search.space, search.space.state[0]
    for row in range(top, bottom, 64):
        for strip in range(left, right):
            corner = (64 * strip, row) if state.turned else (row, 64 * strip)
            read_block(space.block, search.layout, search.bits, search.layer, corner, state.turned)
            for line in range(0, 64, LANES):
                for plane in range(_UNREACHED):
                    store(space.words, _word_of(space, strip, plane, row + line), repeat(ZERO))
                at = _word_of(space, strip, _UNREACHED, row + line)
                store(space.words, at, load(space.block, U(line)))
    state.top, state.bottom = min(state.top, top), max(state.bottom, bottom)
    state.left, state.right = min(state.left, left), max(state.right, right)


@inline
def _holds(space: Space, plane: int, row: int, col: int) -> bool:
    state = space.state[0]
    if state.top <= row < state.bottom and state.left <= col >> 6 < state.right:
        return bool(space.words[_word_of(space, col >> 6, plane, row)] >> U(col & 63) & ONE)
    return False


@inline
def _thicken(words: Bits, at: Word) -> Vector:
    """Return eight rows, each joined with those above and below it."""
    return load(words, at - ONE) | load(words, at) | load(words, at + ONE)


@inline
def _dilate(search: _Search, row: int, step: int) -> tuple[bool, int]:
    """Reach the cells of eight rows at a step. Say if there were any, and count the strips."""
    space, state, words = search.space, search.space.state[0], search.space.words
    before = (step - 1) % 3
    if row <= state.top:
        _lay(search, state.top - 64, state.top, state.left, state.right)
    if row + LANES >= state.bottom:
        _lay(search, state.bottom, state.bottom + 64, state.left, state.right)
    if state.left and any_set(_thicken(words, _word_of(space, state.left, before, row)) << 63):
        _lay(search, state.top, state.bottom, state.left - 1, state.left)
    rightmost = _thicken(words, _word_of(space, state.right - 1, before, row))
    if state.right < search.strips and any_set(rightmost >> 63):
        _lay(search, state.top, state.bottom, state.right, state.right + 1)

    first = max(state.left, (search.start[1] - step) >> 6)  # a step goes one cell aside at most
    last = min(state.right - 1, (search.start[1] + step) >> 6)
    source, target = _word_of(space, first, before, row), _word_of(space, first, step % 3, row)
    free, stride = _word_of(space, first, _UNREACHED, row), U(4 * state.pitch)
    found = behind = repeat(ZERO)
    here = _thicken(words, source)
    for strip in range(first, last + 1):
        source += stride
        ahead = _thicken(words, source) if strip < last else repeat(ZERO)
        unreached, reached = load(words, free), load(words, target)
        new = (here | here << 1 | here >> 1 | behind >> 63 | ahead << 63) & unreached
        store(words, free, unreached ^ new)
        store(words, target, reached | new)
        found, behind, here, target, free = found | new, here, ahead, target + stride, free + stride
    return any_set(found), last + 1 - first


@inline
def _slide(search: _Search, band: int, first: int, end: int) -> tuple[int, int, bool]:
    """Take a band through some steps.

    Return the goal's steps if they are found, the words dilated, and whether any cell was reached.
    """
    state, (row, col), work, is_alive = search.space.state[0], search.goal, 0, False
    above = search.start[0] - LANES * (band + 1) + 1  # the band's first row, less the step
    for step in range(max(first, 1 - LANES - above), min(end, search.rows - above)):
        if above + step > state.lowest + 1:
            break
        is_new, strips = _dilate(search, above + step, step)
        state.lowest = max(state.lowest, above + step + LANES - 1 if is_new else 0)
        work, is_alive = work + LANES * strips, is_alive or is_new
        if above + step + LANES > row and _holds(search.space, step % 3, row, col):
            return step, work, True
    return UNFINISHED, work, is_alive


@inline
def _turn(layout: Layout, query: Any) -> tuple[bool, bool, tuple[int, int], tuple[int, int]]:
    """Return whether the axes are swapped, whether the ends are, and the ends after that."""
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    turned = abs(goal[1] - start[1]) > abs(goal[0] - start[0])
    if turned:
        start, goal = (start[1], start[0]), (goal[1], goal[0])
    return (turned, True, goal, start) if goal[0] < start[0] else (turned, False, start, goal)


@inline
def _is_clear(layout: Layout, bits: Bits, query: Any) -> bool:
    """Say whether no wall lies on the beeline."""
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    for step in range(_count_beeline(start, goal)):
        row, col = _on_beeline(start, goal, step)
        if not open_cells(bits, (query.layer * layout.rows + row) * layout.cols + col, 1):
            return False
    return True


@inline
def _has_long_runs(layout: Layout, bits: Bits, query: Any) -> bool:
    """Say whether the open cells round the beeline lie in long runs, either across or down."""
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    steps, ground, across, down = _count_beeline(start, goal), ZERO, ZERO, ZERO
    for step in range(0, steps, steps // _SAMPLES + 1):
        row, col = _on_beeline(start, goal, step)
        row = min(max(row + step % 31 - 15, 0), layout.rows - 1)  # one row alone would tell little
        col = max(min(col - 32, layout.cols - 64), 0)
        first = (query.layer * layout.rows + row) * layout.cols + col
        word = open_cells(bits, first, layout.cols - col)
        above = open_cells(bits, first - layout.cols, layout.cols - col) if row else ZERO
        ground += count_bits(word)
        across += count_bits(~word << ONE & word)
        down += count_bits(~above & word)
    return bool(ground > U(_LONG_RUN) * min(across, down))


@helper
def _search(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, bool]:
    """Return the steps, the words dilated, and whether the path is the beeline."""
    state = space.state[0]
    state.turned, _, start, goal = _turn(layout, query)
    state.start, state.goal, state.right = query.start, query.start, 0
    if _is_clear(layout, bits, query):
        state.goal = query.goal
        return goal[0] - start[0], goal[0] - start[0], True
    if _has_long_runs(layout, bits, query):
        return UNFINISHED, 0, False
    rows, cols = (layout.cols, layout.rows) if state.turned else (layout.rows, layout.cols)
    search = _Search(space, layout, bits, query.layer, rows, (cols + 63) // 64, start, goal)
    state.pitch, state.lowest, strip = _pitch_of(rows), start[0], start[1] >> 6
    state.top, state.bottom = start[0] & -64, (start[0] & -64) + 64
    state.left, state.right = strip, strip + 1
    _lay(search, state.top, state.bottom, state.left, state.right)
    for plane in (0, _UNREACHED):
        space.words[_word_of(space, strip, plane, start[0])] ^= ONE << U(start[1] & 63)

    straight, work = goal[0] - start[0], 0
    for newest in range(_MOST_BANDS):
        # Only now could a way round beyond the goal be short enough, so the older bands go on too.
        # The newest begins at half its delay in steps, since a move up adds 2.
        end, is_alive = straight + LANES * (newest + 1), False
        for band in range(newest + 1):
            first = end - LANES if band < newest else LANES * band // 2 + (band == 0)
            steps, more, is_new = _slide(search, band, first, end)
            work, is_alive = work + more, is_alive or is_new
            if steps != UNFINISHED or work > budget:
                return steps, work, False
        if not is_alive:
            return NO_WAY, work, False
        aside = max(64 * state.left - goal[1], goal[1] - 64 * state.right)
        gone = straight - max(goal[0] - state.lowest, aside, 0)
        if (newest - _PATIENCE) * straight > _MOST_BANDS * gone:  # at this pace they will not do
            break
    return UNFINISHED, work, False


@helper
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, is_beeline: bool, path: Path
) -> None:
    if is_beeline:
        ends = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
        for step in range(len(path)):
            path[step, 0], path[step, 1] = _on_beeline(*ends, step)
        return
    turned, swapped, start, (row, col) = _turn(layout, query)
    for step in range(len(path) - 1, -1, -1):
        at = len(path) - 1 - step if swapped else step
        path[at, int(turned)], path[at, 1 - turned] = row, col
        toward = np.sign(start[1] - col)
        for move in range(9):  # upward first, and of those first toward the start
            near = row + move // 3 - 1, col + (toward + 1 + move) % 3 - 1
            if _holds(space, (step + 2) % 3, *near):
                row, col = near
                break


_loop = compile_loop(Space, _search, _retrace)


def answer(queries: Queries) -> bool:
    """Answer the queries whose way is nearly as short as if there were no walls."""
    return answer_all(queries, _make_space, _loop, _find_reached)
