"""Distance fields for four neighbours or all eight, by dilating only the tiles near the wave.

A *board* has a bit for each cell, in tiles of 16×16. A tile is one vector, laid as `digits` says.
Empty tiles lie round a grid, and small grids go one under another, so that several move at once.

The wave moves in *rounds* of eight steps, which is half a tile. So the frontier in one quarter of a
tile can get no farther in a round than the four tiles round that corner, and only those are awake:

    . . . . | . . . .
    . . . . | . . . .
    --------+--------
    . . . . | F . . .       F wakes the tiles above it, to its left, and above those
    . . . . | . . . .

A cell's number is its distance plus 7, which leaves 0 for those that are never reached. The three
lowest digits are the step within a round, in Gray code. After each step the reached cells flip one
of them, and a whole round's flips cancel out. The other digits are the round's own number.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.labels.digits import spell
from mazevec.backends.numba.vectors import (
    Vector,
    any_set,
    load,
    repeat,
    slide,
    store,
    store_front,
    to_flags,
    to_word,
    view,
    where,
    widen,
)
from mazevec.backends.numba.words import U, count_bits, lowest_bit, signed, word_at_byte
from mazevec.model.ends import Indices
from mazevec.model.jobs import NO_WAY, Fields
from mazevec.model.masks import Bits

_SIDE, _ROUND = 16, 8
_FREE, _REACHED, _BEFORE, _COUNTED, _DIGITS = range(5)  # the boards; the digits go up from the last
_FLIPS = np.array([0, 1, 0, 2, 0, 1, 0, 2])  # the digit, after each step of a round

# A frontier is summed up in two bits for each column of its tile: the upper half, and the lower.
# Here is the way to each tile beside that one, and the bits that wake it.
_BESIDE = np.array(
    [
        (down, right, halves & columns)
        for down, halves in ((-1, 0x5555_5555), (0, 0xFFFF_FFFF), (1, 0xAAAA_AAAA))
        for right, columns in ((-1, 0x0000_FFFF), (0, 0xFFFF_FFFF), (1, 0xFFFF_0000))
        if down or right
    ]
)

_TILES_AT_ONCE = 64  # of small grids
_CELLS_A_TILE = 5  # what a queue reaches in the time that a tile takes for a round


class _Wave(NamedTuple):
    boards: NDArray[np.uint16]
    pitch: int  # tiles, from one to that below it
    awake: Indices  # a list of tiles
    frontiers: Indices  # for each in that list
    fresh: NDArray[np.uint16]  # for each in that list, the cells that the last round reached
    asleep: NDArray[np.uint8]  # for each tile: whether it has cells to reach, and is not listed


@helper
def _lay(wave: _Wave, corner: int, bits: Bits, first: int, shape: tuple[int, ...]) -> None:
    """Put a grid's open cells into the tiles from `corner` on."""
    (rows, cols), none = shape, repeat(np.uint16(0), _SIDE)
    for top in range(0, rows, _SIDE):
        for left in range(0, cols, _SIDE):
            free, height = none, min(_SIDE, rows - top)
            at = first + (top + height) * cols + left
            for _ in range(height):
                at -= cols
                walls = to_flags(word_at_byte(bits, at >> 3) >> U(at & 7), _SIDE)
                free = free + free - where(walls, none, -1)
            inside = to_flags((1 << min(_SIDE, cols - left)) - 1, _SIDE)
            tile = corner + top // _SIDE * wave.pitch + left // _SIDE
            store(wave.boards[_FREE], tile * _SIDE, where(inside, free, 0))
            wave.asleep[tile] = 1


@helper
def _add_source(wave: _Wave, listed: int, corner: int, row: int, col: int) -> int:
    """Start a wave at a cell, and return the new length of the list."""
    tile = corner + row // _SIDE * wave.pitch + col // _SIDE
    for board in (_REACHED, _COUNTED, _DIGITS + 2):  # 7 is 100 in Gray code
        wave.boards[board, tile * _SIDE + col % _SIDE] |= 1 << row % _SIDE
    if wave.asleep[tile]:
        wave.asleep[tile], wave.awake[listed], wave.frontiers[listed] = 0, tile, -1
        listed += 1
    return listed


@helper
def _wake(wave: _Wave, listed: int) -> int:
    """Add the tiles that the frontiers may get to, and return the new length of the list."""
    for k in range(listed):
        tile, frontier, woken = wave.awake[U(k)], wave.frontiers[U(k)], 0
        for side in range(8):
            near = U(tile + _BESIDE[side, 0] * wave.pitch + _BESIDE[side, 1])
            wakes = wave.asleep[near] & (frontier & _BESIDE[side, 2] != 0)
            wave.asleep[near] ^= wakes
            woken |= wakes << side
        for side in range(8):  # apart, since these writes would hold up those reads
            wave.awake[U(listed)] = tile + _BESIDE[side, 0] * wave.pitch + _BESIDE[side, 1]
            listed += woken >> side & 1
    return listed


@inline
def _widen_tile(board: NDArray[np.uint16], at: int) -> Vector:
    """Return a tile's cells, and those that have a cell of the board to their left or right."""
    left, right = load(board, at - _SIDE, _SIDE), load(board, at + _SIDE, _SIDE)
    middle = load(board, at, _SIDE)
    return middle | slide(left, middle, 15) | slide(middle, right, 1)


@inline
def _step(wave: _Wave, listed: int, step: int, king: bool) -> None:
    source, target = wave.boards[_REACHED + (step & 1)], wave.boards[_BEFORE - (step & 1)]
    free, digit = wave.boards[_FREE], wave.boards[_DIGITS + _FLIPS[step]]
    down, tile, upcoming = wave.pitch * _SIDE, wave.awake[0], wave.awake[1]
    for k in range(listed):
        at, tile, upcoming = tile * _SIDE, upcoming, wave.awake[U(k + 2)]  # ahead of the writes
        wide = _widen_tile(source, at)
        if king:
            middle, above, below = (
                wide,
                _widen_tile(source, at - down),
                _widen_tile(source, at + down),
            )
        else:
            above, below = load(source, at - down, _SIDE), load(source, at + down, _SIDE)
            middle = load(source, at, _SIDE)
        near = wide | middle << 1 | middle >> 1 | above >> 15 | below << 15
        reached = near & load(free, at, _SIDE)
        store(digit, at, load(digit, at, _SIDE) ^ reached)
        store(target, at, reached)


@helper
def _take_round(wave: _Wave, listed: int, king: bool) -> None:
    for step in range(_ROUND):
        if king:  # a constant flag compiles to a loop with no test in it
            _step(wave, listed, step, True)
        else:
            _step(wave, listed, step, False)


@helper
def _count_round(wave: _Wave, listed: int, number: int) -> None:
    """Write a round's number to the cells that it reached, and note where it stopped."""
    boards = wave.boards
    for k in range(listed):
        tile = wave.awake[U(k)]
        at = tile * _SIDE
        reached, before = load(boards[_REACHED], at, _SIDE), load(boards[_BEFORE], at, _SIDE)
        wave.frontiers[U(k)] = to_word(view(reached, np.uint8) != view(before, np.uint8))
        wave.asleep[U(tile)] = any_set(reached ^ load(boards[_FREE], at, _SIDE))
        store(wave.fresh, k * _SIDE, reached ^ load(boards[_COUNTED], at, _SIDE))
        store(boards[_COUNTED], at, reached)
    while number:
        digit, number = boards[_DIGITS + 3 + signed(lowest_bit(number))], number & number - 1
        for k in range(listed):
            at = wave.awake[U(k)] * _SIDE
            store(digit, at, load(digit, at, _SIDE) | load(wave.fresh, k * _SIDE, _SIDE))


@helper
def _keep_moving(wave: _Wave, listed: int) -> tuple[int, int]:
    """Keep the tiles that have a frontier. Return how many, and about how many cells it has."""
    kept = cells = 0
    for k in range(listed):
        tile, frontier = wave.awake[U(k)], wave.frontiers[U(k)]
        wave.awake[U(kept)], wave.frontiers[U(kept)] = tile, frontier
        kept, cells = kept + (frontier != 0), cells + count_bits(frontier)
    for k in range(kept):
        wave.asleep[U(wave.awake[U(k)])] = 0
    return kept, cells


@inline
def _read_digit(wave: _Wave, digit: int, digits: int, at: int) -> Vector:
    if digit < digits:
        return load(wave.boards[_DIGITS + digit], at, _SIDE)
    return repeat(np.uint16(0), _SIDE)


@helper
def _spell_band(wave: _Wave, corner: int, digits: int, band: NDArray[np.uint16]) -> None:
    """Spell a row of tiles. `band[n, k]` gets byte n of the numbers in rows k and k + 8."""
    for low in range(0, digits, 8):
        for tile in range(wave.pitch - 1):
            at = (corner + tile) * _SIDE
            a, b = _read_digit(wave, low, digits, at), _read_digit(wave, low + 1, digits, at)
            c, d = _read_digit(wave, low + 2, digits, at), _read_digit(wave, low + 3, digits, at)
            e, f = _read_digit(wave, low + 4, digits, at), _read_digit(wave, low + 5, digits, at)
            g, h = _read_digit(wave, low + 6, digits, at), _read_digit(wave, low + 7, digits, at)
            if not low:
                a, b = a ^ b ^ c, b ^ c
            rows = spell((a, b, c, d, e, f, g, h))
            for row in range(8):
                store(band[low >> 3, row], tile * _SIDE, rows[row])


@inline
def _write_row(band: Any, size: int, row: int, limit: int, out: Any, first: int) -> None:
    """Join a row's numbers, of `size` bytes each. It may pass its end, which the next row mends."""
    line, byte = row & 7, row & 8
    for at in range(0, band.shape[2], _SIDE):
        low = load(band[0, line], at, _SIDE) >> byte & 255
        if size > 1:
            low |= load(band[1, line], at, _SIDE) >> byte << 8
        number = widen(low, np.int32)
        for high in range(2, size):
            number |= widen(load(band[high, line], at, _SIDE) >> byte & 255, np.int32) << 8 * high
        beyond = view(number - 7, np.uint32) > limit
        store_front(out, first + at, where(beyond, repeat(np.int32(NO_WAY), _SIDE), number - 7))


@helper
def _write(
    wave: _Wave, corner: int, digits: int, band: Any, shape: tuple[int, ...], limit: int, out: Any
) -> None:
    for row in range(shape[0]):
        if row % _SIDE == 0:
            _spell_band(wave, corner + row // _SIDE * wave.pitch, digits, band)
        if digits <= 8:
            _write_row(band, 1, row, limit, out, row * shape[1])
        elif digits <= 16:
            _write_row(band, 2, row, limit, out, row * shape[1])
        else:
            _write_row(band, (digits + 7) // 8, row, limit, out, row * shape[1])


@helper
def _clear(board: NDArray[np.uint16]) -> None:
    for at in range(len(board)):
        board[at] = 0


@kernel
def _fill(
    boards: NDArray[np.uint16],
    together: int,
    king: bool,
    bits: Bits,
    shape: tuple[int, ...],
    layers: Indices,
    sources: Indices,
    out: NDArray[np.int32],
    limit: int,
) -> bool:
    """Do the work of `Fields`, so many `together`, unless a queue would be quicker."""
    (rows, cols), tiles = shape, boards.shape[1] // _SIDE
    pitch, cells, source = (cols + _SIDE - 1) // _SIDE + 1, rows * cols, 0
    area = ((rows + _SIDE - 1) // _SIDE + 1) * pitch
    awake, frontiers = np.empty(tiles, np.int64), np.empty(tiles, np.int64)
    fresh, asleep = np.empty(tiles * _SIDE, np.uint16), np.zeros(tiles, np.uint8)
    wave = _Wave(boards, pitch, awake, frontiers, fresh, asleep)
    band = np.empty((4, 8, (pitch - 1) * _SIDE), np.uint16)
    credit = together * (256 + cells // 256)  # in cells of a queue; any wave begins narrow
    _clear(boards[_FREE])
    for first in range(0, len(layers), together):
        used, digits, listed, number = min(together, len(layers) - first), 3, 0, 0
        for board in range(_REACHED, _DIGITS + digits):
            _clear(boards[board])
        for k in range(used):
            corner, begin = pitch + 1 + k * area, (first + k) * cells
            _lay(wave, corner, bits, layers[first + k] * cells, shape)
            while source < len(sources) and sources[source] < begin + cells:
                row, col = divmod(sources[source] - begin, cols)
                listed, source = _add_source(wave, listed, corner, row, col), source + 1
        while listed and number * _ROUND < limit:
            if credit < 0:
                return False
            number += 1
            if number >> digits - 3:
                _clear(boards[_DIGITS + digits])
                digits += 1
            busy = _wake(wave, listed)
            _take_round(wave, busy, king)
            _count_round(wave, busy, number)
            listed, frontier = _keep_moving(wave, busy)
            credit += _ROUND * frontier - _CELLS_A_TILE * busy
        for k in range(used):
            _write(
                wave, pitch + 1 + k * area, digits, band, shape, limit, out[(first + k) * cells :]
            )
    return True


def fill(fields: Fields) -> bool:
    """Fill every field, but give up in long corridors."""
    grid, out = fields.grid, fields.room().ravel()
    down, across = -(-grid.rows // _SIDE), -(-grid.cols // _SIDE)
    together = max(min(_TILES_AT_ONCE // (down * across), len(fields.layers)), 1)
    size = ((together * (down + 1) + 1) * (across + 1) + 1) * _SIDE
    block = np.empty((_DIGITS + (grid.cells + _ROUND).bit_length()) * size + _SIDE, np.uint16)
    boards = block[-block.ctypes.data % 32 // 2 :][: len(block) - _SIDE].reshape(
        -1, size
    )  # aligned
    king, limit = grid.rules.diagonal is not None, int(min(fields.limit, grid.cells))
    job = grid.bits, grid.shape, fields.layers, fields.sources, out, limit
    return _fill(boards, together, king, *job)
