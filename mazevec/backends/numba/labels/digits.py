"""Turning binary digits that are kept apart, a bit for each cell, into a byte for each cell.

A wave moves fastest as bits, so its steps are counted in bits too: one vector for each digit. Each
of a vector's 16 lanes is a column of cells, and the lane's bit k is row k.

The count is in Gray code, where one digit changes at a time, so a step need write only one vector:

    count     0   1   2   3   4   5   6   7
    digit 0   0   1   1   0   0   1   1   0       the digit that changes on the way to a count
    digit 1   0   0   1   1   1   1   0   0       is the lowest one that is set in that count
    digit 2   0   0   0   0   1   1   1   1

A binary digit is the exclusive or of its Gray digit and all the higher ones.
"""

from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.vectors import Vector


@inline
def trade(low: Vector, high: Vector, size: int, mask: int) -> tuple[Vector, Vector]:
    """Exchange the upper `size` bits of each group in `low` with the lower ones in `high`.

    low   a b c d        a b A B
    high  A B C D   ->   c d C D        with a size of 2, and the lowest bit first
    """
    changes = (low >> size ^ high) & mask
    return low ^ changes << size, high ^ changes


@inline
def spell(digits: tuple[Vector, ...]) -> tuple[Vector, ...]:
    """Return, for eight digits, eight vectors of bytes.

    In each lane of vector k, the low byte is the number in row k, and the high byte that in row
    k + 8. This mirrors squares of 8×8 bits in their diagonal: blocks of four, of two, and then one.
    """
    a, b, c, d, e, f, g, h = digits
    (a, e), (b, f) = trade(a, e, 4, 0x0F0F), trade(b, f, 4, 0x0F0F)
    (c, g), (d, h) = trade(c, g, 4, 0x0F0F), trade(d, h, 4, 0x0F0F)
    (a, c), (b, d) = trade(a, c, 2, 0x3333), trade(b, d, 2, 0x3333)
    (e, g), (f, h) = trade(e, g, 2, 0x3333), trade(f, h, 2, 0x3333)
    (a, b), (c, d) = trade(a, b, 1, 0x5555), trade(c, d, 1, 0x5555)
    (e, f), (g, h) = trade(e, f, 1, 0x5555), trade(g, h, 1, 0x5555)
    return a, b, c, d, e, f, g, h
