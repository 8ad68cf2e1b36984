"""Decoding pictures with Pillow, round its few misreadings, and sorting their pixels by colour."""

import contextlib
import importlib
import io
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from mazevec.formats.errors import ParseError
from mazevec.formats.pictures.tags import Tags
from mazevec.formats.signatures import PICTURES, WHOLE_GRID
from mazevec.loading import loading
from mazevec.model.masks import check_shape

_PIXELS_A_BYTE = 10_000  # more than any of these formats can pack
_BAND_PIXELS = 1 << 20


def open_images(data: bytes, name: str) -> Iterator[Any]:
    """Yield the picture, upright and with its `Tags`, or each of those in a PGM or a TIFF."""
    kind = next((kind for kind, magic in PICTURES.items() if re.match(magic, data)), None)
    if kind is None:
        raise ParseError("this is not a PNG, BMP, GIF, JPEG, PGM or TIFF picture")
    if kind == "Tiff":
        with loading:
            from mazevec.formats.pictures.tiff import open_pages

        yield from open_pages(data, name, _PIXELS_A_BYTE * len(data))
        return
    # `Image.open` refuses pictures far below our cell limit, by a setting that is global.
    with loading:
        opener = getattr(importlib.import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
        if kind == "Jpeg" or b"eXIf" in data:  # which Pillow would import later, for the tags
            importlib.import_module("PIL.TiffImagePlugin")
    file = io.BytesIO(_drop_remarks(data) if kind == "Png" else data)
    damage = OSError, SyntaxError, ValueError, IndexError, EOFError, struct.error
    try:
        while True:
            image = opener(file)
            check_shape(image.height, image.width)
            if image.height * image.width > _PIXELS_A_BYTE * len(data):
                raise EOFError(f"{len(data)} bytes cannot hold {image.height}x{image.width} pixels")
            if getattr(image, "is_animated", False):
                raise ParseError("the picture has several frames; save the one that is the maze")
            following = _find_next(image, data) if kind == "Ppm" else None
            yield _load(image, data)
            if following is None:
                return
            file.seek(following)
    except ParseError:
        raise
    except (*damage, Image.DecompressionBombError) as error:
        raise ParseError(
            f"the {kind.upper()} is truncated, damaged or too large: {error}"
        ) from None


def _drop_remarks(png: bytes) -> bytes:
    """Pillow refuses a long text or profile, and takes a text called `transparency` for that."""
    kept, at = [png[:8]], 8
    while at < len(png):
        end = at + 12 + int.from_bytes(png[at : at + 4])
        is_remark = png[at + 4 : at + 8] in (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
        if not is_remark or png.startswith(WHOLE_GRID.encode(), at + 8):
            kept.append(png[at:end])
        at = len(png) if png[at + 4 : at + 8] == b"IEND" else end
    return b"".join(kept)


def _find_next(image: Any, data: bytes) -> int | None:
    """Return where the picture after this one begins, in a file of the PGM family."""
    decoder, _, end, arguments = image.tile[0]
    if decoder != "ppm_plain":
        wide = image.mode == "I" or (decoder == "ppm" and arguments[-1] > 255)
        row = image.width * len(image.getbands()) * (1 + wide)
        end += image.height * ((image.width + 7) // 8 if image.mode == "1" else row)
    between = rb"(?:[\d\s]++|#[^\r\n]*+)*+" if decoder == "ppm_plain" else rb"\s*"
    found = re.compile(between + rb"(?=P[1-6]\s)").match(data, end)
    return found.end() if found else None


def _find_top(image: Any, data: bytes) -> int:
    """Return the level of white. In a PNG of fewer than 8 bits, greys count as they are shown."""
    decoder, _, _, arguments = image.tile[0]
    if decoder in ("ppm", "ppm_plain") and image.mode != "1":
        return int(arguments[-1])
    return (
        65535
        if image.mode.startswith("I") or (image.format, data[24:25]) == ("PNG", b"\x10")
        else 255
    )


def _load(image: Any, data: bytes) -> Any:
    tags = Tags(_find_top(image, data))  # this reads `image.tile`, which loading empties
    if image.format == "BMP" and image.mode == "1":
        # Black and white are taken for one bit a pixel, whatever the depth, unless black is tinted.
        palette = 14 + data[14]
        image = type(image)(io.BytesIO(data[:palette] + b"\1" + data[palette + 1 :]))
        image.putpalette([0, 0, 0, 255, 255, 255])
    image.info["tags"] = tags
    image.load()
    if image.format == "PNG" and image.mode == "L" and "transparency" in image.info:
        # Greys of 2 and 4 bits are scaled up, but the transparent one is not.
        top = 2 ** data[24] - 1
        image.info["transparency"] *= 255 // top if image.info["transparency"] <= top else 1
    if "exif" in image.info:
        with contextlib.suppress(SyntaxError, ValueError, TypeError, struct.error):  # damaged tags
            ImageOps.exif_transpose(image, in_place=True)
    return image


def sort_pixels(image: Any, sort: Callable[[NDArray[np.uint8]], NDArray[Any]]) -> NDArray[np.uint8]:
    """Return what `sort` makes of each pixel's red, green, blue and alpha."""
    table = None
    if image.mode in ("1", "L", "P"):  # sort the 256 colours once, in place of every pixel
        swatch = image.crop((0, 0, 256, 1)).convert("L" if image.mode == "1" else image.mode)
        swatch.frombytes(bytes(range(256)))
        table = sort(np.asarray(swatch.convert("RGBA")))[0].astype(np.uint8)
    elif image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        greys = (np.arange(1 << 16) >> 8).astype(np.uint8)[:, None].repeat(4, axis=1)
        greys[:, 3] = 255 * (np.arange(1 << 16) != image.info.get("transparency", -1))
        table = sort(greys).astype(np.uint8)
    kinds = np.empty((image.height, image.width), np.uint8)
    height = max(1, _BAND_PIXELS // image.width)
    for top in range(0, image.height, height):
        band = image.crop((0, top, image.width, min(top + height, image.height)))
        if table is None:
            kinds[top : top + height] = sort(np.asarray(band.convert("RGBA")))
        elif len(table) > 256:
            kinds[top : top + height] = table.take(np.asarray(band), mode="clip")
        else:
            indices = (band.convert("L") if band.mode == "1" else band).tobytes()
            sorted_band = np.frombuffer(indices.translate(table.tobytes()), np.uint8)
            kinds[top : top + height] = sorted_band.reshape(-1, image.width)
    return kinds
