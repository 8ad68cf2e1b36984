"""Solving a `Crossing`, which begins or ends on a face of its grid."""

import math

import numpy as np

from mazevec.api.solving import Outcome, search
from mazevec.errors import MazeError
from mazevec.model.arguments import Cell
from mazevec.model.faces import Crossing, as_endpoint, mask_face
from mazevec.model.items import NO_PATH, UNLIMITED, Items
from mazevec.model.maze import Maze, maze_on
from mazevec.model.solution import Path
from mazevec.planning.engines import choose_engine, find_engine


def search_crossing(
    crossing: Crossing,
    strategy: str = "auto",
    *,
    path: bool = False,
    budget: int | None = None,
    watch: bool = False,
) -> Outcome:
    """Do what `search` does for a maze.

    Only `auto` searches between sets, and it does not report that work. So any other strategy, or a
    search with a budget, runs between the first and the last cell of the path that `auto` finds.
    """
    choose_engine(strategy, crossing.grid.rules)  # raises if it cannot search this map
    grid = crossing.grid.base
    endpoints = as_endpoint(crossing.start, grid.shape), as_endpoint(crossing.goal, grid.shape)
    items = Items(grid, 1, endpoints)
    needs_cells = strategy != "auto" or budget is not None
    cells = None
    if grid.rules.unit and not (path or needs_cells):
        counts = np.empty(1, np.int64)
        find_engine().count(items, counts, "auto", UNLIMITED)
        steps = int(counts[0])
        cost = math.inf if steps == NO_PATH else float(steps)
    else:
        paths = find_engine().trace(items)
        steps = int(paths.steps[0])
        cost = float(paths.cost[0])
        cells = None if steps == NO_PATH else paths[0]
    if needs_cells and cells is not None:
        maze = maze_along(crossing, cells)
        return search(maze, strategy, path=path, budget=budget, watch=watch)
    cost = crossing.grid.factor.scale(cost)
    return Outcome(steps, cost, cells if path else None, "auto", None, "mixed", None)


def maze_along(crossing: Crossing, path: Path) -> Maze:
    """Return the maze that runs from the first cell of a path to its last."""
    return maze_on(crossing.grid, path[0], path[-1], crossing.name)


def as_maze(crossing: Crossing) -> Maze:
    """Return a maze with the same answer, between the cells that the best path joins.

    If there is no path, each face is replaced by its first open cell.
    """
    path = search_crossing(crossing, path=True).path
    if path is not None:
        return maze_along(crossing, path)
    start, goal = (_find_open_cell(crossing, each) for each in (crossing.start, crossing.goal))
    return maze_on(crossing.grid, start, goal, crossing.name)


def _find_open_cell(crossing: Crossing, endpoint: Cell | str) -> Cell:
    if not isinstance(endpoint, str):
        return endpoint
    shape = crossing.grid.shape
    is_open = mask_face(endpoint, shape) & ~crossing.grid.unpack()
    if not is_open.any():
        prefix = f"{crossing.name}: " if crossing.name else ""
        raise MazeError(f"{prefix}the {endpoint} face has no open cell, so there is no path")
    return tuple(map(int, np.unravel_index(is_open.argmax(), shape)))
