"""An animation of searches side by side."""

import base64
import io
import math
import os
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from mazevec.api.solving import solve
from mazevec.canvas import BORDER, FIRST_TEXT_SHADE, NEWEST, TEXT_SHADES, Canvas, to_image
from mazevec.comparison.entrants import Lineup
from mazevec.errors import MazeError
from mazevec.files import replacing
from mazevec.model.maze import Maze, grid_of
from mazevec.model.thin import searched
from mazevec.pictures.order import Expansions, check_has_order, find_expansions
from mazevec.pictures.searches import check_flat, find_searches, measure_distances

MAX_FRAMES = 120
_WAVE_FRAMES = 60  # with no strategy
_FRAME_MS = 70
_LAST_FRAME_MS = 2000
_PANEL_PIXELS = 900  # the longer side of one maze, at most
_ROW_PIXELS = 1200  # of the mazes in a row together, at most
_MAX_COLUMNS = 4
_FONT_PIXELS = 15
_TITLE_PIXELS = 24


@dataclass(frozen=True, slots=True)
class Animation:
    """What `animate` returns. A notebook plays it.

    Attributes:
        gif: The bytes of the GIF.
    """

    gif: bytes = field(repr=False)

    def _repr_html_(self) -> str:
        return f'<img src="data:image/gif;base64,{base64.b64encode(self.gif).decode()}">'


def animate(
    maze: Maze,
    strategies: Lineup | None = None,
    file: str | os.PathLike[str] | None = None,
    *,
    budget: int | None = None,
) -> Animation:
    """Make a GIF of searches side by side, each in its `expansion_order`.

    They share a clock that counts steps, not seconds. It starts at one step to a frame and speeds
    up, so that there are at most 120 frames. The newest cells are orange, and a path appears when
    its search ends.

    Args:
        maze: The maze to search.
        strategies: One or several strategies that have an `expansion_order`, given as for
            `compare`. By default, it shows the distance from the start spreading to the goal.
        file: Where to write it, if anywhere. The name must end in `.gif`.
        budget: The most work that a built-in strategy may do, as for `solve`.

    >>> animate(Maze([[0, 1, 0], [0, 0, 0]]), ["queue", "astar"]).gif[:6]
    b'GIF89a'
    """
    grid_of(maze)  # raises if it is not a maze
    maze = searched(maze)
    check_flat(maze.shape)
    if file is not None and not os.fsdecode(file).lower().endswith(".gif"):
        raise MazeError(f"{os.fsdecode(file)}: an animation is written as .gif")
    if strategies is None:
        wave = _find_wave(maze, budget)
        frames = _draw_frames(maze, {"": wave}, np.arange(1, wave.steps + 1))
    else:
        entrants = find_searches(strategies, budget)
        for entrant in entrants:
            check_has_order(entrant)  # before any of them runs
        searches = {entrant.name: find_expansions(maze, entrant, budget) for entrant in entrants}
        longest = max(search.steps for search in searches.values())
        frames = _draw_frames(maze, searches, _plan_clock(longest))
    gif = io.BytesIO()
    durations = [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    frames[0].save(gif, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    if file is not None:
        with replacing(file) as out:
            out.write(gif.getvalue())
    return Animation(gif.getvalue())


def _find_wave(maze: Maze, budget: int | None) -> Expansions:
    """Divide the distances up to the goal's into equal bands, each of which is a frame."""
    distances = measure_distances(maze)
    found = solve(maze, path=True, budget=budget)
    if found.path is None:
        last = distances.max()
        levels = np.unique(distances.clip(0)).size
    else:
        last = distances[maze.goal]
        levels = len(found.path)
    bands = np.linspace(0, last, min(levels, _WAVE_FRAMES - 1))
    covered = (distances >= 0) & (distances <= last)
    order = np.where(covered, bands.searchsorted(distances), -1).astype(np.int32)
    return Expansions(order, len(bands), "band", found.path)


def _plan_clock(steps: int) -> NDArray[np.int64]:
    """Return the steps done at each frame but the last: one more each time, and then ever more.

    >>> _plan_clock(5).tolist(), _plan_clock(9000)[[0, 1, 2, -2, -1]].tolist()
    ([1, 2, 3, 4, 5], [1, 2, 3, 8332, 9000])
    """
    count = min(steps, MAX_FRAMES - 1)
    growing = np.geomspace(1, max(steps, 1), count).round().astype(np.int64)
    return np.maximum(growing, np.arange(1, count + 1))


def _draw_frames(
    maze: Maze, searches: dict[str, Expansions], clock: NDArray[np.int64]
) -> list[Image.Image]:
    """Return a frame for each reading of the clock, and a last one in which all have ended."""
    rows = math.ceil(len(searches) / _MAX_COLUMNS)
    columns = math.ceil(len(searches) / rows)
    pixels = min(_PANEL_PIXELS, _ROW_PIXELS // columns)
    canvas = Canvas(maze.walls, (maze.start, maze.goal), pixels)
    panels = [_Panel(canvas, name, search) for name, search in searches.items()]
    readings = [0, *clock.tolist()]
    frames = []
    for before, now in zip(readings, [*readings[1:], readings[-1]], strict=True):
        frames.append(_tile([panel.draw(before, now) for panel in panels], columns))
    return frames


class _Panel:
    """One search's part of each frame: a title, if it has a name, above the maze."""

    def __init__(self, canvas: Canvas, name: str, search: Expansions) -> None:
        self._canvas = canvas
        self._name = " ".join(name.split())
        self._search = search
        self._order = canvas.shrink(search.order)
        self._colours = canvas.shade(self._order, max(search.steps - 1, 0))
        self._font = ImageFont.load_default(_FONT_PIXELS)
        self._title_width = math.ceil(self._font.getlength(self._write_title(search.steps))) + 20

    def draw(self, before: int, now: int) -> NDArray[np.uint8]:
        """Return its pixels after `now` steps. The previous frame showed `before` steps."""
        order = self._order
        colours = np.where(order >= now, self._canvas.blank, self._colours)
        colours[(order >= before) & (order < now)] = NEWEST
        has_ended = before >= self._search.steps
        pixels = np.asarray(self._canvas.draw(colours, self._search.path if has_ended else None))
        if not self._name:
            return pixels
        width = max(pixels.shape[1], self._title_width)
        ink = Image.new("L", (width, _TITLE_PIXELS))
        title = self._write_title(min(now, self._search.steps))
        ImageDraw.Draw(ink).text((8, 5), title, fill=255, font=self._font)
        letters = FIRST_TEXT_SHADE + np.asarray(ink) // (256 // TEXT_SHADES)
        widened = np.pad(pixels, ((0, 0), (0, width - pixels.shape[1])), constant_values=BORDER)
        return np.vstack([letters, widened])

    def _write_title(self, steps: int) -> str:
        return f"{self._name}: {steps:,} {self._search.unit}{'' if steps == 1 else 's'}"


def _tile(panels: list[NDArray[np.uint8]], columns: int) -> Image.Image:
    """Lay out panels of one height in rows."""
    height = len(panels[0])
    width = max(panel.shape[1] for panel in panels)
    rows = math.ceil(len(panels) / columns)
    sheet = np.full((rows * height, columns * width), BORDER, np.uint8)
    for number, panel in enumerate(panels):
        row, column = divmod(number, columns)
        sheet[row * height :, column * width :][:height, : panel.shape[1]] = panel
    return to_image(sheet)
