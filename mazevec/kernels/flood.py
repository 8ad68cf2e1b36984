"""The detour search from one end: a dilation of 64 cells a word, one level a detour.

A path's length is the Manhattan distance between its ends plus twice its moves away from the target
(Hadlock, 1977). So level k floods everything that k such moves can reach, and moves toward the
target are free: along a row they are one addition, and to the next row one `and`.

A level is a series of sweeps. A sweep runs along a strip toward the target's row, with the wave in
a register, and takes in the seeds that wait on its way. So a record with seeds needs no place in
the list if the record before it has seeds too, and most records are visited once a level.
"""

from typing import Any

import numpy as np

from mazevec.kernels.board import ODD, RECORD, SEEDS, Board, cover, locate, restart
from mazevec.kernels.jit import helper, inline
from mazevec.kernels.status import NO_WAY, UNFINISHED
from mazevec.kernels.words import (
    ALL,
    ONE,
    TOP,
    ZERO,
    U,
    Word,
    count_bits,
    flood_left,
    flood_right,
    signed,
)
from mazevec.model.arguments import Cell
from mazevec.model.masks import Bits

_EDGES = ONE | ONE << TOP
_DOWN, _UP = RECORD, ~RECORD + ONE

# A sweep pauses after this many rows, and the strip beside it goes first. That heads for the
# target depth-first, and leaves most of the last level unflooded.
_SWEEP_ROWS = 64


@inline
def _is_thin(cells: int, visits: int, sweeps: int, level: int, patience: int) -> bool:
    """Say whether a queue of single cells would be the faster search from here on.

    That is soon clear where sweeps reach only a few cells each, and sooner if levels come quickly,
    which means a winding way. Long sweeps of one cell a word get several times the patience.
    """
    if visits + 32 * level > patience and cells < 8 * sweeps:
        return True
    return visits // 4 > patience and cells < 2 * visits


@inline
def _sow(
    records: Any, todo: Any, end: Word, at: Word, plane: Word, step: Word, seeds: Word
) -> Word:
    """Add seeds to a record, and list it unless a sweep will come by anyway. Return the new end."""
    old, before = records[at + plane], records[at + plane - step]
    records[at + plane] = old | seeds
    todo[end] = at
    return end + U((seeds != 0) & ((old | before) == 0))


@inline
def _sweep(
    board: Board,
    span: tuple[Word, Word, Word],
    halves: tuple[Word, Word],
    plane: Word,
    now: Word,
    later: Word,
) -> tuple[Word, Word, Word, Word, Word]:
    """Flood the rows of `span` (first, last, step) until the wave dies.

    `halves` are the strip's columns up to the target's, and from it. `now` and `later` are the
    ends of the two lists. Return those, the last record flooded, its wave, and the cells reached.
    """
    records, todo, across = board.records, board.todo, U(board.rows + 2) * RECORD
    at, last, step = span
    left, right = halves
    next_plane, odd = plane ^ ONE, ZERO - (plane & ONE)
    free, seeds, behind = records[at], records[at + plane], records[at - step]
    aside = chained = cells = ZERO
    while True:
        records[at + plane] = ZERO
        wave = flood_right(seeds & free & left, free & left)
        wave |= flood_left(seeds & free & right, free & right)
        free ^= wave
        records[at] = free
        records[at + ODD] |= wave & odd
        cells += count_bits(wave)

        # The row behind gets its next-level seeds in one write: the cells beside its own wave,
        # and those behind this one. This is `_sow`, with the record before it in a register.
        away = (aside | wave) & behind
        old = records[at - step + next_plane]
        records[at - step + next_plane] = old | away
        todo[later] = at - step
        later += U((away != 0) & ((old | chained) == 0))
        chained, behind, aside = away, free, (wave & left) >> ONE | (wave & right) << ONE

        if wave & _EDGES:
            spill = records[at + across] & wave >> TOP
            if right:
                later = _sow(records, todo, later, at + across, next_plane, step, spill)
            else:
                now = _sow(records, todo, now, at + across, plane, step, spill)
            spill = records[at - across] & wave << TOP
            if left:
                later = _sow(records, todo, later, at - across, next_plane, step, spill)
            else:
                now = _sow(records, todo, now, at - across, plane, step, spill)

        if at == last:
            break
        free = records[at + step]
        seeds = records[at + step + plane] | wave & free
        if not seeds:
            break
        at += step
    later = _sow(records, todo, later, at, next_plane, step, aside & behind)
    return now, later, at, wave, cells


@inline
def _sweep_side(
    board: Board,
    span: tuple[Word, Word, Word],
    side: int,
    target_bit: Word,
    plane: Word,
    now: Word,
    later: Word,
) -> tuple[Word, Word, Word, Word, Word]:
    """Call `_sweep` with constant halves where possible: that compiles half of it away."""
    if side < 0:
        return _sweep(board, span, (ALL, ZERO), plane, now, later)
    if side > 0:
        return _sweep(board, span, (ZERO, ALL), plane, now, later)
    halves = target_bit | (target_bit - ONE), ~(target_bit - ONE)
    return _sweep(board, span, halves, plane, now, later)


@helper
def flood(
    board: Board, bits: Bits, base: int, origin: Cell, target: Cell, limits: tuple[int, int, int]
) -> tuple[int, int, int]:
    """Search the grid that begins at bit `base`. Return the steps, the level and the cells reached.

    `limits` are the most cells to reach, the most records to visit, and the visits after which to
    give up if the wave is thin. At any of them the steps are `UNFINISHED`.
    """
    records, todo, height = board.records, board.todo, board.rows + 2
    max_cells, max_visits, patience = limits
    restart(board, bits, base, origin, target)
    target_at, target_bit, target_strip = locate(board, target[0], target[1])
    target_row = target[0] + 1
    at, bit, _ = locate(board, origin[0], origin[1])
    records[at + SEEDS], todo[0] = bit, at
    plane, begin, other_begin, now = SEEDS, ZERO, U(len(todo) // 2), ONE
    level = visits = sweeps = cells = 0
    while now > begin:
        # Records seeded by the last level are taken in order, which keeps sweeps long. Those
        # seeded by this level are stacked on top of them, and go first.
        head, floor, later = begin, now, other_begin
        while head < floor or now > floor:
            if now > floor:
                now -= ONE
                first = U(todo[now])
            else:
                first = U(todo[head])
                head += ONE
            if not records[first + plane]:
                continue
            if cells > max_cells or visits > max_visits:
                return UNFINISHED, level, cells
            if _is_thin(cells, visits, sweeps, level, patience):
                return UNFINISHED, level, cells

            strip = signed(np.uint32(first // RECORD) // np.uint32(height))
            row = signed(first // RECORD) - strip * height
            below, side = now, strip - target_strip
            if row <= target_row:
                step, last_row = _DOWN, min(target_row, row + _SWEEP_ROWS)
                cover(board, bits, base, row, last_row, strip)
                span = first, U(strip * height + last_row) * RECORD, _DOWN
                swept = _sweep_side(board, span, side, target_bit, plane, now, later)
            else:
                step, last_row = _UP, max(target_row, row - _SWEEP_ROWS)
                cover(board, bits, base, last_row, row, strip)
                span = first, U(strip * height + last_row) * RECORD, _UP
                swept = _sweep_side(board, span, side, target_bit, plane, now, later)
            now, later, at, wave, reached = swept
            cells += signed(reached)
            sweeps += 1
            visits += abs(signed(at - first)) // 4 + 1

            if at != span[1]:
                continue
            onward = wave & records[at + step]
            if last_row != target_row:  # paused: list the rest beneath what this sweep stacked
                records[at + step + plane] |= onward
                todo[now], todo[below] = todo[below], at + step
                now += ONE
            elif at == target_at and wave & target_bit:
                distance = abs(origin[0] - target[0]) + abs(origin[1] - target[1])
                return distance + 2 * level, level, cells
            else:  # to cross the target's row is to move away
                later = _sow(records, todo, later, at + step, plane ^ ONE, ZERO, onward)
        plane, begin, other_begin, now = plane ^ ONE, other_begin, begin, later
        level += 1
    return NO_WAY, level, cells
