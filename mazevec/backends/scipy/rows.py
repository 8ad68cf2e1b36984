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

Cells = dict[int, int]  # a folded integer for each row that has any

_MIRRORED = bytes(int(f"{octet:08b}"[::-1], 2) for octet in range(256))

# When to give up. A visit to a row costs about half as much as SciPy's search pays for 24 cells.
_CELLS_A_VISIT = 24
_VISITS_A_ROW = 32  # each visit stores a row, so this bounds the memory at 4 bytes a cell
_LEVELS_A_SIDE = 1 / 8  # more detours than this mean corridors, where a row holds few new cells
_TRIAL = 1 / 8  # of the visits; if by then they have found under a cell each, that too is corridors


class _Flood:
    """The levels from an origin toward a target. A row is folded when the wave first nears it."""

    def __init__(self, grid: Grid, origin: Cell, target: Cell) -> None:
        self.grid, self.origin, self.target = grid, origin, target
        self.mirror = grid.cols + 1 + target[1]  # less a mirrored column, this is its bit
        self.column = 1 << target[1] | 1 << grid.cols + 1  # the target's, in both halves
        self.open: Cells = {}
        self.free: Cells = {}  # the open cells that have not been reached
        self.levels: list[Cells] = []
        self.visits = 0

    def _fold(self, rows: Iterable[int]) -> None:
        (height, cols), col, octets = self.grid.shape, self.target[1], self.grid.bits.data.cast("B")
        left, right = (2 << col) - 1, (1 << cols - col) - 1
        both = left | right << col + 2
        for row in rows:
            first, end = row * cols, (row + 1) * cols
            line = octets[first >> 3 : end + 7 >> 3].tobytes()
            plain = int.from_bytes(line, "little") >> (first & 7)
            mirrored = int.from_bytes(line.translate(_MIRRORED), "big") >> (-end & 7)
            walls = plain & left | (mirrored & right) << col + 2
            self.open[row] = self.free[row] = walls ^ both if 0 <= row < height else 0

    def advance(self) -> Cells:
        """Flood one more level, and return it."""
        (row, col), middle = self.origin, self.target[0]
        if self.levels:
            last, from_above, from_below = self.levels[-1], 0, 0
            top, bottom = min(last) - 1, max(last) + 1
            self._fold([edge for edge in (top, bottom) if edge not in self.free])
        else:
            seed = 1 << (col if col <= self.target[1] else self.mirror - col)
            last, from_above, from_below = {}, seed * (row <= middle), seed * (row > middle)
            top = bottom = row
            self._fold(range(min(row, middle), max(row, middle) + 1))
        self.levels.append({})
        wave = self._sweep(range(top, middle), bottom, last, from_above)
        wave |= self._sweep(range(bottom, middle, -1), top, last, from_below)
        self._sweep(range(middle, middle + 1), middle, last, wave)
        return self.levels[-1]

    def _sweep(self, rows: range, final: int, last: Cells, wave: int) -> int:
        """Carry a wave along some rows, and return what is left of it.

        On its way it takes in what lies one move away from the last level: beside that level's
        cells in the same row, or behind those in the row ahead. There are none past `final`.
        """
        level, free, column, step = self.levels[-1], self.free, self.column, rows.step
        ahead, row = last.get(rows.start, 0), rows.start
        for row in rows:
            beside, ahead, cells = ahead >> 1, last.get(row + step, 0), free[row]
            if wave := (wave | beside | ahead) & cells:
                wave = cells ^ (cells + wave) & (cells ^ wave)
                if wave & column:
                    wave |= column
                level[row], free[row] = wave, cells ^ wave
            elif (row - final) * step >= 0:
                break
        self.visits += abs(row - rows.start) + 1
        return wave

    def walk_back(self, steps: int) -> Path:
        """Return the cells from the target, which is in the last level, to the origin.

        The cell before is a neighbour farther from the target in the same level, or a nearer one in
        the level before.
        """
        row, col = middle, centre = self.target
        levels, depth, mirror = [{}, *self.levels], len(self.levels), self.mirror
        path, down, right = [row, col], 1, 0
        while len(path) <= 2 * steps:
            nearer = down * (middle - row) + right * (centre - col) > 0
            bit = col + right if col + right <= centre else mirror - col - right
            if bit >= 0 and levels[depth - nearer].get(row + down, 0) >> bit & 1:
                row, col, depth = row + down, col + right, depth - nearer
                path += row, col
            else:
                down, right = right, -down
        return np.array(path, np.int32).reshape(-1, 2)

    def count_reached(self) -> int:
        """Count the cells of all the levels, and those of the target's column once."""
        reached = (self.open[row] ^ cells for row, cells in self.free.items())
        return sum(cells.bit_count() - bool(cells & self.column) for cells in reached)

    def find_reached(self) -> Mask:
        """Return the cells of all the levels."""
        reached, (rows, cols) = np.zeros(self.grid.shape, np.bool_), self.grid.shape
        bits = np.r_[: self.target[1], self.mirror - np.arange(self.target[1], cols)]
        for row in self.free.keys() & range(rows):
            octets = np.frombuffer(self.free[row].to_bytes(cols // 8 + 2, "little"), np.uint8)
            reached[row] = np.unpackbits(octets, bitorder="little")[bits] == 0
        return reached & ~self.grid.unpack()


def search(query: Query) -> Found:
    """Flood from the goal, so that the walk back begins at the start. Give up if it is slow."""
    grid = query.grid
    start, goal = divmod(query.start, grid.cols), divmod(query.goal, grid.cols)
    most_visits = min(grid.cells // _CELLS_A_VISIT, grid.rows * _VISITS_A_ROW)
    most_levels = math.sqrt(grid.cells) * _LEVELS_A_SIDE
    flood, steps, path, trial = _Flood(grid, goal, start), NO_PATH, None, most_visits * _TRIAL
    while level := flood.advance():
        if level.get(start[0], 0) & flood.column:
            steps = abs(start[0] - goal[0]) + abs(start[1] - goal[1]) + 2 * (len(flood.levels) - 1)
            path = flood.walk_back(steps) if query.trace else None
            break
        is_slow = flood.visits > most_visits or len(flood.levels) > most_levels
        if flood.visits > trial:
            is_slow, trial = is_slow or flood.count_reached() < flood.visits, 2 * flood.visits
        if query.may_give_up and is_slow:
            steps = UNFINISHED
            break
    return Found(steps, flood.count_reached(), path, flood.find_reached)
