"""Reading ESRI ASCII rasters: a header of keywords, then every cell's number, row by row."""

import re

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import canonical_number, float_or_nan
from mazevec.formats.rasters import find_nodata, valid_spacing
from mazevec.formats.series import Source
from mazevec.formats.signatures import ESRI_KEYS
from mazevec.formats.stream import HEAD_SIZE, Text
from mazevec.model.masks import check_shape

_HEADER_LINE = re.compile(rf'[\s"]*({ESRI_KEYS})\b[\s",;:=]*(.*?)[\s",;]*', re.IGNORECASE)
_MAX_HEADER_LINE = 200  # characters

# If spaces or semicolons separate the values, a comma is a decimal mark.
_OTHER_SEPARATOR = re.compile(r"[\d.][ \t]+[-\d.]|;")


def read_esri(text: Text, source: Source) -> Drawing:
    header, first_line = _read_header(text)
    rows = _parse_side(header, "nrows")
    cols = _parse_side(header, "ncols")
    check_shape(rows, cols)
    nodata_text = header.get("nodata_value")
    values, line_lengths = _read_values(text, first_line, rows, cols, nodata_text)
    if rows != cols and min(rows, cols) > 1 and line_lengths == {rows}:
        source.note(f"its lines hold {rows} values, but ncols is {cols}; the header is followed")

    cells = values.reshape(1, rows, cols)
    nodata = None if nodata_text is None else float_or_nan(nodata_text)  # R writes NA
    missing = find_nodata(cells, nodata, source.legend)
    cell_size = header.get("cellsize", "")
    height = float_or_nan(header.get("dy", cell_size))
    width = float_or_nan(header.get("dx", cell_size))
    return make_drawing(source, cells, nodata=missing, spacing=valid_spacing(height, width))


def _read_header(text: Text) -> tuple[dict[str, str], int]:
    """Return each keyword's value, and the number of the line that follows the header."""
    lines = text.read(HEAD_SIZE).split("\n")
    header: dict[str, str] = {}
    for at, line in enumerate(lines):
        entry = _HEADER_LINE.fullmatch(line) if len(line) < _MAX_HEADER_LINE else None
        if entry:
            key = entry[1].lower()
            value = entry[2]
            if header.setdefault(key, value) != value:
                raise ParseError(f"the ESRI header gives {key} twice", at + 1)
            if not (canonical_number(value) or (key == "nodata_value" and value.isalpha())):
                raise ParseError(f"the ESRI header's {key} is {value[:20]!r}, not a number", at + 1)
        elif header and line.strip(" \t,;"):  # other text above the header is a title
            text.put_back("\n".join(lines[at:]))
            return header, at + 1
    return header, len(lines)


def _parse_side(header: dict[str, str], key: str) -> int:
    side = canonical_number(header.get(key, ""))
    if side is None or not side.isdigit():
        raise ParseError(f"an ESRI header needs {key}, as a whole number")
    return int(side)


def _read_values(
    text: Text, first_line: int, rows: int, cols: int, nodata: str | None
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
            parts.append(_parse_values(words, nodata, number))
            line_lengths.add(len(words))
            count += len(words)
            if count > rows * cols:
                cause = f"there are more values than nrows {rows} and ncols {cols} say"
                raise ParseError(cause, number)
        first_line += piece.count("\n")
    if count < rows * cols:
        raise ParseError(
            f"nrows {rows} and ncols {cols} make {rows * cols:,} cells, "
            f"but only {count:,} values follow the header"
        )
    return np.concatenate(parts), line_lengths


def _parse_values(words: list[str], nodata: str | None, line: int) -> NDArray[np.float64]:
    if nodata and not canonical_number(nodata):
        words = ["nan" if word == nodata else word for word in words]
    try:
        return np.array(words, np.float64)
    except ValueError:
        word = next((word for word in words if not canonical_number(word)), words[0])
        raise ParseError(f"an ESRI raster holds only numbers, not {word[:20]!r}", line) from None
