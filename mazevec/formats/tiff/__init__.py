"""Choosing a reader for a TIFF, from its tags and the files beside it.

| kind | reader | library |
| --- | --- | --- |
| a GeoTIFF | `geo` | rasterio |
| a drawing or a grey picture | `pictures` | Pillow |
| any other, such as floats or ImageJ's volumes | `scientific` | tifffile |

rasterio and tifffile come with the `raster` extra, so their readers are imported late.
"""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mazevec.formats.errors import ParseError, located
from mazevec.formats.pictures.pages import read_pages
from mazevec.formats.pictures.tiff import is_mask, is_plain, open_pages, read_directories
from mazevec.formats.series import Series, Source
from mazevec.formats.sidecars import TIFF_SIDECARS, find_sidecar
from mazevec.loading import loading

# GeoTIFF's pixel scale, tie points, transformation and keys, and GDAL's metadata and no-data value.
_GEO_TAGS = {33550, 33922, 34264, 34735, 42112, 42113}
# An `.aux.xml` with none of these elements only caches statistics, as for any picture a GIS opened.
_GEO_ELEMENT = re.compile(rb"<(NoDataValue|GeoTransform|SRS|Scale|Offset)\b", re.IGNORECASE)


def read_tiff(data: bytes, source: Source) -> Iterator[Series]:
    directories = read_directories(data)
    sidecars = _read_sidecars(source.path)
    if _is_geotiff(directories, sidecars) and not _is_declared_picture(directories, source):
        with _needing_extra("a GeoTIFF"):
            from mazevec.formats.tiff.geo import read_geotiff

        return read_geotiff(data, sidecars, source)
    if is_plain(data, directories):
        return read_pages(list(open_pages(data, directories)), source, may_be_volume=True)
    with _needing_extra("a scientific TIFF"):
        from mazevec.formats.tiff.scientific import read_scientific

    return read_scientific(data, source)


def _read_sidecars(path: str) -> dict[str, bytes]:
    """Return the content of each sidecar that exists, by its pattern in `TIFF_SIDECARS`."""
    sidecars = {}
    for pattern in TIFF_SIDECARS:
        if sidecar := find_sidecar(path, pattern):
            with located(sidecar):
                sidecars[pattern] = Path(sidecar).read_bytes()
    return sidecars


def _is_geotiff(directories: list[dict[int, Any]], sidecars: dict[str, bytes]) -> bool:
    if any(is_mask(tags) or _GEO_TAGS & tags.keys() for tags in directories):
        return True
    return any(
        not pattern.endswith(".xml") or _GEO_ELEMENT.search(content)
        for pattern, content in sidecars.items()
    )


def _is_declared_picture(directories: list[dict[int, Any]], source: Source) -> bool:
    """Return whether `--format picture` says that a GeoTIFF of at most 8 bits is a drawing."""
    bits_per_sample = directories[0].get(258, (1,))[0]
    options = source.options
    return options.format == "picture" and not options.as_costs and bits_per_sample <= 8


@contextlib.contextmanager
def _needing_extra(kind: str) -> Iterator[None]:
    try:
        with loading:
            yield
    except ImportError as error:
        raise ParseError(
            f"this is {kind}, which needs the raster extra ({error}); "
            'in a clone of mazevec, run pip install ".[raster]"'
        ) from None
