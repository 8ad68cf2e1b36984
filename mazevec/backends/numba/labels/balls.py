"""Diameters of grids with at most 256 cells and four neighbours, from every cell at once.

Each cell keeps its *ball*: the set of the cells whose waves have reached it, one bit for each. A
step joins each ball with those of its neighbours, and the last step that adds anything is the
diameter.

On a chessboard a cell's neighbours are all of the other colour. So the colours take turns, which
halves the work and needs no second copy. The first turn is white's, so the waves from white cells
set out a turn late. Here are the balls along a row A B C, in which B is white:

    turn    0     1     2
    A       A           ABC        the wave from C takes two turns for its two steps,
    B       B     ABC              and so does that from B for its one
    C       C           ABC
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.numba.jit import helper, inline, kernel
from mazevec.backends.numba.vectors import Vector, load, repeat, store, to_word
from mazevec.backends.numba.words import ONE, ZERO, U, Word, lowest_bit, open_cells, signed
from mazevec.model.ends import Indices
from mazevec.model.labels import Diameters
from mazevec.model.masks import Bits

_BALL = 4  # words: two for the cells of each colour
_EVEN_BITS = U(0x5555_5555_5555_5555)


@helper
def _begin(
    balls: Any, listed: Any, bits: Bits, first: int, shape: tuple[int, ...], colour: int
) -> int:
    """List where a colour's open cells have their balls, put each in its own, and count them."""
    (rows, cols), count = shape, 0
    for row in range(rows):
        for left in range(0, cols, 64):
            cells = open_cells(bits, first + row * cols + left, cols - left)
            cells &= _EVEN_BITS << U(row + colour & 1)
            while cells:
                listed[U(count)] = (
                    (row + 1) * (cols + 1) + left + signed(lowest_bit(cells))
                ) * _BALL
                cells, count = cells & cells - ONE, count + 1
    for k in range(count):
        balls[listed[U(k)] + U(2 * colour + (k >> 6))] = ONE << U(k & 63)
    for k in range(count, count + 3):
        listed[U(k)] = listed[0]
    return count


@inline
def _join(balls: Any, at: Word, down: Word) -> Vector:
    """Join a ball with its neighbours', and return what it gains."""
    own = load(balls, at, _BALL)
    beside = load(balls, at - U(_BALL), _BALL) | load(balls, at + U(_BALL), _BALL)
    joined = own | beside | load(balls, at - down, _BALL) | load(balls, at + down, _BALL)
    store(balls, at, joined)
    return joined ^ own


@inline
def _take_turn(balls: Any, listed: Any, count: int, down: Word) -> Word:
    """Return a bit for each word of the balls in which any of them gained."""
    gained = repeat(ZERO, _BALL)
    for k in range(0, count, 4):  # reading four places at once keeps the reads ahead of the writes
        a, b, c, d = U(listed[U(k)]), U(listed[U(k + 1)]), U(listed[U(k + 2)]), U(listed[U(k + 3)])
        gained |= _join(balls, a, down) | _join(balls, b, down)
        gained |= _join(balls, c, down) | _join(balls, d, down)
    return to_word(gained != 0)


@kernel
def _measure(bits: Bits, shape: tuple[int, ...], layers: Indices, out: NDArray[np.int64]) -> None:
    (rows, cols), lists = shape, np.empty((2, 128 + 3), np.uint32)
    balls, down = np.empty((rows + 2) * (cols + 1) * _BALL, np.uint64), U((cols + 1) * _BALL)
    for item in range(len(layers)):
        balls.fill(0)  # which those of walls and of the margin stay
        first = layers[item] * rows * cols
        counts = (
            _begin(balls, lists[0], bits, first, shape, signed(0)),
            _begin(balls, lists[1], bits, first, shape, signed(1)),
        )
        turn = out[item] = 0
        while True:
            turn += 1
            gained = _take_turn(balls, lists[turn & 1], counts[turn & 1], down)
            if not gained:
                break
            out[item] = turn if gained & U(0b0011) else turn - 1


def measure(job: Diameters) -> bool:
    """Fill in every diameter."""
    _measure(job.grid.bits, job.grid.shape, job.layers, job.out)
    return True
