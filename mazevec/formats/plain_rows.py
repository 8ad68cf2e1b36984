"""The fast path for a text that is one large grid, whose rows are all written alike.

The general reader still applies every rule of the format, but to an *excerpt*: the lines above the
grid and its first few rows, with the height in any header changed to match.

    the text        the excerpt
    Level 7         Level 7
    500 200         3 200
    S..#. ...       S..#. ...
    ..##. ...       ..##. ...
    #.... ...       #.... ...
    (497 more)

If it reads that as one valid grid, the result shows where a row has its cells and what the symbols
mean. The core then checks every row against the first and packs the walls, a piece at a time. If
anything is unusual or wrong, the text is left to the general reader, so no error comes from here.
"""

import codecs
import gzip
import io
import itertools
import math
import re
import string
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import IO, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.formats.classify import Terrain, classify
from mazevec.formats.drawing import Drawing
from mazevec.formats.errors import READ_ERRORS, file_changed_error
from mazevec.formats.legend import Legend
from mazevec.formats.series import Series, Source
from mazevec.formats.stream import check_size, file_stamp, peek, stored_size
from mazevec.model.grid import Grid
from mazevec.model.masks import check_shape, join_bits

Reader: TypeAlias = Callable[[IO[bytes], Source], Iterable[Series]]

MIN_BYTES = 1 << 16  # a shorter text is read as quickly by the general reader

_GZIP_RATIO = 8  # about how much it shrinks a maze
_MIN_COLS = 100  # a narrower row can look like a header or like one number
_MAX_LINE = 1 << 20  # bytes
_MAX_TOP_LINES = 30  # the rows of the excerpt must be among this many lines
_MAX_DIGITS = 10  # in a height
_EXCERPT_ROWS = 3  # at least
_PIECE_BYTES = 1 << 19  # read at a time, so that they stay in the cache

# The values of `Role` in `core/reading/row_packer.h`.
_CORE_ROLES = {"open": 1, "wall": 2, "start": 3, "goal": 3}

# The characters that mean nothing but a cell, wherever they stand. Other punctuation may separate
# cells, open a comment or a bracket, or draw a wall between cells.
_PLAIN_SYMBOLS = frozenset(string.ascii_letters + string.digits + ".#@*+_~%$&!?^<>")
_PADDING = b" \t,;\"'\r\n"
_ZERO_FRACTION = re.compile(rb"\.0+(e\+00)?")  # as in 1.0, and in what `np.savetxt` writes

# A line of numbers, or the height in a Moving AI map. It may begin with a byte-order mark.
_HEADER_LINE = re.compile('(?m)^(?:\ufeff)?(?:height)?(?:[0-9 \t,;x"]++|×)++\r*$'.encode())
_NUMBER = re.compile(rb"\d+")


class _RowFormat(NamedTuple):
    """How every row is written. These are the arguments of the core's `pack_rows`, in order."""

    model: NDArray[np.uint8]  # the first row
    first: int  # the offset of its first cell
    stride: int
    cols: int
    roles: NDArray[np.uint8]  # for each byte, one of `_CORE_ROLES`, or 0 if it may not be a cell


def read_plain_rows(stream: IO[bytes], source: Source, read: Reader) -> Drawing | None:
    """Return what `read`, the general reader, would find in a stream; or rewind it and return None.

    The stream must be at its beginning.
    """
    if not native.core or source.options.as_costs or source.options.ndim == 3:
        return None
    file_size = stored_size(stream)
    is_gzipped = isinstance(stream, gzip.GzipFile)
    if file_size * (_GZIP_RATIO if is_gzipped else 1) < MIN_BYTES:
        return None
    trial = replace(source, notes=[], applied=set())  # a failed attempt must leave no trace
    stamp = file_stamp(stream)
    try:
        drawing = _read_grid(stream, file_size, trial, read)
    except READ_ERRORS:
        drawing = None
    if drawing is None or trial.notes:
        stream.seek(0)
        return None
    if file_stamp(stream) != stamp:
        raise file_changed_error()
    source.applied |= trial.applied
    return drawing


def _read_grid(stream: IO[bytes], file_size: int, source: Source, read: Reader) -> Drawing | None:
    top, rows = _take_first_rows(stream)
    if not rows:
        return None
    for excerpt_top, stated_height in _restate_height(top, len(rows)):
        drawing = _read_excerpt(excerpt_top + b"".join(rows), source, read)
        if drawing is None or drawing.lines is None:
            continue
        row_format = _find_row_format(rows, drawing)
        if row_format is None:
            return None

        # Leave a text that is over the limits to be refused at once, if that is already plain.
        check_size(file_size)
        likely_height = stated_height or (file_size - len(top)) // len(rows[0])
        check_shape(max(likely_height, 1), row_format.cols)

        stream.seek(len(top))
        terrain = _pack_rows(stream, row_format, drawing)
        if terrain is None or stated_height not in (None, terrain.shape[1]):
            return None
        lines = drawing.lines[:, :1] + np.arange(terrain.shape[1])
        return replace(drawing, cells=terrain, lines=lines)
    return None


def _take_first_rows(stream: IO[bytes]) -> tuple[bytes, list[bytes]]:
    """Return the text above the first few long lines of equal length, and those lines, if any.

    Their count is no number that is written above them, so a wrong header cannot fit by chance.
    """
    top = codecs.BOM_UTF8 if peek(stream, 3) == codecs.BOM_UTF8 else b""
    stream.seek(len(top))
    rows: list[bytes] = []
    for _ in range(_MAX_TOP_LINES):
        line = stream.readline(_MAX_LINE)
        if not line.endswith(b"\n"):
            break
        if rows and (len(line) != len(rows[0]) or len(line) <= _MIN_COLS):
            top += b"".join(rows)
            rows = []
        rows.append(line)
        if len(rows) >= _EXCERPT_ROWS and not _may_state(top, len(rows)):
            return top, rows
    return top, []


def _may_state(top: bytes, height: int) -> bool:
    """Return whether some line has this number, and few enough others to be a header."""
    for line in top.splitlines():
        numbers = _NUMBER.findall(line)
        if len(numbers) <= 4 and b"%d" % height in (number.lstrip(b"0") for number in numbers):
            return True
    return False


def _restate_height(top: bytes, height: int) -> list[tuple[bytes, int | None]]:
    """Return `top` with `height` in place of the height that it states, and that stated height.

    A header may give the width first, so there is one result for each of its sides.
    """
    restated: dict[int, bytes] = {}
    for line in _HEADER_LINE.finditer(top):
        numbers = list(itertools.islice(_NUMBER.finditer(top, *line.span()), 5))
        if len(numbers) > 4:  # the labels of a table's columns
            continue
        for number in numbers:
            is_plain = len(number[0]) <= _MAX_DIGITS and not number[0].startswith(b"0")
            if is_plain and int(number[0]) > height:
                changed = b"%b%d%b" % (top[: number.start()], height, top[number.end() :])
                restated.setdefault(int(number[0]), changed)
    if not restated:
        return [(top, None)]
    return [(restated[stated], stated) for stated in itertools.islice(restated, 2)]


def _read_excerpt(excerpt: bytes, source: Source, read: Reader) -> Drawing | None:
    """Return the drawing of a text, if it is one grid whose rows have no blank lines between."""
    try:
        found = list(read(io.BytesIO(excerpt), source))
    except READ_ERRORS:
        return None
    drawing = found[0] if len(found) == 1 else None
    if type(drawing) is not Drawing or drawing.lines is None:
        return None
    first_line = drawing.lines[0, 0]
    last_line = drawing.lines[0, -1]
    return drawing if last_line - first_line + 1 == drawing.lines.size else None


def _find_row_format(rows: list[bytes], drawing: Drawing) -> _RowFormat | None:
    """Return where some rows have the cells that the general reader found in them."""
    cols = drawing.cells.shape[-1]
    if drawing.cells.shape != (1, len(rows), cols) or cols < _MIN_COLS:
        return None
    model = rows[0]
    is_bare = len(model.rstrip(b"\r\n")) == cols  # then even a space is a cell
    first = 0 if is_bare else len(model) - len(model.lstrip(_PADDING))
    stride = 1 if is_bare else max(math.ceil(len(model.strip(_PADDING)) / cols), 1)
    cell_offsets = slice(first, first + cols * stride, stride)
    written = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
    cells = written[:, cell_offsets]
    if not np.array_equal(cells, drawing.cells[0]):
        return None

    roles = drawing.legend.roles
    if drawing.legend.numbers_are_walls:
        roles = dict.fromkeys(string.digits, "wall") | roles
    symbols = roles.keys() & _PLAIN_SYMBOLS
    others = bytearray(model)
    del others[cell_offsets]
    fractions = others.translate(None, _PADDING)
    if fractions:
        fraction = fractions[: len(fractions) // cols]
        if fractions != fraction * cols or not _ZERO_FRACTION.fullmatch(fraction):
            return None
        symbols &= set(string.digits)
    if is_bare and " " in roles and _has_spaces_as_cells(cells, drawing.legend):
        # Another symbol for open cells, or a digit, would turn the spaces into padding.
        symbols = {s for s in symbols if roles[s] != "open" and not s.isdigit()} | {" "}

    table = bytearray(256)
    for symbol in symbols:
        table[ord(symbol)] = _CORE_ROLES[roles[symbol]]
    return _RowFormat(written[0], first, stride, cols, np.frombuffer(table, np.uint8))


def _has_spaces_as_cells(cells: NDArray[np.uint8], legend: Legend) -> bool:
    """Return whether some rows have spaces, which cannot be indentation or padding."""
    is_space = cells == ord(" ")
    if " " in legend.declared or not is_space.any():
        return False
    return not (is_space[:, 0].all() or is_space[:, -1].all())


def _read_pieces(stream: IO[bytes], model: bytes) -> Iterator[NDArray[np.uint8]]:
    """Yield the rest of a stream in pieces, each of which the next overwrites.

    All but the last hold a multiple of eight rows. The last row gets the line end of the model row,
    whatever line ends follow it.
    """
    line_end = model[len(model.rstrip(b"\r\n")) :]
    full_size = 8 * len(model) * max(_PIECE_BYTES // (8 * len(model)), 1)
    buffer = np.empty(full_size + len(line_end), np.uint8)
    piece = buffer[:full_size]
    while (size := cast(io.BufferedIOBase, stream).readinto(piece.data)) == full_size:
        yield piece
    tail = piece[max(size - len(model), 0) : size].tobytes()
    size -= len(tail) - len(tail.rstrip(b"\r\n"))
    if size:
        buffer.data[size : size + len(line_end)] = line_end
        yield buffer[: size + len(line_end)]


def _pack_rows(stream: IO[bytes], row_format: _RowFormat, excerpt: Drawing) -> Terrain | None:
    """Return the terrain of the rest of a stream, or None unless it is all plain rows."""
    assert native.core is not None
    cols = row_format.cols
    rows = 0
    bit_parts = []
    listed_parts = []
    for piece in _read_pieces(stream, row_format.model.tobytes()):
        count, leftover = divmod(len(piece), len(row_format.model))
        if leftover:
            return None
        packed = native.core.pack_rows(piece, *row_format)
        if packed is None:
            return None
        bits, listed = packed
        bit_parts.append(bits.view(np.uint8)[: math.ceil(count * cols / 8)])
        listed[:, 0] += rows * cols
        listed_parts.append(listed)
        rows += count
        check_size(rows * len(row_format.model), rows * cols)

    # Every symbol is among the listed cells, so classifying them applies the rules for symbols.
    flat_indices, codes = np.concatenate(listed_parts).T
    every_mark = bool(excerpt.options.nearest)
    found = classify(codes, excerpt.legend, {}, every_mark=every_mark)
    if _CORE_ROLES["open"] not in row_format.roles[codes]:
        return None  # then any spaces between the cells may be the open ones
    marks = {symbol: flat_indices[indices] for symbol, indices in found.marks.items()}
    walls = Grid(join_bits(bit_parts, rows * cols), (rows, cols), 1)
    return Terrain(walls, None, marks, found.numeric)
