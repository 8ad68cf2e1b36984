"""What a picture's file says about its pixels, besides their colours."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class Tags(NamedTuple):
    """A decoded picture has these in `info["tags"]`. Only a TIFF sets more than `white`."""

    white: int = 255  # the value of white in the file
    samples: NDArray[Any] | None = None  # the values as they are stored, if a pixel is one number
    nodata: float | None = None
    spacing: tuple[float, ...] | None = None  # the size of a pixel
    from_gis: bool = False  # whether it has any of GDAL's tags
    scaled: bool = False  # whether the file states a scale or an offset for the samples

    @property
    def has_white(self) -> bool:
        """False for signed, floating-point and 32-bit samples, which are not grey levels."""
        return self.samples is None or (self.samples.dtype.kind == "u" and self.white < 1 << 16)

    def find_spacing(self, cell_size: int) -> tuple[float, ...] | None:
        """Return the stated size of a cell whose side is `cell_size` pixels."""
        if self.spacing is None:
            return None
        return tuple(cell_size * side for side in self.spacing)


def tags_of(image: Any) -> Tags:
    tags: Tags = image.info["tags"]
    return tags
