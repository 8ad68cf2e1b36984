"""A still picture of a maze and its search, of a map, or of a field."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from mazevec.api.crossings import search_crossing
from mazevec.api.fields import cost_field
from mazevec.api.solving import solve
from mazevec.canvas import STILL_PIXELS, Canvas, draw_terrain
from mazevec.comparison.entrants import Lineup
from mazevec.errors import MazeError
from mazevec.model.faces import Crossing, as_endpoint
from mazevec.model.map import Map, grid_of_map, map_on
from mazevec.model.maze import Maze
from mazevec.model.thin import searched
from mazevec.pictures.searches import (
    Trace,
    check_flat,
    find_one_search,
    measure_distances,
    trace_search,
)


def draw(
    maze: Maze | Map | ArrayLike, strategy: Lineup | None = None, *, budget: int | None = None
) -> Image.Image:
    """Return a Pillow image of a maze's path, over the distances from its start.

    Near cells are pale yellow and far ones blue. The start is a disc and the goal a square. A grid
    with more than 2048 cells on a side is shrunk.

    Args:
        maze: A `Maze`. Or a `Map` or a boolean array of walls, which is drawn with no search. Or a
            field of numbers, whose negative, infinite and masked cells are drawn as walls.
        strategy: A name in `STRATEGIES`, or a search of your own as for `compare`. Its path is
            drawn. If it is built in or a `Search.astar`, only the cells that it reached are
            coloured.
        budget: The most work that a built-in strategy may do, as for `solve`.

    >>> draw(Maze([[0, 1, 0], [0, 0, 0]]), "astar").size
    (146, 98)
    """
    if isinstance(maze, Maze):
        return _draw_maze(searched(maze), strategy, budget)
    if strategy is not None or budget is not None:
        raise MazeError("a strategy or a budget needs a Maze, which has a start and a goal")
    if not isinstance(maze, Map):
        return _draw_array(maze)
    grid = grid_of_map(maze)
    if grid.layers is not None:
        raise MazeError(f"a picture shows one grid, but this Map is a stack of {grid.layers}")
    check_flat(grid.shape)
    return draw_terrain(grid.unpack(), grid.costs.values if grid.costs else None, (), STILL_PIXELS)


def _draw_maze(maze: Maze, strategy: Lineup | None, budget: int | None) -> Image.Image:
    check_flat(maze.shape)
    if strategy is None:
        path, reached = Trace(solve(maze, path=True, budget=budget).path, None)
    else:
        path, reached = trace_search(maze, find_one_search(strategy, budget), budget)
    distances = measure_distances(maze)
    farthest = distances.max()
    if reached is not None:
        # A search from both endpoints may reach cells that have no path from the start.
        distances[reached & (distances < 0)] = farthest
        distances[~reached] = -1
    canvas = Canvas(maze.walls, (maze.start, maze.goal), STILL_PIXELS)
    return canvas.draw(canvas.shade(canvas.shrink(distances), farthest), path)


def draw_crossing(crossing: Crossing) -> Image.Image:
    """Draw the best path, over the distances from the start, which may be a whole face."""
    grid = crossing.grid
    check_flat(grid.shape)
    path = search_crossing(crossing, path=True).path
    start = as_endpoint(crossing.start, grid.shape)
    distances = cost_field(map_on(grid), start, on_wall="unreachable")
    distances[distances == np.inf] = -1
    canvas = Canvas(grid.unpack(), [] if path is None else path[[0, -1]].tolist(), STILL_PIXELS)
    return canvas.draw(canvas.shade(canvas.shrink(distances), max(distances.max(), 0)), path)


def _draw_array(given: ArrayLike) -> Image.Image:
    try:
        field: Any = np.ma.asarray(given)
    except ValueError:  # its rows differ in length
        field = np.ma.asarray(None)
    if field.ndim != 2 or not field.size or field.dtype.kind not in "biuf":
        what = f"an array of shape {field.shape}" if field.ndim else type(given).__name__
        raise MazeError(f"draw takes a Maze, a Map, or numbers in two dimensions, not {what}")
    if field.dtype.kind == "b":
        return draw_terrain(field.filled(True), None, (), STILL_PIXELS)
    values = field.astype(np.float64).filled(-1)
    values[~np.isfinite(values)] = -1
    canvas = Canvas(values < 0, (), STILL_PIXELS)
    return canvas.draw(canvas.shade(canvas.shrink(values), values.max()))
