"""Reading a picture's pixels as numbers, which are its grey levels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend, canonical_number
from mazevec.formats.pictures.colours import (
    COLOURED,
    DARK_WORD,
    GREEN,
    GREY,
    OPEN,
    RED,
    classify_colours,
    named_colours,
)
from mazevec.formats.pictures.mapping import map_pixels
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.rasters import Band, find_nodata, scale_values
from mazevec.formats.series import Source
from mazevec.model.masks import Mask

# The kinds of pixel here, besides `GREY`, `COLOURED`, `GREEN` and `RED`.
_BLACK_OR_WHITE = OPEN
_TRANSPARENT = 10


class Levels(NamedTuple):
    """The numbers of one page."""

    values: NDArray[Any]
    nodata: Mask
    kinds: NDArray[np.uint8] | None = None  # to find the markers in, if the page can have any
    scaled: NDArray[np.float64] | None = None  # the costs, if they differ from the values


def are_numbers(images: list[Any], source: Source) -> bool:
    """Return whether the pages of a file hold numbers, as opposed to a drawn maze."""
    if not source.options.as_costs:
        # Above 8 bits, an option names a sample's value and not a grey level from 0 to 255.
        is_deep = any(
            tags.white > 255 and tags.samples is not None for tags in map(tags_of, images)
        )
        return is_deep and bool(source.legend.declared - {DARK_WORD})
    advice = "save the costs as a grey PNG, or leave out --as-costs if it is a maze"
    has_grey = False  # between black and white
    for image in images:
        if image.format == "JPEG":
            raise ParseError(f"a JPEG's grey levels are not exact, so they are no costs; {advice}")
        if image.mode.startswith("I"):  # 16-bit grey
            has_grey |= bool((np.asarray(image).astype(np.int32) % 65535).any())
            continue
        kinds = map_pixels(image, _classify_levels)
        if COLOURED in kinds:
            raise ParseError(f"this picture is in colour, and only grey levels are costs; {advice}")
        has_grey |= GREY in kinds
    return has_grey


def _classify_levels(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    red, green, blue, alpha = np.moveaxis(rgba, -1, 0)
    kinds = classify_colours(rgba, {}, 0)
    kinds[kinds < GREEN] = COLOURED
    is_grey = (red == green) & (green == blue)
    kinds[is_grey] = np.where(red[is_grey] % 255, GREY, _BLACK_OR_WHITE)
    kinds[alpha == 0] = _TRANSPARENT
    return kinds


def apply_band(levels: Levels, band: Band, legend: Legend) -> Levels:
    """Return a page with the no-data value and the scale of its band applied."""
    nodata = levels.nodata | find_nodata(levels.values, band.nodata, legend)
    return levels._replace(nodata=nodata, scaled=scale_values(levels.values, band, legend))


def read_levels(image: Any) -> Levels:
    """Return a page's numbers. A transparent pixel has no data, and a marker has the value 1."""
    tags = tags_of(image)
    if tags.samples is not None and image.mode != "P":
        return Levels(tags.samples, np.zeros(tags.samples.shape, np.bool_))
    if image.mode.startswith("I"):  # 16-bit grey
        decoded_white = 65535
        kinds = None
        values = np.asarray(image)
        nodata = values == image.info.get("transparency", -1)
    else:
        decoded_white = 255
        kinds = map_pixels(image, _classify_levels)
        if COLOURED in kinds:
            raise ParseError("this page is in colour, but others hold numbers")
        values = map_pixels(image, lambda rgba: rgba[..., 0])
        nodata = kinds == _TRANSPARENT
    if tags.white > decoded_white:
        raise ParseError(
            "Pillow reads only 8 of this picture's 16 bits; save it as grey, with no alpha"
        )
    if tags.white != decoded_white:  # undo Pillow's stretching of the levels
        values = np.rint(values * (tags.white / decoded_white)).astype(np.uint16)
    if kinds is not None:
        values[(kinds == GREEN) | (kinds == RED)] = 1
    return Levels(values, nodata, kinds)


def add_named_greys(legend: Legend, image: Any) -> Legend:
    """Return the legend, plus the level of each grey that an option names as a colour."""
    words = frozenset(symbol for symbol in legend.declared if not canonical_number(symbol))
    white = tags_of(image).white
    named = {}
    for (red, green, blue), role in named_colours(legend._replace(declared=words)).items():
        if red == green == blue:
            named[str(round(red * white / 255))] = role
    return legend._replace(roles=legend.roles | named, declared=legend.declared.union(named))
