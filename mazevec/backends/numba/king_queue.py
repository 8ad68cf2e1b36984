"""Breadth-first search for king moves from both ends, with no branch to mispredict.

Each wave has a plane of the open cells that it has not reached. Three loads give the nine bits
round a cell, and a table turns those into a vector of the moves to make:

    0 1 0
    0 x 1        up, right, down-left, and five lanes of no use
    1 0 0

The whole vector goes into the queue, whose tail then moves on by three. An entry holds a position
in its low half and its parent's entry in its high half, so the queue is also the way back.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.planes import (
    Plane,
    as_mask,
    lay_rows,
    make_words,
    pitch_of,
    position,
    take_around,
)
from mazevec.backends.numba.table import answer_all, compile_loop
from mazevec.backends.numba.vectors import LANES, load, repeat, store
from mazevec.backends.numba.words import ONE, TOP, U, choose, count_bits, signed
from mazevec.model.grid import Grid
from mazevec.model.jobs import NO_WAY, Queries
from mazevec.model.masks import Bits, Mask
from mazevec.model.solution import Path

_POSITION, _HALF = U(2**32 - 1), U(32)
_MOST_POSITIONS = 1 << 27  # beyond this, the queues would ask for gigabytes
_TURN = U(256)  # cells; after so many a wave finishes its level, and the other may go next

_WAVE = np.dtype([("head", np.uint64), ("tail", np.uint64), ("level", np.int64)], align=True)


class Space(NamedTuple):
    """The memory for searching the grids of one shape. Pairs have a row for each wave."""

    moves: Bits  # for each nine bits, a vector of offsets
    ground: Bits  # the plane of open cells
    layer: NDArray[np.int64]  # that is laid
    unreached: Bits  # a pair of planes
    queues: Bits  # a pair
    waves: Any  # a pair


@functools.lru_cache(64)
def _tabulate(pitch: int) -> Bits:
    is_closed = ~np.arange(512)[:, None] >> np.arange(9) & 1
    down, right = np.divmod(is_closed.argsort(axis=1, kind="stable")[:, :LANES], 3)
    offsets: Bits = ((down - 1) * pitch + right - 1).astype(np.uint64).reshape(-1)
    return offsets


def _make_space(grid: Grid) -> Space:
    ground = make_words(*grid.shape)
    return Space(
        _tabulate(pitch_of(grid.cols)),
        ground,
        np.array([-1], np.int64),
        np.empty((2, len(ground)), np.uint64),
        np.empty((2, grid.cells + LANES), np.uint64),
        np.zeros(2, _WAVE),
    )


def _find_reached(space: Space, grid: Grid) -> Mask:
    return as_mask(space.ground & ~(space.unreached[0] & space.unreached[1]), grid.shape)


@inline
def _reset(space: Space, layout: Layout, bits: Bits, layer: int) -> None:
    ground, is_new = space.ground, space.layer[0] != layer
    if is_new:
        space.layer[0] = layer
        lay_rows(Plane(ground, pitch_of(layout.cols)), layout, bits, layer)
    for side in range(2):
        unreached, tail = space.unreached[side], space.waves[side].tail
        if is_new or tail > U(len(ground) // 4):
            for at in range(U(len(ground))):
                unreached[at] = ground[at]
        else:
            for entry in space.queues[side][:tail]:
                unreached[(entry & _POSITION) >> U(6)] = ground[(entry & _POSITION) >> U(6)]


@helper
def _spread(space: Space, pitch: int, side: int) -> bool:
    """Expand whole levels. Stop at a cell that the other wave has reached, and say if it did."""
    wave, queue = space.waves[side], space.queues[side]
    ours, theirs = Plane(space.unreached[side], pitch), space.unreached[1 - side]
    head, tail, level, enough = wave.head, wave.tail, wave.level, wave.head + _TURN
    end = tail
    while head != end:
        at = queue[head] & _POSITION
        if not theirs[at >> U(6)] >> (at & TOP) & ONE:
            break
        fresh = take_around(ours, at)
        store(queue, tail, repeat(head << _HALF | at) + load(space.moves, fresh * U(LANES)))
        head, tail = head + ONE, tail + count_bits(fresh)
        level += head == end
        end = choose(head == end, choose(head < enough, tail, end), end)
    wave.head, wave.tail, wave.level = head, tail, level
    return bool(head != end)


@helper
def _meet(
    space: Space, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, int]:
    """Advance the smaller frontier until they touch, and leave both heads on that cell.

    The wave that waits has a whole level in its queue, so the first touch is on a shortest path.
    """
    _reset(space, layout, bits, query.layer)
    waves, queues, pitch = space.waves, space.queues, pitch_of(layout.cols)
    for side, place in enumerate((query.start, query.goal)):
        at = U(position(Plane(space.ground, pitch), place // layout.cols, place % layout.cols))
        queues[side, 0], waves[side].head, waves[side].tail, waves[side].level = at, 0, 1, 0
        space.unreached[side, at >> U(6)] ^= ONE << (at & TOP)
    while True:
        side = int(waves[1].tail - waves[1].head < waves[0].tail - waves[0].head)
        ours, theirs = waves[side], waves[1 - side]
        has_met = _spread(space, pitch, side)
        expanded = signed(ours.head + theirs.head)
        if has_met:
            while (queues[side, ours.head] ^ queues[1 - side, theirs.head]) & _POSITION:
                theirs.head += ONE
            return ours.level + theirs.level, expanded, 0
        if ours.head == ours.tail or expanded > budget:
            return NO_WAY, expanded, 0


@helper
def _retrace(space: Space, layout: Layout, bits: Bits, query: Any, _: int, path: Path) -> None:
    pitch = pitch_of(layout.cols)
    origin = U(position(Plane(space.ground, pitch), 0, 0))
    for side in range(2):
        queue, parent, step = space.queues[side], space.waves[side].head, U(space.waves[0].level)
        for _ in range(space.waves[side].level + 1):
            at, parent = np.uint32(queue[parent] - origin), queue[parent] >> _HALF
            path[step, 0], path[step, 1] = at // np.uint32(pitch), at % np.uint32(pitch)
            step += U(2 * side - 1)


_loop = compile_loop(Space, _meet, _retrace)


def answer(queries: Queries) -> bool:
    """Answer every query, unless the grid is huge."""
    fits = queries.grid.rows * pitch_of(queries.grid.cols) <= _MOST_POSITIONS
    return fits and answer_all(queries, _make_space, _loop, _find_reached)
