"""Weighted A* on octile maps: a search with a preparation step, a bound and a parameter to sweep.

Name it to `mazevec compare --strategy` as `examples/weighted_astar.py:WEIGHTED`, or `:SWEEP`.
"""

import math
from functools import partial
from heapq import heappop, heappush
from itertools import product

import numpy as np

import mazevec as mv

Cell = tuple[int, int]
Neighbours = dict[Cell, list[tuple[Cell, float]]]


def list_neighbours(grid_map: mv.Map) -> Neighbours:
    """Return each open cell's neighbours, with the length of each move. This runs once per map."""
    if (
        grid_map.movement != mv.Movement("euclidean")
        or grid_map.costs is not None
        or set(grid_map.spacing) != {1}
    ):
        raise ValueError("this search is for --movement octile, with no costs or spacing")
    free = {(row, col) for row, col in np.argwhere(~grid_map.walls).tolist()}
    return {
        (row, col): [
            ((r, c), math.hypot(r - row, c - col))
            for r, c in product((row - 1, row, row + 1), (col - 1, col, col + 1))
            if (r, c) != (row, col) and {(r, c), (r, col), (row, c)} <= free
        ]
        for row, col in free
    }


def estimate(cell: Cell, goal: Cell) -> float:
    """Return the length of the path if there were no walls."""
    rows, cols = abs(cell[0] - goal[0]), abs(cell[1] - goal[1])
    return max(rows, cols) + (math.sqrt(2) - 1) * min(rows, cols)


def search(maze: mv.Maze, neighbours: Neighbours, weight: float) -> mv.Solution:
    """Run A* with the estimate scaled up. The path then costs at most `weight` times the least."""
    start, goal = maze.start, maze.goal
    cost = {start: 0.0}
    parent = {}
    expanded = set()
    frontier = [(0.0, start)]
    while frontier:
        _, cell = heappop(frontier)
        if cell == goal:
            path = [goal]
            while path[-1] != start:
                path.append(parent[path[-1]])
            return mv.Solution(len(path) - 1, path=path[::-1], expanded=len(expanded))
        if cell in expanded:
            continue
        expanded.add(cell)
        for near, length in neighbours[cell]:
            if near not in expanded and cost[cell] + length < cost.get(near, math.inf):
                cost[near] = cost[cell] + length
                parent[near] = cell
                heappush(frontier, (cost[near] + weight * estimate(near, goal), near))
    return mv.Solution(-1, expanded=len(expanded))


def sweep(*weights: float) -> dict[str, mv.Search]:
    """Return a named search for each weight."""
    return {
        f"weighted A* ({weight})": mv.Search(
            partial(search, weight=weight),
            prepare=list_neighbours,
            bound=weight,
            compiled=False,
            unit="cells",
        )
        for weight in weights
    }


WEIGHTED = sweep(1.5)
SWEEP = sweep(1.1, 1.5, 2, 5)
