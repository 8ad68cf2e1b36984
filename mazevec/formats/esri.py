"""Reading ESRI ASCII rasters: a header of keywords, then every cell's number, row by row."""

import re

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import as_number
from mazevec.formats.rasters import as_spacing, find_nodata
from mazevec.formats.series import Source
from mazevec.formats.signatures import ESRI_KEYS
from mazevec.formats.stream import GLANCE, Text
from mazevec.model.masks import check_shape

_ENTRY = re.compile(rf'[\s"]*({ESRI_KEYS})\b[\s",;:=]*(.*?)[\s",;]*', re.IGNORECASE)
_SPACED = re.compile(r"[\d.][ \t]+[-\d.]|;")  # then a comma is no separator, but a decimal mark


def read_esri(text: Text, source: Source) -> Drawing:
    header, line = _read_header(text)
    rows, cols = (_find_side(header, key) for key in ("nrows", "ncols"))
    check_shape(rows, cols)
    word = header.get("nodata_value")
    nodata = None if word is None else float(as_number(word) or "nan")  # R writes NA
    values, widths = _read_values(text, line, rows, cols, word)
    if rows != cols and min(rows, cols) > 1 and widths == {rows}:
        source.note(f"its lines hold {rows} values, but ncols is {cols}; the header is followed")
    sizes = (header.get(key, header.get("cellsize", "")) for key in ("dy", "dx"))
    spacing = as_spacing(*(float(as_number(size) or "nan") for size in sizes))
    missing = find_nodata(cells := values.reshape(1, rows, cols), nodata, source.legend)
    return draw(source, cells, nodata=missing, spacing=spacing)


def _read_header(text: Text) -> tuple[dict[str, str], int]:
    """Return each keyword's value, and the number of the line that follows the header."""
    lines, header = text.read(GLANCE).split("\n"), dict[str, str]()
    for at, line in enumerate(lines):
        if entry := len(line) < 200 and _ENTRY.fullmatch(line):
            key, value = entry[1].lower(), entry[2]
            if header.setdefault(key, value) != value:
                raise ParseError(f"the ESRI header gives {key} twice", at + 1)
            if not (as_number(value) or (key == "nodata_value" and value.isalpha())):
                raise ParseError(f"the ESRI header's {key} is {value[:20]!r}, not a number", at + 1)
        elif header and line.strip(" \t,;"):  # above the header, it is a title
            text.put_back("\n".join(lines[at:]))
            return header, at + 1
    return header, len(lines)


def _find_side(header: dict[str, str], key: str) -> int:
    if not (side := as_number(header.get(key, "")) or "").isdigit():
        raise ParseError(f"an ESRI header needs {key}, as a whole number")
    return int(side)


def _read_values(
    text: Text, first: int, rows: int, cols: int, nodata: str | None
) -> tuple[NDArray[np.float64], set[int]]:
    """Return the values and how many each line has. The format lets lines break anywhere."""
    comma = "." if cols == 1 or _SPACED.search(text.glance()) else " "
    parts, widths, count = [np.empty(0)], set[int](), 0
    while not text.ended:
        piece = text.read(16 * GLANCE).replace(",", comma).replace(";", " ").replace('"', "")
        for at, line in enumerate(piece.split("\n"), first):
            if words := line.split():
                parts.append(_convert(words, nodata, at))
                widths.add(len(words))
                if (count := count + len(words)) > rows * cols:
                    raise ParseError(
                        f"there are more values than nrows {rows} and ncols {cols} say", at
                    )
        first += piece.count("\n")
    if count < rows * cols:
        raise ParseError(
            f"nrows {rows} and ncols {cols} make {rows * cols:,} cells, "
            f"but only {count:,} values follow the header"
        )
    return np.concatenate(parts), widths


def _convert(words: list[str], nodata: str | None, line: int) -> NDArray[np.float64]:
    if nodata and not as_number(nodata):
        words = ["nan" if word == nodata else word for word in words]
    try:
        return np.array(words, np.float64)
    except ValueError:
        word = next((word for word in words if not as_number(word)), words[0])
        raise ParseError(f"an ESRI raster holds only numbers, not {word[:20]!r}", line) from None
