"""The plain A* of the `astar` strategy, guided by a user's heuristic.

It expands cells in the same order as `best_first`: by the lowest sum of cost and estimate, then by
the lowest estimate, then in reading order. Two things differ, because the estimates are the user's.
They have rounding errors, so nearly equal values are made equal before they are compared. And they
may be inconsistent, so an expanded cell is reopened when a cheaper path reaches it.
"""

import math
import reprlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import Any

import numpy as np

from mazevec.api.verdict import measure_cost
from mazevec.backends.layout import cell_at, index_of
from mazevec.backends.paths import follow
from mazevec.backends.terrain import Terrain, as_plain, make_terrain, moves_from, step_cost
from mazevec.errors import MazeError
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, endpoints_of, grid_of
from mazevec.model.solution import Solution


@dataclass(frozen=True, slots=True)
class AStar:
    """The function of a `Search.astar`."""

    heuristic: Callable[..., float]

    @property
    def __name__(self) -> str:
        return str(getattr(self.heuristic, "__name__", type(self.heuristic).__name__))

    def __call__(self, maze: Maze, *prepared: Any) -> Solution:
        return self.watch(maze, *prepared)[0]

    def watch(
        self, maze: Maze, *prepared: Any, log: list[int] | None = None
    ) -> tuple[Solution, Callable[[], Mask]]:
        """Return the solution, and a function that gives the cells that were reached.

        Append to `log` the padded index of each cell that is expanded.
        """
        grid = grid_of(maze)
        terrain = as_plain(grid.prepare(make_terrain))
        tolerance = _find_tolerance(grid)
        layout = terrain.layout
        scale = grid.scale
        heuristic = self.heuristic
        target = maze.goal
        start, goal = (index_of(layout, flat) for flat in endpoints_of(maze))
        first_axis = 3 - layout.ndim

        def estimate(index: int) -> float:
            cell = cell_at(layout, index)[first_axis:]
            return _check_estimate(heuristic(cell, target, *prepared), cell, tolerance) * scale

        parent = np.zeros(layout.size, np.uint32)
        arrived, expanded = _search(
            terrain, start, goal, parent.data, estimate, tolerance * scale, log
        )
        found = Solution(-1, expanded=expanded)
        if arrived:
            indices = np.empty(follow(parent.data, goal, ()) + 1, np.int64)
            steps = follow(parent.data, goal, indices.data)
            path = layout.to_path(indices)
            cost = measure_cost(grid, path.astype(np.int64))
            found = Solution(steps, path=path, expanded=expanded, cost=cost)
        return found, lambda: layout.view(parent)[0] > 0


def _find_tolerance(grid: Grid) -> float:
    """Return how far apart rounding may leave two equal costs.

    That grows with the largest sum that a map allows. But it stays far below the cheapest move, or
    else a single huge cost would make a detour look like a tie.
    """
    costs = grid.given_costs
    highest_cost = (costs.highest if costs else 1) * max(grid.spacing or [1])
    return min(16 * sys.float_info.epsilon * grid.cells * highest_cost, 1e-9 * grid.cheapest_move)


def _check_estimate(value: Any, cell: Cell, tolerance: float) -> float:
    try:
        if value >= -tolerance:  # false for NaN
            return float(value)
    except (TypeError, ValueError):
        pass
    raise MazeError(
        f"the heuristic gave {reprlib.repr(value)} for the cell {cell}; "
        "it must give a cost from 0, or inf for no path"
    )


class _Ties(dict[float, float]):
    """Maps each value to the first one seen that was within about the tolerance of it.

    Plain rounding would separate two close values that lie on either side of a half.

    >>> ties = _Ties(1e-9)
    >>> ties[0.3], ties[0.1 + 0.2], ties[0.30001]
    (0.3, 0.3, 0.30001)
    """

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._firsts: dict[float, float] = {}

    def __missing__(self, value: float) -> float:
        firsts = self._firsts  # the first value in each interval as wide as the tolerance
        interval = value // self._tolerance
        if interval - 1 in firsts:
            first = firsts[interval - 1]
        elif interval + 1 in firsts:
            first = firsts[interval + 1]
        elif interval < math.inf:
            first = firsts.setdefault(interval, value)
        else:
            first = value
        self[value] = first
        return first


def _search(
    terrain: Terrain,
    start: int,
    goal: int,
    parent: Any,
    estimate: Callable[[int], float],
    tolerance: float,
    log: list[int] | None,
) -> tuple[bool, int]:
    """Return whether the goal was found, and the number of expansions, with repeats."""
    free = terrain.free
    ties = _Ties(tolerance)
    cost: Any = np.empty(len(parent)).data
    closed = bytearray(len(parent))
    parent[start] = start
    cost[start] = 0.0
    frontier = [(0.0, 0.0, start)]
    expanded = 0
    while frontier:
        cell = heappop(frontier)[2]
        if cell == goal:
            return True, expanded
        if closed[cell]:
            continue
        closed[cell] = True
        expanded += 1
        if log is not None:
            log.append(cell)
        so_far = cost[cell]
        for move, offset in moves_from(terrain, cell):
            neighbour = cell + offset
            if free[neighbour]:
                total = so_far + step_cost(terrain, cell, neighbour, move)
                # A gain that is only rounding does not reopen a cell.
                margin = tolerance if closed[neighbour] else 0.0
                if not parent[neighbour] or total < cost[neighbour] - margin:
                    parent[neighbour] = cell
                    cost[neighbour] = total
                    closed[neighbour] = False
                    to_go = estimate(neighbour)
                    if to_go < math.inf:
                        heappush(frontier, (ties[total + to_go], ties[to_go], neighbour))
    return False, expanded
