"""Reading the TIFFs of NumPy, ImageJ and microscopes with tifffile."""

import contextlib
import io
import math
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

from mazevec.errors import MazeError
from mazevec.formats.errors import ParseError, unsupported_file_error
from mazevec.formats.pictures.levels import Levels
from mazevec.formats.pictures.pages import read_numbers, read_pages
from mazevec.formats.pictures.tags import Tags
from mazevec.formats.pictures.tiff import check_pixel_count
from mazevec.formats.rasters import CellSize, valid_cell_size
from mazevec.formats.series import Series, Source
from mazevec.loading import loading

_WHITE_IS_ZERO, _RGB, _PALETTE = 0, 2, 3  # values of the photometric tag

# The units in which ImageJ and OME state sizes. ImageJ writes µ as an escape.
_METRES = {"nm": 1e-9, "mm": 1e-3, "cm": 1e-2, "m": 1.0}
_METRES |= dict.fromkeys(["µm", "μm", "um", "micron", "microns", r"\u00B5m"], 1e-6)


def read_scientific(data: bytes, source: Source) -> Iterator[Series]:
    # tifffile imports its codecs on first use. It must not open the files that OME's XML names.
    with loading, _raising_damage(), tifffile.TiffFile(io.BytesIO(data), _multifile=False) as file:
        # A generic series groups the pages by shape, which would change their order.
        parts: Any = file.pages if file.series[0].kind == "generic" else file.series
        parts = [part for part in parts if not part.keyframe.is_reduced]
        check_pixel_count(sum(math.prod(part.shape) for part in parts), data)
        pages = [(page, part.keyframe) for part in parts for page in _load(part, source)]
        size = _find_cell_size(file)
        if all(_is_picture(samples, source) for samples, _ in pages):
            images = [_to_image(samples, tags, size) for samples, tags in pages]
            return read_pages(images, source, may_be_volume=True)
    if any(samples.ndim == 3 for samples, _ in pages):
        raise _unsupported_error("mixes colours with numbers", source)
    floors = [Levels(samples, np.zeros(samples.shape, np.bool_)) for samples, _ in pages]
    return read_numbers(floors, size, source.legend, source, may_be_volume=True)


@contextlib.contextmanager
def _raising_damage() -> Iterator[None]:
    """Raise for what tifffile raises, and for what it only logs, such as pages that it left out."""
    problems: list[str] = []

    def collect(message: object, *arguments: object, **options: object) -> None:
        problems.append(str(message))

    # A handler or a filter would get nothing in a program that has turned logging down. So these
    # hide the logger's methods for the time being.
    logger_attributes = vars(tifffile.logger())
    logger_attributes.update(warning=collect, error=collect)
    try:
        yield
    except (MazeError, MemoryError):
        raise
    except Exception as error:  # each codec has an exception class of its own
        problems.append(str(error) or type(error).__name__)
    finally:
        del logger_attributes["warning"], logger_attributes["error"]
    if problems:
        raise ParseError(f"the TIFF is truncated or damaged: {problems[0][:200]}")


def _unsupported_error(cause: str, source: Source) -> ParseError:
    loader = f"tifffile.imread({source.name or 'FILE'!r})"
    return unsupported_file_error(f"this TIFF {cause}", loader)


def _load(part: Any, source: Source) -> list[NDArray[Any]]:
    """Return the pages of one of tifffile's series or pages. A page in colour has a third axis.

    Of tifffile's axes, Y and X are a page's, S counts a pixel's samples, C channels and Z floors.
    """
    sides = zip(part.axes, part.shape, strict=True)
    kept = [(axis, side) for axis, side in sides if side > 1 or axis in "YX"]
    axes = "".join(axis for axis, _ in kept)
    is_colour = part.keyframe.photometric == _RGB and part.dtype in (np.uint8, np.uint16)
    for axis, side in kept:
        if axis == "S" and not (is_colour and side in (3, 4)):
            raise _unsupported_error(f"has {side} bands or channels, but a grid is one", source)
    grid_axes = axes.replace("S", "")
    if len(grid_axes) > 3 or not grid_axes.endswith("YX"):
        raise _unsupported_error("has pages along several axes, such as depth and channels", source)
    if part.dtype.kind not in "biuf":
        raise ParseError(f"this TIFF holds samples of type {part.dtype}")
    if grid_axes[0] in "ZC" and source.options.ndim is None:
        kind = "slices of a volume" if grid_axes[0] == "Z" else "channels"
        raise ParseError(
            f"its metadata says that its pages are {kind}; give --ndim 3 to read them as floors, "
            "or --ndim 2 to read each page as a grid"
        )
    # For ImageJ's stacks, tifffile assumes that the pixels follow one another with no tags between
    # them. That is wrong for a copy that libtiff wrote, so go by the pages if they are all there.
    file = part.parent
    by_pages = file.is_imagej and math.prod(part.shape) == len(file.pages) * part.keyframe.size
    samples = file.asarray(key=slice(None)) if by_pages else part.asarray()
    samples = samples.reshape([side for _, side in kept])
    if "S" in axes:
        samples = np.moveaxis(samples, axes.index("S"), -1)
    return list(samples) if len(grid_axes) == 3 else [samples]


def _is_picture(samples: NDArray[Any], source: Source) -> bool:
    """Return whether a page is read by its colours. If not, its samples are numbers."""
    if samples.ndim == 3:
        return True
    if samples.dtype == np.uint16 and source.legend.declared:
        return False
    return samples.dtype in (np.bool_, np.uint8, np.uint16) and not source.options.as_costs


def _to_image(samples: NDArray[Any], tags: Any, size: CellSize | None) -> Any:
    """Return a page as it would be shown."""
    white = 2**tags.bitspersample - 1
    if tags.photometric == _PALETTE:
        colours = (tags.colormap.T >> 8).astype(np.uint8)
    else:
        colours = (np.arange(white + 1) * 255 // white).astype(np.uint8)
    if tags.photometric == _WHITE_IS_ZERO:
        colours = colours[::-1]
    image = Image.fromarray(colours.take(samples))
    is_named_as_stored = samples.ndim == 2 and white >= 255
    image.info["tags"] = Tags(max(white, 255), samples if is_named_as_stored else None, size)
    return image


def _find_cell_size(file: Any) -> CellSize | None:
    """Return the size of a pixel or a voxel, in the unit of its width."""
    sides: list[tuple[float, str]] = []  # each with its unit
    imagej = file.imagej_metadata or {}
    if file.is_ome:
        pixels = ElementTree.fromstring(file.ome_metadata).find(".//{*}Pixels")
        stated = {} if pixels is None else pixels.attrib
        for key in ("PhysicalSizeZ", "PhysicalSizeY", "PhysicalSizeX"):
            if key in stated:
                sides.append((float(stated[key]), stated.get(f"{key}Unit", "µm")))
    elif "unit" in imagej or "spacing" in imagej:
        unit = imagej.get("unit", "")
        if imagej.get("slices", 1) > 1:  # ImageJ leaves out a spacing of 1
            sides.append((abs(float(imagej.get("spacing", 1))), imagej.get("zunit", unit)))
        for tag, key in (("YResolution", "yunit"), ("XResolution", "unit")):
            pixels_per_length, length = file.pages.first.tags.valueof(tag, (1, 1))
            sides.append((length / pixels_per_length, imagej.get(key, unit)))
    if len(sides) < 2:
        return None
    units = {unit for _, unit in sides}
    if len(units) == 1:
        return valid_cell_size(*(side for side, _ in sides))
    if not units <= _METRES.keys():
        raise ParseError(f"its cell size mixes units that mazevec does not know: {sorted(units)}")
    width_unit = _METRES[sides[-1][1]]
    return valid_cell_size(*(side * (_METRES[unit] / width_unit) for side, unit in sides))
