"""The plain A* of the `astar` strategy, guided by a user's heuristic.

It mirrors `best_first`: the least sum of cost and estimate goes first, then the least estimate,
then the first cell in reading order. Two things differ, since the estimates are not our own. They
come with rounding errors, so nearly equal figures are made equal before they are compared. And they
may be inconsistent, so a cell that was expanded is opened again when a cheaper way reaches it.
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
from mazevec.backends.terrain import Terrain, as_plain, exits_of, make_terrain, step_cost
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

    def watch(self, maze: Maze, *prepared: Any) -> tuple[Solution, Callable[[], Mask]]:
        """Return the solution, and a function that gives the cells that were reached."""
        grid = grid_of(maze)
        terrain, grain = as_plain(grid.prepare(make_terrain)), _find_grain(grid)
        layout, scale, heuristic, target = terrain.layout, grid.scale, self.heuristic, maze.goal
        start, goal = (index_of(layout, place) for place in endpoints_of(maze))
        first_axis = 3 - layout.ndim

        def estimate(index: int) -> float:
            cell = cell_at(layout, index)[first_axis:]
            return _as_cost(heuristic(cell, target, *prepared), cell, grain) * scale

        parent = np.zeros(layout.size, np.uint32)
        arrived, expanded = _search(terrain, start, goal, parent.data, estimate, grain * scale)
        found = Solution(-1, expanded=expanded)
        if arrived:
            indices = np.empty(follow(parent.data, goal, ()) + 1, np.int64)
            steps = follow(parent.data, goal, indices.data)
            path = layout.to_path(indices)
            cost = measure_cost(grid, path.astype(np.int64))
            found = Solution(steps, path=path, expanded=expanded, cost=cost)
        return found, lambda: layout.view(parent)[0] > 0


def _find_grain(grid: Grid) -> float:
    """Return how far rounding may part two equal costs.

    That grows with the sums that a map allows. But it stays far below the cheapest move, or one
    vast penalty would hide a detour.
    """
    dearest = (grid.costs.highest if grid.costs else 1) * max(grid.spacing or [1])
    return min(16 * sys.float_info.epsilon * grid.cells * dearest, 1e-9 * grid.cheapest_move)


def _as_cost(value: Any, cell: Cell, grain: float) -> float:
    try:
        if value >= -grain:  # which NaN is not
            return float(value)
    except (TypeError, ValueError):
        pass
    raise MazeError(
        f"the heuristic gave {reprlib.repr(value)} for the cell {cell}; "
        "it must give a cost from 0, or inf for no way"
    )


class _Ties(dict[float, float]):
    """Gives for each figure the first one that was within about a grain of it.

    Plain rounding would part two close figures that lie on either side of a half.

    >>> ties = _Ties(1e-9)
    >>> ties[0.3], ties[0.1 + 0.2], ties[0.30001]
    (0.3, 0.3, 0.30001)
    """

    def __init__(self, grain: float) -> None:
        self._grain = grain
        self._firsts: dict[float, float] = {}

    def __missing__(self, figure: float) -> float:
        firsts, at = self._firsts, figure // self._grain
        near = at - 1 if at - 1 in firsts else at + 1 if at + 1 in firsts else at
        self[figure] = first = firsts.setdefault(near, figure) if at < math.inf else figure
        return first


def _search(
    terrain: Terrain,
    start: int,
    goal: int,
    parent: Any,
    estimate: Callable[[int], float],
    grain: float,
) -> tuple[bool, int]:
    """Return whether the goal was found, and the expansions. A cell counts each time."""
    free, moves, ties = terrain.free, list(enumerate(terrain.offsets)), _Ties(grain)
    cost: Any = np.empty(len(parent)).data
    closed = bytearray(len(parent))
    parent[start], cost[start] = start, 0.0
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
        so_far, allowed = cost[cell], exits_of(terrain, cell)
        for move, offset in moves:
            near = cell + offset
            if free[near] and allowed >> move & 1:
                total = so_far + step_cost(terrain, cell, near, move)
                # A gain that is only rounding does not open a cell again.
                if not parent[near] or total < cost[near] - grain * closed[near]:
                    parent[near], cost[near], closed[near] = cell, total, False
                    if (to_go := estimate(near)) < math.inf:
                        heappush(frontier, (ties[total + to_go], ties[to_go], near))
    return False, expanded
