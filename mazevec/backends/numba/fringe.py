"""A* over canonical moves in clutter, a step at a time, with no branch to mispredict.

It is a fringe search (Björnsson and others, 2005), which has a *bound* in place of a heap. An entry
is a move into a cell, with the cost so far. Two short loops take turns:

    now  --expand-->  new  --sift-->  now, if cost plus estimate is under the bound
                                      later, if not

When nothing is left for now, the bound rises, and those for later are sifted again. No order is
kept under the bound, so a cell that gets a cheaper way is simply expanded again.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.canonical import AT_START
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.planes import Plane, look_around, position
from mazevec.backends.numba.vectors import LANES, interleave, load, repeat, store
from mazevec.backends.numba.words import ONE, TOP, TWO, ZERO, U, Word, choose, count_bits, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits
from mazevec.model.movement import MOVEMENTS, list_moves
from mazevec.model.solution import Path

DELTAS = np.array([move.delta for move in list_moves(MOVEMENTS["king"], 2)], np.int64)

# An entry is two words: row, column and move in one, and then the cost. Lists count in words.
_ROW, _COL, _COLS, _MOVE = U(34), U(4), U(2**30 - 1), U(15)


class Fringe(NamedTuple):
    """The memory for one search, and the rules of moving."""

    rows: Plane
    seen: Bits  # a bit for each position that has been expanded
    best: Bits  # for each position that is `seen`, 16 times its cost, plus the move that entered it
    lists: Bits  # in thirds: the entries for now, the new ones, and those for later
    successors: NDArray[np.uint8]  # by the move before and `look_around`
    children: Bits  # see `tabulate_children`
    straight: int  # the length of such a move
    diagonal: int


@functools.cache
def tabulate_children(straight: int, diagonal: int) -> Bits:
    """Return, for each set of moves, what each adds to an entry. Those not in the set follow."""
    moves = (~np.arange(256)[:, None] >> np.arange(8) & 1).argsort(axis=1, kind="stable")
    cells = DELTAS[moves] @ (1 << int(_ROW), 1 << int(_COL)) + moves
    return np.stack([cells, np.where(moves < 4, straight, diagonal)], 2).astype(np.uint64).ravel()


def make_lists(rows: int, cols: int) -> Bits:
    """Return room for several times the fringe of any but a contrived map."""
    return np.empty(6 * (64 * min(rows + cols, 1 << 16) + 72), np.uint64)


@inline
def _unpack(cell: Word) -> tuple[int, int]:
    return signed(cell >> _ROW), signed(cell >> _COL & _COLS)


@inline
def _expand(fringe: Fringe, end: Word, new: Word) -> tuple[Word, int]:
    """Make the moves from the entries for now. Return the end of the `new`, and how many improved.

    Four children are written at once, and the list grows by those that are wanted.
    """
    rows, seen, best, lists, successors, children, _, _ = fringe
    head, improved = ZERO, 0
    while head != end:
        cell, cost, head = lists[head], lists[head + ONE], head + TWO
        at, move = U(position(rows, *_unpack(cell))), cell & _MOVE
        moves = U(successors[U(512) * move + look_around(rows, signed(at))])
        word, old, ours = seen[at >> U(6)], best[at], cost << _COL | move
        is_better = (word >> (at & TOP) & ONE == 0) | (ours | _MOVE < old)
        parent, child = interleave(repeat(cell - move, 4), repeat(cost, 4)), U(2 * LANES) * moves
        first_four = parent + load(children, child)
        seen[at >> U(6)], best[at] = word | ONE << (at & TOP), choose(is_better, ours, old)
        store(lists, new, first_four)
        if count_bits(moves) > U(4):
            store(lists, new + U(LANES), parent + load(children, child + U(LANES)))
        new, improved = new + choose(is_better, TWO * count_bits(moves), ZERO), improved + is_better
    return new, improved


@inline
def _sift(
    fringe: Fringe, head: Word, end: Word, later: Word, goal: tuple[int, int], bound: int
) -> tuple[Word, Word]:
    """Share out some entries. Return the new ends of the lists for now and for `later`."""
    lists, now = fringe.lists, ZERO
    while head != end:
        entry, cost, (row, col) = load(lists, head, 2), lists[head + ONE], _unpack(lists[head])
        down, right = abs(row - goal[0]), abs(col - goal[1])
        to_go = max(down, right) * fringe.straight
        to_go += min(down, right) * (fringe.diagonal - fringe.straight)
        due = TWO * U(signed(cost) + to_go < bound)
        store(lists, now, entry)
        store(lists, later, entry)
        head, now, later = head + TWO, now + due, later + TWO - due
    return now, later


@helper
def search(
    fringe: Fringe, start: tuple[int, int], goal: tuple[int, int], budget: int
) -> tuple[int, int, int]:
    """Return the goal's cost, the cells expanded, and a cost that none of them reached.

    The first is `NO_WAY`, or `UNFINISHED` if the budget or the lists ran out.
    """
    lists, room, at = fringe.lists, U(len(fringe.lists) // 3), U(position(fringe.rows, *goal))
    new, waiting = room, TWO * room  # where those lists begin
    lists[waiting] = U(start[0]) << _ROW | U(start[1]) << _COL | U(AT_START)
    lists[waiting + ONE], later, expanded = 0, waiting + TWO, 0
    bound = max(abs(start[0] - goal[0]), abs(start[1] - goal[1])) * fringe.straight
    while later != waiting:
        bound += fringe.straight
        head, end, later = waiting, later, waiting
        while head != end:
            now, later = _sift(fringe, head, end, later, goal, bound)
            if later - waiting + U(8) * (now + TWO) > room or expanded > budget:
                return UNFINISHED, expanded, bound
            end, improved = _expand(fringe, now, new)
            head, expanded = new, expanded + improved
        if fringe.seen[at >> U(6)] >> (at & TOP) & ONE:
            return signed(fringe.best[at] >> _COL), expanded, bound
    return NO_WAY, expanded, bound


@helper
def walk_back(fringe: Fringe, goal: tuple[int, int], path: Path) -> int:
    """Count the steps to the goal, and write its cells to `path` unless that is empty."""
    (row, col), steps = goal, 0
    while True:
        if len(path):
            path[len(path) - 1 - steps, 0], path[len(path) - 1 - steps, 1] = row, col
        move = fringe.best[U(position(fringe.rows, row, col))] & _MOVE
        if move == AT_START:
            return steps
        row, col, steps = row - DELTAS[move, 0], col - DELTAS[move, 1], steps + 1
