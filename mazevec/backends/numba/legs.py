"""Running along a corridor one cell wide, a straight *leg* at a time.

A leg is found in three words of a plane (see `planes`). Going right from x:

    line before    0 0 0 0 0 1 0
    this line      x 1 1 1 1 1 0
    line after     0 0 0 0 0 0 0
    stops            0 0 0 0 1 1      before | after | ~this

The first stop is a fork, a wall or, as here, a corner. Then the next leg runs along a line of the
other plane. So a *spot* is a cell's position in both planes, which lie in one array of words.
Headings, and the byte that notes a leg, are those of `sketches`.
"""

from typing import Any, NamedTuple, TypeAlias

from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.words import (
    ALL,
    ONE,
    TOP,
    ZERO,
    U,
    Word,
    bits_above,
    choose,
    lowest_bit,
    signed,
    word_at_byte,
)
from mazevec.model.masks import Bits

Spot: TypeAlias = tuple[int, int]

_LEG = 55  # cells at most: what one load covers, less one at either end to look ahead
_INSIDE, _FIRST, _LAST = U((2 << _LEG) - 2), U(2), U(1 << _LEG)


class Planes(NamedTuple):
    words: Bits
    across: int  # from one row to the next, in bits
    down: int  # from one column to the next


@inline
def _read_lines(words: Bits, first: int, pitch: int) -> tuple[Word, Word, Word]:
    """Return the cells from a position on, and those beside them."""
    byte, shift = first >> 3, U(first & 7)
    return (
        word_at_byte(words, byte - (pitch >> 3)) >> shift,
        word_at_byte(words, byte) >> shift,
        word_at_byte(words, byte + (pitch >> 3)) >> shift,
    )


@inline
def find_ways(planes: Planes, spot: Spot) -> Word:
    """Return a bit for each heading that leads from a cell to open ground."""
    above, line, below = _read_lines(planes.words, spot[0] - 1, planes.across)
    return line & ONE | line >> ONE & U(2) | above << ONE & U(4) | below << U(2) & U(8)


@inline
def follow(
    planes: Planes, spot: Spot, heading: int, end: Spot, limit: int, legs: Any, noted: int
) -> tuple[int, Spot, int, int]:
    """Run from a cell to the next fork, or to `end`, and add to the `legs` that were `noted`.

    Return the steps, that spot, the heading and the new count of legs. The heading is -1 after a
    dead end, or after about `limit` steps.
    """
    words, pitch, other_pitch = planes
    (at, other), (goal, other_goal), upright, forward = spot, end, heading >> 1, heading & 1
    if upright:
        at, other, goal, other_goal = other, at, other_goal, goal
        pitch, other_pitch = other_pitch, pitch
    gone = 0
    while gone < limit:
        first = at + (forward - 1 & -_LEG - 1)  # going back, the cells end at this one
        before, line, after = _read_lines(words, first, pitch)
        stops = (before | after | ~line) & _INSIDE
        stop = choose(forward > 0, lowest_bit(stops | _LAST), TOP - bits_above(stops | _FIRST))
        move = first + signed(stop) - at
        corners = (before ^ after) & line & ~(line << ONE & line >> ONE)
        forks = (before | after) & line  # those that are not corners
        if U(goal - first) <= U(_LEG) and 0 < (goal - at) * (2 * forward - 1) <= abs(move):
            move, corners, forks = goal - at, ZERO, ALL
        legs[U(noted)], noted = 4 * abs(move) + 2 * upright + forward, noted + 1
        gone, at, other = gone + abs(move), at + move, other + move * other_pitch
        if corners >> stop & ONE:
            at, other, goal, other_goal = other, at, other_goal, goal
            pitch, other_pitch = other_pitch, pitch
            upright, forward = upright ^ 1, signed(after >> stop & ONE)
        elif forks >> stop & ONE:
            spot = choose(upright > 0, other, at), choose(upright > 0, at, other)
            return gone, spot, 2 * upright + forward, noted
        elif not line >> stop & ONE:
            break
    return gone, spot, -1, noted
