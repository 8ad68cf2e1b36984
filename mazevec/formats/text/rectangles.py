"""Making a rectangle of the lines that hold one maze."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, advise_on_blanks
from mazevec.formats.text.cells import check_widths
from mazevec.formats.text.lines import Lines


class Header(NamedTuple):
    rows: int  # of all floors together
    cols: int
    at: int
    floors: int | None = None


class Block(NamedTuple):
    """One maze's text."""

    rows: list[str]
    lines: list[int]  # numbered from 1
    floors: int | None = None
    ends: Sequence[int] = ()  # if coordinates give them


def shape(lines: Lines, span: list[int], header: Header | None) -> Block:
    """Return the rows in `span`, which may hold blank lines too. The header may be width first."""
    if header is None:
        return _spaced_alone(lines, span) if lines.spaces_are_cells else _solid(lines, span, None)
    block = (_spaced_either_way if lines.spaces_are_cells else _solid)(lines, span, header)
    if block is None:
        rows = {at + 1: lines.spaced(at).rstrip() for at in _spaced_rows(lines, span, header)}
        if len(rows) == header.rows:
            widest = max(rows, key=lambda line: len(rows[line]))
            check_widths([rows[widest]], [widest], header.cols)
        raise _wrong_height(header, len(rows))
    if header.floors:
        pairs = enumerate(itertools.pairwise(block.lines), 1)
        gaps = [row for row, (above, line) in pairs if line > above + 1]
        height = header.rows // header.floors
        between_floors = [*range(height, header.rows, height)]
        if len(block.rows) != header.rows or gaps not in ([], between_floors):
            raise ParseError(
                f"the header says {header.floors} floors of {height} rows", header.at + 1
            )
        return block._replace(floors=header.floors)
    return block


def _wrong_height(header: Header, found: int) -> ParseError:
    cause = f"the header says {header.rows} rows of {header.cols} cells, but {found} rows follow"
    return ParseError(cause, header.at + 1)


def _solid(lines: Lines, span: list[int], header: Header | None) -> Block:
    """Where a space is never a cell, every row is written in full."""
    span = [at for at in span if lines.cells[at]]
    rows = [lines.cells[at] for at in span]
    if rows and rows[0][0] == EMPTY:  # empty columns to the left of a sheet
        indent = min(len(row) - len(row.lstrip()) for row in rows)
        rows = [row[indent:] for row in rows]
    width = len(rows[0]) if rows else 0
    if header and (width, len(rows)) != header[:2]:
        if len(rows) != header.rows:
            raise _wrong_height(header, len(rows))
        width = header.cols
    try:
        check_widths(rows, numbered := [at + 1 for at in span], width)
    except ParseError as fault:
        if len({len(lines.split.get(at, "")) for at in span}) > 1 or span[0] not in lines.split:
            raise
        advice = advise_on_blanks(lines.alphabet.legend)  # the short rows end in empty cells
        raise ParseError(f"{fault}; {advice}", fault.line) from None
    return Block(rows, numbered)


def _indent(rows: list[str]) -> int:
    return min((len(row) - len(row.lstrip(" ")) for row in rows if row.strip()), default=0)


def _odd_columns_blank(lines: Lines, span: list[int], rows: list[str]) -> bool:
    """Say whether the spaces could be separators, with a cell at every second place."""
    return lines.split.keys().isdisjoint(span) and not any(row[1::2].strip() for row in rows)


def _pad(rows: list[str], width: int, span: list[int]) -> Block:
    """Put back the trailing spaces that an editor strips, but no more than the text bears out."""
    if len(rows) * width > max(1 << 20, 64 * sum(map(len, rows))):
        raise ParseError(f"the rows are far shorter than the grid's width of {width}", span[0] + 1)
    return Block([row[:width].ljust(width) for row in rows], [at + 1 for at in span])


def _spaced_rows(lines: Lines, span: list[int], header: Header) -> list[int]:
    """A line of spaces is a row if it is as wide as the header says, or as any row is written."""
    written = max((len(lines.spaced(at)) for at in span if lines.cells[at]), default=header.cols)
    return [
        at for at in span if lines.cells[at] or len(lines.spaced(at)) >= min(header.cols, written)
    ]


def _spaced_to_fit(lines: Lines, span: list[int], header: Header) -> Block | None:
    kept = _spaced_rows(lines, span, header)
    if kept and len(kept) < header.rows:  # rows of spaces, stripped to nothing
        kept = list(range(kept[0], kept[-1] + 1))
    if len(kept) != header.rows:
        return None
    rows = [lines.spaced(at).rstrip() for at in kept]
    longest, common = max(map(len, rows), default=0), _indent(rows)
    indent = min(common, _indent([lines.spaced(header.at)]))
    indent = common if longest - common == header.cols else indent
    rows = [row[indent:] for row in rows]
    if longest - indent <= header.cols:
        return _pad(rows, header.cols, kept)
    if longest - indent < 2 * header.cols and _odd_columns_blank(lines, kept, rows):
        return _pad([row[::2] for row in rows], header.cols, kept)
    return None


def _spaced_either_way(lines: Lines, span: list[int], header: Header) -> Block | None:
    """Stripped rows fit many a width, so a header is surely right only if some row fills it."""
    longest = max((len(lines.spaced(at)) for at in span), default=0)
    upright = _spaced_to_fit(lines, span, header)
    if header.rows == header.cols or (upright and longest >= header.cols):
        return upright
    turned = _spaced_to_fit(lines, span, Header(header.cols, header.rows, header.at))
    if not upright:
        return turned if longest >= header.rows else None
    height = sum(at < len(lines) - 1 or bool(lines.written[at]) for at in span)  # blank ones too
    if turned or (height >= header.cols > header.rows >= longest):
        raise ParseError(
            "this header may give the rows or the width first; "
            "put the rows first, and fill each row out with spaces",
            header.at + 1,
        )
    return upright


def _spaced_alone(lines: Lines, span: list[int]) -> Block:
    """With no header, blanks at a side may be ground or padding. Refuse where that could matter."""
    width = max(len(lines.spaced(at).rstrip()) for at in span)
    kept = [at for at in span if lines.cells[at] or len(lines.spaced(at)) >= width]
    rows = [lines.spaced(at) for at in kept]
    advice = "put a header line `ROWS COLS` above the grid"
    double_spaced = kept == list(range(kept[0], kept[-1] + 1, 2))
    if not double_spaced and (gaps := set(range(kept[0], kept[-1])) - set(kept)):
        raise ParseError(f"this blank line may be a row of open cells; {advice}", min(gaps) + 1)

    indent, lengths = _indent(rows), set(map(len, rows))
    trimmed = [row[indent:] for row in _pad(rows, width, kept).rows]
    told = " " in lines.alphabet.legend.declared
    if not told and len(trimmed[0]) > 1 and _odd_columns_blank(lines, kept, trimmed):
        cause = "the spaces may be open cells or separators; give --open ' ' or --open ."
        raise ParseError(f"{cause}, or {advice}", kept[0] + 1)
    if told and len(lengths) == 1:
        return _pad(rows, max(lengths), kept)

    walls = lines.alphabet.list_symbols("wall")
    for side, edge, blank in (("left", 0, indent), ("right", -1, lengths != {width})):
        column = "".join("#" if row[edge] in walls else "." for row in trimmed)
        moves_ends = side == "left" and (lines.options.start or lines.options.goal)
        if blank and (len(re.findall(r"\.+", column)) > 1 or moves_ends):
            cause = f"the blanks to the {side} of the grid may be padding or open cells; {advice}"
            raise ParseError(cause, kept[0] + 1)
    if trimmed[0][0] in walls and trimmed[-1][-1] in walls:  # an outer wall: the rest is padding
        return Block(trimmed, [at + 1 for at in kept])
    return _pad(rows, max(width, min(lengths)), kept)
