"""Distances from one cell by straight moves, flooding 64 cells a word.

This is the idea of `flood` turned round. A cell's distance is its Manhattan distance from the
source, plus two for each move toward the source on the way. So level k floods all that k such moves
can reach, and moves outward are free. Here are the levels round some walls:

    0 0 0 0 0 0
    0 S 0 # 1 1         beyond the wall a cell is reached by a move down, toward the source's row
    0 0 0 # 1 1

A level sweeps the whole grid, which pays only where levels are few. In a volume they mostly are,
since there are so many ways round a wall.

The arrays have a line of words for each row, with empty lines and words all round.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.words import (
    ALL,
    ONE,
    TOP,
    ZERO,
    U,
    count_bits,
    flood_left,
    flood_right,
    mark_bytes,
    open_cells,
    signed,
)
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY, Fields
from mazevec.model.masks import Bits

_MOST_LEVELS = 64  # they cost about what a queue pays for the whole volume
_TRIAL_LEVELS = 6  # by then a wave that is worth following has reached a 64th of the cells


@inline
def _flood_line(left: Any, wave: Any, line: int, col: int) -> None:
    """Flood a line outward from a column, from the seeds in `wave` through what is `left`."""
    at, middle, bit = U(line), (col >> 6) + 1, ONE << U(col & 63)
    carry, half = ZERO, ~(bit - ONE)
    for word in range(middle, left.shape[1] - 1):
        free = left[at, U(word)] & half
        found = flood_right((wave[at, U(word)] | carry) & free, free)
        wave[at, U(word)] |= found
        carry, half = found >> TOP, ALL
    carry, half = ZERO, bit | bit - ONE
    for word in range(middle, 0, -1):
        free = left[at, U(word)] & half
        seeds = (wave[at, U(word)] | carry) & free
        found = flood_left(seeds, free) if seeds else ZERO
        wave[at, U(word)] |= found
        carry, half = found << TOP, ALL
    for word in range(1, left.shape[1] - 1):
        left[at, U(word)] ^= wave[at, U(word)]


@helper
def sweep(left: Any, wave: Any, shape: tuple[int, int], source: tuple[int, int, int]) -> None:
    """Flood one level from its seeds in `wave`, and take it out of `left`."""
    (floors, rows), (source_floor, source_row, col) = shape, source
    for nth_floor in range(floors):
        floor = _outward(nth_floor, source_floor, floors)
        for nth_row in range(rows):
            row = _outward(nth_row, source_row, rows)
            line = line_of(floor, row, rows)
            beside = U(line - np.sign(row - source_row))
            over = U(line - np.sign(floor - source_floor) * (rows + 1))
            anywhere = ZERO
            for word in range(ONE, U(left.shape[1] - 1)):
                seeds = wave[U(line), word] | wave[beside, word] | wave[over, word]
                wave[U(line), word] = seeds = seeds & left[U(line), word]
                anywhere |= seeds
            if anywhere:
                _flood_line(left, wave, line, col)


@inline
def _outward(nth: int, middle: int, count: int) -> int:
    """Go from the middle up to the end, and then from the middle down."""
    return middle + nth if middle + nth < count else count - 1 - nth


@inline
def line_of(floor: int, row: int, rows: int) -> int:
    return floor * (rows + 1) + row + 1


@helper
def seed(left: Any, wave: Any, seeds: Any, pitch: int, area: int) -> bool:
    """Seed the cells that are left beside a level's wave, and say whether there are any.

    The arrays are flat here, with `pitch` words to a line and `area` to a floor.
    """
    anywhere = ZERO
    for k in range(len(left) - 2 * pitch):
        at = U(k + pitch)
        near = wave[at - U(pitch)] | wave[at + U(pitch)] | wave[at] << ONE | wave[at] >> ONE
        seeds[at] = found = (near | wave[at - ONE] >> TOP | wave[at + ONE] << TOP) & left[at]
        anywhere |= found
    for k in range(len(left) - area):
        at, under = U(k), U(k + area)
        down, up = wave[at] & left[under], wave[under] & left[at]
        seeds[under] |= down
        seeds[at] |= up
        anywhere |= down | up
    return bool(anywhere)


@helper
def lay_lines(left: Any, wave: Any, bits: Bits, layer: int, shape: tuple[int, int, int]) -> None:
    """Put a layer's open cells in `left`, and empty `wave`."""
    floors, rows, cols = shape
    for floor in range(floors):
        for row in range(rows):
            line, first = (
                U(line_of(floor, row, rows)),
                ((layer * floors + floor) * rows + row) * cols,
            )
            for col in range(0, cols, 64):
                left[line, U(col // 64 + 1)] = open_cells(bits, first + col, cols - col)
                wave[line, U(col // 64 + 1)] = ZERO


@helper
def _record(wave: Any, levels: NDArray[np.uint8], level: int) -> int:
    """Write a level's number, plus 1, to the bytes of its cells, and count them."""
    count, words = ZERO, U(wave.shape[1] - 2)
    for line in range(U(len(wave))):
        for word in range(words):
            cells = wave[line, word + ONE]
            if cells:
                mark_bytes(levels, (line * words + word) << U(6), cells, np.uint8(level + 1))
                count += count_bits(cells)
    return int(signed(count))


@helper
def _write_out(levels: NDArray[np.uint8], source: tuple[int, int, int], out: Any) -> None:
    floors, rows, cols = out.shape
    for floor in range(floors):
        for row in range(rows):
            first = U(line_of(floor, row, rows) * ((cols + 63) // 64 * 64))
            apart = abs(floor - source[0]) + abs(row - source[1]) - 2
            for col in range(cols):
                level = levels[first + U(col)]
                steps = np.int32(apart) + abs(np.int32(col - source[2])) + 2 * np.int32(level)
                out[U(floor), U(row), U(col)] = steps if level else NO_WAY
                levels[first + U(col)] = 0


@kernel
def _fill(bits: Bits, layers: Indices, sources: Indices, out: NDArray[np.int32]) -> bool:
    _, floors, rows, cols = out.shape
    lines, pitch, cells = line_of(floors, 0, rows), (cols + 63) // 64 + 2, floors * rows * cols
    left, wave, seeds = (
        np.zeros((lines, pitch), np.uint64),
        np.zeros((lines, pitch), np.uint64),
        np.zeros((lines, pitch), np.uint64),
    )
    levels = np.zeros(lines * (pitch - 2) * 64, np.uint8)
    for field in range(len(layers)):
        lay_lines(left, wave, bits, layers[field], (floors, rows, cols))
        floor, rest = divmod(sources[field] - field * cells, rows * cols)
        row, col = divmod(rest, cols)
        wave[line_of(floor, row, rows), (col >> 6) + 1] = ONE << U(col & 63)
        level = reached = 0
        while True:
            sweep(left, wave, (floors, rows), (floor, row, col))
            reached += _record(wave, levels, level)
            if not seed(left.ravel(), wave.ravel(), seeds.ravel(), pitch, (rows + 1) * pitch):
                break
            wave, seeds, level = seeds, wave, level + 1
            if level == _MOST_LEVELS or (level == _TRIAL_LEVELS and 64 * reached < cells):
                return False
        _write_out(levels, (floor, row, col), out[field])
    return True


def fill(fields: Fields) -> bool:
    """Fill whole fields of a volume from one source each. Give up on others, or if ways wind."""
    grid, count = fields.grid, len(fields.layers)
    one_each = np.array_equal(fields.sources // grid.cells, np.arange(count))
    if not one_each or fields.limit < np.inf or grid.cols < 16:
        return False
    return _fill(grid.bits, fields.layers, fields.sources, fields.room())
