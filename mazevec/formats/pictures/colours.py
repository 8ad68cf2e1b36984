"""Which colours of a picture are wall, ground and the two markers."""

import contextlib
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from mazevec.formats.pictures.pixels import sort_pixels
from mazevec.formats.series import Source
from mazevec.formats.stream import Fault

GROUND, WALL, GREY, GREEN, RED, NAMED_WALL, NAMED_OPEN = range(7)

_DARK, _LIGHT = 128, 224  # brightness, of 255: a wall is below the first, and grey lies between
_STRONG = 64  # the gap between its highest and lowest channel from which a colour is strong
_BLUR = 96  # how far a JPEG's channels may be from a colour that an option names


def find_kinds(image: Any, source: Source) -> tuple[NDArray[np.uint8], bool]:
    """Return the kind of each pixel, and whether `--wall` or `--open` decided it."""
    named: dict[Any, int] = {}
    for symbol in source.legend.declared:
        kind = {"wall": NAMED_WALL, "open": NAMED_OPEN}.get(source.legend.roles[symbol])
        with contextlib.suppress(ValueError):  # a symbol that is meant for other inputs
            colour = f"rgb({symbol},{symbol},{symbol})" if symbol.isdigit() else symbol
            named |= {ImageColor.getrgb(colour)[:3]: kind} if kind else {}
    kinds = sort_pixels(image, partial(_sort, named=named, blur=_BLUR * (image.format == "JPEG")))
    has_wall, has_open = (bool(named) and kind in kinds for kind in (NAMED_WALL, NAMED_OPEN))
    if not (has_wall or has_open):
        return kinds, False
    source.applied |= {role for role, has in (("wall", has_wall), ("open", has_open)) if has}
    if has_wall and has_open and kinds.min() <= GREY:
        row, col = np.argwhere(kinds <= GREY)[0]
        raise Fault(f"neither --wall nor --open names the colour of the pixel at ({row}, {col})")
    rest = GROUND if has_wall else WALL
    return np.array([rest, rest, rest, GREEN, RED, WALL, GROUND], np.uint8)[kinds], True


def _sort(rgba: NDArray[np.uint8], named: dict[Any, int], blur: int) -> NDArray[np.uint8]:
    red, green, blue, alpha = np.moveaxis(rgba, -1, 0).astype(np.int32, order="C")
    if alpha.min() < 255:
        red, green, blue = (255 - (255 - channel) * alpha // 255 for channel in (red, green, blue))
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    strong, brightness = chroma >= _STRONG, 3 * red + 6 * green + blue
    kinds: NDArray[np.uint8] = (~strong & (brightness < 10 * _LIGHT)).view(np.uint8)
    kinds <<= brightness >= 10 * _DARK  # WALL, or GREY
    # Hues within 45° of green and 20° of red, so that orange, yellow and cyan are neither.
    kinds[strong & (4 * (green - np.maximum(red, blue)) >= chroma)] = GREEN
    kinds[strong & (3 * (red - np.maximum(green, blue)) >= 2 * chroma)] = RED
    nearest = blur + 1
    for (r, g, b), kind in sorted(named.items()):
        distance = np.maximum(np.maximum(abs(red - r), abs(green - g)), abs(blue - b))
        kinds[distance < nearest], nearest = kind, np.minimum(nearest, distance)
    return kinds
