"""The plain breadth-first search: the baseline for every comparison."""

from collections import deque

import numpy as np

from mazevec.model.solution import Path
from mazevec.strategies.contract import Outcome, Query


def search(query: Query) -> Outcome:
    """Visit squares in order of distance, giving each its distance as it enters the queue."""
    walls = query.grid.unpack().tolist()
    rows, cols = query.grid.shape
    goal, budget = query.goal, query.budget
    distance = [[-1] * cols for _ in range(rows)]
    distance[query.start[0]][query.start[1]] = 0
    frontier = deque([query.start])
    expanded = 0
    while frontier and expanded <= budget:
        row, col = cell = frontier.popleft()
        if cell == goal:
            break
        expanded += 1
        for r, c in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            if 0 <= r < rows and 0 <= c < cols and not walls[r][c] and distance[r][c] < 0:
                distance[r][c] = distance[row][col] + 1
                frontier.append((r, c))

    steps = distance[goal[0]][goal[1]]
    path = _walk_back(distance, *goal) if query.path and steps >= 0 else None
    return Outcome(steps, expanded, path, lambda: np.array(distance) >= 0)


def _walk_back(distance: list[list[int]], row: int, col: int) -> Path:
    rows, cols = len(distance), len(distance[0])
    cells = [(row, col)]
    for steps in reversed(range(distance[row][col])):
        for r, c in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            if 0 <= r < rows and 0 <= c < cols and distance[r][c] == steps:
                row, col = r, c
                break
        cells.append((row, col))
    return np.array(cells[::-1], np.int32)
