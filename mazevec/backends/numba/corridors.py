"""The corridors kernel: Dijkstra's search from both ends, whose nodes are the forks of a maze.

Where no square of four cells is open, most cells have one way on. A wave need not keep step there:
it runs to the next fork (see `legs`), marks no cell on the way, and logs its *arrival*. The waves
take turns to settle their earliest arrival, and the one with fewer waiting goes next. An arrival at
a fork that the other wave has settled is a way, and the best is known once the two clocks add up to
its length. The legs that led to those two arrivals are its path, as in `sketches`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout
from mazevec.backends.numba.dead_ends import ROUNDS, fill_dead_ends
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.jit import helper, inline, share
from mazevec.backends.numba.legs import Planes, Spot, find_ways, follow
from mazevec.backends.numba.planes import Plane, lay_columns, lay_rows, pitch_of, position, survey
from mazevec.backends.numba.sketches import draw
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.words import (
    ONE,
    ZERO,
    U,
    Word,
    choose,
    lowest_bit,
    open_cells,
    signed,
    word_at_byte,
)
from mazevec.model.jobs import NO_WAY, UNFINISHED, UNLIMITED
from mazevec.model.masks import Bits
from mazevec.model.solution import Path

_WIDEST = 64  # arrivals that may wait in one wave
_SHORTEST = 10  # cells to an arrival on average; with fewer, a queue of cells is quicker
_HALF, _NO_HEADING = U(32), 4

# An arrival's `depth` counts the legs from its wave's end. Its own are the last that were `noted`.
_FIELDS = "in_rows", "in_columns", "time", "heading", "side", "parent", "depth", "noted"
_ARRIVAL = np.dtype([(name, np.int64) for name in _FIELDS], align=True)

# The first words: one more than the layer that is laid, and whether it has an open square; each
# wave's waiting arrivals, as their times and numbers; room for `lay_columns`; and the positions of
# the cells that were reopened, after their count.
_LAYER, _ROOMY, _WAITING = range(3)
_BLOCK = _WAITING + 2 * _WIDEST
_REOPENED = _BLOCK + 128
_ROWS = _REOPENED + 1 + 4 * (2 * ROUNDS) ** 2


class Space(NamedTuple):
    words: Bits  # after the first come the planes of rows, of columns, and of each wave's forks
    log: NDArray[Any]  # the first two arrivals are the start and the goal
    legs: NDArray[np.uint8]  # those that led to arrivals; the second half is for one more run
    spare: Bits  # for filling dead ends


def _place_planes(rows: int, cols: int) -> tuple[int, int, int]:
    """Return where the planes of columns and of forks begin, and the size of the latter."""
    size = (rows + 2) * (cols // 64 + 1) + 3
    return _ROWS + size, _ROWS + size + (cols + 2) * (rows // 64 + 1) + 3, size


share(_place_planes)


def _make_fields(rows: int, cols: int) -> tuple[Bits, NDArray[Any], NDArray[np.uint8], Bits]:
    _, forks, size = _place_planes(rows, cols)
    arrivals = rows * cols // 32 + _WIDEST  # a winding maze has a fork to about 40 cells
    words, spare = np.zeros(forks + 2 * size, np.uint64), np.empty(forks, np.uint64)
    legs = np.empty(2 * (rows * cols + _WIDEST), np.uint8)
    return words, np.empty(arrivals, _ARRIVAL), legs, spare


@inline
def _find_planes(space: Space, layout: Layout) -> Planes:
    return Planes(space.words, pitch_of(layout.cols), pitch_of(layout.rows))


@inline
def _spot_of(arrival: Any) -> Spot:
    return arrival.in_rows, arrival.in_columns


@inline
def _log(arrival: Any, spot: Spot, time: int, heading: int, side: int, parent: int) -> None:
    arrival.in_rows, arrival.in_columns = spot
    arrival.time, arrival.heading, arrival.side, arrival.parent = time, heading, side, parent


@inline
def _find_mark(layout: Layout, side: int, at: int) -> tuple[Word, Word]:
    """Return the word and the bit that say whether a wave has settled the fork at a position."""
    _, forks, size = _place_planes(layout.rows, layout.cols)
    return U(forks + side * size + (at >> 6) - _ROWS), ONE << U(at & 63)


@inline
def _flip(words: Bits, at: int) -> None:
    words[U(at >> 6)] ^= ONE << U(at & 63)


@inline
def _locate(layout: Layout, planes: Planes, row: int, col: int) -> Spot:
    words, across, down = planes
    first = _place_planes(layout.rows, layout.cols)[0]
    in_rows, in_columns = (
        position(Plane(words, across), row, col),
        position(Plane(words, down), col, row),
    )
    return 64 * _ROWS + in_rows, 64 * first + in_columns


@inline
def _lay(space: Space, layout: Layout, bits: Bits, layer: int) -> bool:
    """Make the planes show a layer with its dead ends filled. Say whether it is all corridors."""
    words, across, down = _find_planes(space, layout)
    for k in range(signed(words[_REOPENED])):
        _flip(words, signed(words[U(_REOPENED + 1 + k)]))
    words[_REOPENED] = ZERO
    if words[_LAYER] != U(layer + 1):
        first, last, _ = _place_planes(layout.rows, layout.cols)
        rows, columns = Plane(words[_ROWS:first], across), Plane(words[first:last], down)
        lay_rows(rows, layout, bits, layer)
        ground, openings, roomy = survey(rows)
        words[_LAYER], words[_ROOMY] = layer + 1, roomy
        if not roomy:
            lay_columns(columns, layout, bits, layer, words[_BLOCK:])
            if 64 * openings > ground:  # otherwise the forks are too few to repay it
                fill_dead_ends(rows, space.spare)
                fill_dead_ends(columns, space.spare)
    return not words[_ROOMY]


@inline
def _reopen(planes: Planes, layout: Layout, bits: Bits, layer: int, row: int, col: int) -> None:
    """Open the filled cells round an end, and list them for `_lay` to close."""
    words, left = planes.words, max(col - ROUNDS + 1, 0)
    width = min(col + ROUNDS, layout.cols) - left
    for near in range(max(row - ROUNDS + 1, 0), min(row + ROUNDS, layout.rows)):
        at = _locate(layout, planes, near, left)[0]
        filled = open_cells(bits, (layer * layout.rows + near) * layout.cols + left, width)
        filled &= ~(word_at_byte(words, at >> 3) >> U(at & 7))
        while filled:
            for cell in _locate(layout, planes, near, left + signed(lowest_bit(filled))):
                _flip(words, cell)
                words[_REOPENED] += ONE
                words[U(_REOPENED) + words[_REOPENED]] = cell
            filled &= filled - ONE


@inline
def _add_ends(space: Space, layout: Layout, bits: Bits, query: Any) -> None:
    """Log the start and the goal as the first arrivals of their waves, settled but not spread."""
    planes = _find_planes(space, layout)
    for side in range(2):
        row, col = divmod(query.goal if side else query.start, layout.cols)
        _reopen(planes, layout, bits, query.layer, row, col)
        spot = _locate(layout, planes, row, col)
        _log(space.log[side], spot, signed(0), signed(_NO_HEADING), side, signed(0))
        space.log[side].depth = 0
        word, bit = _find_mark(layout, side, spot[0])
        space.words[word] |= bit
        space.words[_WAITING + side * _WIDEST] = side


@inline
def _take_earliest(words: Bits, first: int, count: int) -> int:
    """Remove the earliest of a wave's waiting arrivals, which are few, and return its number."""
    least, where = words[U(first)], first
    for k in range(first + 1, first + count):
        least, where = min(words[U(k)], least), choose(words[U(k)] < least, k, where)
    words[U(where)] = words[U(first + count - 1)]
    number: int = signed(least << _HALF >> _HALF)
    return number


@inline
def _find_settled(log: Any, logged: int, side: int, at: int) -> int:
    """Return the number of a wave's earliest arrival at a fork that it has settled."""
    found, time = 0, UNLIMITED
    for k in range(logged):
        arrival = log[U(k)]
        if arrival.in_rows == at and arrival.side == side and arrival.time < time:
            found, time = k, arrival.time
    return found


@helper
def _search(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, tuple[int, int]]:
    """Return the steps, the cells passed, and each wave's arrival at the fork where they met."""
    (words, log, legs, _), planes, meeting = space, _find_planes(space, layout), (0, 0)
    if not _lay(space, layout, bits, query.layer):
        return UNFINISHED, 0, meeting
    _add_ends(space, layout, bits, query)
    side, count, logged, best = signed(0), signed(1), signed(2), signed(UNLIMITED)
    rest_count, rest_time, cells, noted = 1, 0, 0, signed(0)
    while count and best != UNFINISHED:
        crowded = count > _WIDEST - 4 or logged > min(len(log) - 4, _WIDEST + cells // _SHORTEST)
        if crowded or cells > budget:
            best = UNFINISHED
            break
        waiting = _WAITING + side * _WIDEST
        parent, count = _take_earliest(words, waiting, count), count - 1
        fork, time = _spot_of(log[U(parent)]), log[U(parent)].time
        if time + rest_time >= best:
            break
        word, bit = _find_mark(layout, side, fork[0])
        ways = find_ways(planes, fork) & ~(ONE << U(log[U(parent)].heading ^ 1))
        ways = ZERO if time and words[word] & bit else ways
        words[word] |= bit
        while ways:
            limit = min(best - time, budget - cells + 1, layout.rows * layout.cols)  # ends a ring
            way, end = signed(lowest_bit(ways)), _spot_of(log[U(1 - side)])
            gone, spot, heading, more = follow(planes, fork, way, end, limit, legs, noted)
            ways, cells = ways & ways - ONE, cells + gone
            if heading < 0:
                continue
            if more > len(legs) // 2:
                best = UNFINISHED
                break
            _log(log[U(logged)], spot, time + gone, heading, side, parent)
            log[U(logged)].depth = log[U(parent)].depth + more - noted
            log[U(logged)].noted = noted = more
            words[U(waiting + count)] = U(time + gone) << _HALF | U(logged)
            word, bit = _find_mark(layout, 1 - side, spot[0])
            if words[word] & bit:
                theirs = _find_settled(log, logged, 1 - side, spot[0])
                if time + gone + log[theirs].time < best:
                    best, meeting = time + gone + log[theirs].time, (logged, theirs)
            count, logged = count + 1, logged + 1
        if rest_count <= count:
            side, count, rest_count, rest_time = 1 - side, rest_count, count, time
    for k in range(logged):
        words[_find_mark(layout, log[U(k)].side, log[U(k)].in_rows)[0]] = ZERO
    return NO_WAY if best == UNLIMITED else best, cells, meeting


@inline
def _count_legs(space: Space, meeting: tuple[int, int]) -> int:
    count: int = space.log[meeting[0]].depth + space.log[meeting[1]].depth
    return count


@helper
def _sketch(space: Space, meeting: tuple[int, int], sketch: Any) -> None:
    """Gather the legs that led to where the waves met. Those of the goal's are turned round."""
    last = _count_legs(space, meeting) - 1
    for number in meeting:
        side = space.log[number].side
        while number >= 2:
            arrival = space.log[U(number)]
            first = arrival.noted - arrival.depth  # as if all its legs had been noted in a row
            for depth in range(space.log[U(arrival.parent)].depth, arrival.depth):
                sketch[U(last - depth if side else depth)] = space.legs[U(first + depth)] ^ side
            number = arrival.parent


@helper
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, meeting: tuple[int, int], path: Path
) -> None:
    sketch = space.legs[len(space.legs) // 2 :]
    _sketch(space, meeting, sketch)
    draw(sketch, divmod(query.start, layout.cols), path)


_loop = compile_loop(Space, _search, _retrace, _count_legs, _sketch)
answer = Search.by_shape(_make_fields, _loop, None)
