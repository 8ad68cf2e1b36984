"""Distances from one cell by straight moves, flooding 64 cells a word.

This is the idea of `flood` turned round. A cell's distance is its Manhattan distance from the
source, plus two for each move toward the source on the way. So level k floods all that k such moves
can reach, and moves outward are free. Here are the levels round some walls:

    0 0 0 0 0 0
    0 S 0 # 1 1         beyond the wall a cell is reached by a move down, toward the source's row
    0 0 0 # 1 1

A level sweeps the whole grid, which pays only where levels are few. In a volume they mostly are,
since there are so many ways round a wall.

The arrays hold *strips* of 64 columns, with a word for each row. An empty word lies before and
after each floor, and an empty strip at both sides.
"""

from typing import Any

import numpy as np

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.vectors import load, repeat, store, store_front, to_flags, where
from mazevec.backends.numba.words import (
    ALL,
    ONE,
    TOP,
    ZERO,
    U,
    Word,
    count_bits,
    flood_left,
    flood_right,
    open_cells,
    signed,
)
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY, Fields
from mazevec.model.masks import Bits

Triple = tuple[int, ...]  # floors, rows and columns, or one of each

# The arrays of a `space`. Levels take turns in two for their waves, and fields add some for digits.
_FREE, _LEFT, _WAVES, ARRAYS = 0, 1, 2, 4

_MOST_DIGITS = 6  # of a level; 64 levels cost about what a queue pays for a whole volume
_TRIAL_LEVELS = 6  # by then a wave that is worth following has reached a 64th of a volume
_MOST_FLAT_LEVELS = 24  # on one floor, the next kernel is quicker than a queue
_RUN = 16  # cells that are added to at once


@inline
def line_of(floor: int, row: int, rows: int) -> int:
    """Return where a row lies in a strip."""
    return floor * (rows + 1) + row + 1


@inline
def count_words(shape: Triple) -> tuple[int, int]:
    """Return the shape of one of the arrays."""
    return (shape[2] + 63) // 64 + 2, line_of(shape[0], 0, shape[1])


@inline
def wave_of(level: int) -> int:
    """Return which array holds a level's cells."""
    return _WAVES + (level & 1)


@helper
def lay_strips(space: Any, bits: Bits, layer: int, shape: Triple) -> None:
    """Put a layer's open cells in `_FREE`."""
    floors, rows, cols = shape
    for col in range(0, cols, 64):
        strip = space[_FREE, col // 64 + 1]
        for floor in range(floors):
            first = (layer * floors + floor) * rows * cols + col
            for row in range(rows):
                strip[U(line_of(floor, row, rows))] = open_cells(
                    bits, first + row * cols, cols - col
                )


@helper
def begin(space: Any, shape: Triple, source: Triple) -> None:
    """Seed level 0, with all the open cells `_LEFT` to reach. A source on a wall seeds nothing."""
    for strip in range(1, space.shape[1] - 1):
        free, left, wave = space[_FREE, strip], space[_LEFT, strip], space[_WAVES, strip]
        for line in range(len(free)):
            left[line], wave[line] = free[line], ZERO
    strip, line = (source[2] >> 6) + 1, line_of(source[0], source[1], shape[1])
    space[_WAVES, strip, line] = space[_FREE, strip, line] & ONE << U(source[2] & 63)


@inline
def _flood_rows(strips: Any, run: Triple, over: int, side: int, bit: Word) -> None:
    """Flood a strip along a `run` of rows: its first, their number, and the step to the next.

    Seeds come from the row before, from `over` on the floor before, and from the `inner` strip.
    `side` is the way in which the rows flood, or 0 if they flood both ways from `bit`.
    """
    (left, wave, inner), (first, count, step) = strips, run
    found, at = wave[U(first - step)] if step < 0 else ZERO, U(first)
    rightward, leftward = (ALL, ALL) if side else (ZERO - bit, bit | bit - ONE)
    for _ in range(count):
        free, seeds = left[at], wave[at] | wave[at + U(over)]
        if side:
            seeds |= inner[at] >> TOP if side > 0 else inner[at] << TOP
        found = (found | seeds) & free
        if found:
            if side >= 0:
                found |= flood_right(found & rightward, free & rightward)
            if side <= 0 and (found & leftward) >> ONE & free & ~found:  # it is the dearer way
                found |= flood_left(found & leftward, free & leftward)
            wave[at], left[at] = found, free ^ found
        at += U(step)


@inline
def _has_any(words: Bits) -> bool:
    cells = ZERO
    for at in range(len(words)):
        cells |= words[at]
    return bool(cells)


@inline
def _outward(nth: int, middle: int, count: int) -> int:
    """Go from the middle up to the end, and then from the middle down."""
    return middle + nth if middle + nth < count else count - 1 - nth


@helper
def sweep(space: Any, level: int, shape: Triple, source: Triple) -> None:
    """Flood one level from its seeds, and take it out of `_LEFT`."""
    (floors, rows, _), (source_floor, row, col) = shape, source
    left, wave, bit = space[_LEFT], space[wave_of(level)], ONE << U(col & 63)
    for nth_strip in range(len(left) - 2):
        strip = _outward(nth_strip, col >> 6, len(left) - 2) + 1
        if not _has_any(left[strip]):
            continue
        side = np.sign(strip - 1 - (col >> 6))
        strips = left[strip], wave[strip], wave[strip - side]
        for nth_floor in range(floors):
            floor = _outward(nth_floor, source_floor, floors)
            over, line = np.sign(source_floor - floor) * (rows + 1), line_of(floor, row, rows)
            for run in ((line, rows - row, signed(1)), (line - 1, row, signed(-1))):
                if side > 0:  # a constant side compiles to a loop with no test of it
                    _flood_rows(strips, run, over, 1, bit)
                elif side < 0:
                    _flood_rows(strips, run, over, -1, bit)
                else:
                    _flood_rows(strips, run, over, 0, bit)


@helper
def seed(space: Any, level: int, shape: Triple) -> bool:
    """Seed the next level with the cells that are left beside this one. Say if there are any."""
    waves, anywhere, area = space[wave_of(level)], ZERO, shape[1] + 1
    for strip in range(1, len(waves) - 1):
        left, seeds = space[_LEFT, strip], space[wave_of(level + 1), strip]
        before, wave, after = waves[strip - 1], waves[strip], waves[strip + 1]
        for k in range(len(left) - 2):
            at = U(k + 1)
            near = wave[at - ONE] | wave[at + ONE] | wave[at] << ONE | wave[at] >> ONE
            seeds[at] = found = (near | before[at] >> TOP | after[at] << TOP) & left[at]
            anywhere |= found
        for k in range(len(left) - area):
            at, under = U(k), U(k + area)
            down, up = wave[at] & left[under], wave[under] & left[at]
            seeds[under] |= down
            seeds[at] |= up
            anywhere |= down | up
    return bool(anywhere)


@helper
def _record(space: Any, level: int) -> None:
    """Write a level's number to its cells, in an array for each binary digit."""
    for digit in range(_MOST_DIGITS):
        if level >> digit & 1:
            kept = ALL if level > 1 << digit else ZERO  # or it is the first to use this digit
            for strip in range(1, space.shape[1] - 1):
                wave, digits = space[wave_of(level), strip], space[ARRAYS + digit, strip]
                for line in range(len(wave)):
                    digits[line] = digits[line] & kept | wave[line]


@helper
def _count(words: Any) -> int:
    count = ZERO
    for word in words.flat:
        count += count_bits(word)
    return int(signed(count))


@helper
def _is_winding(space: Any, level: int, shape: Triple, free: int) -> bool:
    """Guess, after a level, that too many more would follow. `free` counts the open cells."""
    if shape[0] == 1:
        return level == _MOST_FLAT_LEVELS or 4 * (level + 1) * _count(space[_LEFT]) > free
    if level + 1 == _TRIAL_LEVELS:
        return 64 * (free - _count(space[_LEFT])) < shape[0] * shape[1] * shape[2]
    return level + 1 == 1 << _MOST_DIGITS


@helper
def _write_floor(
    space: Any, top: int, shape: Triple, source: Triple, across: Any, out: Any
) -> None:
    """Write Manhattan distances to the front of `out`, for the floor that begins at line `top`.

    The source is a distance in floors, a row and a column; `across` has the distances in columns.
    The last strip may pass its row's end, which the next row mends.
    """
    (_, rows, cols), free, left = shape, space[_FREE], space[_LEFT]
    for row in range(rows):
        line, apart = U(top + row), source[0] + abs(row - source[1])
        for col in range(0, cols, 64):
            strip, steps = U((col >> 6) + 1), load(across, col, 64) + apart
            reached = to_flags(free[strip, line] ^ left[strip, line], 64)
            store_front(out, row * cols + col, where(reached, steps, NO_WAY))


@helper
def _add_digit(strips: Any, top: int, shape: Triple, worth: int, out: Any) -> None:
    """Add to the cells of a floor that have a digit. The last run of a row is moved back to fit."""
    (_, rows, cols), added = shape, repeat(np.int32(worth), _RUN)
    for left in range(0, cols, 64):
        strip = strips[left // 64 + 1]
        if not _has_any(strip[top : top + rows]):
            continue
        for row in range(rows):
            cells, col = strip[U(top + row)], left
            while cells:
                back = max(col + _RUN - cols, 0)
                at, flags = row * cols + col - back, to_flags(cells << U(back), _RUN)
                store(out, at, load(out, at, _RUN) + where(flags, added, 0))
                cells, col = cells >> U(_RUN), col + _RUN


@helper
def _write(space: Any, last: int, shape: Triple, source: Triple, across: Any, out: Any) -> None:
    """Write a field, whose `last` level is given, to the front of `out`."""
    floors, rows, cols = shape
    for col in range(len(across)):
        across[col] = abs(col - source[2])
    for floor in range(floors):
        top, own = line_of(floor, 0, rows), out[floor * rows * cols :]
        _write_floor(space, top, shape, (abs(floor - source[0]), source[1], source[2]), across, own)
        for digit in range(_MOST_DIGITS):
            if last >> digit:
                _add_digit(space[ARRAYS + digit], top, shape, 2 << digit, own)


@kernel
def _fill(bits: Bits, shape: Triple, layers: Indices, sources: Indices, out: Any) -> bool:
    (floors, rows, cols), (strips, lines), free = shape, count_words(shape), 0
    space = np.empty((ARRAYS + _MOST_DIGITS, strips, lines), np.uint64)
    cells, across = floors * rows * cols, np.empty(cols + 64, np.int32)
    space[:ARRAYS].fill(0)
    for field in range(len(layers)):
        if not field or layers[field] != layers[field - 1]:
            lay_strips(space, bits, layers[field], shape)
            free = _count(space[_FREE])
        floor, rest = divmod(sources[field] - field * cells, rows * cols)
        source, level = (floor, rest // cols, rest % cols), signed(0)
        begin(space, shape, source)
        sweep(space, level, shape, source)
        while seed(space, level, shape):
            if _is_winding(space, level, shape, free):
                return False
            level += 1
            sweep(space, level, shape, source)
            _record(space, level)
        _write(space, level, shape, source, across, out[field * cells :])
    return True


def fill(fields: Fields) -> bool:
    """Fill whole fields from one source each. Give up on others, or if the ways wind."""
    grid, count = fields.grid, len(fields.layers)
    if fields.limit < np.inf or grid.cols < _RUN or len(fields.sources) != count:
        return False
    if count > 1 and (fields.sources // grid.cells != np.arange(count)).any():
        return False
    shape = (1, *grid.shape)[-3:]
    return _fill(grid.bits, shape, fields.layers, fields.sources, fields.room().ravel())
