"""A* over canonical moves between eight neighbours, on a ring of buckets in place of a heap.

`backends.canonical` says which moves are worth making. On open ground each is a *jump*, to the next
cell where the path may have to turn, and a diagonal jump lists what its straight parts find without
stopping. In clutter a jump would seldom go far, so each move is a single step; and unless diagonals
are unit or its lists overflow, `fringe` makes those steps faster.

A *node* is a cell with its cost, its parent and the moves to make from it. A bucket is a stack of
the nodes whose cost plus estimate falls in one narrow range. That order is not exact, so a cell
that gets a cheaper way is simply given a new node. One that gets an equally cheap way gains only
the moves that it did not have. Costs are whole numbers, so "equally" is exact.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.canonical import AT_START, tabulate_successors
from mazevec.backends.layout import Layout
from mazevec.backends.numba import fringe
from mazevec.backends.numba.fringe import DELTAS, Fringe
from mazevec.backends.numba.jit import helper, inline, routine
from mazevec.backends.numba.planes import (
    Plane,
    as_mask,
    jump,
    lay_columns,
    lay_rows,
    look_around,
    make_words,
    pitch_of,
    position,
    survey,
)
from mazevec.backends.numba.table import answer_all, compile_loop
from mazevec.backends.numba.words import ONE, U, Word, lowest_bit, signed
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, UNFINISHED, UNLIMITED, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_NODE = np.dtype(
    [
        ("cost", np.int64),
        ("row", np.int32),
        ("col", np.int32),
        ("parent", np.uint32),  # node 0 stands for none
        ("below", np.uint32),  # the next node of its bucket
        ("moves", np.uint8),
        ("known", np.uint8),  # the moves of all the cell's nodes of this cost
    ],
    align=True,
)
_TOWARD = np.bincount(DELTAS @ (3, 1) + 4, 1 << np.arange(8)).astype(np.int64)  # bits, by delta
_UP, _LEFT = 0, 2  # among the moves; down and right come next

_LONGEST_DIAGONAL = 128
_MOST_NEW = 8 * _LONGEST_DIAGONAL + 8  # nodes, from expanding one
_RING = 8192  # buckets: more than the longest move can add to a cost and its estimate

# The fields of `Space.state`. The last two bound the words of `seen` that the last search set.
_LAYER, _CLUTTERED, _HAS_SQUARES, _FIRST_SEEN, _LAST_SEEN = range(5)

_CLUTTER = 20  # a grid is cluttered if jumps would stop at one open cell in so many


class Space(NamedTuple):
    """The memory for searching the grids of one shape, and the rules of moving."""

    by_rows: Bits
    by_columns: Bits
    seen: Bits  # a bit for each position that has a node
    latest: NDArray[np.uint32]  # for each position that is `seen`, its newest node
    buckets: NDArray[np.uint32]  # each one's top node
    block: Bits
    state: NDArray[np.int64]
    best: Bits  # these three are those of a `Fringe`
    lists: Bits
    children: Bits
    successors: NDArray[np.uint8]
    straight: int  # the length of such a move
    diagonal: int
    shift: int  # a bucket spans 2 ** shift
    early: int  # see `planes.jump`
    is_king: bool


class _Search(NamedTuple):
    """What stays the same while a search runs."""

    space: Space
    rows: Plane
    columns: Plane
    nodes: Any
    goal_row: int
    goal_col: int


@functools.cache
def _tabulate(corners: str) -> NDArray[np.uint8]:
    """Return the canonical moves, by the move before and the nine bits of `look_around`."""
    bits = np.arange(512)[:, None] >> (DELTAS @ (3, 1) + 4) & 1
    return tabulate_successors(corners)[:, bits @ (1 << np.arange(8))].reshape(-1).copy()


def _make_space(grid: Grid) -> Space:
    rows, cols = grid.shape
    by_rows = make_words(rows, cols)
    straight, diagonal = (int(grid.moves[move].scaled_length(grid.scale)) for move in (0, -1))
    return Space(
        by_rows,
        make_words(cols, rows),
        np.zeros_like(by_rows),
        np.empty(64 * len(by_rows), np.uint32),
        np.zeros(_RING, np.uint32),
        np.empty(128, np.uint64),
        np.array([-1, 0, 0, 0, 0], np.int64),
        np.empty(64 * len(by_rows) * (diagonal != straight), np.uint64),
        fringe.make_lists(rows, cols) if diagonal != straight else np.empty(0, np.uint64),
        fringe.tabulate_children(straight, diagonal),
        _tabulate(grid.rules.corners),
        straight,
        diagonal,
        max(straight.bit_length() - 2, 0),
        int(grid.rules.corners != "avoid"),
        grid.rules.unit and grid.rules.corners == "cut",
    )


def _find_reached(space: Space, grid: Grid) -> Mask:
    return as_mask(space.seen, grid.shape)


@inline
def _bucket_of(search: _Search, row: int, col: int, cost: int) -> int:
    space = search.space
    down, right = abs(row - search.goal_row), abs(col - search.goal_col)
    to_go = max(down, right) * space.straight + min(down, right) * (space.diagonal - space.straight)
    bucket: int = signed(U(cost + to_go) >> U(space.shift))
    return bucket


@inline
def _reach(
    search: _Search, count: int, parent: int, row: int, col: int, move: int, cost: int
) -> int:
    """Give a cell a node, unless it has as good a one. Return the new number of nodes."""
    space, nodes = search.space, search.nodes
    at = position(search.rows, row, col)
    word, bit = U(at) >> U(6), ONE << (U(at) & U(63))
    known = U(0)
    if space.seen[word] & bit:
        old = nodes[space.latest[U(at)]]
        if old.cost < cost:
            return count
        if old.cost == cost:
            known = U(old.known)
        else:
            old.moves = 0
    moves = U(space.successors[U(512 * move) + look_around(search.rows, at)]) & ~known
    if not moves and (row != search.goal_row or col != search.goal_col):
        return count
    space.seen[word] |= bit
    space.latest[U(at)] = count
    bucket = U(_bucket_of(search, row, col, cost) & _RING - 1)
    node = nodes[U(count)]
    node.cost, node.row, node.col, node.parent = cost, row, col, parent
    node.moves, node.known = moves, moves | known
    node.below, space.buckets[bucket] = space.buckets[bucket], count
    return count + 1


@inline
def _jump_across(
    search: _Search, count: int, parent: int, row: int, col: int, right: int, cost: int
) -> int:
    rows = search.rows
    at, goal = position(rows, row, col), position(rows, search.goal_row, search.goal_col)
    far = jump(rows, at, goal, right, U(search.space.early))
    if far:
        cost += far * search.space.straight
        return _reach(search, count, parent, row, col + far * right, _LEFT + (right > 0), cost)
    return count


@inline
def _jump_down(
    search: _Search, count: int, parent: int, row: int, col: int, down: int, cost: int
) -> int:
    columns = search.columns
    at, goal = position(columns, col, row), position(columns, search.goal_col, search.goal_row)
    far = jump(columns, at, goal, down, U(search.space.early))
    if far:
        cost += far * search.space.straight
        return _reach(search, count, parent, row + far * down, col, _UP + (down > 0), cost)
    return count


@inline
def _jump(search: _Search, count: int, parent: int, move: Word) -> int:
    """Make one move from a node as a jump."""
    space, node = search.space, search.nodes[U(parent)]
    row, col, cost = signed(node.row), signed(node.col), node.cost
    down, right = DELTAS[move, 0], DELTAS[move, 1]
    natural = moves = ONE << move
    if down and right:
        natural = U(space.successors[U(512) * move + U(511)])
    for left in range(_LONGEST_DIAGONAL, -1, -1):
        if down and right:
            row, col, cost = row + down, col + right, cost + space.diagonal
            at = position(search.rows, row, col)
            moves = U(space.successors[U(512) * move + look_around(search.rows, at)])
            if moves & ~natural or not left or (row == search.goal_row and col == search.goal_col):
                return _reach(search, count, parent, row, col, signed(move), cost)
        if moves & U(3 << _UP):
            count = _jump_down(search, count, parent, row, col, down, cost)
        if moves & U(3 << _LEFT):
            count = _jump_across(search, count, parent, row, col, right, cost)
        if moves < U(16):
            break
    return count


@inline
def _step(search: _Search, count: int, parent: int, move: Word) -> int:
    """Make one move from a node as a single step.

    With unit diagonals so many ways tie that heading straight for the goal beats any pruning.
    """
    space, node = search.space, search.nodes[U(parent)]
    row, col = node.row + DELTAS[move, 0], node.col + DELTAS[move, 1]
    cost = node.cost + (space.diagonal if move >= U(4) else space.straight)
    entered_by = AT_START if space.diagonal == space.straight else signed(move)
    return _reach(search, count, parent, row, col, entered_by, cost)


@inline
def _goal_node(search: _Search) -> int:
    at = U(position(search.rows, search.goal_row, search.goal_col))
    is_seen = search.space.seen[at >> U(6)] >> (at & U(63)) & ONE
    return signed(search.space.latest[at]) if is_seen else 0


@helper
def _expand(search: _Search, count: int, done: int, now: int, most: int) -> tuple[int, int, int]:
    """Take nodes from bucket `now` on, until the search is over, `done` is `most` or room is short.

    Return the nodes made, the nodes done, and the bucket; that is -1 if the search is over.
    """
    space, nodes = search.space, search.nodes
    cluttered = space.state[_CLUTTERED]
    while done < count - 1:
        while not space.buckets[U(now & _RING - 1)]:
            now += 1
        goal = _goal_node(search)
        if goal and nodes[U(goal)].cost <= now << space.shift:
            break
        if done == most or count + _MOST_NEW > len(nodes):
            return count, done, now
        parent = signed(space.buckets[U(now & _RING - 1)])
        node = nodes[U(parent)]
        space.buckets[U(now & _RING - 1)] = node.below
        done += 1
        # The move that heads for the goal is made last, so that its node is the next one taken.
        heading = 3 * np.sign(search.goal_row - node.row) + np.sign(search.goal_col - node.col)
        moves = U(node.moves)
        moves += (moves & U(_TOWARD[U(heading + 4)])) * U(255)
        while moves:
            move = lowest_bit(moves) & U(7)
            moves &= moves - ONE
            if cluttered:
                count = _step(search, count, parent, move)
            else:
                count = _jump(search, count, parent, move)
    return count, done, -1


@inline
def _forget(space: Space) -> None:
    for at in range(U(space.state[_FIRST_SEEN]), U(space.state[_LAST_SEEN])):
        space.seen[at] = 0


@inline
def _remember(space: Space, rows: Plane, top: int, bottom: int) -> None:
    """Note the first and last row in which cells may be `seen`."""
    space.state[_FIRST_SEEN] = position(rows, top, 0) // 64
    space.state[_LAST_SEEN] = position(rows, bottom + 1, 0) // 64


@routine
def _fringe_of(space: Space, layout: Layout) -> Fringe:
    rows, lengths = Plane(space.by_rows, pitch_of(layout.cols)), (space.straight, space.diagonal)
    tables = space.successors, space.children
    return Fringe(rows, space.seen, space.best, space.lists, *tables, *lengths)


@routine
def _search_fringe(space: Space, layout: Layout, query: Any, budget: int) -> tuple[int, int]:
    """Return the steps and the cells expanded."""
    memory = _fringe_of(space, layout)
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    _forget(space)
    cost, expanded, bound = fringe.search(memory, start, goal, budget)
    far = bound // space.straight
    _remember(space, memory.rows, max(start[0] - far, 0), min(start[0] + far, layout.rows - 1))
    if cost < 0:
        return cost, expanded
    query.cost = cost / space.straight
    return fringe.walk_back(memory, goal, np.empty((0, 2), np.int32)), expanded


@routine
def _search(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, tuple[Any, int]]:
    """Return the steps, the nodes expanded, and the nodes with the number of the goal's."""
    rows = Plane(space.by_rows, pitch_of(layout.cols))
    columns = Plane(space.by_columns, pitch_of(layout.rows))
    state, nodes = space.state, np.empty(8 * _MOST_NEW, _NODE)
    if state[_LAYER] != query.layer:
        lay_rows(rows, layout, bits, query.layer)
        ground, stops, state[_HAS_SQUARES] = survey(rows)
        state[_LAYER], state[_CLUTTERED] = query.layer, _CLUTTER * stops > ground
        if not state[_CLUTTERED]:
            lay_columns(columns, layout, bits, query.layer, space.block)
    unit = space.diagonal == space.straight
    corridors = not state[_HAS_SQUARES] and (state[_CLUTTERED] or not space.early)
    if (corridors or (space.is_king and state[_CLUTTERED])) and allowance < UNLIMITED:
        return UNFINISHED, 0, (nodes, 0)
    spent = 0
    if state[_CLUTTERED] and not unit:
        steps, spent = _search_fringe(space, layout, query, budget)
        if steps != UNFINISHED or spent > budget:
            return steps, spent, (nodes, 0)
    most = min(budget - spent + 1, allowance if unit else UNLIMITED)
    _forget(space)
    for at in range(U(_RING)):
        space.buckets[at] = 0

    row, col = divmod(query.start, layout.cols)
    goal_row, goal_col = divmod(query.goal, layout.cols)
    search = _Search(space, rows, columns, nodes, goal_row, goal_col)
    count, done = _reach(search, 1, 0, row, col, AT_START, 0), 0
    now = _bucket_of(search, row, col, 0)
    while True:
        count, done, now = _expand(search, count, done, now, most)
        if now < 0 or done == most:
            break
        roomy = np.empty(4 * len(nodes), _NODE)
        for at in range(count):
            roomy[at] = nodes[at]
        nodes = roomy
        search = _Search(space, rows, columns, nodes, goal_row, goal_col)

    top = bottom = row
    for at in range(1, count):
        top, bottom = min(top, nodes[at].row), max(bottom, nodes[at].row)
    _remember(space, rows, top, bottom)

    goal = at = _goal_node(search)
    if now >= 0 or not goal:
        return NO_WAY if now < 0 else UNFINISHED, spent + done, (nodes, 0)
    query.cost, steps = nodes[goal].cost / space.straight, 0
    while nodes[at].parent:
        node, at = nodes[at], signed(nodes[at].parent)
        steps += max(abs(node.row - nodes[at].row), abs(node.col - nodes[at].col))
    return steps, spent + done, (nodes, goal)


@inline
def _write_leg(
    path: Path, row: int, col: int, step: int, move: tuple[int, int], count: int
) -> tuple[int, int, int]:
    """Write some cells in a line, from a step back. Return the next cell and its step."""
    row, col, step = row + count * move[0], col + count * move[1], step - count
    for done in range(1, count + 1):
        path.flat[U(2 * (step + done))] = row - done * move[0]
        path.flat[U(2 * (step + done) + 1)] = col - done * move[1]
    return row, col, step


@routine
def _retrace(
    space: Space, layout: Layout, bits: Bits, query: Any, found: tuple[Any, int], path: Path
) -> None:
    """From its parent a node was reached diagonally and then straight, so go straight first."""
    nodes, at = found
    if not at:
        fringe.walk_back(_fringe_of(space, layout), divmod(query.goal, layout.cols), path)
        return
    row, col, step = signed(nodes[at].row), signed(nodes[at].col), len(path) - 1
    while nodes[U(at)].parent:
        at = signed(nodes[U(at)].parent)
        down, right = nodes[U(at)].row - row, nodes[U(at)].col - col
        both, longer = min(abs(down), abs(right)), max(abs(down), abs(right))
        rise, run = np.sign(down), np.sign(right)
        aside = (rise, 0) if abs(down) > both else (0, run)
        row, col, step = _write_leg(path, row, col, step, aside, longer - both)
        row, col, step = _write_leg(path, row, col, step, (rise, run), both)
    path[0, 0], path[0, 1] = row, col


_loop = compile_loop(Space, _search, _retrace)


def answer(queries: Queries) -> bool:
    """Answer the queries. If it may, it leaves mazes of corridors to a breadth-first search.

    With unit diagonals it also leaves that a query which has cost about as much as it would. And it
    leaves king moves in clutter, since `bands` has taken those that A* would find quickly.
    """
    return answer_all(queries, _make_space, _loop, _find_reached, 256 + queries.grid.cells // 64)
