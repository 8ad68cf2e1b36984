"""The detour kernel: choose the better end to flood from, flood, and walk the path back."""

import numpy as np
from numpy.typing import NDArray

from mazevec.kernels.board import ODD, Board, locate
from mazevec.kernels.flood import flood
from mazevec.kernels.jit import helper, inline, kernel
from mazevec.kernels.status import UNFINISHED
from mazevec.kernels.words import open_cells, signed
from mazevec.model.arguments import Cell
from mazevec.model.masks import Bits
from mazevec.model.solution import Path

_NEVER = 1 << 62
_MISSES = 3


@helper
def _search(
    board: Board, bits: Bits, base: int, start: Cell, goal: Cell, budget: int, patience: int
) -> tuple[int, int, bool]:
    """Return the steps, the cells reached, and whether the last flood began at the goal.

    Either end needs the same number of levels, but one may get them far cheaper: a wave that
    starts in a pocket is small while it climbs out, and one that ends there floods the whole map
    at each level. So each end gets a short trial, which also settles near and sealed-off goals.
    """
    trial = 64 + len(board.records) // 512
    steps, goal_level, goal_cells = flood(board, bits, base, goal, start, (budget, trial, _NEVER))
    cells = goal_cells
    if steps != UNFINISHED:
        return steps, cells, True
    steps, level, more = flood(board, bits, base, start, goal, (budget - cells, trial, _NEVER))
    cells += more
    if steps != UNFINISHED:
        return steps, cells, False
    backward = goal_level > level or (goal_level == level and goal_cells < more)
    origin, target = (goal, start) if backward else (start, goal)
    steps, _, more = flood(board, bits, base, origin, target, (budget - cells, _NEVER, patience))
    return steps, cells + more, backward


@inline
def _reached_in(board: Board, bits: Bits, row: int, col: int, odd: bool) -> bool:
    """Say whether the wave reached a cell, in a level of the given parity."""
    at, bit, _ = locate(board, row, col)
    if odd:
        return bool(board.records[at + ODD] & bit)
    if not (0 <= row < board.rows and 0 <= col < board.cols):
        return False
    unreached_or_odd = (board.records[at] | board.records[at + ODD]) & bit
    return not unreached_or_odd and bool(open_cells(bits, row * board.cols + col, 1))


@helper
def _walk_back(board: Board, bits: Bits, target: Cell, path: Path, backward: bool) -> None:
    """Fill `path`, going from the flood's target to its origin.

    The cell before is a neighbour farther from the target in the same level, or a nearer one in
    the level before. Neighbours differ by at most one level, so parity tells which is which.
    """
    row, col = target
    at, bit, _ = locate(board, row, col)
    odd = bool(board.records[at + ODD] & bit)
    down, right = 1, 0
    for step in range(len(path)):
        place = step if backward else len(path) - 1 - step
        path[place, 0], path[place, 1] = row, col
        for _ in range(4):  # straight on first, which the processor predicts well
            nearer = down * (target[0] - row) + right * (target[1] - col) > 0
            if _reached_in(board, bits, row + down, col + right, odd != nearer):
                row, col, odd = row + down, col + right, odd != nearer
                break
            down, right = right, -down


@kernel
def search(
    board: Board, bits: Bits, start: Cell, goal: Cell, budget: int, patience: int, trace: bool
) -> tuple[int, int, Path]:
    """Return the steps, the cells reached, and the path, which is empty unless traced and found."""
    steps, cells, backward = _search(board, bits, signed(0), start, goal, budget, patience)
    path = np.empty((steps + 1 if trace and steps >= 0 else 0, 2), np.int32)
    if len(path):
        _walk_back(board, bits, start if backward else goal, path, backward)
    return steps, cells, path


@kernel
def count(
    board: Board,
    bits: Bits,
    stride: int,
    ends: NDArray[np.int64],
    steps: NDArray[np.int64],
    first: int,
    quota: int,
    patience: int,
) -> int:
    """Answer the `UNFINISHED` queries from `first` on; query k has its grid at bit k * `stride`.

    Return the next query once `quota` cells were reached, so that Python gets to see a Ctrl-C.
    A map on which it has given up several times running is left to the flat queue.
    """
    misses = 0
    for k in range(first, len(ends)):
        if quota < 0:
            return k
        if steps[k] == UNFINISHED:
            start, goal = (ends[k, 0], ends[k, 1]), (ends[k, 2], ends[k, 3])
            found = _search(board, bits, k * stride, start, goal, signed(_NEVER), patience)
            steps[k] = found[0]
            quota -= found[1]
            misses = misses + 1 if found[0] == UNFINISHED else 0
            if misses == _MISSES and not stride:
                break
    return len(ends)
