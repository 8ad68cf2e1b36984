"""A PNG's chunks: dropping those that mislead Pillow, and decoding one bit a pixel quickly."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

from mazevec.formats.pictures.tags import Bitmap
from mazevec.formats.signatures import WHOLE_GRID

BLACK_AND_WHITE = [0, 0, 0, 255, 255, 255]  # as a palette

_SIGNATURE_SIZE = 8


def _split_chunks(png: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield each chunk's type, and the chunk: its length, its type, its data and a checksum."""
    at = _SIGNATURE_SIZE
    while at < len(png):
        chunk_type = png[at + 4 : at + 8]
        end = at + 12 + int.from_bytes(png[at : at + 4])
        yield chunk_type, memoryview(png)[at:end]
        if chunk_type == b"IEND":
            return
        at = end


def drop_metadata(png: bytes) -> bytes:
    """Remove a PNG's colour profile and text chunks, except the one that `generate` writes.

    Pillow rejects long ones, and mistakes a text called `transparency` for the real thing.
    """
    kept = [memoryview(png)[:_SIGNATURE_SIZE]]
    keyword = WHOLE_GRID.encode()
    for chunk_type, chunk in _split_chunks(png):
        is_metadata = chunk_type in (b"tEXt", b"zTXt", b"iTXt", b"iCCP")
        if not is_metadata or chunk[8 : 8 + len(keyword)] == keyword:
            kept.append(chunk)
    return b"".join(kept)


def decode_bitmap(image: Any, png: bytes) -> Bitmap | None:
    """Return the pixels of an opened PNG, if it is intact and has nothing but one bit for each.

    Pillow takes longer to spread the bits over bytes than NumPy does. A PNG filters and compresses
    each row of bits as it would a row of grey bytes, so Pillow is given them as that.
    """
    _, box, _, raw_mode = image.tile[0]
    if raw_mode not in ("1", "P;1") or box != (0, 0, *image.size):
        return None
    palette = BLACK_AND_WHITE if image.mode == "1" else image.palette
    if palette is None or image.info.keys() & {"interlace", "transparency", "exif"}:
        return None
    chunks = list(_split_chunks(png))
    types = [chunk_type for chunk_type, _ in chunks]
    data = [chunk[8:-4] for chunk_type, chunk in chunks if chunk_type == b"IDAT"]
    if types[-1 - len(data) :] != [b"IDAT"] * len(data) + [b"IEND"]:
        return None
    size = ((image.width + 7) // 8, image.height)
    try:
        bits = np.asarray(Image.frombytes("L", size, b"".join(data), "zip", "L"))
    except ValueError:  # decoding it in the usual way gives the error
        return None
    swatch = Image.frombytes("P", (2, 1), bytes([0, 1]))
    swatch.putpalette(palette)
    return Bitmap(bits, np.asarray(swatch.convert("RGBA"))[0])
