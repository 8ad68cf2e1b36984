"""The detour search of `core/flood/detour.h` in plain Python, with each row held as one integer.

Level k is all that can be reached with k moves away from the target. Within a level, the wave goes
row by row toward the target's row. Along a row, one addition floods from every seed at once, since
a carry runs through set bits until a wall stops it. With the lowest bit on the left:

    free                              1 1 1 1 0 1 1
    seeds                             0 1 0 0 0 0 0
    free + seeds                      1 0 0 0 1 1 1
    (free + seeds) & (free ^ seeds)   1 0 0 0 0 1 1      the cells that are still free

A carry only runs upward, so each row is *folded* at the target's column. The columns from there on
are mirrored, and follow the others after a gap. The target's column is then the top of both halves:

    columns 0 1 2 3 4 5, the target in 2      folded: 0 1 2 # 5 4 3 2

Now every move along a row toward the target is a carry, and every move away is a shift down.
"""

import math
from collections.abc import Iterable

import numpy as np

from mazevec.backends.jobs import UNFINISHED, Found, Query
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.items import NO_PATH
from mazevec.model.masks import Mask
from mazevec.model.solution import Path

Cells = dict[int, int]  # a set of cells: a folded integer for each row that has any

_REVERSED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))

# The search gives up when it has visited too many rows. A visit takes about half the time that
# SciPy's graph search spends on this many cells.
_CELLS_PER_VISIT = 24

# Each visit stores a row, so this limit bounds the memory at 4 bytes for each cell.
_MAX_VISITS_PER_ROW = 32

# More levels than this fraction of the grid's side mean corridors, where a visit finds few cells.
_MAX_LEVELS_PER_SIDE = 1 / 8

# After this fraction of the allowed visits, and at each doubling, it checks that the visits have
# found at least one cell each. If not, that means corridors too.
_FIRST_CHECK = 1 / 8


class _Flood:
    """The levels from an origin toward a target. A row is folded when the wave first nears it."""

    def __init__(self, grid: Grid, origin: Cell, target: Cell) -> None:
        self.grid = grid
        self.origin = origin
        self.target = target
        self.mirror = grid.cols + 1 + target[1]  # a mirrored column's bit is this minus the column
        self.target_bits = (1 << target[1]) | (1 << (grid.cols + 1))  # its column, in both halves
        self.open: Cells = {}
        self.free: Cells = {}  # the open cells that have not been reached
        self.levels: list[Cells] = []
        self.visits = 0

    def _fold(self, rows: Iterable[int]) -> None:
        """Read some rows from the packed walls. A row outside the grid is all wall."""
        height, cols = self.grid.shape
        col = self.target[1]
        packed = self.grid.bits.data.cast("B")
        left_mask = (2 << col) - 1
        right_mask = (1 << (cols - col)) - 1
        right_shift = col + 2  # past the left half and the gap
        all_cells = left_mask | (right_mask << right_shift)
        for row in rows:
            first = row * cols
            end = first + cols
            line = packed[first >> 3 : (end + 7) >> 3].tobytes()
            plain = int.from_bytes(line, "little") >> (first & 7)
            mirrored = int.from_bytes(line.translate(_REVERSED_BYTES), "big") >> (-end & 7)
            walls = (plain & left_mask) | ((mirrored & right_mask) << right_shift)
            self.open[row] = self.free[row] = walls ^ all_cells if 0 <= row < height else 0

    def advance(self) -> Cells:
        """Flood one more level, and return it."""
        target_row, target_col = self.target
        from_above = from_below = 0
        if self.levels:
            previous = self.levels[-1]
            top = min(previous) - 1
            bottom = max(previous) + 1
            self._fold([edge for edge in (top, bottom) if edge not in self.free])
        else:
            previous = {}
            row, col = self.origin
            top = bottom = row
            seed = 1 << (col if col <= target_col else self.mirror - col)
            if row <= target_row:
                from_above = seed
            else:
                from_below = seed
            self._fold(range(min(row, target_row), max(row, target_row) + 1))
        self.levels.append({})
        wave = self._sweep(range(top, target_row), bottom, previous, from_above)
        wave |= self._sweep(range(bottom, target_row, -1), top, previous, from_below)
        self._sweep(range(target_row, target_row + 1), target_row, previous, wave)
        return self.levels[-1]

    def _sweep(self, rows: range, last_seeded: int, previous: Cells, wave: int) -> int:
        """Carry a wave through some rows, and return its cells in the last of them.

        Each row also gets new seeds, which are one move away from the target from a cell of the
        `previous` level: in the same row, or in the row ahead. There are none past `last_seeded`.
        """
        level = self.levels[-1]
        free = self.free
        target_bits = self.target_bits
        step = rows.step
        row = rows.start
        ahead = previous.get(row, 0)
        for row in rows:
            beside = ahead >> 1
            ahead = previous.get(row + step, 0)
            cells = free[row]
            wave = (wave | beside | ahead) & cells
            if wave:
                wave = cells ^ ((cells + wave) & (cells ^ wave))
                if wave & target_bits:  # that column is in both halves
                    wave |= target_bits
                level[row] = wave
                free[row] = cells ^ wave
            elif (row - last_seeded) * step >= 0:
                break
        self.visits += abs(row - rows.start) + 1
        return wave

    def walk_back(self, steps: int) -> Path:
        """Return the cells from the target, which is in the last level, to the origin.

        The next cell is a neighbour that is farther from the target and in the same level, or one
        that is nearer and in the level before.
        """
        target_row, target_col = self.target
        row, col = self.target
        mirror = self.mirror
        levels = [{}, *self.levels]
        depth = len(self.levels)
        path = [row, col]
        down = 1  # with `right`, the move to try
        right = 0
        while len(path) <= 2 * steps:
            is_nearer = down * (target_row - row) + right * (target_col - col) > 0
            next_depth = depth - 1 if is_nearer else depth
            next_col = col + right
            bit = next_col if next_col <= target_col else mirror - next_col
            if bit >= 0 and (levels[next_depth].get(row + down, 0) >> bit) & 1:
                row += down
                col = next_col
                depth = next_depth
                path += (row, col)
            else:
                down, right = right, -down  # a quarter turn
        return np.array(path, np.int32).reshape(-1, 2)

    def count_reached(self) -> int:
        """Count the cells of all the levels. Those in the target's column have two bits each."""
        reached = (self.open[row] ^ cells for row, cells in self.free.items())
        return sum(cells.bit_count() - bool(cells & self.target_bits) for cells in reached)

    def find_reached(self) -> Mask:
        """Return the cells of all the levels."""
        rows, cols = self.grid.shape
        reached = np.zeros(self.grid.shape, np.bool_)
        column_bits = np.r_[: self.target[1], self.mirror - np.arange(self.target[1], cols)]
        for row in self.free.keys() & range(rows):
            packed = np.frombuffer(self.free[row].to_bytes(cols // 8 + 2, "little"), np.uint8)
            reached[row] = np.unpackbits(packed, bitorder="little")[column_bits] == 0
        return reached & ~self.grid.unpack()


def search(query: Query) -> Found:
    """Flood from the goal, so that the walk back begins at the start. Give up if it is slow."""
    grid = query.grid
    start = divmod(query.start, grid.cols)
    goal = divmod(query.goal, grid.cols)
    max_visits = min(grid.cells // _CELLS_PER_VISIT, grid.rows * _MAX_VISITS_PER_ROW)
    max_levels = math.sqrt(grid.cells) * _MAX_LEVELS_PER_SIDE
    next_check = max_visits * _FIRST_CHECK
    flood = _Flood(grid, origin=goal, target=start)
    steps = NO_PATH
    path = None
    while level := flood.advance():
        if level.get(start[0], 0) & flood.target_bits:
            detours = len(flood.levels) - 1
            steps = abs(start[0] - goal[0]) + abs(start[1] - goal[1]) + 2 * detours
            path = flood.walk_back(steps) if query.trace else None
            break
        is_slow = flood.visits > max_visits or len(flood.levels) > max_levels
        if flood.visits > next_check:
            is_slow = is_slow or flood.count_reached() < flood.visits
            next_check = 2 * flood.visits
        if query.may_give_up and is_slow:
            steps = UNFINISHED
            break
    return Found(steps, flood.count_reached(), path, flood.find_reached)
