"""What raster formats have in common: a value that means "no data", a scale and a cell size."""

import math
import re
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import FLAGS, Legend, canonical_number, float_or_nan
from mazevec.formats.options import FILE
from mazevec.formats.series import Source
from mazevec.formats.sidecars import AUXILIARY, PROJECTION, find_sidecar
from mazevec.model.masks import Mask
from mazevec.model.spacing import name_spacing

_SQUARE_TOLERANCE = 1e-4  # sides that differ by less than this fraction count as equal
_METRES_PER_DEGREE = 111_195  # along a great circle of the Earth
_FLOAT32 = np.finfo(np.float32)
_MAX_DEGREES = 0.01  # with no coordinate system, a cell up to this size may be in degrees

# The beginning of a `.prj` file for longitude and latitude, in WKT or in ESRI's older form.
_GEOGRAPHIC = re.compile(rb"\W*(GEOGCS|GEOGCRS|Projection\s+GEOGRAPHIC)", re.IGNORECASE)


class CellSize(NamedTuple):
    """The size that a file states for its cells."""

    sides: tuple[float, ...]  # along the grid's last axes
    latitude: float | None = None  # of the raster's middle; given only if the sides are degrees
    is_sheared: bool = False  # whether its sides meet at other than a right angle


class Band(NamedTuple):
    """What a raster's stored values mean. A cell's cost is `value * scale + offset`."""

    nodata: float | None = None
    scale: float = 1
    offset: float = 0


def valid_cell_size(*sides: float, latitude: float | None = None) -> CellSize | None:
    """Return a cell's size, or None unless all its sides are positive and finite."""
    if all(0 < side < math.inf for side in sides):
        return CellSize(tuple(map(float, sides)), latitude)
    return None


def is_in_degrees(source: Source, x: float, y: float, side: float) -> bool:
    """Judge a raster that names no coordinate system, given one of its corners and a cell's side.

    A `.prj` file beside it decides. Without one, tiny cells at a place on the globe are degrees.
    """
    if projection := find_sidecar(source.path, PROJECTION):
        return bool(_GEOGRAPHIC.match(Path(projection).read_bytes()))
    return side <= _MAX_DEGREES and 0 < abs(x) <= 360 and 0 < abs(y) <= 90


def are_sheared(down: tuple[float, float], across: tuple[float, float]) -> bool:
    """Return whether two sides of a cell, as vectors, meet at other than a right angle."""
    product = down[0] * across[0] + down[1] * across[1]
    return abs(product) > _SQUARE_TOLERANCE * math.hypot(*down) * math.hypot(*across)


def check_cell_size(size: CellSize, source: Source) -> None:
    """Raise if the shape of the cells changes the best path, and `--spacing` does not settle it."""
    spacing = source.options.spacing
    if size.is_sheared and spacing in (None, FILE):
        raise ParseError(
            "its cells are sheared, so a diagonal's length depends on its direction; "
            "resample the raster to rectangles, or give --spacing 1 to count cells"
        )
    if size.latitude is not None and spacing in (None, FILE):
        height = size.sides[0] * _METRES_PER_DEGREE
        width = size.sides[1] * _METRES_PER_DEGREE * abs(math.cos(math.radians(size.latitude)))
        raise ParseError(
            "its cell size appears to be in degrees of longitude and latitude, which are not "
            f"equally long; project the raster, or give --spacing {height:.4g},{width:.4g} for the "
            "size of its middle cell in metres, or --spacing 1 to count cells"
        )
    if spacing is not None or set(size.sides) == {1}:
        return
    sides = name_spacing(size.sides)
    if max(size.sides) > min(size.sides) * (1 + _SQUARE_TOLERANCE):
        raise ParseError(
            f"its cells are {sides}, and unequal sides change the best path; "
            "give --spacing file to use them, or --spacing 1 to count cells"
        )
    source.note(f"it states cells of {sides}, but lengths count cells; --spacing file uses them")


def read_auxiliary(source: Source) -> Band:
    """Return what an `.aux.xml` file beside a raster says about its first band."""
    path = find_sidecar(source.path, AUXILIARY)
    if path is None:
        return Band()
    try:
        root = ElementTree.parse(path)
        stated = {}
        for field, tag in zip(Band._fields, ("NoDataValue", "Scale", "Offset"), strict=True):
            if text := root.findtext(f"PAMRasterBand[@band='1']/{tag}"):
                stated[field] = float(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise ParseError(f"the .aux.xml file beside it is damaged: {error}") from None
    return Band(**stated)


def scale_values(values: NDArray[Any], band: Band, legend: Legend) -> NDArray[np.float64] | None:
    """Return the scaled values, or None if they equal the stored ones.

    Options name stored values, so it is an error if one matches only a scaled value.
    """
    if (band.scale, band.offset) == (1, 0):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        scaled: NDArray[np.float64] = values.astype(np.float64) * band.scale + band.offset
        for symbol in sorted(filter(canonical_number, legend.declared)):
            matches = np.isclose(scaled, float(symbol), rtol=4 * _FLOAT32.eps, atol=0)
            if matches.any() and not (values == float(symbol)).any():
                stored = canonical_number(str(values[matches][0]))
                raise ParseError(
                    f"{symbol} is a scaled value, but options name the stored ones; "
                    f"give {FLAGS[legend.roles[symbol]]} {stored} in its place"
                )
    return scaled


def parse_floats(words: list[str]) -> NDArray[np.float64]:
    """Return some numbers' values. As in `canonical_number`, only a word for it is infinite."""
    values = np.array(words, np.float64)
    for at in np.flatnonzero(np.isinf(values)):
        values[at] = float_or_nan(words[at])
    return values


def find_nodata(values: NDArray[Any], nodata: float | None, legend: Legend) -> Mask:
    """Return the cells that hold the no-data value, unless an option gives it another role.

    As in GDAL, floats are compared in single precision, since writers round the value in different
    ways. A huge value is often printed with fewer digits still, so it may be off by a little more.
    """
    symbol = canonical_number(repr(nodata))
    if nodata is None or (symbol in legend.declared and legend.roles[symbol] != "wall"):
        return np.zeros(values.shape, np.bool_)
    if math.isnan(nodata):
        return np.asarray(np.isnan(values))
    if values.dtype.kind != "f":
        return np.asarray(values == nodata)
    with np.errstate(over="ignore", invalid="ignore"):
        singles = values.astype(np.float32, copy=False)
        if abs(nodata) > 2**32:
            return np.isclose(singles, np.float32(nodata), rtol=4 * _FLOAT32.eps, atol=0)
        return np.asarray(singles == np.float32(nodata))
