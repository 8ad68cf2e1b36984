"""What a picture's file says about its pixels, besides their colours."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from mazevec.formats.rasters import CellSize


class Tags(NamedTuple):
    """A decoded picture has these in `info["tags"]`. Only a TIFF sets more than `white`."""

    white: int = 255  # the value of white in the file
    samples: NDArray[Any] | None = None  # the stored values, if a pixel is one of 8 bits or more
    size: CellSize | None = None  # of a pixel


def tags_of(image: Any) -> Tags:
    tags: Tags = image.info["tags"]
    return tags
