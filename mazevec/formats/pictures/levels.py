"""Reading a picture's pixels as numbers: the levels of a grey one, or the samples of a TIFF."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend, as_number
from mazevec.formats.pictures.colours import GREEN, GREY, GROUND, RED, name_colours, sort_colours
from mazevec.formats.pictures.pixels import sort_pixels
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.rasters import find_nodata
from mazevec.formats.series import Source
from mazevec.model.masks import Mask

_CLEAR, _COLOURED = 10, 11  # beside the kinds of `colours`; here `GROUND` is black or white


class Levels(NamedTuple):
    values: NDArray[Any]
    nodata: Mask | None
    kinds: NDArray[np.uint8] | None  # which show the markers, if there can be any


def are_numbers(images: list[Any], source: Source) -> bool:
    """Say whether the pictures of a file hold numbers, and no drawing of a maze."""
    for tags in map(tags_of, images):
        is_named = tags.top > 255 and source.legend.declared  # by value, and not by a grey level
        is_raster = tags.from_gis and source.options.as_costs
        if tags.samples is not None and (is_named or is_raster or not tags.has_white):
            return True
    if not source.options.as_costs or images[0].format == "JPEG":
        return False
    found: set[int] = set()
    for image in images:
        if image.mode.startswith("I"):
            found |= {GREY} if (np.asarray(image).astype(np.int32) % 65535).any() else set()
        else:
            kinds = sort_pixels(image, _sort)
            found |= {kind for kind in (GREY, _COLOURED) if kind in kinds}
    if _COLOURED in found:
        source.note("it is read as a maze: only a grey picture's levels are costs")
    return found == {GREY}


def _sort(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    red, green, blue, alpha = np.moveaxis(rgba, -1, 0)
    kinds, grey = sort_colours(rgba, {}, 0), (red == green) & (green == blue)
    kinds[kinds < GREEN] = _COLOURED
    kinds[grey] = np.where(red[grey] % 255, GREY, GROUND)
    kinds[alpha == 0] = _CLEAR
    return kinds


def read_levels(image: Any, legend: Legend) -> Levels:
    """Return a picture's numbers. What is transparent has no data, and a marker is 1."""
    tags, kinds, top = tags_of(image), None, tags_of(image).top
    if tags.samples is not None and (tags.from_gis or image.mode != "P"):
        return Levels(tags.samples, find_nodata(tags.samples, tags.nodata, legend), None)
    if image.mode.startswith("I"):
        values, shown = np.asarray(image), 65535
        clear = values == image.info.get("transparency", -1)
    else:
        values, shown = sort_pixels(image, lambda rgba: rgba[..., 0]), 255
        clear = (kinds := sort_pixels(image, _sort)) == _CLEAR
    if kinds is not None and _COLOURED in kinds:
        raise ParseError("this page is in colour, but others hold numbers")
    if top > shown:
        raise ParseError(
            "Pillow reads only 8 of this picture's 16 bits; save it as grey, with no alpha"
        )
    if top != shown:  # Pillow has stretched the levels
        values = np.rint(values * (top / shown)).astype(np.uint16)
    if (missing := find_nodata(values, tags.nodata, legend)) is not None:
        clear |= missing
    if kinds is not None:
        values[(kinds == GREEN) | (kinds == RED)] = 1
    return Levels(values, clear, kinds)


def name_levels(legend: Legend, image: Any) -> Legend:
    """Return the legend with the level of each grey that an option names as a colour."""
    words = legend._replace(declared=frozenset(s for s in legend.declared if not as_number(s)))
    top = tags_of(image).top
    greys = {rgb[0]: role for rgb, role in name_colours(words).items() if len({*rgb}) == 1}
    named = {str(round(grey * top / 255)): role for grey, role in greys.items()}
    return legend._replace(roles=legend.roles | named, declared=legend.declared.union(named))
