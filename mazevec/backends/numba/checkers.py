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
    find_reached,
    find_tiles,
    holds,
    list_tiles,
    make_fields,
    read_reached,
    restart,
)
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.glance import is_bushy
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.meeting import Meeting, compile_walk
from mazevec.backends.numba.squares import FULL, SQUARE, blank, has_any, read, write
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.vectors import slide
from mazevec.backends.numba.words import U, lowest_bit, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits
from mazevec.model.solution import Path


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
def _is_in_corridors(tiles: Tiles, cells: int, time: int, allowance: int) -> bool:
    """Say whether the waves have long been thin, and have met no open ground."""
    return not tiles.words[ROOMY] and cells < 5 * (time - TURN) and 96 * time > allowance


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
                    if holds(tiles, side, board, goal[0], goal[1]):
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
        # A thin wave gets its whole allowance, unless it is in corridors where it will stay thin.
        if cells > budget or visits - cells > allowance:
            return UNFINISHED, cells, meeting
        thin = _is_in_corridors(tiles, cells, time + rest_time, allowance)
        if thin and not is_bushy(layout, bits, query.layer, start[0], start[1]):
            return UNFINISHED, cells, meeting
        if rest_length <= length or not rest_time:
            side, length, rest_length = 1 - side, rest_length, length
            time, rest_time = rest_time, time


_walk = compile_walk(holds)


@helper
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, meeting: Meeting, path: Path
) -> None:
    row, col = divmod(query.start, layout.cols)
    tiles = find_tiles(space.words, layout.rows, layout.cols)
    _walk(tiles, meeting, meeting[2] - (row + col & 1), path)


def _allow(cells: int) -> int:
    """Return the visits to tiles that cost about what the flat queue pays to lay out the grid."""
    return 1024 + cells // 32


answer = Search.by_shape(make_fields, compile_loop(Space, _search, _retrace), find_reached, _allow)
