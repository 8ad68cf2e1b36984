"""Applying a function of a colour to every pixel of a picture, without calling it for each."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.formats.pictures.tags import Tags

Bytes: TypeAlias = NDArray[np.uint8]
ColourFunction: TypeAlias = Callable[[Bytes], NDArray[Any]]

_BAND_BYTES = 1 << 19  # mapped at a time, so that they stay in the cache
_LARGE_PIXELS = 1 << 16  # a smaller picture gains nothing from having few colours
_FEW_COLOURS = 6

# For a mode of Pillow's, how to get each pixel as one number: a raw mode, and the number's type.
_NUMBERS: dict[str, tuple[str, type[np.integer]]] = {
    "1": ("L", np.uint8),
    "L": ("L", np.uint8),
    "P": ("P", np.uint8),
    "RGB": ("RGBX", np.int32),
    "RGBA": ("RGBA", np.int32),
}


def map_pixels(image: Any, function: ColourFunction) -> Bytes:
    """Apply a function from RGBA colours to bytes to every pixel.

    For a grey or palette picture, it is applied once to each possible value, to make a table. A
    drawing has so few colours that it is faster still for the core to compare pixels with each.
    """
    if bitmap := image.info.get("tags", Tags()).bitmap:
        return _map_bits(bitmap.bits, image.width, function(bitmap.colours).astype(np.uint8))

    table = _make_table(image, function)
    result = np.empty((image.height, image.width), np.uint8)
    has_few_colours = bool(native.core) and image.mode in _NUMBERS and result.size >= _LARGE_PIXELS
    known: dict[int, int] = {}
    pixel_bytes = 4 if table is None else 1
    height = max(1, _BAND_BYTES // (pixel_bytes * image.width))
    for top in range(0, image.height, height):
        band = image.crop((0, top, image.width, min(top + height, image.height)))
        out = result[top : top + height]
        has_few_colours = has_few_colours and _map_few_colours(band, function, table, known, out)
        if not has_few_colours:
            out[:] = _map_each_pixel(band, function, table)
    return result


def _make_table(image: Any, function: ColourFunction) -> Bytes | None:
    """Return the result for each value that a pixel may have, unless there are too many."""
    if image.mode in ("1", "L", "P"):
        swatch = image.crop((0, 0, 256, 1)).convert("L" if image.mode == "1" else image.mode)
        swatch.frombytes(bytes(range(256)))
        return function(np.asarray(swatch.convert("RGBA"))).reshape(-1).astype(np.uint8)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        levels = np.arange(1 << 16)
        greys = (levels >> 8).astype(np.uint8)[:, None].repeat(4, axis=1)
        greys[:, 3] = np.where(levels == image.info.get("transparency", -1), 0, 255)
        return function(greys).astype(np.uint8)
    return None


def _map_bits(bits: Bytes, width: int, table: Bytes) -> Bytes:
    """The two results are usually 0 and 1, and then unpacking the bits is all there is to do."""
    low, high = sorted(table)
    result = np.unpackbits(bits if table[0] == low else ~bits, axis=1, count=width)
    if (low, high) != (0, 1):
        result *= high - low
        result += low
    return result


def _map_each_pixel(band: Any, function: ColourFunction, table: Bytes | None) -> NDArray[Any]:
    if table is None:
        return function(np.asarray(band.convert("RGBA")))
    if len(table) > 256:
        return table.take(np.asarray(band), mode="clip")
    indices = (band.convert("L") if band.mode == "1" else band).tobytes()
    return np.frombuffer(indices.translate(table.tobytes()), np.uint8).reshape(-1, band.width)


def _map_few_colours(
    band: Any, function: ColourFunction, table: Bytes | None, known: dict[int, int], out: Bytes
) -> bool:
    """Write the results to `out`, or return False if the picture has too many colours.

    `known` has the result for each colour of the earlier bands, and gains the new ones.
    """
    assert native.core is not None
    raw_mode, dtype = _NUMBERS[band.mode]
    pixels = np.frombuffer(band.tobytes("raw", raw_mode), dtype)
    while len(known) <= _FEW_COLOURS:
        colours = np.array(list(known), dtype)
        results = np.array(list(known.values()), np.uint8)
        done = native.core.map_colours(pixels, colours, results, out)
        if done == len(pixels):
            return True
        row, col = divmod(done, band.width)
        pixel = band.crop((col, row, col + 1, row + 1))
        known[int(pixels[done])] = int(_map_each_pixel(pixel, function, table)[0, 0])
    return False
