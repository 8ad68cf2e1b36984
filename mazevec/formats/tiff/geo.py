"""Reading a GeoTIFF with rasterio.

GDAL can open URLs and some two hundred formats, a few of which refer to other files. So it is never
given a path. The TIFF and its sidecars are copied into a folder of GDAL's in-memory file system,
and opened there with the GTiff driver alone.
"""

import contextlib
import math
import re
import uuid
import warnings
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np
import numpy.ma  # rasterio would import this later, without the lock of `loading`
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning

from mazevec.errors import MazeError
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import Legend
from mazevec.formats.pictures.levels import Levels, apply_band
from mazevec.formats.pictures.pages import read_numbers
from mazevec.formats.pictures.tiff import check_pixel_count
from mazevec.formats.rasters import Band, CellSize, are_sheared, is_in_degrees, valid_cell_size
from mazevec.formats.series import Series, Source
from mazevec.formats.signatures import PICTURES
from mazevec.loading import loading
from mazevec.model.masks import check_shape

_STEM = "raster"
_NAME = "raster.tif"


def read_geotiff(data: bytes, sidecars: dict[str, bytes], source: Source) -> Iterator[Series]:
    files = {pattern.format(name=_NAME, stem=_STEM): file for pattern, file in sidecars.items()}
    _check_sidecars(files)
    files[_NAME] = data
    try:
        with rasterio.Env(GDAL_PAM_ENABLED=True), contextlib.ExitStack() as stack:
            pages = _open_pages(files, stack)
            check_pixel_count(sum(page.height * page.width for page in pages), data)
            if f"{_NAME}.msk" in files and not _has_mask(pages[0]):
                raise ParseError("the .msk file beside it is damaged, or is not this raster's mask")
            floors = [_read_band(page, source.legend) for page in pages]
            size = _find_cell_size(pages[0], source)
    except (MazeError, MemoryError):
        raise
    except Exception as error:  # GDAL's own errors have no public class
        cause = re.sub(r"/vsimem/[^/]*/", "", str(error.__cause__ or error))
        raise ParseError(f"the TIFF is truncated or damaged: {cause}") from None
    return read_numbers(floors, size, source.legend, source, may_be_volume=True)


def _check_sidecars(files: dict[str, bytes]) -> None:
    """GDAL would ignore damaged XML without an error, and open a mask of any format."""
    mask = files.get(f"{_NAME}.msk")
    if mask is not None and not re.match(PICTURES["Tiff"], mask):
        raise ParseError("the .msk file beside it is not a TIFF")
    try:
        ElementTree.fromstring(files.get(f"{_NAME}.aux.xml", b"<none/>"))
    except ElementTree.ParseError as error:
        raise ParseError(f"the .aux.xml file beside it is damaged: {error}") from None


def _open_pages(files: dict[str, bytes], stack: contextlib.ExitStack) -> list[Any]:
    """Return a dataset for each page that is neither an overview nor a mask."""
    folder = uuid.uuid4().hex
    for name, content in files.items():
        stack.enter_context(rasterio.MemoryFile(content, dirname=folder, filename=name))

    def open_page(path: str) -> Any:
        with loading, warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            page = stack.enter_context(rasterio.open(path, driver="GTiff"))
        # GDAL would open that file, wherever it is and whatever its format, to look for a mask.
        if overviews := page.get_tag_item("OVERVIEW_FILE", "OVERVIEWS"):
            raise ParseError(f"its metadata refers to {overviews!r}, which mazevec does not open")
        check_shape(page.height, page.width)
        return page

    path = f"/vsimem/{folder}/{_NAME}"
    first = open_page(path)
    # A page's name is rebuilt from its number, since an `.aux.xml` can list any names there.
    numbers = [re.match(r"GTIFF_DIR:(\d+):", name, re.IGNORECASE) for name in first.subdatasets]
    return [first, *(open_page(f"GTIFF_DIR:{found[1]}:{path}") for found in numbers[1:] if found)]


def _has_mask(page: Any) -> bool:
    """Return whether a mask or an alpha band marks cells, as opposed to a no-data value."""
    return {MaskFlags.all_valid, MaskFlags.nodata}.isdisjoint(page.mask_flag_enums[0])


def _read_band(page: Any, legend: Legend) -> Levels:
    """Return the values of a page's only band, both as stored and as scaled."""
    has_alpha = page.colorinterp[1:] == (ColorInterp.alpha,)
    if page.count > 1 and not has_alpha:
        raise ParseError(
            f"this GeoTIFF has {page.count} bands, but a grid is one; save the band that you mean "
            "by itself or, if it is a drawing, give --format picture"
        )
    values = page.read(1)
    if values.dtype.kind == "c":
        raise ParseError("this GeoTIFF holds complex numbers")
    missing = np.zeros(values.shape, np.bool_)
    if has_alpha:
        missing |= page.read(2) == 0
    if _has_mask(page):
        missing |= page.read_masks(1) == 0
    band = Band(page.nodata, page.scales[0], page.offsets[0])
    return apply_band(Levels(values, missing), band, legend)


def _find_cell_size(page: Any, source: Source) -> CellSize | None:
    """The transform maps a column and a row to x and y, and may rotate the raster."""
    transform = page.transform
    if transform.is_identity:  # which is what rasterio gives if the file has none
        return None
    height = math.hypot(transform.b, transform.e)
    width = math.hypot(transform.a, transform.d)
    if page.crs:
        in_degrees = page.crs.is_geographic
    else:
        in_degrees = is_in_degrees(source, transform.c, transform.f, height)
    middle = transform.f + (transform.d * page.width + transform.e * page.height) / 2
    size = valid_cell_size(height, width, latitude=middle if in_degrees else None)
    is_sheared = are_sheared((transform.b, transform.e), (transform.a, transform.d))
    return size._replace(is_sheared=is_sheared) if size else None
