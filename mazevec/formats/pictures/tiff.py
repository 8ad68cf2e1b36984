"""Reading a TIFF's tags with Pillow, and decoding the pages of one that is only a picture."""

import io
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image
from PIL import TiffImagePlugin as Tiff

from mazevec.formats.errors import ParseError
from mazevec.formats.pictures.tags import Tags
from mazevec.model.masks import MAX_CELLS, check_shape

_SUBFILE_TYPE, _OVERVIEW, _MASK = 254, 1, 4  # a tag, and two of its bits
_DAMAGE = OSError, SyntaxError, ValueError, TypeError, LookupError, OverflowError, struct.error

# A file may claim this many pixels, or this many for each of its bytes if that is more.
_FREE_PIXELS = 1 << 24
_MAX_PIXELS_PER_BYTE = 10_000

# The descriptions that give pages a meaning or pixels a size.
_SCIENTIFIC = re.compile(
    r"(?s)^ImageJ=.*\b(images=([2-9]|1\d)|unit=)"
    r"|<OME\b"
    r'|^\{"shape":.*("axes"|"truncated")'  # this and the next are tifffile's
    r'|^\{"shape": \[(\d+, ){3}(?![34]\])'
)


class _TruncatedTags(Exception):
    """The file ends inside a page's tags."""


class _StrictFile(io.BytesIO):
    """Raises on a short read. Pillow would skip tags that are cut off, such as the no-data tag."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if len(data) < (size or 0):
            raise _TruncatedTags
        return data


def read_directories(data: bytes) -> list[dict[int, Any]]:
    """Return the tags of each page, overview and mask. Only those that we use have their values."""
    used = {_SUBFILE_TYPE, Tiff.IMAGEDESCRIPTION, Tiff.COMPRESSION, Tiff.PLANAR_CONFIGURATION}
    used |= {Tiff.BITSPERSAMPLE, Tiff.SAMPLEFORMAT, Tiff.SAMPLESPERPIXEL, Tiff.EXTRASAMPLES}
    used |= {Tiff.PHOTOMETRIC_INTERPRETATION, Tiff.STRIPBYTECOUNTS, Tiff.TILEBYTECOUNTS}
    file = _StrictFile(data)
    directories: dict[int, dict[int, Any]] = {}  # by their offsets, which may form a loop
    try:
        # Pillow recognizes a BigTIFF only by its little-endian signature.
        header = b"II+\0" + data[4:16] if b"+" in data[2:4] else data[:8]
        tags = Tiff.ImageFileDirectory_v2(header, prefix=data[:2])
        while tags.next and tags.next not in directories:
            offset = file.seek(tags.next)
            tags.load(file)
            directories[offset] = {tag: tags[tag] if tag in used else None for tag in tags}
    except (_TruncatedTags, *_DAMAGE):
        raise ParseError("the TIFF is truncated or damaged: its tags cannot be read") from None
    if not all(map(_has_valid_types, directories.values())):
        raise ParseError("the TIFF is damaged: a tag has a value of the wrong type")
    if all(_has_flag(tags, _OVERVIEW | _MASK) for tags in directories.values()):
        raise ParseError("the TIFF has no page, or only a reduced one")
    return list(directories.values())


def _has_valid_types(tags: dict[int, Any]) -> bool:
    bits = tags.get(Tiff.BITSPERSAMPLE, (1,))
    return isinstance(tags.get(_SUBFILE_TYPE, 0), int) and isinstance(bits[0], int)


def _has_flag(tags: dict[int, Any], flags: int) -> bool:
    return bool(tags.get(_SUBFILE_TYPE, 0) & flags)


def is_mask(tags: dict[int, Any]) -> bool:
    return _has_flag(tags, _MASK)


def is_plain(data: bytes, directories: list[dict[int, Any]]) -> bool:
    """Return whether a TIFF is only a picture, of a kind that Pillow is known to read rightly."""
    is_big_endian_bigtiff = data.startswith(b"MM\0+")
    return not is_big_endian_bigtiff and all(map(_is_plain_page, directories))


def _is_plain_page(tags: dict[int, Any]) -> bool:
    bits = tags.get(Tiff.BITSPERSAMPLE, (1,))[0]
    bands = tags.get(Tiff.SAMPLESPERPIXEL, 1)
    photometric = tags.get(Tiff.PHOTOMETRIC_INTERPRETATION, 0)
    has_alpha = tags.get(Tiff.EXTRASAMPLES) in ((1,), (2,))
    in_planes = tags.get(Tiff.PLANAR_CONFIGURATION) == 2
    return (
        tags.get(Tiff.SAMPLEFORMAT, (1,))[0] == 1  # unsigned integers
        and (bits in (1, 2, 4, 8) or (bits == 16 and photometric in (1, 2)))
        and (bands == 1 or photometric not in (0, 1) or has_alpha)
        and (not in_planes or (bits == 8 and photometric != 0))
        and tags.get(Tiff.COMPRESSION, 1) in Tiff.COMPRESSION_INFO
        and 0 not in tags.get(Tiff.TILEBYTECOUNTS, tags.get(Tiff.STRIPBYTECOUNTS, ()))
        and not _SCIENTIFIC.search(str(tags.get(Tiff.IMAGEDESCRIPTION, "")))
    )


def check_pixel_count(pixels: int, data: bytes) -> None:
    """Raise if a file claims too many pixels, before any memory is reserved for them."""
    if pixels > MAX_CELLS:
        raise ParseError(f"its pages are over the limit of {MAX_CELLS:,} cells in all")
    if pixels > max(_FREE_PIXELS, _MAX_PIXELS_PER_BYTE * len(data)):
        raise ParseError(f"the TIFF is damaged: {len(data)} bytes cannot hold {pixels:,} pixels")


def open_pages(data: bytes, directories: list[dict[int, Any]]) -> Iterator[Any]:
    """Yield each page of a plain TIFF, with its `Tags`."""
    pixels = 0
    try:
        image: Any = Tiff.TiffImageFile(io.BytesIO(data))
        for number, tags in enumerate(directories):
            if _has_flag(tags, _OVERVIEW | _MASK):
                continue
            image.seek(number)
            check_shape(image.height, image.width)
            pixels += image.height * image.width
            check_pixel_count(pixels, data)
            yield _load(image)
    except ParseError:
        raise
    except _DAMAGE as error:
        raise ParseError(f"the TIFF is truncated, damaged or too large: {error}") from None


def _load(image: Any) -> Any:
    """Return a copy of the page that `image` is positioned at."""
    tags = image.tag_v2
    # Pillow checks its global size limit only when it allocates a page, so allocate it here.
    image.im = Image.new(image.mode, (tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]), None).im
    page = image.copy()
    page.format = "JPEG" if "jpeg" in image.info["compression"] else "TIFF"
    white = 2 ** tags.get(Tiff.BITSPERSAMPLE, (1,))[0] - 1
    samples = None
    if len(page.getbands()) == 1 and white >= 255 and page.format == "TIFF":
        samples = np.asarray(page)
        if tags.get(Tiff.PHOTOMETRIC_INTERPRETATION, 0) == 0:  # Pillow has inverted these
            samples = ~samples
    page.info["tags"] = Tags(255 if page.mode == "P" else white, samples)
    return page
