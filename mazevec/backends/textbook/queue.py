"""The plain breadth-first search: the baseline wherever every move costs 1."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.jobs import Found, Query
from mazevec.backends.layout import index_of, make_layout
from mazevec.backends.paths import descend
from mazevec.backends.terrain import as_plain, make_backward_exits, make_terrain, moves_from
from mazevec.model.arguments import Cell


def search(query: Query) -> Found:
    """Visit cells in order of distance, and give each its distance as it enters the queue.

    The floors of a volume are put one below the other, with a row of wall after each. A volume is
    then a list of rows, like any other maze.
    """
    grid = query.grid
    if not grid.rules.regular:
        return _search_by_exits(query)
    budget = query.budget
    log = query.log
    floor_rows = grid.rows + 1 if len(grid.shape) == 3 else grid.rows

    def flatten(cell: Cell) -> tuple[int, int]:
        """Return the row and column of a cell or a move, in that list of rows."""
        if len(cell) == 3:
            return cell[0] * floor_rows + cell[1], cell[2]
        return cell[0], cell[1]

    floors = np.ones((grid.cells // (grid.rows * grid.cols), floor_rows, grid.cols), np.bool_)
    floors[:, : grid.rows] = grid.unpack()
    walls = floors.reshape(-1, grid.cols).tolist()
    rows = len(walls)
    cols = grid.cols
    moves = [
        (*flatten(move.delta), move.needed, list(map(flatten, move.beside))) for move in grid.moves
    ]
    start = flatten(_cell_of(query.start, grid.shape))
    goal = flatten(_cell_of(query.goal, grid.shape))

    distance = [[-1] * cols for _ in range(rows)]
    distance[start[0]][start[1]] = 0
    frontier = deque([start])
    expanded = 0
    while frontier and expanded <= budget:
        cell = frontier.popleft()
        if cell == goal:
            break
        expanded += 1
        row, col = cell
        if log is not None:
            floor, floor_row = divmod(row, floor_rows)
            flat = (floor * grid.rows + floor_row) * cols + col
            log.append(index_of(make_layout(grid.shape), flat))
        for down, right, needed, beside in moves:
            r = row + down
            c = col + right
            if 0 <= r < rows and 0 <= c < cols and not walls[r][c] and distance[r][c] < 0:
                if needed and _count_open(walls, row, col, beside) < needed:
                    continue  # a corner blocks this diagonal
                distance[r][c] = distance[row][col] + 1
                frontier.append((r, c))

    def as_array() -> NDArray[np.int32]:
        by_floor = np.array(distance, np.int32).reshape(floors.shape)
        return by_floor[:, : grid.rows].reshape(grid.shape)

    steps = distance[goal[0]][goal[1]]
    path = None
    if query.trace and steps >= 0:
        terrain = grid.prepare(make_terrain)
        layout = terrain.layout
        padded = layout.pad(as_array(), -1)
        last = index_of(layout, query.goal)
        path = layout.to_path(descend(padded.data, terrain.offsets, terrain.exits.data, last))
    return Found(steps, expanded, path, lambda: as_array() >= 0)


def _search_by_exits(query: Query) -> Found:
    """Do the same on a grid that is directed or wraps, where a table has each cell's moves."""
    grid = query.grid
    terrain = as_plain(grid.prepare(make_terrain))
    layout = terrain.layout
    start = index_of(layout, query.start)
    goal = index_of(layout, query.goal)
    distance = [-1] * layout.size
    distance[start] = 0
    frontier = deque([start])
    expanded = 0
    while frontier and expanded <= query.budget:
        cell = frontier.popleft()
        if cell == goal:
            break
        expanded += 1
        if query.log is not None:
            query.log.append(cell)
        for _, offset in moves_from(terrain, cell):
            neighbour = cell + offset
            if distance[neighbour] < 0:
                distance[neighbour] = distance[cell] + 1
                frontier.append(neighbour)

    path = None
    if query.trace and distance[goal] >= 0:
        entries = grid.prepare(make_backward_exits).data if grid.rules.directed else terrain.exits
        path = layout.to_path(descend(distance, terrain.offsets, entries, goal))
    return Found(distance[goal], expanded, path, lambda: layout.view(np.array(distance))[0] >= 0)


def _cell_of(flat: int, shape: tuple[int, ...]) -> Cell:
    return tuple(map(int, np.unravel_index(flat, shape)))


def _count_open(walls: list[list[bool]], row: int, col: int, beside: list[tuple[int, int]]) -> int:
    return sum(not walls[row + down][col + right] for down, right in beside)
