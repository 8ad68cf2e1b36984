"""The detour search from one end: a dilation of 64 cells a word, one level a detour.

A path's length is the Manhattan distance between its ends plus twice its moves away from the target
(Hadlock, 1977). So level k floods everything that k such moves can reach, and moves toward the
target are free: along a row they are one addition, and to the next row one `and`.

For example, the left grid shows walls, and the right one the level that reaches each cell:

    . . . . .        1 1 1 1 2
    S . . # .        0 0 0 # 2
    . # . # .        0 # 0 # 2
    . . # G .        0 0 # 2 2

Level 0 is all that S reaches by moves right and down. Going up is a move away from G, so the top
row is in level 1, as far as G's column. Passing that column is a second move away, and from there
down and left are free. G is in level 2, so the path has 5 + 2 × 2 steps.

A level is a series of *sweeps*. A sweep runs along a strip toward the target's row, with the wave
in a register, and takes in the *seeds* that wait on its way: cells known to be in this level, from
which it has not yet spread. Whatever lies one move away from the target becomes a seed of the next.

The records with seeds are listed, but a record needs no place in the list if the one before it has
seeds too, since the sweep will come by. So most records are visited once a level.
"""

from typing import Any

import numpy as np

from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.strips import ODD, RECORD, SEEDS, Strips, cover, locate, restart
from mazevec.backends.numba.words import (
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
from mazevec.model.jobs import NO_WAY, UNFINISHED
from mazevec.model.masks import Bits

_EDGES = ONE | ONE << TOP
_DOWN, _UP = RECORD, ~RECORD + ONE

# A sweep pauses after this many rows, and the strip beside it goes first. That heads for the
# target depth-first, and leaves most of the last level unflooded.
_SWEEP_ROWS = 64


@inline
def _is_thin(cells: int, visits: int, sweeps: int) -> bool:
    """Say whether sweeps reach so few cells, each or a word, that a plain wave would be faster."""
    return cells < max(20 * sweeps, 2 * visits)


@inline
def _add_seeds(
    records: Any, waiting: Any, end: Word, at: Word, plane: Word, step: Word, seeds: Word
) -> Word:
    """Add seeds to a record, and list it unless a sweep will come by anyway. Return the new end."""
    old, before = records[at + plane], records[at + plane - step]
    records[at + plane] = old | seeds
    waiting[end] = at
    return end + U((seeds != 0) & ((old | before) == 0))


@inline
def _sweep(
    strips: Strips,
    span: tuple[Word, Word, Word],
    halves: tuple[Word, Word],
    plane: Word,
    now: Word,
    later: Word,
) -> tuple[Word, Word, Word, Word, Word]:
    """Flood the rows of `span` (first, last, step) until the wave dies.

    `halves` are the strip's columns up to the target's, and from it. `plane` is the word of a
    record that holds this level's seeds. `now` and `later` are the ends of this level's list and
    the next's. Return those, the last record flooded, its wave, and the cells reached.
    """
    records, waiting, across = strips.records, strips.waiting, U(strips.rows + 2) * RECORD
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

        # Seed the next level in the row behind this one. Two moves away from the target end there:
        # a step back from this row's wave, and a step `aside` from that row's own wave. One write
        # does both. It is `_add_seeds`, except that the record before is still in `chained`.
        away = (aside | wave) & behind
        old = records[at - step + next_plane]
        records[at - step + next_plane] = old | away
        waiting[later] = at - step
        later += U((away != 0) & ((old | chained) == 0))
        chained, behind, aside = away, free, (wave & left) >> ONE | (wave & right) << ONE

        if wave & _EDGES:
            spill = records[at + across] & wave >> TOP
            if right:
                later = _add_seeds(records, waiting, later, at + across, next_plane, step, spill)
            else:
                now = _add_seeds(records, waiting, now, at + across, plane, step, spill)
            spill = records[at - across] & wave << TOP
            if left:
                later = _add_seeds(records, waiting, later, at - across, next_plane, step, spill)
            else:
                now = _add_seeds(records, waiting, now, at - across, plane, step, spill)

        if at == last:
            break
        free = records[at + step]
        seeds = records[at + step + plane] | wave & free
        if not seeds:
            break
        at += step
    later = _add_seeds(records, waiting, later, at, next_plane, step, aside & behind)
    return now, later, at, wave, cells


@inline
def _sweep_side(
    strips: Strips,
    span: tuple[Word, Word, Word],
    side: int,
    target_bit: Word,
    plane: Word,
    now: Word,
    later: Word,
) -> tuple[Word, Word, Word, Word, Word]:
    """Call `_sweep` with constant halves where possible: that compiles half of it away."""
    if side < 0:
        return _sweep(strips, span, (ALL, ZERO), plane, now, later)
    if side > 0:
        return _sweep(strips, span, (ZERO, ALL), plane, now, later)
    halves = target_bit | (target_bit - ONE), ~(target_bit - ONE)
    return _sweep(strips, span, halves, plane, now, later)


@helper
def flood(
    strips: Strips, bits: Bits, base: int, origin: Cell, target: Cell, limits: tuple[int, int, int]
) -> tuple[int, int, int]:
    """Search the grid that begins at bit `base`. Return the steps, the level and the cells reached.

    `limits` are the most cells to reach, the most records to visit, and the visits after which to
    give up if the wave is thin. At any of them the steps are `UNFINISHED`. By three times the
    last, too much would be lost, and a thin wave goes on.
    """
    records, waiting, height = strips.records, strips.waiting, strips.rows + 2
    max_cells, max_visits, allowance = limits
    restart(strips, bits, base, origin, target, _SWEEP_ROWS)
    target_at, target_bit, target_strip = locate(strips, target[0], target[1])
    target_row = target[0] + 1
    at, bit, _ = locate(strips, origin[0], origin[1])
    records[at + SEEDS], waiting[0] = bit, at
    plane, begin, other_begin, now = SEEDS, ZERO, U(len(waiting) // 2), ONE
    level = visits = sweeps = cells = 0
    while now > begin:
        # Records seeded by the last level are taken in order, which keeps sweeps long. Those
        # seeded by this level are stacked on top of them, from `stacked` on, and go first.
        head, stacked, later = begin, now, other_begin
        while head < stacked or now > stacked:
            if now > stacked:
                now -= ONE
                first = U(waiting[now])
            else:
                first = U(waiting[head])
                head += ONE
            if not records[first + plane]:
                continue
            if cells > max_cells or visits > max_visits:
                return UNFINISHED, level, cells
            if visits // 3 < allowance < visits and _is_thin(cells, visits, sweeps):
                return UNFINISHED, level, cells

            strip = signed(np.uint32(first // RECORD) // np.uint32(height))
            row = signed(first // RECORD) - strip * height
            below, side = now, strip - target_strip
            if row <= target_row:
                step, last_row = _DOWN, min(target_row, row + _SWEEP_ROWS)
                cover(strips, bits, base, row, last_row, strip)
                span = first, U(strip * height + last_row) * RECORD, _DOWN
                swept = _sweep_side(strips, span, side, target_bit, plane, now, later)
            else:
                step, last_row = _UP, max(target_row, row - _SWEEP_ROWS)
                cover(strips, bits, base, last_row, row, strip)
                span = first, U(strip * height + last_row) * RECORD, _UP
                swept = _sweep_side(strips, span, side, target_bit, plane, now, later)
            now, later, at, wave, reached = swept
            cells += signed(reached)
            sweeps += 1
            visits += abs(signed(at - first)) // 4 + 1

            if at != span[1]:
                continue
            onward = wave & records[at + step]
            if last_row != target_row:
                # The sweep has paused. Its rest goes on the stack beneath the records that it put
                # there, so that the strip nearer the target goes first.
                records[at + step + plane] |= onward
                waiting[now], waiting[below] = waiting[below], at + step
                now += ONE
            elif at == target_at and wave & target_bit:
                distance = abs(origin[0] - target[0]) + abs(origin[1] - target[1])
                return distance + 2 * level, level, cells
            else:  # to cross the target's row is to move away
                later = _add_seeds(records, waiting, later, at + step, plane ^ ONE, ZERO, onward)
        plane, begin, other_begin, now = plane ^ ONE, other_begin, begin, later
        level += 1
    return NO_WAY, level, cells
