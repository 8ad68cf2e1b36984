"""Decoding a picture, and sorting its pixels into wall, ground and the two marker colours."""

import importlib
import re
import struct
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.stream import Fault, measure, peek
from mazevec.model.masks import check_shape

GROUND, WALL, GREEN, RED = range(4)

_DECODERS = {
    re.compile(rb"\x89PNG"): "Png",
    re.compile(rb"GIF8[79]a"): "Gif",
    re.compile(rb"BM(?s:.{12})[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0"): "Bmp",
    re.compile(rb"P[1-6]\s+(#.*\s+)*\d+\s"): "Ppm",
}
_DARK = 128  # brightness, of 255, below which a pixel is dark
_STRONG = 64  # the gap between its highest and lowest channel from which a colour is strong
_PIXELS_A_BYTE = 10_000  # more than any of these formats can pack
_BAND_PIXELS = 1 << 20


def find_decoder(head: bytes) -> str | None:
    """Return Pillow's name for the kind of picture that begins with these bytes."""
    return next((name for magic, name in _DECODERS.items() if magic.match(head)), None)


def read_pixels(stream: IO[bytes]) -> tuple[NDArray[np.uint8], dict[Any, Any]]:
    """Return the kind of each pixel, and the picture's metadata."""
    from PIL import Image

    decoder, size = find_decoder(peek(stream, 1024)), measure(stream)
    if decoder is None:
        raise Fault("this is not a PNG, BMP, GIF or PGM picture")
    plugin = importlib.import_module(f"PIL.{decoder}ImagePlugin")
    try:
        # `Image.open` refuses pictures far below our cell limit, by a setting that is global.
        image = getattr(plugin, f"{decoder}ImageFile")(stream)
        check_shape(image.height, image.width)
        if image.height * image.width > _PIXELS_A_BYTE * size:
            raise Fault(f"{size} bytes cannot hold {image.height}x{image.width} pixels: truncated")
        if getattr(image, "is_animated", False):
            raise Fault("the picture has several frames; save the one that is the maze")
        image.load()
        return _sort_image(image), image.info
    except Fault:
        raise
    except (
        OSError,
        SyntaxError,
        ValueError,
        IndexError,
        EOFError,
        struct.error,
        Image.DecompressionBombError,
    ) as error:
        raise Fault(f"the picture is truncated, damaged or too large: {error}") from None


def _sort_image(image: Any) -> NDArray[np.uint8]:
    table = None
    if image.mode in ("1", "L", "P"):  # sort the 256 colours once, in place of every pixel
        swatch = image.crop((0, 0, 256, 1)).convert("L" if image.mode == "1" else image.mode)
        swatch.frombytes(bytes(range(256)))
        table = _sort_colours(np.asarray(swatch.convert("RGBA")))[0].tobytes()
    kinds = np.empty((image.height, image.width), np.uint8)
    height = max(1, _BAND_PIXELS // image.width)
    for top in range(0, image.height, height):
        band = image.crop((0, top, image.width, min(top + height, image.height)))
        if table is not None:
            indices = (band.convert("L") if band.mode == "1" else band).tobytes()
            sorted_band = np.frombuffer(indices.translate(table), np.uint8).reshape(-1, image.width)
        elif image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            grey = np.asarray(band)
            sorted_band = (grey < _DARK << 8) & (grey != image.info.get("transparency", -1))
        else:
            sorted_band = _sort_colours(np.asarray(band.convert("RGBA")))
        kinds[top : top + height] = sorted_band
    return kinds


def _sort_colours(rgba: NDArray[np.uint8]) -> NDArray[np.uint8]:
    red, green, blue, alpha = np.moveaxis(rgba, -1, 0).astype(np.int32, order="C")
    if alpha.min() < 255:
        red, green, blue = (255 - (255 - channel) * alpha // 255 for channel in (red, green, blue))
    chroma = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    strong = chroma >= _STRONG
    kinds: NDArray[np.uint8] = (~strong & (3 * red + 6 * green + blue < 10 * _DARK)).view(np.uint8)
    # Hues within 45° of green and 20° of red, so that orange, yellow and cyan are neither.
    kinds[strong & (4 * (green - np.maximum(red, blue)) >= chroma)] = GREEN
    kinds[strong & (3 * (red - np.maximum(green, blue)) >= 2 * chroma)] = RED
    return kinds
