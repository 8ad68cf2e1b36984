"""What a picture's file says of its pixels, beyond their colours."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Tags(NamedTuple):
    """A decoded picture has these in `info["tags"]`. Only a TIFF has more than the first."""

    top: int = 255  # the level of white in the file
    samples: NDArray[Any] | None = None  # as they are stored, if a pixel is one number
    nodata: float | None = None
    spacing: tuple[float, ...] | None = None
    from_gis: bool = False  # whether it has any of GDAL's tags
    scaled: bool = False  # whether the samples are meant to be scaled or offset

    @property
    def has_white(self) -> bool:
        """Signed and 32-bit samples have no level of white, and so make no picture."""
        return self.samples is None or (self.samples.dtype.kind == "u" and self.top < 1 << 16)

    def find_spacing(self, pixels: int) -> tuple[float, ...] | None:
        """Return the stated size of a cell whose side has so many pixels."""
        return self.spacing and tuple(pixels * side for side in self.spacing)


def tags_of(image: Any) -> Tags:
    tags: Tags = image.info["tags"]
    return tags
