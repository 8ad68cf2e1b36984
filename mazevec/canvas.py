"""Turning arrays of cells into pixels: the colours, the scale, the path and the endpoints.

It knows nothing of searches, so that a `Maze` and a `Map` can use it to show themselves.
"""

import io
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Colours: TypeAlias = NDArray[np.uint8]  # indices into the palette

STILL_PIXELS = 2048  # the longer side of a picture, at most, without its border
_PREVIEW_PIXELS = 400  # the same for a maze or a map that shows itself in a notebook
_ENLARGED_PIXELS = 900  # a small grid is enlarged up to this
_MAX_CELL_PIXELS = 48

WALL, OPEN, PATH, NEWEST, BORDER = range(5)
_FIXED = [(30, 30, 36), (255, 255, 255), (213, 60, 0), (240, 160, 0), (110, 110, 118)]
# Values run from pale yellow to blue, steadily darker, and the path is vermilion. Those differ in
# lightness and along the blue-yellow axis, which red-green colour blindness leaves intact.
_HEAT = [(250, 240, 165), (170, 220, 190), (100, 180, 220), (75, 115, 215)]
_SHADES = 112
_FIRST_SHADE = len(_FIXED)
TEXT_SHADES = 8  # from the border's colour to white, for smooth letters
FIRST_TEXT_SHADE = _FIRST_SHADE + _SHADES


def _blend(stops: Sequence[tuple[int, int, int]], count: int) -> NDArray[np.float64]:
    """Return colours that are evenly spaced along a gradient."""
    positions = np.linspace(0, len(stops) - 1, count)
    channels = [np.interp(positions, range(len(stops)), values) for values in np.transpose(stops)]
    return np.transpose(channels)


_PALETTE = np.vstack(
    [_FIXED, _blend(_HEAT, _SHADES), _blend([_FIXED[BORDER], _FIXED[OPEN]], TEXT_SHADES)]
).astype(np.uint8)


def to_image(pixels: Colours) -> Image.Image:
    image = Image.fromarray(pixels)
    image.putpalette(_PALETTE.tobytes())
    return image


class Canvas:
    """A grid at the size of a picture. A large one is shrunk, so that a block of cells is a pixel.

    Attributes:
        blank: The colour of each block before anything is drawn: `WALL` or `OPEN`.
    """

    def __init__(
        self, walls: NDArray[np.bool_], endpoints: Sequence[Sequence[int]], max_pixels: int
    ) -> None:
        side = max(walls.shape)
        self._endpoints = endpoints
        self._block = -(-side // max_pixels)  # cells along the side of a block
        enlargement = min(_ENLARGED_PIXELS, max_pixels) // side
        self._zoom = max(min(enlargement, _MAX_CELL_PIXELS), 1)  # pixels along that side
        pixels = side // self._block * self._zoom
        self._radius = max(self._zoom * 0.4, pixels / 100, min(pixels / 60, 5))  # of an endpoint
        self._border = int(self._radius - self._zoom / 2) + 5  # so that no endpoint is cut off
        # A block is open if any of its cells is. Sampling one cell might hit only walls.
        self.blank = np.where(self._shrink(walls, np.minimum), WALL, OPEN).astype(np.uint8)

    def shrink(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return the greatest value in each block."""
        return self._shrink(values, np.maximum)

    def shade(self, values: NDArray[Any], highest: float) -> Colours:
        """Colour each block by its value from 0 to `highest`. A negative one leaves it blank."""
        shades = _FIRST_SHADE + values / (highest or 1) * (_SHADES - 1)
        return np.where(values >= 0, shades, self.blank).astype(np.uint8)

    def draw(self, colours: Colours, path: NDArray[Any] | None = None) -> Image.Image:
        """Return the picture, with the path, a disc on the start and a square on the goal."""
        pixels = colours.repeat(self._zoom, 0).repeat(self._zoom, 1)
        image = to_image(np.pad(pixels, self._border, constant_values=BORDER))
        pen = ImageDraw.Draw(image)
        if path is not None:
            self._draw_path(pen, path, max(image.size))
        radius = self._radius
        for cell, draw_shape in zip(self._endpoints, (pen.ellipse, pen.rectangle), strict=False):
            x, y = self._to_pixels(cell).tolist()
            box = x - radius, y - radius, x + radius, y + radius
            draw_shape(box, fill=PATH, outline=OPEN, width=max(1, int(radius / 4)))
        return image

    def _draw_path(self, pen: ImageDraw.ImageDraw, path: NDArray[Any], side: int) -> None:
        width = max(self._zoom // 3, 1)
        # Widen it to be seen when the picture is scaled to a screen, unless it would hide the rest.
        if len(path) < self.blank.size * self._block // 50:
            width = max(width, side // 400 + 1)
        width |= 1  # a line of even width cannot be centred on a pixel
        # A path on a periodic map jumps at the seam, and no line joins those two cells.
        jumps = np.flatnonzero((np.abs(np.diff(path, axis=0)) > 1).any(axis=1)) + 1
        for piece in np.split(path, jumps):
            turns = np.flatnonzero(np.diff(piece, n=2, axis=0).any(axis=1)) + 1
            points = self._to_pixels(piece[[0, *turns, -1]])
            pen.line(points.reshape(-1).tolist(), fill=PATH, width=width, joint="curve")

    def _shrink(self, cells: NDArray[Any], combine: np.ufunc) -> NDArray[Any]:
        blocks: NDArray[Any] = cells
        if self._block > 1:
            for axis in (1, 0):
                blocks = combine.reduceat(blocks, range(0, cells.shape[axis], self._block), axis)
        return blocks

    def _to_pixels(self, cells: Any) -> NDArray[Any]:
        """Return (x, y) at the middle of each cell."""
        blocks = np.flip(cells, -1) // self._block
        return np.asarray(blocks * self._zoom + (self._zoom - 1) // 2 + self._border)


def draw_terrain(
    walls: NDArray[np.bool_],
    costs: NDArray[Any] | None,
    endpoints: Sequence[Sequence[int]],
    max_pixels: int,
) -> Image.Image:
    """Draw a grid with no search. Costs run from pale on the cheapest cells to blue."""
    canvas = Canvas(walls, endpoints, max_pixels)
    if costs is None or walls.all():
        return canvas.draw(canvas.blank)
    above_cheapest = np.where(walls, -1, costs - costs[~walls].min())
    return canvas.draw(canvas.shade(canvas.shrink(above_cheapest), above_cheapest.max()))


def make_preview(
    walls: NDArray[np.bool_], costs: NDArray[Any] | None, endpoints: Sequence[Sequence[int]]
) -> bytes:
    """Return a small PNG of a grid, for a notebook."""
    png = io.BytesIO()
    draw_terrain(walls, costs, endpoints, _PREVIEW_PIXELS).save(png, "PNG")
    return png.getvalue()
