"""Turning the lines of one maze into rows of equal width.

That is easy if open cells have a visible symbol. If they are spaces, it is not: editors strip
trailing spaces, a row of open cells may look blank, and indentation looks like open cells.
"""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, empty_cell_advice
from mazevec.formats.text.cells import check_widths, wrong_width_error
from mazevec.formats.text.lines import Lines

# Short rows are padded up to `_PADDED_CELLS` cells in all, or to `_PADDING_FACTOR` times the cells
# that were written if that is more. So a wrong header cannot make us allocate much memory.
_PADDED_CELLS = 1 << 20
_PADDING_FACTOR = 64


class Header(NamedTuple):
    """The size that is stated above a maze. `rows` and `cols` may turn out to be swapped."""

    rows: int  # of all floors together
    cols: int
    at: int  # the index of its line
    floors: int | None = None


class Block(NamedTuple):
    """The text of one maze."""

    rows: list[str]  # with one character for each cell
    lines: list[int]  # the line number of each row, from 1
    floors: int | None = None
    endpoints: Sequence[int] = ()  # the start's and the goal's row and column, if they are stated


def make_block(lines: Lines, span: list[int], header: Header | None) -> Block:
    """Return the maze in the lines `span`, which may include blank ones."""
    if not lines.spaces_are_cells:
        block = _read_full_rows(lines, span, header)
    elif header is None:
        block = _read_spaced_without_header(lines, span)
    else:
        block = _read_spaced_with_header(lines, span, header)
    if header is None or header.floors is None:
        return block

    # In a volume, blank lines must come between all floors, or nowhere.
    height = header.rows // header.floors
    pairs = enumerate(itertools.pairwise(block.lines), 1)
    rows_after_gaps = [row for row, (above, line) in pairs if line > above + 1]
    floor_starts = list(range(height, header.rows, height))
    if len(block.rows) != header.rows or rows_after_gaps not in ([], floor_starts):
        raise ParseError(f"the header says {header.floors} floors of {height} rows", header.at + 1)
    return block._replace(floors=header.floors)


def _wrong_height_error(header: Header, found: int) -> ParseError:
    cause = f"the header says {header.rows} rows of {header.cols} cells, but {found} rows follow"
    return ParseError(cause, header.at + 1)


def _read_full_rows(lines: Lines, span: list[int], header: Header | None) -> Block:
    """Read a grid in which a space is never a cell, so that every row is written in full."""
    span = [at for at in span if lines.cells[at]]
    rows = [lines.cells[at] for at in span]
    if rows and rows[0][0] == EMPTY:  # drop a spreadsheet's empty columns on the left
        indent = min(len(row) - len(row.lstrip()) for row in rows)
        rows = [row[indent:] for row in rows]
    width = len(rows[0]) if rows else 0
    if header is not None:
        is_width_first = (header.rows, header.cols) == (width, len(rows))
        if not is_width_first:
            if len(rows) != header.rows:
                raise _wrong_height_error(header, len(rows))
            width = header.cols

    line_numbers = [at + 1 for at in span]
    try:
        check_widths(rows, line_numbers, width)
    except ParseError as error:
        field_counts = {len(lines.delimited.get(at, "")) for at in span}
        if len(field_counts) > 1 or span[0] not in lines.delimited:
            raise
        # All lines have equally many fields, so the short rows end in empty cells.
        advice = empty_cell_advice(lines.alphabet.legend)
        raise ParseError(f"{error}; {advice}", error.line) from None
    return Block(rows, line_numbers)


def _common_indent(rows: list[str]) -> int:
    return min((len(row) - len(row.lstrip(" ")) for row in rows if row.strip()), default=0)


def _spaces_may_be_separators(lines: Lines, span: list[int], rows: list[str]) -> bool:
    """Return whether every second column is blank, as in `S # G`."""
    return lines.delimited.keys().isdisjoint(span) and not any(row[1::2].strip() for row in rows)


def _pad(rows: list[str], width: int, span: list[int]) -> Block:
    """Restore the trailing spaces that an editor may have stripped."""
    if len(rows) * width > max(_PADDED_CELLS, _PADDING_FACTOR * sum(map(len, rows))):
        raise ParseError(f"the rows are far shorter than the grid's width of {width}", span[0] + 1)
    return Block([row[:width].ljust(width) for row in rows], [at + 1 for at in span])


def _find_spaced_rows(lines: Lines, span: list[int], header: Header) -> list[int]:
    """A line of spaces is a row if it is as wide as the header says, or as the widest other row."""
    widths = [len(lines.with_spaces(at)) for at in span if lines.cells[at]]
    full_width = min(header.cols, max(widths, default=header.cols))
    return [at for at in span if lines.cells[at] or len(lines.with_spaces(at)) >= full_width]


def _fit_to_header(lines: Lines, span: list[int], header: Header) -> Block | None:
    """Return the rows at the header's size, or None if they do not fit it."""
    span = _find_spaced_rows(lines, span, header)
    if span and len(span) < header.rows:  # blank lines between them may be stripped rows of spaces
        span = list(range(span[0], span[-1] + 1))
    if len(span) != header.rows:
        return None
    rows = [lines.with_spaces(at).rstrip() for at in span]
    longest = max(map(len, rows), default=0)

    # The rows' indentation is padding if the rest is exactly as wide as the header says.
    # Otherwise, only as much of it is padding as the header has too.
    indent = _common_indent(rows)
    if longest - indent != header.cols:
        indent = min(indent, _common_indent([lines.with_spaces(header.at)]))
    rows = [row[indent:] for row in rows]
    if longest - indent <= header.cols:
        return _pad(rows, header.cols, span)
    if longest - indent < 2 * header.cols and _spaces_may_be_separators(lines, span, rows):
        return _pad([row[::2] for row in rows], header.cols, span)
    return None


def _read_spaced_with_header(lines: Lines, span: list[int], header: Header) -> Block:
    """Read a grid whose open cells are spaces, under a header that may give the width first.

    Stripped rows fit any larger width, so an order is certain only if some row fills the width.
    """
    longest = max((len(lines.with_spaces(at)) for at in span), default=0)
    rows_first = _fit_to_header(lines, span, header)
    if rows_first and (header.rows == header.cols or longest >= header.cols):
        return rows_first
    width_first = None
    if header.rows != header.cols:
        width_first = _fit_to_header(lines, span, Header(header.cols, header.rows, header.at))

    if rows_first is None:
        if width_first and longest >= header.rows:
            return width_first
        raise _mismatch_error(lines, span, header)

    # Count blank lines as rows too, except for what follows the text's last line feed.
    height = sum(at < len(lines) - 1 or bool(lines.raw[at]) for at in span)
    if width_first or (height >= header.cols > header.rows >= longest):
        raise ParseError(
            "this header may give the rows or the width first; "
            "put the rows first, and fill each row out with spaces",
            header.at + 1,
        )
    return rows_first


def _mismatch_error(lines: Lines, span: list[int], header: Header) -> ParseError:
    """Build the error for rows with spaces that fit their header in neither order."""
    span = _find_spaced_rows(lines, span, header)
    if len(span) == header.rows:
        widths = {at: len(lines.with_spaces(at).rstrip()) for at in span}
        widest = max(span, key=widths.__getitem__)
        if widths[widest] != header.cols:
            return wrong_width_error(widths[widest], header.cols, widest + 1)
    return _wrong_height_error(header, len(span))


def _read_spaced_without_header(lines: Lines, span: list[int]) -> Block:
    """Read a grid whose open cells are spaces, with no header to give its size.

    Blanks beside it may be open cells or padding. That is an error where it could change a path.
    """
    width = max(len(lines.with_spaces(at).rstrip()) for at in span)
    span = [at for at in span if lines.cells[at] or len(lines.with_spaces(at)) >= width]
    rows = [lines.with_spaces(at) for at in span]
    advice = "put a header line `ROWS COLS` above the grid"
    is_double_spaced = span == list(range(span[0], span[-1] + 1, 2))
    blank_lines = set(range(span[0], span[-1])) - set(span)
    if blank_lines and not is_double_spaced:
        cause = f"this blank line may be a row of open cells; {advice}"
        raise ParseError(cause, min(blank_lines) + 1)

    indent = _common_indent(rows)
    lengths = set(map(len, rows))
    trimmed = [row[indent:] for row in _pad(rows, width, span).rows]
    if " " in lines.alphabet.legend.declared:
        if len(lengths) == 1:
            return _pad(rows, len(rows[0]), span)
    elif len(trimmed[0]) > 1 and _spaces_may_be_separators(lines, span, trimmed):
        for at in span:  # an unknown symbol may be the one for open cells
            if error := lines.unknown_symbol_error(at):
                raise error
        cause = "the spaces may be open cells or separators; give --open ' ' or --open ."
        raise ParseError(f"{cause}, or {advice}", span[0] + 1)

    # Open cells beside the grid matter if they would join two openings in its outer column. On the
    # left, they also shift the coordinates that options give. They always move a face or a seam.
    walls = lines.alphabet.symbols_with_role("wall")
    has_coordinates = lines.options.start is not None or lines.options.goal is not None
    uses_edges = lines.options.uses_edges
    side = None
    if indent and (has_coordinates or uses_edges or _count_openings(trimmed, 0, walls) > 1):
        side = "left"
    elif lengths != {width} and (uses_edges or _count_openings(trimmed, -1, walls) > 1):
        side = "right"
    if side:
        cause = f"the blanks to the {side} of the grid may be padding or open cells; {advice}"
        raise ParseError(cause, span[0] + 1)

    has_outer_wall = trimmed[0][0] in walls and trimmed[-1][-1] in walls
    if has_outer_wall:  # what lies outside it is padding
        return Block(trimmed, [at + 1 for at in span])
    return _pad(rows, max(width, min(lengths)), span)


def _count_openings(rows: list[str], col: int, walls: list[str]) -> int:
    """Return the number of separate runs of open cells in one column."""
    column = "".join("#" if row[col] in walls else "." for row in rows)
    return len(re.findall(r"\.+", column))
