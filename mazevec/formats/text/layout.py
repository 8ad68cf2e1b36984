"""Finding the mazes among lines of text: titles, counts, headers and coordinates.

A line such as `1 0` can be a header or a row. So every layout that the first lines allow is tried,
and the text is refused if two of them fit it differently.
"""

import math
import re
from typing import NamedTuple

from mazevec.formats.endpoints import ask_for_ends
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, name_unknown
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.paragraphs import Parting, find_unknown, part_by_blanks, skip_titles
from mazevec.formats.text.rectangles import Block, Header, shape
from mazevec.model.masks import check_shape

_LONG = 100  # a line this long, and as long as the row above it, is a row


class Layout(NamedTuple):
    """One way to read a text."""

    header_lines: int  # above each maze; 0 where blank lines part them
    begin: int = 0
    tally: tuple[int, int] | None = None  # a lone number on top, and its line
    parting: Parting | None = None  # with no headers, once it is known


def find_blocks(lines: Lines, whole: bool) -> tuple[list[Block | ParseError], Layout]:
    """Return the mazes in order, with a fault for each that is bad, and the layout that fits.

    If the text is not `whole`, the last maze may be cut short, and so is left out.
    """
    if (first := skip_titles(lines, 0)) == len(lines) == lines.next_filled(0):
        raise ParseError("the input is empty")
    readings = [apply_layout(lines, layout, whole) for layout in _list_layouts(lines, first)]
    fits = [found for found in readings if {*map(type, found[0])} == {Block}]
    if any(blocks != fits[0][0] for blocks, _ in fits):
        advice = "say which with --format judge or --format grid"
        raise ParseError(f"this line may be a header or a row of the grid; {advice}", first + 1)
    if fits:
        return fits[0]
    if not readings[0][1].header_lines and lines.options.format not in ("grid", "several"):
        readings.append(apply_layout(lines, Layout(1, first), whole))  # the first header is damaged
    kept = [sum(isinstance(block, Block) for block in blocks) for blocks, _ in readings]
    if not any(kept) and whole and (fault := _explain(lines)):
        raise fault
    return readings[-1 if kept[-1] > kept[0] and readings[-1][1].header_lines else 0]


def _explain(lines: Lines) -> ParseError | None:
    """A table of numbers that no layout fits has a strange or missing number, and no bad header."""
    filled = [at for at in range(len(lines)) if lines.cells[at]]
    legend, widths = lines.alphabet.legend, {len(lines.split.get(at, "")) for at in filled}
    is_even = len(widths) == 1 and all(map(lines.all_symbols, filled))
    if legend.costs and is_even and not lines.spaces_are_cells:
        for at in (at for at in filled if EMPTY in lines.split.get(at, "")):
            return ParseError(name_unknown(EMPTY, lines.split[at].index(EMPTY), legend), at + 1)
    is_table = len({len(lines.cells[at]) for at in filled}) == 1 and len(filled) > 1
    last = filled[1:][-2:] if is_table and lines.numbers(filled[-1]) else []
    return next(filter(None, (find_unknown(lines, at) for at in last)), None)


def _list_layouts(lines: Lines, first: int) -> list[Layout]:
    """Return the layouts worth trying, the likeliest first."""
    second, ndim = lines.next_filled(first + 1), lines.options.ndim or 2
    size = len(lines.numbers(first))
    has_floors = size == 3 > ndim and 0 not in lines.numbers(first) and second < len(lines)
    if has_floors and lines.all_symbols(second) and (fault := find_unknown(lines, first)):
        raise ParseError(
            f"{fault}; or, if this is the header of a volume, give --ndim 3", first + 1
        )
    layouts, format = _list_headed(lines, first, None), lines.options.format
    if size == 1 and second < len(lines):
        tally = lines.numbers(first)[0], first + 1
        layouts += _list_headed(lines, skip_titles(lines, second), tally)
        layouts.append(Layout(0, first + 1, tally))
    if format == "judge" and not layouts:
        raise ParseError(f"expected a header {_name_header(lines)}", min(first, len(lines) - 1) + 1)
    if format == "grid" or not layouts:
        return [Layout(0)]
    if format != "judge" and lines.all_symbols(first):
        alike = second == len(lines) or len(lines.cells[first]) == len(lines.cells[second])
        layouts.insert(0 if alike else len(layouts), Layout(0))
    return layouts


def _list_headed(lines: Lines, at: int, tally: tuple[int, int] | None) -> list[Layout]:
    """Return the layout whose first header begins at a line, if one can."""
    size, ndim = len(lines.numbers(at)), lines.options.ndim or 2
    if size == 1 == len(lines.numbers(lines.next_filled(at + 1))) and ndim == 2:
        return [Layout(2, at, tally)]
    return [Layout(1, at, tally)] if size == ndim else []


def _name_header(lines: Lines) -> str:
    return "`FLOORS ROWS COLS`" if lines.options.ndim == 3 else "`ROWS COLS`"


def apply_layout(
    lines: Lines, layout: Layout, whole: bool
) -> tuple[list[Block | ParseError], Layout]:
    """Return the mazes under one layout, and that layout with what was learned of it."""
    if layout.header_lines:
        blocks = _part_by_headers(lines, layout, whole)
    else:
        blocks, parting = part_by_blanks(lines, layout.begin, layout.parting, whole)
        layout = layout._replace(parting=parting)
    while not whole and blocks and isinstance(blocks[-1], ParseError):
        blocks.pop()
    good = [block for block in blocks if isinstance(block, Block)]
    if layout.tally and whole and layout.tally[0] != len(good) == len(blocks):
        (count, line), rows = layout.tally, sum(len(block.rows) for block in good)
        if len(good) == 1 and good[0].lines[0] - 1 == lines.next_filled(line):  # it counts rows
            fault = ParseError(f"this says {count}, but {rows} rows follow", line)
            return blocks if count == rows else [fault], layout
        miscount = ParseError(f"this says {count} mazes, but {len(good)} follow", line)
        return [*(blocks if layout.header_lines else []), miscount], layout
    return blocks, layout


def _part_by_headers(lines: Lines, layout: Layout, whole: bool) -> list[Block | ParseError]:
    blocks: list[Block | ParseError] = []
    at, ndim = skip_titles(lines, layout.begin), lines.options.ndim or 2
    while at < len(lines):
        is_short = layout.header_lines == 1 or lines.numbers(at) == [0, 0]
        last = at if is_short else lines.next_filled(at + 1)
        sides = lines.numbers(at) + (lines.numbers(last) if last != at else [])
        if sides == [0] * ndim and blocks and lines.next_filled(last + 1) == len(lines):
            break
        if len(sides) != ndim or 0 in sides:
            cause = f"expected the next maze's header {_name_header(lines)}, or the end"
            if len(sides) == ndim:
                cause = f"this reads as a header {_name_header(lines)}, but a grid has no side of 0"
            blocks.append(ParseError(cause, at + 1))
            at = _find_next_header(lines, last + 1 if len(sides) == ndim else at + 1, layout)
            continue
        header = Header(math.prod(sides[:-1]), sides[-1], at, sides[0] if ndim == 3 else None)
        if not whole and not blocks and not lines.all_symbols(at) and last == at:
            check_shape(*sides)  # before the rest of a long text is read
        places, begin = _find_coordinates(lines, last + 1, header) if ndim == 2 else ([], last + 1)
        end = _find_end(lines, begin, header)
        at = skip_titles(lines, end)
        try:
            block = shape(lines, list(range(begin, end)), header)
            blocks.append(_add_ends(block, lines, places, header))
        except ParseError as fault:
            blocks.append(fault)
        if at == len(lines) and lines.next_filled(end) < at:
            blocks.append(ParseError("this line is past the last row", lines.next_filled(end) + 1))
    if not whole:  # a later part begins with the last good maze, and so never with a closing `0 0`
        del blocks[max((k for k, b in enumerate(blocks) if isinstance(b, Block)), default=0) :]
    return blocks


def _find_next_header(lines: Lines, at: int, layout: Layout) -> int:
    """Return the next line that can only be a header, to go on from after a damaged one."""
    size = (lines.options.ndim or 2) if layout.header_lines == 1 else 1
    ahead = range(at, len(lines))
    return next(
        (k for k in ahead if len(lines.numbers(k)) == size and not lines.all_symbols(k)), len(lines)
    )


def _find_coordinates(lines: Lines, begin: int, header: Header) -> tuple[list[int], int]:
    """Return the lines under a header that give the ends, and the line after them."""
    places = [lines.next_filled(begin)]
    if (width := len(lines.numbers(places[0]))) == 2:
        places.append(lines.next_filled(places[0] + 1))
    if width not in (2, 4) or len(lines.numbers(places[-1])) != width:
        return [], begin
    after = lines.next_filled(places[-1] + 1)
    below = lines.cells[after] if after < len(lines) else ""
    alike = len(below) == width and not re.search("[.#█]", below)
    no_other_rows = not below or alike or len(lines.numbers(after)) in (1, 2)
    if width in header[:2] and all(map(lines.all_symbols, places)) and no_other_rows:
        return [], begin  # they are rows of numbers
    return places, places[-1] + 1


def _add_ends(block: Block, lines: Lines, places: list[int], header: Header) -> Block:
    """Give a block the coordinates under its header, counted from 0."""
    if not places or not lines.alphabet.source.seeks_ends:
        return block
    if len(block.rows) != header.rows:
        cause = "under a header that gives the width first, these may be x and y or row and column"
        raise ParseError(f"{cause}; {ask_for_ends()}", places[0] + 1)
    if (base := lines.options.one_based) is None:
        cause = "these coordinates may count from 1 or from 0; give --one-based or --zero-based"
        raise ParseError(cause, places[0] + 1)
    return block._replace(ends=[n - bool(base) for at in places for n in lines.numbers(at)])


def _find_end(lines: Lines, begin: int, header: Header) -> int:
    """Return the next header or title after `begin`. The header's word does not cut the rows."""
    first = lines.next_filled(begin)
    if first == len(lines):
        return begin
    width, digits = len(lines.cells[first]), bool(re.search(r"\d", lines.written[first][:_LONG]))
    filled: list[int] = []
    spaced = 0  # rows of nothing but spaces
    for end in range(begin, len(lines)):
        if not (size := len(lines.cells[end])):
            spaced += lines.spaces_are_cells and bool(lines.spaced(end))
            continue
        if end > first and (size != width or size < _LONG or len(filled) == header.rows):
            is_row, alike = lines.all_symbols(end), digits and size == width
            if not (is_row and alike) and lines.numbers(end):
                return end
            if not is_row:
                if lines.is_prose(end) and {len(filled), len(filled) + spaced} & {*header[:2]}:
                    return end
                is_stray = not alike and len(filled) == header.rows
                if is_stray and re.match(r"\d|\S+ +\d+$", lines.written[end]):  # a damaged header
                    return end
        filled.append(end)
    zeros = [0] * (lines.options.ndim or 2)
    closed = len(filled) - 1 == header.rows and lines.numbers(filled[-1]) == zeros
    return filled[-1] if closed else len(lines)  # a closing `0 0` looks like a row of two cells
