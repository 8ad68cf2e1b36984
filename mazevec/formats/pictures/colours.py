"""Classifying a picture's pixels by colour: walls, open cells and the two markers."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.pixels import map_pixels
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.rasters import find_nodata
from mazevec.formats.series import Source
from mazevec.model.masks import Mask

# The kinds of pixel. The code relies on this order. `GREY` is open, but dark enough for a note.
OPEN, WALL, GREY, GREEN, RED, NAMED_WALL, NAMED_OPEN = range(7)
_NAMED = {"wall": NAMED_WALL, "open": NAMED_OPEN}  # colours that `--wall` and `--open` name

_DARK = 128  # a wall's brightness is below this, out of 255
_LIGHT = 224  # brightness from `_DARK` up to this is `GREY`
_STRONG = 64  # a colour is strong if its highest and lowest channels differ by this or more
_JPEG_TOLERANCE = 96  # how far each channel of a JPEG may be from a colour that an option names


def named_colours(legend: Legend) -> dict[Any, str]:
    """Return the role of each (red, green, blue) that `--wall` and `--open` name."""
    named: dict[Any, str] = {}
    for symbol in legend.declared:
        role = legend.roles[symbol]
        if role not in _NAMED:
            continue
        colour = f"rgb({symbol},{symbol},{symbol})" if symbol.isdigit() else symbol
        try:
            named[ImageColor.getrgb(colour)[:3]] = role
        except ValueError:  # not a colour, so it is meant for other inputs of the same batch
            continue
    return named


def classify_pages(images: list[Any], source: Source) -> tuple[list[NDArray[np.uint8]], bool]:
    """Return the kinds of each page's pixels, and whether `--wall` or `--open` decided them."""
    named = named_colours(source.legend)
    tolerance = _JPEG_TOLERANCE if images[0].format == "JPEG" else 0
    classify = partial(classify_colours, named=named, tolerance=tolerance)
    pages = [map_pixels(image, classify) for image in images]
    roles = {role for role in set(named.values()) if any(_NAMED[role] in kinds for kinds in pages)}
    source.applied |= roles

    # If one option names colours that occur, all others but the markers have the opposite role.
    other = OPEN if "wall" in roles else WALL
    final_kinds = np.array([other, other, other, GREEN, RED, WALL, OPEN], np.uint8)
    for at, (image, kinds) in enumerate(zip(images, pages, strict=True)):
        missing = _find_nodata_pixels(image, source.legend)
        if missing is not None:
            kinds[missing] = NAMED_WALL if roles else WALL
        if len(roles) == 2 and kinds.min() <= GREY:
            row, col = np.argwhere(kinds <= GREY)[0]
            raise ParseError(
                f"neither --wall nor --open names the colour of the pixel at ({row}, {col})"
            )
        if roles:
            pages[at] = final_kinds[kinds]
    return pages, bool(roles)


def note_doubtful_greys(kinds: NDArray[np.uint8], source: Source) -> None:
    """Add a note if the rule that dark pixels are walls may not be what was meant."""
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


def _find_nodata_pixels(image: Any, legend: Legend) -> Mask | None:
    """Return the pixels that have the no-data value in all of their channels."""
    tags = tags_of(image)
    if tags.nodata is None:
        return None
    samples = np.asarray(image.convert("RGB")) if tags.samples is None else tags.samples[..., None]
    missing = find_nodata(samples, tags.nodata, legend)
    return None if missing is None else np.asarray(missing.all(axis=-1))


def classify_colours(
    rgba: NDArray[np.uint8], named: dict[Any, str], tolerance: int
) -> NDArray[np.uint8]:
    """Return the kind of each colour. One within `tolerance` of a `named` colour gets its role."""
    red, green, blue, alpha = np.moveaxis(rgba, -1, 0).astype(np.int32, order="C")
    if alpha.min() < 255:  # blend with a white background
        red, green, blue = (255 - (255 - channel) * alpha // 255 for channel in (red, green, blue))
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    is_strong = chroma >= _STRONG
    brightness = 3 * red + 6 * green + blue  # ten times the brightness

    # Start with WALL (1) for everything that is not light, and double that to GREY (2) if not dark.
    kinds: NDArray[np.uint8] = (~is_strong & (brightness < 10 * _LIGHT)).view(np.uint8)
    kinds <<= brightness >= 10 * _DARK
    # Hues within 45° of green and 20° of red, so that orange, yellow and cyan are neither.
    kinds[is_strong & (4 * (green - np.maximum(red, blue)) >= chroma)] = GREEN
    kinds[is_strong & (3 * (red - np.maximum(green, blue)) >= 2 * chroma)] = RED

    nearest = tolerance + 1  # the distance to the nearest named colour so far
    for (r, g, b), role in sorted(named.items()):
        distance = np.maximum(np.maximum(abs(red - r), abs(green - g)), abs(blue - b))
        kinds[distance < nearest] = _NAMED[role]
        nearest = np.minimum(nearest, distance)
    return kinds
