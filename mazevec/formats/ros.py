"""Reading the occupancy maps of ROS's map_server: a YAML file that names a picture."""

import os
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.legend import Legend, as_number
from mazevec.formats.pictures.pixels import open_images, sort_pixels
from mazevec.formats.series import Source
from mazevec.formats.stream import Fault, located, open_bytes


def read_settings(text: str, folder: str) -> dict[str, Any]:
    """Return the YAML's keys, checked, with `image` as a path."""
    try:
        given = yaml.load(text, yaml.BaseLoader)  # which builds only strings, lists and mappings
    except (yaml.YAMLError, RecursionError) as error:
        raise Fault(f"the YAML is damaged: {' '.join(str(error).split())[:200]}") from None
    if not isinstance(given, dict) or not isinstance(given.get("image"), str):
        raise Fault("this YAML names no `image`; the only YAML that is read is a ROS map")
    given = {key: value for key, value in given.items() if isinstance(value, str)}
    settings: dict[str, Any] = {"image": os.path.join(folder, given["image"])}
    settings["mode"] = given.get("mode", "trinary").lower()
    if settings["mode"] not in ("trinary", "scale", "raw"):
        raise Fault(f"a ROS map's `mode` is trinary, scale or raw, not {given['mode'][:20]!r}")
    for key in ("negate", "occupied_thresh", "free_thresh"):
        settings[key] = value = float(as_number(given.get(key, "")) or "nan")
        if not (value in (0, 1) if key == "negate" else 0 <= value <= 1):
            raise Fault(f"a ROS map needs `{key}`: 0 {'or' if key == 'negate' else 'to'} 1")
    return settings


def read_ros(text: str, source: Source) -> Drawing:
    """Return the map, with a wall wherever it is occupied or unknown."""
    settings = read_settings(text, source.folder)

    def is_blocked(rgba: NDArray[np.uint8]) -> NDArray[Any]:
        grey = rgba[..., :3].mean(axis=-1)
        if settings["mode"] == "raw":  # the value is a percentage, and above that unknown
            return np.asarray(grey.round() >= 100)
        occupancy = (grey if settings["negate"] else 255 - grey) / 255
        between = (occupancy >= settings["free_thresh"]) & (settings["mode"] == "trinary")
        return np.asarray(
            (occupancy > settings["occupied_thresh"]) | between | (rgba[..., 3] < 255)
        )

    with located(os.path.basename(settings["image"])), open_bytes(settings["image"]) as stream:
        walls = sort_pixels(next(open_images(stream)), is_blocked).view(np.bool_)
    return draw(source, walls[None], Legend({}), corners=False)
