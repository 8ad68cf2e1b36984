"""Turning cells into pixels: colours, scale, the path and the two ends."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from mazevec.model.arguments import Cell
from mazevec.model.maze import Maze
from mazevec.model.solution import Path

WALL, GROUND, PATH, CREST, _FRAME, _FIRST_SHADE = range(6)
_SHADES = 120

# Distance runs from pale yellow to blue and steadily darker, and the path is vermilion. They differ
# in lightness and along the blue-yellow axis, which red-green colour blindness leaves intact.
_FIXED = [(30, 30, 36), (255, 255, 255), (213, 60, 0), (240, 160, 0), (110, 110, 118)]
_RAMP = np.array([(250, 240, 165), (170, 220, 190), (100, 180, 220), (75, 115, 215)])
_PALETTE = np.vstack(
    [_FIXED, np.transpose([np.interp(np.linspace(0, 3, _SHADES), range(4), c) for c in _RAMP.T])]
).astype(np.uint8)

_WANTED_PIXELS, _LARGEST_CELL = 900, 48


class Canvas:
    """A maze at the size of a picture. A large one is shrunk, a block of cells to a pixel.

    Attributes:
        distances: For each block, the farthest distance in it, or -1.
        heat: For each block, its place in the palette.
    """

    def __init__(self, maze: Maze, distances: NDArray[Any], farthest: float, most: int) -> None:
        self._ends, side = (maze.start, maze.goal), max(maze.shape)
        self._block = -(-side // most)
        self._zoom = max(min(min(_WANTED_PIXELS, most) // side, _LARGEST_CELL), 1)
        self._radius = max(self._zoom * 0.4, side // self._block * self._zoom / 100)  # of an end
        self._frame = int(self._radius - self._zoom / 2) + 5  # so that an end at the edge is whole
        # Open ground wins in a block: picking one cell of it could hit only walls, row after row.
        self.distances = self._shrink(distances, np.maximum)
        shade = _FIRST_SHADE + self.distances * ((_SHADES - 1) / (farthest or 1))
        bare = np.where(self._shrink(maze.walls, np.minimum), WALL, GROUND)
        self.heat = np.where(self.distances >= 0, shade, bare).astype(np.uint8)

    def _shrink(self, cells: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
        for axis in (1, 0) if self._block > 1 else ():
            cells = combine.reduceat(cells, np.arange(0, cells.shape[axis], self._block), axis)
        return cells

    def _to_pixels(self, cells: Cell | Path) -> NDArray[Any]:
        """Return (x, y) at the middle of each cell."""
        blocks: NDArray[np.int64] = np.flip(cells, -1) // self._block
        return blocks * self._zoom + (self._zoom - 1) // 2 + self._frame

    def draw(self, colours: NDArray[Any], path: Path | None) -> Image.Image:
        """Return a picture of `colours`, with the path, a disc on the start and a square goal."""
        pixels = colours.astype(np.uint8).repeat(self._zoom, 0).repeat(self._zoom, 1)
        image = Image.fromarray(np.pad(pixels, self._frame, constant_values=_FRAME))
        image.putpalette(_PALETTE.tobytes())
        pen, side = ImageDraw.Draw(image), max(image.size)
        if path is not None and len(path) > 1:
            turns = np.flatnonzero(np.diff(path, n=2, axis=0).any(axis=1)) + 1
            points = self._to_pixels(path[[0, *turns, -1]])
            # Wide enough to see when the whole picture is on a screen, unless it would blot it out.
            roomy = len(path) < self.heat.size * self._block // 50
            width = max(self._zoom // 3, (side // 400 + 1) * roomy, 1) | 1
            pen.line(points.reshape(-1).tolist(), fill=PATH, width=width, joint="curve")
        radius = self._radius
        for cell, shape in zip(self._ends, (pen.ellipse, pen.rectangle), strict=True):
            x, y = self._to_pixels(cell).tolist()
            box = x - radius, y - radius, x + radius, y + radius
            shape(box, fill=PATH, outline=GROUND, width=max(1, int(radius / 4)))
        return image
