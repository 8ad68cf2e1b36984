"""Reading the occupancy maps of ROS's map_server: a YAML file that names a picture."""

import os
from typing import NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError, located
from mazevec.formats.legend import Legend, float_or_nan
from mazevec.formats.pictures.colours import named_colours
from mazevec.formats.pictures.mapping import map_pixels
from mazevec.formats.pictures.pixels import open_images
from mazevec.formats.rasters import valid_cell_size
from mazevec.formats.series import Source
from mazevec.formats.stream import open_bytes, read_bounded
from mazevec.model.masks import Mask

_UNKNOWN_GREY = 205  # the level that ROS saves for unexplored cells
_YAML_BOOLEANS = {"yes": "1", "on": "1", "no": "0", "off": "0"}

# The kinds of pixel. `_FREE_UNKNOWN` is `_UNKNOWN_GREY` where the thresholds make that free, and
# `_NAMED` has the kinds for the colours that `--wall` and `--open` name.
_FREE, _BLOCKED, _FREE_UNKNOWN = range(3)
_NAMED = {"wall": 3, "open": 4}


class Settings(NamedTuple):
    """The keys of a map's YAML file that we use."""

    image: str  # the picture's path
    mode: str
    resolution: float  # NaN if it is missing
    negate: bool
    occupied_thresh: float
    free_thresh: float


def parse_settings(text: str, folder: str) -> Settings:
    """Parse and check a map's YAML file, which is in `folder`."""
    try:
        document = yaml.load(text, yaml.BaseLoader)  # it builds only strings, lists and mappings
    except (yaml.YAMLError, RecursionError) as error:
        raise ParseError(f"the YAML is damaged: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(document, dict) or not isinstance(document.get("image"), str):
        raise ParseError("this YAML names no `image`; the only YAML that is read is a ROS map")
    given = {key: value for key, value in document.items() if isinstance(value, str)}

    mode = given.get("mode", "trinary").lower()
    if mode not in ("trinary", "scale", "raw"):
        raise ParseError(f"a ROS map's `mode` is trinary, scale or raw, not {given['mode'][:20]!r}")
    word = given.get("negate", "").lower()
    negate = float_or_nan(_YAML_BOOLEANS.get(word, word))
    if negate not in (0, 1):
        raise ParseError("a ROS map needs `negate`: 0 or 1")
    return Settings(
        image=os.path.join(folder, given["image"]),
        mode=mode,
        resolution=float_or_nan(given.get("resolution", "")),
        negate=bool(negate),
        occupied_thresh=_parse_threshold(given, "occupied_thresh"),
        free_thresh=_parse_threshold(given, "free_thresh"),
    )


def _parse_threshold(given: dict[str, str], key: str) -> float:
    value = float_or_nan(given.get(key, ""))
    if not 0 <= value <= 1:
        raise ParseError(f"a ROS map needs `{key}`: 0 to 1")
    return value


def read_ros(text: str, source: Source) -> Drawing:
    """Return the map, with a wall wherever it is occupied or unknown."""
    settings = parse_settings(text, source.folder)
    named = named_colours(source.legend)

    def classify_pixels(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
        rgb = rgba[..., :3]
        kinds = _is_blocked(rgba, settings).astype(np.uint8)
        if settings.mode == "trinary":
            kinds[(rgb == _UNKNOWN_GREY).all(axis=-1) & (kinds == _FREE)] = _FREE_UNKNOWN
        for colour, role in named.items():
            kinds[(rgb == colour).all(axis=-1)] = _NAMED[role]
        return kinds

    with located(settings.image), open_bytes(settings.image) as stream:
        image = next(open_images(read_bounded(stream)))
        kinds = map_pixels(image, classify_pixels)
    source.applied |= {role for role in named.values() if _NAMED[role] in kinds}
    if not settings.negate and _FREE_UNKNOWN in kinds:
        source.note(
            f"grey {_UNKNOWN_GREY}, which ROS saves for unknown, is free under its free_thresh of "
            f"{settings.free_thresh:g}; {source.legend.wall_option(str(_UNKNOWN_GREY))} closes it"
        )
    walls = (kinds == _BLOCKED) | (kinds == _NAMED["wall"])
    size = valid_cell_size(settings.resolution, settings.resolution)
    return make_drawing(source, walls[None], Legend({}), allows_corners=False, size=size)


def _is_blocked(rgba: NDArray[np.uint8], settings: Settings) -> Mask:
    """Return the pixels that are occupied or unknown. Both thresholds are inclusive, as in Nav2."""
    grey = rgba[..., :3].mean(axis=-1)
    if settings.mode == "raw":  # the level is a percentage, and above 100 it means unknown
        return np.asarray(grey.round() >= 100)
    occupancy = (grey if settings.negate else 255 - grey) / 255
    blocked = (occupancy >= settings.occupied_thresh) | (rgba[..., 3] < 255)
    if settings.mode == "trinary":
        blocked |= occupancy > settings.free_thresh
    return np.asarray(blocked)
