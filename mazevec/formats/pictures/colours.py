"""Which colours of a picture are wall, ground and the two markers."""

import contextlib
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.pixels import sort_pixels
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.rasters import find_nodata
from mazevec.formats.series import Source
from mazevec.model.masks import Mask

GROUND, WALL, GREY, GREEN, RED, NAMED_WALL, NAMED_OPEN = range(7)
_NAMED = {"wall": NAMED_WALL, "open": NAMED_OPEN}

_DARK, _LIGHT = 128, 224  # brightness, of 255: a wall is below the first, and grey lies between
_STRONG = 64  # the gap between its highest and lowest channel from which a colour is strong
_BLUR = 96  # how far a JPEG's channels may be from a colour that an option names


def name_colours(legend: Legend) -> dict[Any, str]:
    """Return the red, green and blue of what `--wall` and `--open` name, with its role."""
    named: dict[Any, str] = {}
    for symbol in legend.declared:
        with contextlib.suppress(ValueError):  # a symbol that is meant for other inputs
            colour = f"rgb({symbol},{symbol},{symbol})" if symbol.isdigit() else symbol
            role = legend.roles[symbol]
            named |= {ImageColor.getrgb(colour)[:3]: role} if role in _NAMED else {}
    return named


def find_kinds(images: list[Any], source: Source) -> tuple[list[NDArray[np.uint8]], bool]:
    """Return the kind of each pixel on some pages, and whether `--wall` or `--open` decided it."""
    named, blur = name_colours(source.legend), _BLUR * (images[0].format == "JPEG")
    pages = [sort_pixels(image, partial(sort_colours, named=named, blur=blur)) for image in images]
    roles = {role for role in {*named.values()} if any(_NAMED[role] in kinds for kinds in pages)}
    source.applied |= roles
    rest = GROUND if "wall" in roles else WALL
    for at, (image, kinds) in enumerate(zip(images, pages, strict=True)):
        if (missing := _find_missing(image, source.legend)) is not None:
            kinds[missing] = NAMED_WALL if roles else WALL
        if len(roles) == 2 and kinds.min() <= GREY:
            row, col = np.argwhere(kinds <= GREY)[0]
            raise ParseError(
                f"neither --wall nor --open names the colour of the pixel at ({row}, {col})"
            )
        if roles:
            pages[at] = np.array([rest, rest, rest, GREEN, RED, WALL, GROUND], np.uint8)[kinds]
    return pages, bool(roles)


def note_doubtful_greys(kinds: NDArray[np.uint8], source: Source) -> None:
    """Say where the rule that dark is wall may not be what was meant."""
    if np.count_nonzero(kinds == GREY) > kinds.size // 100:
        source.note(
            "its mid-grey counts as open; name every wall's level, as in --wall 0,205, "
            "or give --as-costs if the levels are costs"
        )
    if kinds.min() == kinds.max() == WALL:
        source.note(
            "it is all dark, and so all wall; name the walls' level, as in --wall 1, "
            "or give --as-costs"
        )


def _find_missing(image: Any, legend: Legend) -> Mask | None:
    """A pixel in colour has no data if none of its channels has."""
    if (tags := tags_of(image)).nodata is None:
        return None
    samples = np.asarray(image.convert("RGB")) if tags.samples is None else tags.samples[..., None]
    missing = find_nodata(samples, tags.nodata, legend)
    return None if missing is None else np.asarray(missing.all(axis=-1))


def sort_colours(rgba: NDArray[np.uint8], named: dict[Any, str], blur: int) -> NDArray[np.uint8]:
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
    for (r, g, b), role in sorted(named.items()):
        distance = np.maximum(np.maximum(abs(red - r), abs(green - g)), abs(blue - b))
        kinds[distance < nearest], nearest = _NAMED[role], np.minimum(nearest, distance)
    return kinds
