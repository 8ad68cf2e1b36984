"""Pictures of a search: a heat map with the path, or the wave as it spreads."""

from collections.abc import Callable
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.api.fields import cost_field
from mazevec.api.solving import search
from mazevec.errors import MazeError
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze
from mazevec.model.solution import Path
from mazevec.pictures.canvas import CREST, GROUND, Canvas

MAX_FRAMES = 60
_PNG_PIXELS, _GIF_PIXELS = 2048, 900  # on the longer side, at most, within the frame
_FRAME_MS, _LAST_FRAME_MS = 70, 2000


class Trace(NamedTuple):
    """What a picture shows of a search."""

    path: Path | None
    reached: Mask | None  # None colours every cell that has a way from the start


def trace_strategy(maze: Maze, strategy: str | None, budget: int | None) -> Trace:
    """Run a built-in strategy. With none, only the path is wanted."""
    outcome = search(maze, strategy or "auto", path=True, budget=budget, watch=strategy is not None)
    return Trace(outcome.path, outcome.reached)


def _measure(maze: Maze) -> NDArray[np.float64]:
    """Return the cost from the start to each cell, with -1 where there is no way."""
    if len(maze.shape) == 3:
        raise MazeError("a picture has two dimensions, but this is a volume; try solve --path")
    costs = cost_field(maze.map, maze.start)
    costs[costs == np.inf] = -1
    return costs


def write_png(maze: Maze, out: IO[bytes], trace: Callable[[Maze], Trace]) -> None:
    """Draw the path over the distances from the start, as far as the search reached."""
    distances = _measure(maze)
    (path, reached), farthest = trace(maze), distances.max()
    if reached is not None:
        distances[reached & (distances < 0)] = farthest  # reached from the goal, across no way
        distances[~reached] = -1
    canvas = Canvas(maze, distances, farthest, _PNG_PIXELS)
    canvas.draw(canvas.heat, path).save(out, "PNG", optimize=True)


def write_gif(maze: Maze, out: IO[bytes]) -> None:
    """Draw the wave until it covers the goal, or all that it can, and then the path."""
    distances = _measure(maze)
    outcome = search(maze, "auto", path=True)
    last = distances[maze.goal] if outcome.steps >= 0 else distances.max()
    distances[distances > last] = -1
    canvas = Canvas(maze, distances, last, _GIF_PIXELS)
    frames, before = [], -1.0
    steps = outcome.steps if outcome.steps >= 0 else np.unique(distances.clip(0)).size - 1
    for level in np.linspace(0, last, min(steps + 1, MAX_FRAMES - 1)):
        colours = np.where(canvas.distances > level, GROUND, canvas.heat)
        colours[(canvas.distances > before) & (canvas.distances <= level)] = CREST
        frames.append(canvas.draw(colours, None))
        before = level
    frames.append(canvas.draw(canvas.heat, outcome.path))
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    frames[0].save(out, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
