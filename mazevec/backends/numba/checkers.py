"""The checkers kernel: a breadth-first wave from each end, which spreads 512 cells at a time.

A cell's *time* is its distance from the wave's source, plus 1 if the source is white. So black
cells have even times. A wave's board k (see `checkerboard`) holds those whose time is k modulo 4:

    S . . # .        0 1 2 # 2
    . # . # .        1 # 3 # 1
    . # . . .        2 # 0 1 0

The neighbours of board k - 1 are new, or on board k already, or on board k - 2. So a step is

    board k = neighbours of board k - 1, if they are open and not on board k - 2

and that one write both spreads the wave and records the way back. Four steps make a *round*, which
ends on board 0. The waves take turns of a few rounds, and that with fewer tiles goes next.
"""

from typing import Any

import numpy as np

from mazevec.backends.layout import Layout
from mazevec.backends.numba.checkerboard import (
    BOARD,
    EDGE,
    OPEN,
    ROOMY,
    TILE,
    TURN,
    WAVE,
    Space,
    Tiles,
    add_source,
    corner_of,
    count_gain,
    count_words,
    find_reached,
    find_tiles,
    holds,
    list_tiles,
    make_space,
    read_reached,
    restart,
)
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.squares import FULL, SQUARE, blank, has_any, read, write
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.vectors import slide
from mazevec.backends.numba.words import U, choose, lowest_bit, signed
from mazevec.model.jobs import NO_WAY, QUERY, UNFINISHED, UNLIMITED
from mazevec.model.masks import Bits
from mazevec.model.solution import Path

# A cell on a shortest path, and its time in the start's wave and in the goal's.
Meeting = tuple[int, int, int, int]


@inline
def _step(tiles: Tiles, first: int, length: int, wave: int, board: int) -> bool:
    """Make a board in each listed tile. For board 0, note the edge, and say if the waves touch.

    A cell shares its bit with two of its neighbours: one in each square. The third is a bit to the
    side, and the fourth a row up or down. Those may lie in the next tile.
    """
    words, across = tiles.words, tiles.across
    common, upcoming = blank(), signed(words[U(first)])
    for k in range(first, first + length):
        tile, upcoming = upcoming, signed(words[U(k + 1)])  # read before any store
        new, free = tile + wave + board * BOARD, tile + OPEN + (board & 1) * BOARD
        last, older = tile + wave + (board - 1 & 3) * BOARD, tile + wave + (board - 2 & 3) * BOARD
        was_even, was_odd = read(words, last), read(words, last + SQUARE)
        even = was_even | was_odd | was_odd << 1 | read(words, last + SQUARE - TILE) >> 15
        odd = was_even | was_odd | was_even >> 1 | read(words, last + TILE) << 15
        if board & 1:
            even |= slide(was_even, read(words, last + across), 1)
            odd |= slide(read(words, last + SQUARE - across), was_odd, 15)
        else:
            even |= slide(read(words, last - across), was_even, 15)
            odd |= slide(was_odd, read(words, last + SQUARE + across), 1)
        even &= read(words, free) & (read(words, older) ^ FULL)
        odd &= read(words, free + SQUARE) & (read(words, older + SQUARE) ^ FULL)
        if board < 2:  # the source is there, and is no neighbour of the board before
            had_even, had_odd = read(words, new), read(words, new + SQUARE)
            if board == 0:
                common |= even & read_reached(words, tile + (wave ^ WAVE))
                common |= odd & read_reached(words, tile + (wave ^ WAVE) + SQUARE)
                write(words, tile + EDGE, even & (had_even ^ FULL) | odd & (had_odd ^ FULL))
            even, odd = even | had_even, odd | had_odd
        write(words, new, even)
        write(words, new + SQUARE, odd)
    touch: bool = has_any(common)
    return touch


@inline
def _find_meeting(tiles: Tiles, first: int, length: int, wave: int) -> tuple[int, int, int]:
    """Return the best cell that the waves share, and how long ago the resting one reached it.

    They shared none a round ago, so it is on that wave's board 2, or else on its board 0.
    """
    words = tiles.words
    for ago in (2, 0):
        for k in range(first, first + length):
            tile = signed(words[U(k)])
            ours, theirs = tile + wave, tile + (wave ^ WAVE) + ago * BOARD
            for square in (0, SQUARE):
                if has_any(read(words, ours + square) & read(words, theirs + square)):
                    at = square
                    while not words[U(ours + at)] & words[U(theirs + at)]:
                        at += 1
                    bit = 32 * at + signed(lowest_bit(words[U(ours + at)] & words[U(theirs + at)]))
                    (top, left), odd = corner_of(tiles, tile), bit >> 8
                    return top + 2 * (bit >> 4 & 15) + odd, left + 2 * (bit & 15) + odd, ago
    return 0, 0, 0


@inline
def _is_thin(tiles: Tiles, cells: int, time: int, visits: int, allowance: int) -> bool:
    """Say whether following single cells would be the faster search from here on.

    That is soon clear in corridors. Elsewhere a wave may widen again, and gets its allowance.
    """
    if allowance < UNLIMITED and not tiles.words[ROOMY] and cells < 3 * time - 2 * TURN:
        return True
    return visits - cells > allowance


@helper
def _search(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, Meeting]:
    """Return the steps, the cells reached, and where the waves met."""
    tiles = find_tiles(space.words, layout.rows, layout.cols)
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    start_time, goal_time = start[0] + start[1] & 1, goal[0] + goal[1] & 1
    restart(tiles)
    length = rest_length = turn = time = rest_time = cells = visits = side = signed(0)
    for source in (goal, start):
        turn += 1
        add_source(tiles, turn & 1, *source)
        first = tiles.lists + (turn & 1) * tiles.size
        rest_length = length
        length = list_tiles(tiles, layout, bits, query.layer, first, signed(1), turn)
    while True:
        first, wave = tiles.lists + side * tiles.size, side * WAVE
        met, meeting = False, (0, 0, 0, 0)
        for _ in range(TURN // 4):
            _step(tiles, first, length, wave, signed(1))
            _step(tiles, first, length, wave, signed(2))
            _step(tiles, first, length, wave, signed(3))
            met = _step(tiles, first, length, wave, signed(0))
            time += 4
            if met:
                row, col, ago = _find_meeting(tiles, first, length, wave)
                times = (rest_time - ago, time) if side else (time, rest_time - ago)
                meeting = row, col, times[0], times[1]
            elif not (side or rest_time):  # the goal's wave is yet too thin to be sure of a touch
                for board in (goal_time, goal_time + 2):
                    if holds(tiles, board * BOARD, goal[0], goal[1]):
                        met, meeting = True, (goal[0], goal[1], time - (-board & 3), goal_time)
            if met:
                break
        cells += count_gain(tiles.words, first, length, side)
        if met:
            return meeting[2] - start_time + meeting[3] - goal_time, cells, meeting
        visits, turn = visits + length * TURN, turn + 1
        length = list_tiles(tiles, layout, bits, query.layer, first, length, turn)
        if not length:
            return NO_WAY, cells, meeting
        if cells > budget or _is_thin(tiles, cells, time + rest_time, visits, allowance):
            return UNFINISHED, cells, meeting
        if rest_length <= length or not rest_time:
            side, length, rest_length = 1 - side, rest_length, length
            time, rest_time = rest_time, time


@inline
def _step_back(tiles: Tiles, wave: int, row: int, col: int, time: int) -> tuple[int, int]:
    """Return the neighbour that a wave reached at a time. Which it is cannot be predicted."""
    board = wave + (time & 3) * BOARD
    up, down = holds(tiles, board, row - 1, col), holds(tiles, board, row + 1, col)
    beside = col + 1 - 2 * holds(tiles, board, row, col - 1)
    return choose(up, row - 1, row + down), choose(up | down, col, beside)


@helper
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, meeting: Meeting, path: Path
) -> None:
    """Fill `path`. A step must wait for the one before, so the halves are walked side by side."""
    tiles = find_tiles(space.words, layout.rows, layout.cols)
    row, col, time, other_time = meeting
    start = divmod(query.start, layout.cols)
    middle = time - (start[0] + start[1] & 1)
    path[middle, 0], path[middle, 1] = back = forth = row, col
    for gone in range(1, max(middle + 1, len(path) - middle)):
        if gone <= middle:
            back = _step_back(tiles, signed(0), back[0], back[1], time - gone)
            path[U(middle - gone), 0], path[U(middle - gone), 1] = back
        if middle + gone < len(path):
            forth = _step_back(tiles, signed(WAVE), forth[0], forth[1], other_time - gone)
            path[U(middle + gone), 0], path[U(middle + gone), 1] = forth


def _allow(cells: int) -> int:
    """Return the visits to tiles that cost about what the flat queue pays to lay out the grid."""
    return 1024 + cells // 32


_loop = compile_loop(Space, _search, _retrace)


@kernel
def _answer_alone(
    bits: Bits,
    shape: tuple[int, int],
    start: int,
    goal: int,
    trace: bool,
    spent: int,
    budget: int,
    allowance: int,
) -> tuple[int, int, Path]:
    """Do `Search.answer_one`. Work space costs far less to make here than in Python."""
    space, table = (np.zeros(count_words(*shape), np.uint32),), np.zeros(1, QUERY)
    query = table[0]
    query.start, query.goal, query.steps, query.expanded = start, goal, UNFINISHED, spent
    zero = signed(0)
    sizes = zero + 2, zero + 1, shape[0], shape[1], zero, zero, zero, zero  # no flat form is used
    cells = _loop(
        space, sizes, bits, table, zero, (signed(trace), zero, budget, allowance, zero + 1, zero)
    )[2]
    return query.steps, query.expanded, cells


answer = Search(make_space, _loop, find_reached, _allow, _answer_alone)
