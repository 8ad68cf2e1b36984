"""Reading the occupancy maps of ROS's map_server: a YAML file that names a picture."""

import os
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.errors import ParseError, located
from mazevec.formats.legend import Legend, as_number
from mazevec.formats.pictures.colours import name_colours
from mazevec.formats.pictures.pixels import open_images, sort_pixels
from mazevec.formats.pictures.tags import tags_of
from mazevec.formats.rasters import as_spacing
from mazevec.formats.series import Source
from mazevec.formats.stream import open_bytes, read_bounded
from mazevec.model.masks import Mask

_FREE, _BLOCKED, _DOUBTFUL = range(3)  # the kinds of pixel, with those that an option names:
_NAMED = {"wall": 3, "open": 4}
_SAVED_UNKNOWN = 205
_SWITCHES = {"yes": "1", "on": "1", "no": "0", "off": "0"}


def read_settings(text: str, folder: str, switches: bool = True) -> dict[str, Any]:
    """Return the YAML's keys, checked, with `image` as a path.

    `switches` says whether `negate` may be yes, no, on or off.
    """
    try:
        given = yaml.load(text, yaml.BaseLoader)  # which builds only strings, lists and mappings
    except (yaml.YAMLError, RecursionError) as error:
        raise ParseError(f"the YAML is damaged: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(given, dict) or not isinstance(given.get("image"), str):
        raise ParseError("this YAML names no `image`; the only YAML that is read is a ROS map")
    given = {key: value for key, value in given.items() if isinstance(value, str)}
    settings: dict[str, Any] = {"image": os.path.join(folder, given["image"])}
    settings["mode"] = given.get("mode", "trinary").lower()
    if settings["mode"] not in ("trinary", "scale", "raw"):
        raise ParseError(f"a ROS map's `mode` is trinary, scale or raw, not {given['mode'][:20]!r}")
    settings["resolution"] = float(as_number(given.get("resolution", "")) or "nan")
    if switches and (word := given.get("negate", "").lower()) in _SWITCHES:
        given["negate"] = _SWITCHES[word]
    for key in ("negate", "occupied_thresh", "free_thresh"):
        settings[key] = value = float(as_number(given.get(key, "")) or "nan")
        if not (value in (0, 1) if key == "negate" else 0 <= value <= 1):
            raise ParseError(f"a ROS map needs `{key}`: 0 {'or' if key == 'negate' else 'to'} 1")
    return settings


def read_ros(text: str, source: Source) -> Drawing:
    """Return the map, with a wall wherever it is occupied or unknown."""
    settings, named = read_settings(text, source.folder), name_colours(source.legend)

    def sort(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
        kinds = _is_blocked(rgba, settings).astype(np.uint8)
        if settings["mode"] == "trinary":
            kinds[(rgba[..., :3] == _SAVED_UNKNOWN).all(axis=-1) & (kinds == _FREE)] = _DOUBTFUL
        for colour, role in named.items():
            kinds[(rgba[..., :3] == colour).all(axis=-1)] = _NAMED[role]
        return kinds

    with located(os.path.basename(path := settings["image"])), open_bytes(path) as stream:
        if not tags_of(image := next(open_images(read_bounded(stream), path))).has_white:
            raise ParseError("it holds signed or 32-bit numbers, and no grey levels")
        kinds = sort_pixels(image, sort)
    source.applied |= {role for role in named.values() if _NAMED[role] in kinds}
    if not settings["negate"] and _DOUBTFUL in kinds:
        source.note(
            f"grey {_SAVED_UNKNOWN}, which ROS saves for unknown, is free under its free_thresh of "
            f"{settings['free_thresh']:g}; {source.legend.add_walls(str(_SAVED_UNKNOWN))} closes it"
        )
    walls, side = (kinds == _BLOCKED) | (kinds == _NAMED["wall"]), settings["resolution"]
    return draw(source, walls[None], Legend({}), corners=False, spacing=as_spacing(side, side))


def _is_blocked(rgba: NDArray[np.uint8], settings: dict[str, Any]) -> Mask:
    """Both thresholds are inclusive, as in Nav2."""
    grey = rgba[..., :3].mean(axis=-1)
    if settings["mode"] == "raw":  # the value is a percentage, and above that unknown
        return np.asarray(grey.round() >= 100)
    occupancy = (grey if settings["negate"] else 255 - grey) / 255
    unknown = (occupancy > settings["free_thresh"]) & (settings["mode"] == "trinary")
    return np.asarray((occupancy >= settings["occupied_thresh"]) | unknown | (rgba[..., 3] < 255))
