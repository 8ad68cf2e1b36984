"""The detour kernel: choose the better end to flood from, flood, and walk the path back."""

from typing import Any

from mazevec.backends.layout import Layout
from mazevec.backends.numba.direct import Search
from mazevec.backends.numba.flood import flood
from mazevec.backends.numba.jit import helper, inline
from mazevec.backends.numba.strips import ODD, Strips, find_reached, locate, make_strips
from mazevec.backends.numba.table import compile_loop
from mazevec.backends.numba.words import open_cells, signed
from mazevec.model.arguments import Cell
from mazevec.model.jobs import UNFINISHED, UNLIMITED
from mazevec.model.masks import Bits
from mazevec.model.solution import Path

_VISITS = 400  # that even the shortest search is allowed


@inline
def _unpack(layout: Layout, query: Any) -> tuple[int, Cell, Cell]:
    """Return the bit at which a query's grid begins, and its start and goal."""
    base = query.layer * layout.rows * layout.cols
    return base, divmod(query.start, layout.cols), divmod(query.goal, layout.cols)


@helper
def _search(
    strips: Strips, layout: Layout, bits: Bits, query: Any, budget: int, allowance: int
) -> tuple[int, int, bool]:
    """Return the steps, the cells reached, and whether the last flood began at the goal.

    Either end needs the same number of levels, but one may get them far cheaper: a wave that
    starts in a pocket is small while it climbs out, and one that ends there floods the whole map
    at each level. So each end gets a short trial, which also settles near and sealed-off goals.
    """
    base, start, goal = _unpack(layout, query)
    trial = 64 + len(strips.records) // 512
    steps, goal_level, goal_cells = flood(
        strips, bits, base, goal, start, (budget, trial, signed(UNLIMITED))
    )
    cells = goal_cells
    if steps != UNFINISHED:
        return steps, cells, True
    steps, level, more = flood(
        strips, bits, base, start, goal, (budget - cells, trial, signed(UNLIMITED))
    )
    cells += more
    if steps != UNFINISHED:
        return steps, cells, False
    backward = goal_level > level or (goal_level == level and goal_cells < more)
    origin, target = (goal, start) if backward else (start, goal)
    # The next kernel's time goes with the area that its waves cover, and the allowance with that.
    distance = abs(start[0] - goal[0]) + abs(start[1] - goal[1])
    area = min(distance * distance, 2 * layout.rows * layout.cols)
    limits = budget - cells, allowance + area // 25, allowance + area // 2048
    steps, _, more = flood(strips, bits, base, origin, target, limits)
    return steps, cells + more, backward


@inline
def _reached_in(strips: Strips, bits: Bits, base: int, row: int, col: int, odd: bool) -> bool:
    """Say whether the wave reached a cell, in a level of the given parity."""
    at, bit, _ = locate(strips, row, col)
    if odd:
        return bool(strips.records[at + ODD] & bit)
    if not (0 <= row < strips.rows and 0 <= col < strips.cols):
        return False
    unreached_or_odd = (strips.records[at] | strips.records[at + ODD]) & bit
    return not unreached_or_odd and bool(open_cells(bits, base + row * strips.cols + col, 1))


@helper
def _walk_back(
    strips: Strips, layout: Layout, bits: Bits, query: Any, backward: bool, path: Path
) -> None:
    """Fill `path`, going from the flood's target to its origin.

    The cell before is a neighbour farther from the target in the same level, or a nearer one in
    the level before. Neighbours differ by at most one level, so parity tells which is which.
    """
    base, start, goal = _unpack(layout, query)
    row, col = target = start if backward else goal
    at, bit, _ = locate(strips, row, col)
    odd = bool(strips.records[at + ODD] & bit)
    down, right = 1, 0
    for step in range(len(path)):
        place = step if backward else len(path) - 1 - step
        path[place, 0], path[place, 1] = row, col
        for _ in range(4):  # straight on first, which the processor predicts well
            nearer = down * (target[0] - row) + right * (target[1] - col) > 0
            if _reached_in(strips, bits, base, row + down, col + right, odd != nearer):
                row, col, odd = row + down, col + right, odd != nearer
                break
            down, right = right, -down


_loop = compile_loop(Strips, _search, _walk_back)
answer = Search(make_strips, _loop, find_reached, lambda _: _VISITS)
