"""The memory of the checkers search: tiles of 32×32 cells, laid out only where a wave comes.

Colour the grid like a checkerboard, with black where row + column is even. Every move changes
colour, so a step of a wave concerns only half of the cells. A *board* is a set of a tile's cells of
one colour. It is two squares of 16×16 bits: those in even columns, and those in odd ones. The cell
at (row, col) is bit col // 2 of row row // 2. Here is a corner of a black board:

    a . b .
    . w . x        even: a b        odd: w x
    c . d .              c d             y z
    . y . z

A tile holds four boards for each of the two waves, the open cells of each colour, and some notes.
Tiles lie in reading order, and a border of empty ones surrounds them. A tile is known by the place
of its first word, and each wave has a list of the tiles that it may reach in its next turn.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.squares import SQUARE, blank, count_cells, has_any, read, unzip, write
from mazevec.backends.numba.words import ALL, ONE, U, signed, word_at_byte
from mazevec.model.grid import Grid
from mazevec.model.masks import Bits, Mask

TURN = 16  # steps

BOARD, WAVE, TILE = 16, 64, 176  # the words of a board, of a wave's four, and of a tile
# After the waves come the open black cells and the white, and the *edge*: the moving wave's newest
# cells, with its two squares joined. Then the notes: the last turn for which the tile was listed,
# how many cells each wave has reached in it, one more than its layer, and whether it is in use.
OPEN, EDGE, _LISTED, _REACHED, _LAYER, _USED = 128, 160, 168, 169, 171, 172

_IN_USE, _HAS_BORDER, ROOMY = range(3)  # the first words: a count of tiles, and two flags
_NEVER = 2**32 - 1  # the turn for which the border is listed


def _draw_zones() -> NDArray[np.uint32]:
    """Return nine squares: the cells within a turn's reach of each of the 3×3 tiles round one."""
    rows, cols = np.ogrid[:32, :32]
    downs, rights = ((line + 1, 0 * line, 32 - line) for line in (rows, cols))
    zones = np.array([down + right <= TURN for down in downs for right in rights])
    joined = zones.reshape(9, 16, 2, 16, 2).any(axis=(2, 4))
    return np.packbits(joined, None, "little").view(np.uint32)


_ZONES = _draw_zones()


class Space(NamedTuple):
    words: NDArray[np.uint32]


class Tiles(NamedTuple):
    """Where things lie in the words."""

    words: NDArray[np.uint32]
    origin: int  # the tile of the first cell
    across: int  # from a tile to the one below
    lists: int  # each wave's, that of the tiles in use, and room to name each tile nine times
    size: int  # of tiles, with the border; the length of a list


def make_fields(rows: int, cols: int) -> tuple[NDArray[np.uint32]]:
    """Return the fields of a `Space`."""
    tiles = ((rows + 31) // 32 + 2) * ((cols + 31) // 32 + 1)
    return (np.zeros(tiles * (TILE + 12) + TILE + 16, np.uint32),)


@inline
def find_tiles(words: Any, rows: int, cols: int) -> Tiles:
    """Place the tiles so that each board is one cache line. One border tile serves both sides."""
    first = TILE + (-signed(words.ctypes.data >> 2) & 15)
    each = (cols + 31) // 32 + 1
    count = ((rows + 31) // 32 + 2) * each
    return Tiles(words, first + each * TILE, each * TILE, first + count * TILE, count)


@inline
def corner_of(tiles: Tiles, tile: int) -> tuple[int, int]:
    """Return a tile's first cell."""
    down, rest = divmod(np.uint32(tile - tiles.origin), np.uint32(tiles.across))
    return 32 * signed(down), 32 * signed(rest // U(TILE))


@inline
def holds(tiles: Tiles, side: int, time: int, row: int, col: int) -> bool:
    """Say whether a cell is on a wave's board for a time, which must be of the cell's colour."""
    board = side * WAVE + (time & 3) * BOARD
    line = 4 * (tiles.origin + board) + (row >> 5) * (4 * tiles.across) + (row & 30)
    byte = line + ((col >> 5) * (4 * TILE) + (col & 1) * (4 * SQUARE))
    return bool(word_at_byte(tiles.words, byte) >> U(col >> 1 & 15) & ONE)


@inline
def restart(tiles: Tiles) -> None:
    """Wipe the waves of the last search. The open cells stay, in case the layer does."""
    words, origin, across, lists, count = tiles
    if not words[_HAS_BORDER]:
        words[_HAS_BORDER] = 1
        for tile in range(origin - across, origin, TILE):
            words[U(tile + _LISTED)] = words[U(tile + count * TILE - across + _LISTED)] = _NEVER
        for tile in range(origin - across - TILE, lists, across):
            words[U(tile + _LISTED)] = _NEVER
    for k in range(signed(words[_IN_USE])):
        tile = signed(words[U(lists + 2 * count + k)])
        for at in range(0, 2 * WAVE, SQUARE):
            write(words, tile + at, blank())
        for note in (_LISTED, _REACHED, _REACHED + 1, _USED):
            words[U(tile + note)] = 0
    words[_IN_USE] = words[ROOMY] = 0


@inline
def add_source(tiles: Tiles, side: int, row: int, col: int) -> None:
    """Make a cell the whole of a wave: on board 0 if it is black, and on board 1 if white."""
    words, tile = tiles.words, tiles.origin + (row >> 5) * tiles.across + (col >> 5) * TILE
    word, bit = tile + (row >> 2 & 7), 1 << 8 * (row & 2) + (col >> 1 & 15)
    write(words, tile + EDGE, blank())
    words[U(word + side * WAVE + (row + col & 1) * BOARD + (col & 1) * SQUARE)] = bit
    words[U(word + EDGE)], words[U(tiles.lists + side * tiles.size)] = bit, tile


@inline
def _lay(tiles: Tiles, layout: Layout, bits: Bits, layer: int, tile: int) -> None:
    """Fill the boards of open cells. They first hold the even rows whole, and then the odd ones."""
    words, black, white, (top, left) = (
        tiles.words,
        tile + OPEN,
        tile + OPEN + BOARD,
        corner_of(tiles, tile),
    )
    at = (layer * layout.rows + top) * layout.cols + left
    inside = ALL >> U(64 - min(layout.cols - left, 32))
    for square in range(black, white + BOARD, SQUARE):
        write(words, square, blank())
    for row in range(min(layout.rows - top, 32)):
        cells = ~(word_at_byte(bits, at >> 3) >> U(at & 7)) & inside
        words[U(black + (row & 1) * BOARD + (row >> 1 & 1) * SQUARE + (row >> 2))] = cells
        at += layout.cols
    (black_even, white_odd), (white_even, black_odd) = unzip(words, black), unzip(words, white)
    write(words, black, black_even)
    write(words, black + SQUARE, black_odd)
    write(words, white, white_even)
    write(words, white + SQUARE, white_odd)


@inline
def _is_roomy(words: Any, tile: int) -> bool:
    """Say whether a tile has an open square of 2×2 cells at an even row and column."""
    black = read(words, tile + OPEN) & read(words, tile + OPEN + SQUARE)
    white = read(words, tile + OPEN + BOARD) & read(words, tile + OPEN + BOARD + SQUARE)
    roomy: bool = has_any(black & white)
    return roomy


@inline
def _is_in_zone(edge: Any, zone: int) -> int:
    inside: int = signed(has_any(edge & read(_ZONES, zone * SQUARE)))
    return inside


@helper
def list_tiles(
    tiles: Tiles, layout: Layout, bits: Bits, layer: int, first: int, length: int, turn: int
) -> int:
    """Replace a wave's list by the tiles within a turn's reach of its edge. Return their number.

    Whether a tile is wanted cannot be predicted. So each is written, and kept by moving the end.
    """
    words, _, across, lists, count = tiles
    named = end = lists + 3 * count
    for k in range(first, first + length):
        tile = signed(words[U(k)])
        edge = read(words, tile + EDGE)
        for zone in range(9):
            words[U(end)] = tile + (zone // 3 - 1) * across + (zone % 3 - 1) * TILE
            end += _is_in_zone(edge, zone)
    length, upcoming = 0, signed(words[U(named)])
    for k in range(named, end):
        tile, upcoming = upcoming, signed(words[U(k + 1)])  # read before any store
        listed = words[U(tile + _LISTED)]
        words[U(tile + _LISTED)], words[U(first + length)] = max(listed, turn), tile
        length += listed < turn
    for k in range(first, first + length):
        tile = signed(words[U(k)])
        if not words[U(tile + _USED)]:
            words[U(tile + _USED)], words[U(lists + 2 * count + signed(words[_IN_USE]))] = 1, tile
            words[_IN_USE] += 1
            if words[U(tile + _LAYER)] != layer + 1:
                words[U(tile + _LAYER)] = layer + 1
                _lay(tiles, layout, bits, layer, tile)
            words[ROOMY] |= _is_roomy(words, tile)
    return length


@inline
def read_reached(words: Any, at: int) -> Any:
    """Return a square of a wave's board 0 or 1, joined with the later one of its colour."""
    return read(words, at) | read(words, at + 2 * BOARD)


@inline
def count_gain(words: Any, first: int, length: int, side: int) -> int:
    """Return the cells that a wave has reached in its listed tiles since they were last counted."""
    gain = 0
    for k in range(first, first + length):
        tile = signed(words[U(k)])
        black, white = tile + side * WAVE, tile + side * WAVE + BOARD
        evens = read_reached(words, black), read_reached(words, white)
        odds = read_reached(words, black + SQUARE), read_reached(words, white + SQUARE)
        reached = count_cells(evens + odds)
        gain += reached - signed(words[U(tile + _REACHED + side)])
        words[U(tile + _REACHED + side)] = reached
    return gain


def find_reached(space: Any, grid: Grid) -> Mask:
    """Return the cells that the last search reached."""
    words, origin, across, lists, _ = find_tiles.py_func(*space, *grid.shape)  # type: ignore[attr-defined]
    waves = words[origin : lists - across].reshape(-1, across // TILE, TILE)[..., : 2 * WAVE]
    boards = np.bitwise_or.reduce(waves.reshape(len(waves), -1, 4, 2 * BOARD), axis=2)
    flags = np.unpackbits(boards.view(np.uint8), bitorder="little").view(np.bool_)
    squares = flags.reshape(len(waves), -1, 2, 2, 16, 16).transpose(2, 3, 0, 4, 1, 5)
    reached = np.empty((32 * len(waves), 32 * across // TILE), np.bool_)
    for colour, odd in np.ndindex(2, 2):
        reached[colour ^ odd :: 2, odd::2] = squares[colour, odd].reshape(len(reached) // 2, -1)
    return reached[: grid.rows, : grid.cols]
