"""Reading the ASCII rasters of ESRI and GRASS: a header, then every cell's number, row by row.

ncols 3                 north: 60
nrows 2                 south: 0
xllcorner 0             east: 90
yllcorner 0             west: 0
cellsize 30             rows: 2
NODATA_value -9999      cols: 3
1 -9999 1               1 * 1
1 1 1                   1 1 1
"""

import re

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import canonical_number, float_or_nan
from mazevec.formats.rasters import (
    CellSize,
    find_nodata,
    is_in_degrees,
    parse_floats,
    read_auxiliary,
    scale_values,
    valid_cell_size,
)
from mazevec.formats.series import Source
from mazevec.formats.stream import HEAD_SIZE, Text
from mazevec.model.masks import check_shape

_ESRI_KEYS = "ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value"
_GRASS_KEYS = "north|south|east|west|rows|cols|null|type|multiplier"
_EDGES = ("north", "south", "east", "west")
_MAX_HEADER_LINE = 200  # characters

# How GRASS writes a latitude or a longitude: degrees, optional minutes and seconds, and a letter.
_ANGLE = re.compile(r"(\d+\.?\d*)(?::(\d+\.?\d*))?(?::(\d+\.?\d*))?([NSEW])", re.IGNORECASE)
# If spaces or semicolons separate the values, a comma is a decimal mark.
_OTHER_SEPARATOR = re.compile(r"[\d.*][ \t]+[-\d.*]|;")


def has_raster_header(head: str) -> bool:
    """Return whether a text begins as a raster. The two sides alone may be any grid's title."""
    top = head[:4096].lower()
    if "cols" not in top and "rows" not in top:
        return False
    esri = _find_keys(top, _ESRI_KEYS)
    return (len(esri) > 2 and not esri.isdisjoint({"ncols", "nrows"})) or _is_grass(top)


def _find_keys(top: str, keys: str) -> set[str]:
    return set(re.findall(rf'(?m)^[ \t"]*({keys})\b', top))


def _is_grass(top: str) -> bool:
    return len(_find_keys(top, _GRASS_KEYS).intersection(_EDGES)) > 2


def read_ascii_grid(text: Text, source: Source) -> Drawing:
    is_grass = _is_grass(text.head()[:4096].lower())
    header, first_line = _read_header(text, _GRASS_KEYS if is_grass else _ESRI_KEYS)
    rows_key, cols_key = ("rows", "cols") if is_grass else ("nrows", "ncols")
    rows = _parse_side(header, rows_key)
    cols = _parse_side(header, cols_key)
    check_shape(rows, cols)
    stated = f"{rows_key} {rows} and {cols_key} {cols}"

    # No data may be a number, or a word such as R's `NA`. Words are read as NaN.
    nodata = {header[key] for key in ("nodata_value", "null") if key in header}
    if is_grass:
        nodata.add("*")
    nodata_words = {word for word in nodata if not canonical_number(word)}
    values, line_lengths = _read_values(text, first_line, rows, cols, nodata_words, stated)
    seems_transposed = rows != cols and min(rows, cols) > 1 and line_lengths == {rows}
    if seems_transposed and source.options.format is None:
        raise ParseError(
            f"its lines hold {rows} values each, but the header says {stated}; "
            "swap those two numbers, or give --format raster to follow the header"
        )

    cells = values.reshape(1, rows, cols)
    band = read_auxiliary(source)
    band = band._replace(scale=band.scale * float_or_nan(header.get("multiplier", "1")))
    missing = find_nodata(cells, band.nodata, source.legend)
    for word in nodata:
        missing |= find_nodata(cells, float_or_nan(word), source.legend)
    scaled = scale_values(cells, band, source.legend)
    find_size = _find_grass_cell_size if is_grass else _find_esri_cell_size
    size = find_size(header, rows, cols, source)
    return make_drawing(source, cells, nodata=missing, scaled=scaled, size=size)


def _read_header(text: Text, keys: str) -> tuple[dict[str, str], int]:
    """Return each keyword's value, and the number of the line that follows the header."""
    pattern = re.compile(rf'[\s"]*({keys})\b[\s",;:=]*(.*?)[\s",;]*', re.IGNORECASE)
    lines = text.read(HEAD_SIZE).split("\n")
    header: dict[str, str] = {}
    for at, line in enumerate(lines):
        entry = pattern.fullmatch(line) if len(line) < _MAX_HEADER_LINE else None
        if entry:
            key = entry[1].lower()
            value = entry[2]
            if header.setdefault(key, value) != value:
                raise ParseError(f"the header gives {key} twice", at + 1)
            is_word = key in ("nodata_value", "null", "type") and re.fullmatch(r"\S+", value)
            is_angle = key in _EDGES and _ANGLE.fullmatch(value)
            if not (canonical_number(value) or is_word or is_angle):
                raise ParseError(f"the header's {key} is {value[:20]!r}, not a number", at + 1)
        elif header and line.strip(" \t,;"):  # other text above the header is a title
            text.put_back("\n".join(lines[at:]))
            return header, at + 1
    return header, len(lines)


def _parse_side(header: dict[str, str], key: str) -> int:
    side = canonical_number(header.get(key, ""))
    if side is None or not side.isdigit():
        raise ParseError(f"a raster's header needs {key}, as a whole number")
    return int(side)


def _find_esri_cell_size(
    header: dict[str, str], rows: int, cols: int, source: Source
) -> CellSize | None:
    side = header.get("cellsize", "")
    height = float_or_nan(header.get("dy", side))
    width = float_or_nan(header.get("dx", side))
    south = float_or_nan(header.get("yllcorner", header.get("yllcenter", "0")))
    west = float_or_nan(header.get("xllcorner", header.get("xllcenter", "0")))
    latitude = south + rows * height / 2 if is_in_degrees(source, west, south, height) else None
    return valid_cell_size(height, width, latitude=latitude)


def _find_grass_cell_size(
    header: dict[str, str], rows: int, cols: int, source: Source
) -> CellSize | None:
    edges = [header.get(edge, "") for edge in _EDGES]
    north, south, east, west = map(_parse_coordinate, edges)
    height = (north - south) / rows
    latitude = None
    if any(map(_ANGLE.fullmatch, edges)) or is_in_degrees(source, west, south, height):
        latitude = (north + south) / 2
        if east <= west:  # the raster crosses the 180th meridian
            east += 360
    return valid_cell_size(height, (east - west) / cols, latitude=latitude)


def _parse_coordinate(word: str) -> float:
    angle = _ANGLE.fullmatch(word)
    if angle is None:
        return float_or_nan(word)
    degrees, minutes, seconds = (float(part or 0) for part in angle.groups()[:3])
    sign = -1 if angle[4].upper() in "SW" else 1
    return sign * (degrees + minutes / 60 + seconds / 3600)


def _read_values(
    text: Text, first_line: int, rows: int, cols: int, nodata_words: set[str], stated: str
) -> tuple[NDArray[np.float64], set[int]]:
    """Return the values, and the numbers of values seen on a line. Lines may break anywhere."""
    comma_is_decimal = cols == 1 or _OTHER_SEPARATOR.search(text.head())
    parts = [np.empty(0)]
    line_lengths: set[int] = set()
    count = 0
    while not text.ended:
        piece = text.read(16 * HEAD_SIZE).replace(",", "." if comma_is_decimal else " ")
        piece = piece.replace(";", " ").replace('"', "")
        for number, line in enumerate(piece.split("\n"), first_line):
            words = line.split()
            if not words:
                continue
            parts.append(_parse_values(words, nodata_words, number))
            line_lengths.add(len(words))
            count += len(words)
            if count > rows * cols:
                raise ParseError(f"there are more values than {stated} say", number)
        first_line += piece.count("\n")
    if count < rows * cols:
        raise ParseError(
            f"{stated} make {rows * cols:,} cells, but only {count:,} values follow the header"
        )
    return np.concatenate(parts), line_lengths


def _parse_values(words: list[str], nodata_words: set[str], line: int) -> NDArray[np.float64]:
    if nodata_words:
        words = ["nan" if word in nodata_words else word for word in words]
    try:
        return parse_floats(words)
    except ValueError:
        word = next((word for word in words if not canonical_number(word)), words[0])
        raise ParseError(f"a raster holds only numbers, not {word[:20]!r}", line) from None
