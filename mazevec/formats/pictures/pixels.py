"""Decoding pictures with Pillow, and working round its few mistakes."""

import contextlib
import importlib
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

from PIL import Image, ImageOps

from mazevec.formats.errors import ParseError
from mazevec.formats.pictures import png
from mazevec.formats.pictures.tags import Tags
from mazevec.formats.signatures import PICTURES
from mazevec.loading import loading
from mazevec.model.masks import check_shape

_MAX_PIXELS_PER_BYTE = 10_000  # more than any of these formats can compress
_LARGE_PIXELS = 1 << 16  # a smaller PNG is decoded as quickly by Pillow alone
_PNG_BIT_DEPTH = 24  # the offset of that field in the file
_BMP_INFO_HEADER = 14  # the offset of that header. It begins with its size; the palette follows it.
_DECODING_ERRORS = (
    OSError,
    SyntaxError,
    ValueError,
    IndexError,
    EOFError,
    struct.error,
    Image.DecompressionBombError,
)


def open_images(data: bytes) -> Iterator[Any]:
    """Yield each page of a file, upright and with its `Tags`."""
    kind = next((kind for kind, magic in PICTURES.items() if re.match(magic, data)), None)
    if kind is None:
        raise ParseError("this is not a PNG, BMP, GIF, JPEG, PGM or TIFF picture")
    if kind == "Tiff":
        with loading:
            from mazevec.formats.pictures.tiff import is_plain, open_pages, read_directories

        directories = read_directories(data)
        if not is_plain(data, directories):
            raise ParseError("this TIFF holds scientific data, not a plain picture")
        yield from open_pages(data, directories)
        return
    # Use the format's class directly. `Image.open` rejects pictures far below our cell limit, and
    # the setting that controls that is global.
    with loading:
        opener = getattr(importlib.import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
        if kind == "Jpeg" or b"eXIf" in data:  # Pillow would import this later, for EXIF tags
            importlib.import_module("PIL.TiffImagePlugin")
    content = png.drop_metadata(data) if kind == "Png" else data
    file = io.BytesIO(content)
    try:
        while True:
            image = opener(file)
            check_shape(image.height, image.width)
            if image.height * image.width > _MAX_PIXELS_PER_BYTE * len(data):
                raise EOFError(f"{len(data)} bytes cannot hold {image.height}x{image.width} pixels")
            if getattr(image, "is_animated", False):
                raise ParseError("the picture has several frames; save the one that is the maze")
            next_page = _find_next_pgm_page(image, data) if kind == "Ppm" else None
            is_large_png = kind == "Png" and image.height * image.width >= _LARGE_PIXELS
            if is_large_png and (bitmap := png.decode_bitmap(image, content)):
                image.info["tags"] = Tags(bitmap=bitmap)
                yield image
            else:
                yield _load(image, data)
            if next_page is None:
                return
            file.seek(next_page)
    except ParseError:  # it is a `ValueError` too
        raise
    except _DECODING_ERRORS as error:
        cause = f"the {kind.upper()} is truncated, damaged or too large: {error}"
        raise ParseError(cause) from None


def _find_next_pgm_page(image: Any, data: bytes) -> int | None:
    """Return the offset of the picture that follows this one in a PBM, PGM or PPM file."""
    decoder, _, offset, arguments = image.tile[0]
    if decoder == "ppm_plain":
        skipped = rb"(?:[\d\s]++|#[^\r\n]*+)*+"  # the pixels, as text, and comments
    else:
        skipped = rb"\s*"
        if image.mode == "1":
            row_bytes = (image.width + 7) // 8
        else:
            is_16_bit = image.mode == "I" or (decoder == "ppm" and arguments[-1] > 255)
            row_bytes = image.width * len(image.getbands()) * (2 if is_16_bit else 1)
        offset += image.height * row_bytes
    found = re.compile(skipped + rb"(?=P[1-6]\s)").match(data, offset)
    return found.end() if found else None


def _find_white_level(image: Any, data: bytes) -> int:
    """Return the value of white in the file. A PNG of fewer than 8 bits counts as having 8."""
    decoder, _, _, arguments = image.tile[0]
    if decoder in ("ppm", "ppm_plain") and image.mode != "1":
        return int(arguments[-1])
    if image.mode.startswith("I") or (image.format == "PNG" and data[_PNG_BIT_DEPTH] == 16):
        return 65535
    return 255


def _load(image: Any, data: bytes) -> Any:
    """Decode an opened picture, turn it upright, and attach its `Tags`."""
    tags = Tags(_find_white_level(image, data))  # this reads `image.tile`, which loading empties
    if image.format == "BMP" and image.mode == "1":
        # Pillow assumes one bit a pixel if the palette is black and white, whatever the real depth.
        # So open it again with black slightly tinted, and then restore the palette.
        palette = _BMP_INFO_HEADER + data[_BMP_INFO_HEADER]
        image = type(image)(io.BytesIO(data[:palette] + b"\1" + data[palette + 1 :]))
        image.putpalette(png.BLACK_AND_WHITE)
    image.info["tags"] = tags
    image.load()
    if image.format == "PNG" and image.mode == "L" and "transparency" in image.info:
        # Pillow scales greys of 2 and 4 bits up to 8, but not the one that is transparent.
        white = 2 ** data[_PNG_BIT_DEPTH] - 1
        if image.info["transparency"] <= white:
            image.info["transparency"] *= 255 // white
    if "exif" in image.info:
        with contextlib.suppress(SyntaxError, ValueError, TypeError, struct.error):  # damaged tags
            ImageOps.exif_transpose(image, in_place=True)
    return image
