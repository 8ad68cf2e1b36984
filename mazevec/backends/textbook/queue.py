"""The plain breadth-first search: the baseline wherever every move costs 1."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of
from mazevec.backends.paths import descend
from mazevec.backends.terrain import make_terrain
from mazevec.model.arguments import Cell


def search(query: Query) -> Found:
    """Visit squares in order of distance, giving each its distance as it enters the queue.

    The floors of a volume are put one below the other, each over a row of wall, so that it is a
    list of rows like any maze.
    """
    grid, budget = query.grid, query.budget
    height = grid.rows + (len(grid.shape) == 3)  # of a floor

    def flatten(cell: Cell) -> tuple[int, int]:
        return (cell[0] * height + cell[1], cell[2]) if len(cell) == 3 else (cell[0], cell[1])

    floors = np.ones((grid.cells // (grid.rows * grid.cols), height, grid.cols), np.bool_)
    floors[:, : grid.rows] = grid.unpack()
    walls = floors.reshape(-1, grid.cols).tolist()
    rows, cols = len(walls), grid.cols
    moves = [(*flatten(m.delta), m.needed, list(map(flatten, m.beside))) for m in grid.moves]
    start, goal = (flatten(_cell_of(end, grid.shape)) for end in (query.start, query.goal))

    distance = [[-1] * cols for _ in range(rows)]
    distance[start[0]][start[1]] = 0
    frontier = deque([start])
    expanded = 0
    while frontier and expanded <= budget:
        row, col = cell = frontier.popleft()
        if cell == goal:
            break
        expanded += 1
        for down, right, needed, beside in moves:
            r, c = row + down, col + right
            if 0 <= r < rows and 0 <= c < cols and not walls[r][c] and distance[r][c] < 0:
                if needed and _count_open(walls, row, col, beside) < needed:
                    continue
                distance[r][c] = distance[row][col] + 1
                frontier.append((r, c))

    def as_array() -> NDArray[np.int32]:
        return (
            np.array(distance, np.int32).reshape(floors.shape)[:, : grid.rows].reshape(grid.shape)
        )

    steps, path = distance[goal[0]][goal[1]], None
    if query.trace and steps >= 0:
        terrain = grid.prepare(make_terrain)
        layout, offsets = terrain.layout, terrain.offsets.tolist()
        flat, end = layout.pad(as_array(), -1), index_of(layout, query.goal)
        path = layout.to_path(descend(flat.data, offsets, terrain.exits.data, end))
    return Found(steps, expanded, path, lambda: as_array() >= 0)


def _cell_of(place: int, shape: tuple[int, ...]) -> Cell:
    return tuple(map(int, np.unravel_index(place, shape)))


def _count_open(walls: list[list[bool]], row: int, col: int, beside: list[tuple[int, int]]) -> int:
    return sum(not walls[row + down][col + right] for down, right in beside)
