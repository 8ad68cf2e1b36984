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
from mazevec.backends.numba.vectors import LANES, load, repeat, store
from mazevec.backends.numba.words import ONE, TOP, ZERO, U, Word, choose, count_bits, signed
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits
from mazevec.model.movement import MOVEMENTS, list_moves
from mazevec.model.solution import Path

DELTAS = np.array([move.delta for move in list_moves(MOVEMENTS["king"], 2)], np.int64)

# An entry is two words, a list apart: row, column and move in one, and the cost in the other.
_ROW, _COL, _COLS, _MOVE = U(34), U(4), U(2**30 - 1), U(15)


class Fringe(NamedTuple):
    """The memory for one search, and the rules of moving."""

    rows: Plane
    seen: Bits  # a bit for each position that has been expanded
    best: Bits  # for each position that is `seen`, 16 times its cost, plus the move that entered it
    lists: Bits  # in sixths: the two words of the entries for now, the new ones, and for later
    successors: NDArray[np.uint8]  # by the move before and `look_around`
    children: Bits  # see `tabulate_children`
    straight: int  # the length of such a move
    diagonal: int


@functools.cache
def tabulate_children(straight: int, diagonal: int) -> Bits:
    """Return, for each set of moves, a vector to add to each of an entry's two words."""
    moves = (~np.arange(256)[:, None] >> np.arange(8) & 1).argsort(axis=1, kind="stable")
    cells = DELTAS[moves] @ (1 << int(_ROW), 1 << int(_COL)) + moves
    return np.stack([cells, np.where(moves < 4, straight, diagonal)], 1).astype(np.uint64).ravel()


def make_lists(rows: int, cols: int) -> Bits:
    """Return room for several times the fringe of any but a contrived map."""
    return np.empty(6 * (64 * min(rows + cols, 1 << 16) + 72), np.uint64)


@inline
def _unpack(cell: Word) -> tuple[int, int]:
    return signed(cell >> _ROW), signed(cell >> _COL & _COLS)


@inline
def _expand(fringe: Fringe, count: Word) -> tuple[Word, Word]:
    """Make the moves from the entries for now. Return how many are new, and how many improved."""
    rows, seen, best, lists, successors, children, _, _ = fringe
    room = U(len(lists) // 6)
    tail, improved = U(2) * room, ZERO
    for head in range(count):
        cell, cost = lists[head], lists[head + room]
        at, move = U(position(rows, *_unpack(cell))), cell & _MOVE
        moves = U(successors[U(512) * move + look_around(rows, signed(at))])
        word, old, ours = seen[at >> U(6)], best[at], cost << _COL | move
        is_better = (word >> (at & TOP) & ONE == 0) | (ours | _MOVE < old)
        child = U(2 * LANES) * moves
        cells, costs = load(children, child), load(children, child + U(LANES))
        seen[at >> U(6)], best[at] = word | ONE << (at & TOP), choose(is_better, ours, old)
        store(lists, tail, repeat(cell - move) + cells)
        store(lists, tail + room, repeat(cost) + costs)
        tail += choose(is_better, count_bits(moves), ZERO)
        improved += U(is_better)
    return tail - U(2) * room, improved


@inline
def _sift(
    fringe: Fringe, first: Word, count: Word, waiting: Word, goal: tuple[int, int], bound: int
) -> tuple[Word, Word]:
    """Share out some entries. Return how many are for now, and how many are `waiting` for later."""
    lists, room = fringe.lists, U(len(fringe.lists) // 6)
    now, later = ZERO, U(4) * room + waiting
    for head in range(first, first + count):
        cell, cost = lists[head], lists[head + room]
        row, col = _unpack(cell)
        down, right = abs(row - goal[0]), abs(col - goal[1])
        to_go = max(down, right) * fringe.straight
        to_go += min(down, right) * (fringe.diagonal - fringe.straight)
        is_due = U(signed(cost) + to_go < bound)
        lists[now], lists[now + room] = cell, cost
        lists[later], lists[later + room] = cell, cost
        now, later = now + is_due, later + ONE - is_due
    return now, later - U(4) * room


@helper
def search(
    fringe: Fringe, start: tuple[int, int], goal: tuple[int, int], budget: int
) -> tuple[int, int, int]:
    """Return the goal's cost, the cells expanded, and a cost that none of them reached.

    The first is `NO_WAY`, or `UNFINISHED` if the budget or the lists ran out.
    """
    lists, room, at = fringe.lists, U(len(fringe.lists) // 6), U(position(fringe.rows, *goal))
    lists[U(4) * room] = U(start[0]) << _ROW | U(start[1]) << _COL | U(AT_START)
    lists[U(5) * room], waiting, expanded = 0, ONE, 0
    bound = max(abs(start[0] - goal[0]), abs(start[1] - goal[1])) * fringe.straight
    while waiting:
        bound += fringe.straight
        first, count, waiting = U(4) * room, waiting, ZERO
        while count:
            count, waiting = _sift(fringe, first, count, waiting, goal, bound)
            if waiting + U(LANES) * (count + ONE) > room or expanded > budget:
                return UNFINISHED, expanded, bound
            count, improved = _expand(fringe, count)
            first, expanded = U(2) * room, expanded + signed(improved)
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
