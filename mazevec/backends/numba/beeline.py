"""A quick try for a *beeline*: a path that never moves away from its goal, and so is shortest.

Such a path stays in the box that has the ends at two corners. From the end on the left, it only
moves right, or on to the next row. So one pass over the box's rows, each a word, finds all that it
may reach: a row takes what the row before it reached, and floods that to the right.

    S . . # .        x x x # .        Walking back from G, go left as far as the row was reached,
    # . # . .        # x # . .        and then a row back. That cell must have been reached too,
    . . . . G        . x x x x        or the flood could not have entered this row there.

That is level 0 of `flood`. On open ground it spares the waves about half of their searches.
"""

from typing import Any

from mazevec.backends.layout import Layout
from mazevec.backends.numba.jit import inline
from mazevec.backends.numba.words import ONE, ZERO, U, count_bits, flood_right, open_cells, signed
from mazevec.model.arguments import Cell
from mazevec.model.masks import Bits
from mazevec.model.solution import Path


@inline
def _find_box(layout: Layout, query: Any) -> tuple[Cell, Cell, int]:
    """Return the end on the left, the other, and the step from the one's row toward the other's."""
    start, goal = divmod(query.start, layout.cols), divmod(query.goal, layout.cols)
    left, right = (start, goal) if start[1] <= goal[1] else (goal, start)
    return left, right, 1 if left[0] <= right[0] else -1


@inline
def try_beeline(words: Bits, board: int, layout: Layout, bits: Bits, query: Any) -> int:
    """Flood the box on a board. Return the cells reached, or 0 if there is no beeline."""
    (row, col), (last_row, last_col), down = _find_box(layout, query)
    wave, cells = ONE << U(col), ZERO
    while wave and row != last_row + down:
        free = open_cells(bits, (query.layer * layout.rows + row) * layout.cols, last_col + 1)
        wave = words[U(board + row)] = flood_right(wave & free, free)
        row, cells = row + down, cells + count_bits(wave)
    count: int = signed(cells if wave >> U(last_col) else ZERO)
    return count


@inline
def walk_beeline(words: Bits, board: int, layout: Layout, query: Any, path: Path) -> None:
    """Fill `path`, from the end on the right."""
    left, (row, col), down = _find_box(layout, query)
    step, way = (len(path) - 1, -1) if query.start == left[0] * layout.cols + left[1] else (0, 1)
    for _ in range(abs(row - left[0]) + 1):
        while True:
            path[U(step), 0], path[U(step), 1] = row, col
            step += way
            if not words[U(board + row)] << ONE >> U(col) & ONE:
                break
            col -= 1
        row -= down
