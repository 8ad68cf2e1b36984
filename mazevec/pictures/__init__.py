"""Pictures of a search: a heat map with the path, or the wave as it spreads."""

from typing import IO

import numpy as np

from mazevec.batch.fields import distance_field
from mazevec.model.maze import Maze
from mazevec.pictures.canvas import CREST, GROUND, Canvas
from mazevec.solver import search

MAX_FRAMES = 60
_PNG_PIXELS, _GIF_PIXELS = 2048, 900  # on the longer side, at most, within the frame
_FRAME_MS, _LAST_FRAME_MS = 70, 2000


def write_png(maze: Maze, out: IO[bytes], strategy: str | None, budget: int | None) -> None:
    """Draw the path over the distances from the start; for a strategy, only where it reached."""
    outcome = search(maze, strategy or "auto", path=True, budget=budget)
    distances = distance_field(maze.walls, maze.start)
    farthest = int(distances.max())
    if strategy is not None:
        reached = outcome.reached()
        distances[reached & (distances < 0)] = farthest  # reached from the goal, across no way
        distances[~reached] = -1
    canvas = Canvas(maze, distances, farthest, _PNG_PIXELS)
    canvas.draw(canvas.heat, outcome.path).save(out, "PNG", optimize=True)


def write_gif(maze: Maze, out: IO[bytes]) -> None:
    """Draw the wave until it covers the goal, or all that it can, and then the path."""
    outcome = search(maze, "auto", path=True)
    distances = distance_field(maze.walls, maze.start)
    last = outcome.steps if outcome.steps >= 0 else int(distances.max())
    distances[distances > last] = -1
    canvas = Canvas(maze, distances, last, _GIF_PIXELS)
    frames, before = [], -1
    for level in np.linspace(0, last, min(last + 1, MAX_FRAMES - 1)).astype(int):
        colours = np.where(canvas.distances > level, GROUND, canvas.heat)
        colours[(canvas.distances > before) & (canvas.distances <= level)] = CREST
        frames.append(canvas.draw(colours, None))
        before = level
    frames.append(canvas.draw(canvas.heat, outcome.path))
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    frames[0].save(out, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
