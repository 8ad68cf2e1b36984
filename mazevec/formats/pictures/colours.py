"""Classifying a picture's pixels by colour: walls, open cells and the two markers."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.mapping import map_pixels
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.series import Source
from mazevec.loading import loading
from mazevec.model.masks import Mask

# The kinds of pixel. The code relies on this order. `GREY` is between dark and light, and
# `COLOURED` is any strong colour but the markers'.
OPEN, WALL, GREY, COLOURED, GREEN, RED, NAMED_WALL, NAMED_OPEN = range(8)
_NAMED = {"wall": NAMED_WALL, "open": NAMED_OPEN}  # colours that `--wall` and `--open` name

DARK_WORD = "dark"  # in `--wall` and `--open`, every pixel that is a wall by default

_DARK = 128  # a wall's brightness is below this, out of 255
_LIGHT = 224  # brightness from `_DARK` up to this is `GREY`
_STRONG = 64  # a colour is strong if its highest and lowest channels differ by this or more
_JPEG_TOLERANCE = 96  # how far each channel of a JPEG may be from a colour that an option names


@dataclass
class Page:
    """A decoded page, and the kind of each of its pixels."""

    image: Any
    kinds: NDArray[np.uint8]
    by_option: bool  # whether `--wall` or `--open` decided which pixels are walls
    highest_kind: int = field(init=False)

    def __post_init__(self) -> None:
        self.highest_kind = int(self.kinds.max())

    def find_walls(self) -> Mask:
        """Return the walls. If all other pixels are open, this is a view of `kinds`."""
        return self.kinds.view(np.bool_) if self.highest_kind <= WALL else self.kinds == WALL

    def name_colours(self, pixels: Mask, limit: int) -> list[str]:
        """Return up to `limit` distinct colours of some pixels, as options would name them."""
        samples = tags_of(self.image).samples
        if samples is None and self.image.mode.startswith("I"):
            samples = np.asarray(self.image)
        if samples is not None:
            return [str(value) for value in find_distinct(samples[pixels])[:limit]]
        rgb = _blend_with_white(np.asarray(self.image.convert("RGBA"))[pixels])
        codes = find_distinct(rgb[0] << 16 | rgb[1] << 8 | rgb[2])[:limit].tolist()
        return [str(code & 255) if code % 0x010101 == 0 else f"#{code:06x}" for code in codes]


def find_distinct(values: NDArray[Any]) -> NDArray[Any]:
    with loading:  # `np.unique` imports `numpy.ma` on its first use
        return np.unique(values)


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


def classify_pages(images: list[Any], source: Source) -> list[Page]:
    legend = source.legend
    pages = [_classify_page(image, legend) for image in images]
    given = {legend.roles[symbol] for symbol in legend.declared} & _NAMED.keys()
    roles = {role for role in given if any(_NAMED[role] in kinds for kinds in pages)}
    if legend.roles.get(DARK_WORD) in _NAMED:
        roles.add(legend.roles[DARK_WORD])
    source.applied |= roles

    # If one option names colours that occur, all others but the markers have the opposite role.
    other = OPEN if "wall" in roles else WALL
    final_kinds = np.array([other, other, other, other, GREEN, RED, WALL, OPEN], np.uint8)
    for at, kinds in enumerate(pages):
        if len(roles) == 2 and kinds.min() < GREEN:
            row, col = np.argwhere(kinds < GREEN)[0]
            (name,) = Page(images[at], kinds, True).name_colours(kinds < GREEN, 1)
            raise ParseError(
                f"neither --wall nor --open names the colour {name}; "
                f"the first such pixel is at ({row}, {col})"
            )
        if roles:
            pages[at] = final_kinds[kinds]
    return [Page(image, kinds, bool(roles)) for image, kinds in zip(images, pages, strict=True)]


def _classify_page(image: Any, legend: Legend) -> NDArray[np.uint8]:
    """In a TIFF, a number in an option names a stored value, whatever colour it is shown in.

    In any other 16-bit picture it does so if that value occurs, since errors list such values.
    """
    samples = tags_of(image).samples
    stored = set(filter(str.isdecimal, legend.declared))
    if samples is None and image.mode.startswith("I") and stored:
        samples = np.asarray(image)
        stored = {symbol for symbol in stored if float(symbol) in samples}
    elif samples is None:
        stored = set()
    named = named_colours(legend._replace(declared=legend.declared - stored))
    tolerance = _JPEG_TOLERANCE if image.format == "JPEG" else 0
    kinds = map_pixels(image, partial(classify_colours, named=named, tolerance=tolerance))
    if legend.roles.get(DARK_WORD) in _NAMED:
        kinds[kinds == WALL] = _NAMED[legend.roles[DARK_WORD]]
    for symbol in stored:
        if legend.roles[symbol] in _NAMED:
            kinds[samples == float(symbol)] = _NAMED[legend.roles[symbol]]
    return kinds


def _blend_with_white(rgba: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Return the red, green and blue channels, as they look on a white background."""
    channels = np.moveaxis(rgba, -1, 0).astype(np.int32, order="C")
    rgb = channels[:3]
    alpha = channels[3]
    return rgb if alpha.min(initial=255) == 255 else 255 - (255 - rgb) * alpha // 255


def classify_colours(
    rgba: NDArray[np.uint8], named: dict[Any, str], tolerance: int
) -> NDArray[np.uint8]:
    """Return the kind of each colour. One within `tolerance` of a `named` colour gets its role."""
    red, green, blue = _blend_with_white(rgba)
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    is_strong = chroma >= _STRONG
    brightness = 3 * red + 6 * green + blue  # ten times the brightness

    # Start with WALL (1) for everything that is not light, and double that to GREY (2) if not dark.
    kinds: NDArray[np.uint8] = (~is_strong & (brightness < 10 * _LIGHT)).view(np.uint8)
    kinds <<= brightness >= 10 * _DARK
    kinds[is_strong] = COLOURED
    # Hues within 45° of green and 20° of red, so that orange, yellow and cyan are neither.
    kinds[is_strong & (4 * (green - np.maximum(red, blue)) >= chroma)] = GREEN
    kinds[is_strong & (3 * (red - np.maximum(green, blue)) >= 2 * chroma)] = RED

    nearest = tolerance + 1  # the distance to the nearest named colour so far
    for (r, g, b), role in sorted(named.items()):
        distance = np.maximum(np.maximum(abs(red - r), abs(green - g)), abs(blue - b))
        kinds[distance < nearest] = _NAMED[role]
        nearest = np.minimum(nearest, distance)
    return kinds
