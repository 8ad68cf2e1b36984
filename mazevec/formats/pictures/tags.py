"""What a picture's file says about its pixels, besides their colours."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.rasters import CellSize


class Bitmap(NamedTuple):
    """The pixels of a picture of two colours."""

    bits: NDArray[np.uint8]  # each row, as `np.packbits` packs it
    colours: NDArray[np.uint8]  # the RGBA of 0 and of 1


class Tags(NamedTuple):
    """A decoded picture has these in `info["tags"]`. Only a TIFF sets `samples` and `size`."""

    white: int = 255  # the value of white in the file
    samples: NDArray[Any] | None = None  # the stored values, if a pixel is one of 8 bits or more
    size: CellSize | None = None  # of a pixel
    bitmap: Bitmap | None = None  # if this is set, Pillow decodes the pixels only on demand


def tags_of(image: Any) -> Tags:
    tags: Tags = image.info["tags"]
    return tags
