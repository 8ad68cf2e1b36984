"""Finding the mazes of a text in which each has a header, as programming contests write them.

    2 3         the header: rows and columns
    0 0 1 2     optional coordinates of the start and the goal, on one line or two
    ..#
    ...
    0 0         an optional terminator after the last maze

A maze's rows run up to the next header or title, and only then are they compared with its header.
So a wrong header or a missing row spoils one maze, and not all those after it.
"""

import math
import re

from mazevec.formats.endpoints import endpoint_advice
from mazevec.formats.errors import ParseError
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block, Header, make_block
from mazevec.model.masks import check_shape

_LONG_ROW = 100  # a line with this many cells, and as many as the first row, is surely a row
_DAMAGED_HEADER = re.compile(r"\d|\S+ +\d+$")


def header_syntax(lines: Lines) -> str:
    """Return the form of a header, for error messages."""
    return "`FLOORS ROWS COLS`" if lines.ndim == 3 else "`ROWS COLS`"


def split_by_headers(
    lines: Lines, begin: int, header_lines: int, is_complete: bool
) -> list[Block | ParseError]:
    """Return the mazes from line `begin` on, with an error for each invalid one."""
    blocks: list[Block | ParseError] = []
    at = lines.skip_titles(begin)
    while at < len(lines):
        sides, after_header = _parse_header(lines, at, header_lines)
        is_terminator = sides == [0] * lines.ndim and lines.next_filled(after_header) == len(lines)
        if is_terminator and blocks:
            break
        if len(sides) != lines.ndim:
            cause = f"expected the next maze's header {header_syntax(lines)}, or the end"
            blocks.append(ParseError(cause, at + 1))
            at = _find_next_header(lines, at + 1, header_lines)
            continue
        if 0 in sides:
            cause = f"this reads as a header {header_syntax(lines)}, but a grid has no side of 0"
            blocks.append(ParseError(cause, at + 1))
            at = _find_next_header(lines, after_header, header_lines)
            continue
        if not is_complete and not blocks and header_lines == 1 and not lines.all_symbols(at):
            check_shape(*sides)  # raise now, before the rest of a huge text is read

        floors = sides[0] if lines.ndim == 3 else None
        header = Header(math.prod(sides[:-1]), sides[-1], at, floors)
        block, end = _read_maze(lines, header, after_header)
        blocks.append(block)
        at = lines.skip_titles(end)
        stray = lines.next_filled(end)
        if at == len(lines) and stray < at:  # words with no maze below them are no title
            blocks.append(ParseError("this line is past the last row", stray + 1))

    if is_complete:
        return blocks
    # Leave the last valid maze for the next part. That part then never starts with a terminator.
    valid = [index for index, block in enumerate(blocks) if isinstance(block, Block)]
    return blocks[: max(valid, default=0)]


def _parse_header(lines: Lines, at: int, header_lines: int) -> tuple[list[int], int]:
    """Return the numbers of the header that starts at line `at`, and the line after it."""
    numbers = lines.numbers(at)
    if header_lines == 1 or numbers == [0, 0]:  # the terminator may be on one line in any layout
        return numbers, at + 1
    second = lines.next_filled(at + 1)
    return numbers + lines.numbers(second), second + 1


def _find_next_header(lines: Lines, begin: int, header_lines: int) -> int:
    """Return the next line that can only be a header, to resume at after a damaged one."""
    numbers_per_line = lines.ndim if header_lines == 1 else 1
    for at in range(begin, len(lines)):
        if len(lines.numbers(at)) == numbers_per_line and not lines.all_symbols(at):
            return at
    return len(lines)


def _read_maze(lines: Lines, header: Header, begin: int) -> tuple[Block | ParseError, int]:
    """Return the maze that follows a header from line `begin` on, and the line after it."""
    coordinate_lines = _find_coordinate_lines(lines, begin, header)
    if coordinate_lines:
        begin = coordinate_lines[-1] + 1
    end = _find_end_of_rows(lines, begin, header)
    try:
        block = make_block(lines, list(range(begin, end)), header)
        if coordinate_lines and lines.alphabet.source.lacks_endpoints:
            block = _add_endpoints(block, lines, coordinate_lines, header)
    except ParseError as error:
        return error.with_traceback(None), end  # its frames would keep the whole text in memory
    return block, end


def _find_coordinate_lines(lines: Lines, begin: int, header: Header) -> list[int]:
    """Return the lines under a header that give endpoints: one of four numbers, or two of two."""
    if lines.ndim == 3:
        return []
    first = lines.next_filled(begin)
    second = lines.next_filled(first + 1)
    width = len(lines.numbers(first))
    if width == 4:
        found = [first]
    elif width == 2 and len(lines.numbers(second)) == 2:
        found = [first, second]
    else:
        return []

    # In a grid of 0s and 1s that is two or four cells wide, such lines may be its first rows.
    if width not in (header.rows, header.cols) or not all(map(lines.all_symbols, found)):
        return found
    # They are rows if they are followed by nothing, by a similar row, or by the next header.
    after = lines.next_filled(found[-1] + 1)
    if after == len(lines):
        return []
    is_similar_row = len(lines.cells[after]) == width and not re.search("[.#█]", lines.cells[after])
    is_header = len(lines.numbers(after)) in (1, 2)
    return [] if is_similar_row or is_header else found


def _add_endpoints(
    block: Block, lines: Lines, coordinate_lines: list[int], header: Header
) -> Block:
    """Return the block with the coordinates under its header, counted from 0."""
    line = coordinate_lines[0] + 1
    if len(block.rows) != header.rows:
        cause = "under a header that gives the width first, these may be x and y or row and column"
        raise ParseError(f"{cause}; {endpoint_advice()}", line)
    if lines.options.one_based is None:
        cause = "these coordinates may count from 1 or from 0; give --one-based or --zero-based"
        raise ParseError(cause, line)
    numbers = [number for at in coordinate_lines for number in lines.numbers(at)]
    return block._replace(endpoints=[number - lines.options.index_base for number in numbers])


def _find_end_of_rows(lines: Lines, begin: int, header: Header) -> int:
    """Return the first line after `begin` that is a header or a title, or the number of lines."""
    first = lines.next_filled(begin)
    if first == len(lines):
        return begin
    width = len(lines.cells[first])
    has_digits = bool(re.search(r"\d", lines.raw[first][:_LONG_ROW]))
    rows: list[int] = []
    space_rows = 0  # lines of nothing but spaces, which may or may not be rows
    for at in range(begin, len(lines)):
        size = len(lines.cells[at])
        if not size:
            if lines.spaces_are_cells and lines.with_spaces(at):
                space_rows += 1
            continue
        has_all_rows = len(rows) == header.rows
        is_surely_row = at == first or (size == width and size >= _LONG_ROW and not has_all_rows)
        if not is_surely_row:
            is_valid_row = lines.all_symbols(at)
            is_like_digit_row = has_digits and size == width
            if lines.numbers(at) and not (is_valid_row and is_like_digit_row):
                return at  # the next header
            if not is_valid_row:
                heights = {len(rows), len(rows) + space_rows}
                if heights & {header.rows, header.cols} and lines.is_prose(at):
                    return at  # the next title
                if has_all_rows and not is_like_digit_row and _DAMAGED_HEADER.match(lines.raw[at]):
                    return at
        rows.append(at)

    # The terminator `0 0` looks like a row of a grid that is two cells wide.
    if len(rows) == header.rows + 1 and lines.numbers(rows[-1]) == [0] * lines.ndim:
        return rows[-1]
    return len(lines)
