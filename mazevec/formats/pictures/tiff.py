"""Decoding a TIFF's pages with Pillow, with the tags that GDAL adds to them.

Pillow reads some kinds of TIFF wrongly, with no error. Those are corrected here, or refused.
"""

import io
import itertools
import math
import re
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL import TiffImagePlugin as Tiff

from mazevec.formats.errors import ParseError, unsupported_file_error
from mazevec.formats.legend import canonical_number
from mazevec.formats.pictures.tags import Tags
from mazevec.formats.rasters import valid_spacing
from mazevec.model.masks import MAX_CELLS, check_shape

_SUBFILE_TYPE, _OVERVIEW, _MASK = 254, 1, 4  # a tag, and two of its bits
_ORIENTATION = 274
_PIXEL_SCALE, _TRANSFORMATION, _GEO_KEYS, _METADATA, _NODATA = 33550, 34264, 34735, 42112, 42113
_GDAL_TAGS = {_PIXEL_SCALE, _TRANSFORMATION, _GEO_KEYS, _NODATA}
_SAMPLE_KINDS = {1: "unsigned integers", 2: "signed integers", 3: "floats"}
_DAMAGE = OSError, SyntaxError, ValueError, TypeError, LookupError, OverflowError, struct.error
_AXIS = re.compile(r'\b(?:channels|slices|frames|Size[CZT])="?(?:[2-9]|1\d)')  # in ImageJ and OME
_FOUR_AXES = re.compile(r'"shape": \[(?:\s*(?:1,\s*)*+\d+,){3}')  # in tifffile
_SEVERAL = re.compile(r'\bimages=(?:[2-9]|1\d)|"truncated": true')  # in ImageJ and tifffile
_SCALED = re.compile(r'role="(?:scale">(?!1(?:\.0*)?<)|offset">(?!0(?:\.0*)?<))')


class _TruncatedTags(Exception):
    """The file ends inside a page's tags."""


class _StrictFile(io.BytesIO):
    """Raises on a short read. Pillow would skip tags that are cut off, such as the no-data tag."""

    strict = True

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if self.strict and len(data) < (size or 0):
            raise _TruncatedTags
        return data


def open_pages(data: bytes, name: str, max_pixels: int) -> Iterator[Any]:
    """Yield each page that is no overview, with its `Tags`."""
    file = _StrictFile(data)
    pixels = 0
    tags = Tiff.ImageFileDirectory_v2()
    if data.startswith(b"MM\0+"):
        raise _unsupported_error("is a big-endian BigTIFF, which Pillow cannot read", tags, name)
    try:
        tags = Tiff.ImageFileDirectory_v2(data[: 16 if data[2] == 43 else 8])
        page_numbers = _find_pages(file, tags, name)
        file.seek(0)
        image: Any = Tiff.TiffImageFile(file)
        for number in page_numbers:
            file.strict = True
            image.seek(number)
            check_shape(image.height, image.width)
            pixels += image.height * image.width
            if pixels > MAX_CELLS:
                raise ParseError(f"its pages are over the limit of {MAX_CELLS:,} cells in all")
            if pixels > max_pixels:
                raise ValueError(f"{len(data)} bytes for {pixels:,} pixels")
            file.strict = False
            yield _load(image)
    except _TruncatedTags:
        raise ParseError("the TIFF is truncated or damaged: its tags are cut off") from None
    except ParseError:
        raise
    except _DAMAGE as error:
        cause = f"is damaged, or of a kind that Pillow cannot read ({error}; {_describe(tags)})"
        raise _unsupported_error(cause, tags, name) from None


def _find_pages(file: _StrictFile, tags: Any, name: str) -> list[int]:
    """Return the numbers of the pages to read. Refuse what Pillow would misread."""
    page_numbers = []
    seen = set()
    for number in itertools.count():
        if not tags.next or tags.next in seen:
            break
        seen.add(file.seek(tags.next))
        tags.load(file)
        if tags.get(_SUBFILE_TYPE, 0) & _MASK:
            raise unsupported_file_error(
                "this TIFF has a mask, which Pillow cannot read", _with_rasterio(name)
            )
        if not tags.get(_SUBFILE_TYPE, 0) & _OVERVIEW:
            if cause := _find_obstacle(tags):
                raise _unsupported_error(cause, tags, name)
            page_numbers.append(number)
            _drop_planes(file, tags)
    if not page_numbers:
        raise ParseError("the TIFF has no page, or only a reduced one")
    if len(seen) == 1 and _SEVERAL.search(str(tags.get(Tiff.IMAGEDESCRIPTION, ""))):
        raise _unsupported_error(
            "holds a stack behind one page, which Pillow cannot read", tags, name
        )
    return page_numbers


def _drop_planes(file: _StrictFile, tags: Any) -> None:
    """Pillow misreads a single band that is called a plane, as in rasterio's usual profile."""
    if tags.get(Tiff.PLANAR_CONFIGURATION) == 2 and tags.get(Tiff.SAMPLESPERPIXEL, 1) == 1:
        with file.getbuffer() as data:
            form = (">" if tags.prefix == Tiff.MM else "<") + ("HHQH" if data[2] == 43 else "HHLH")
            planes, pixels = (struct.pack(form, Tiff.PLANAR_CONFIGURATION, 3, 1, n) for n in (2, 1))
            at = tags.offset + bytes(data[tags.offset : file.tell()]).index(planes)
            data[at : at + len(pixels)] = pixels


def _find_obstacle(tags: Any) -> str | None:
    bits = tags.get(Tiff.BITSPERSAMPLE, (1,))[0]
    bands = tags.get(Tiff.SAMPLESPERPIXEL, 1)
    signed = tags.get(Tiff.SAMPLEFORMAT, (1,))[0] > 1
    extra = tags.get(Tiff.EXTRASAMPLES, ())
    is_compressed = tags.get(Tiff.COMPRESSION, 1) != 1
    description = str(tags.get(Tiff.IMAGEDESCRIPTION, ""))
    is_grey = tags.get(Tiff.PHOTOMETRIC_INTERPRETATION, 0) < 2
    if is_grey and bands > 1 and extra not in ((1,), (2,)):  # which would be alpha
        return f"has {bands} bands, and Pillow reads only one"
    if bits > 32:
        return f"holds {_describe(tags)}, which Pillow cannot read"
    if tags.prefix == Tiff.MM and is_compressed and signed and bits > 8:
        return f"holds compressed big-endian {_describe(tags)}, which Pillow cannot read"
    if bands > 1 and bits > 8 and tags.get(Tiff.PLANAR_CONFIGURATION) == 2:
        return f"holds planes of {_describe(tags)}, which Pillow cannot read"
    if (code := tags.get(Tiff.COMPRESSION, 1)) not in Tiff.COMPRESSION_INFO:
        return f"has compression {code}, which Pillow cannot read"
    if 0 in tags.get(Tiff.TILEBYTECOUNTS, tags.get(Tiff.STRIPBYTECOUNTS, ())):
        return "is sparse, which Pillow cannot read"
    if len(_AXIS.findall(description)) > 1 or (bands == 1 and _FOUR_AXES.search(description)):
        return "has pages along several axes, such as depth, channel and time"
    return None


def _describe(tags: Any) -> str:
    try:
        kind = _SAMPLE_KINDS.get(tags.get(Tiff.SAMPLEFORMAT, (1,))[0], "complex numbers")
        return f"{tags[Tiff.BITSPERSAMPLE][0]}-bit {kind}"
    except _DAMAGE:
        return "samples of no stated size"


def _unsupported_error(cause: str, tags: Any, name: str) -> ParseError:
    plain = f"tifffile.imread({name!r})"
    return unsupported_file_error(
        f"this TIFF {cause}", _with_rasterio(name) if _GDAL_TAGS & {*tags} else plain
    )


def _with_rasterio(name: str) -> str:
    return f"rasterio.open({name!r}).read(1, masked=True)"


def _load(image: Any) -> Any:
    """Return a copy of the page that `image` is positioned at."""
    tags = image.tag_v2
    # Pillow checks its global size limit only when it allocates a page, so allocate it here.
    image.im = Image.new(image.mode, (tags[Tiff.IMAGEWIDTH], tags[Tiff.IMAGELENGTH]), None).im
    is_transposed = tags.get(_ORIENTATION, 1) > 4  # then loading swaps the axes
    page = image.copy()
    page.format = "JPEG" if "jpeg" in image.info["compression"] else "TIFF"
    white = 2 ** tags.get(Tiff.BITSPERSAMPLE, (1,))[0] - 1
    nodata = str(tags.get(_NODATA, "")).strip("\0 ")
    spacing = _find_spacing(tags)
    if spacing and is_transposed:
        spacing = spacing[::-1]
    if nodata and not canonical_number(nodata):
        raise ParseError(f"the TIFF's value for no data is {nodata[:20]!r}, not a number")
    samples = _read_samples(page, tags, white)
    if page.mode == "I;16" and not tags.get(Tiff.PHOTOMETRIC_INTERPRETATION):  # 0 is white
        page.frombytes((~np.asarray(page)).tobytes())
    page.info["tags"] = Tags(
        255 if page.mode == "P" else white,
        samples,
        float(canonical_number(nodata) or "") if nodata else None,
        spacing,
        not _GDAL_TAGS.isdisjoint(tags),
        bool(_SCALED.search(str(tags.get(_METADATA, "")))),
    )
    return page


def _read_samples(page: Any, tags: Any, white: int) -> NDArray[Any] | None:
    """Undo what Pillow does to show a page: it widens, inverts, and drops or adds a sign."""
    if len(page.getbands()) > 1:
        return None
    samples: NDArray[Any] = np.asarray(page.convert("L") if page.mode == "1" else page)
    signed = tags.get(Tiff.SAMPLEFORMAT, (1,))[0] == 2
    if page.mode in ("1", "L"):
        samples = ~samples if tags.get(Tiff.PHOTOMETRIC_INTERPRETATION, 0) == 0 else samples
        return samples.view(np.int8) if signed else samples // (255 // white)
    return samples.view(np.uint32) if page.mode == "I" and not signed else samples


def _find_spacing(tags: Any) -> tuple[float, ...] | None:
    """Both tags give x first. The second is a 4×4 matrix, and may rotate the raster."""
    if len(scale := np.ravel(tags.get(_PIXEL_SCALE, ()))) > 1:
        return valid_spacing(abs(scale[1]), abs(scale[0]))
    if len(matrix := np.ravel(tags.get(_TRANSFORMATION, ()))) == 16:
        return valid_spacing(math.hypot(matrix[1], matrix[5]), math.hypot(matrix[0], matrix[4]))
    return None
