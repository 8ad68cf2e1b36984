"""Deciding which lines of a text belong to which maze.

A text has one of these layouts, where a *header* gives a maze's height and width. The first and
third examples hold two mazes each. A text may also begin with a count of its mazes, and have
*titles*, which are lines of prose.

    header on one line      header on two lines      no header
    2 3                     2                        S.#
    S.#                     3                        ..G
    ..G                     S.#
    1 2                     ..G                      SG
    SG

The first lines do not always tell which it is: `1 1` may be a header, or a row of two walls. So
`detect_layout` reads the text under every layout that its first lines allow, and compares the
results. `headers` does that reading for the first two layouts, and `paragraphs` for the third.

If `is_complete` is false, the lines are only a part of a longer text. Their last maze may then be
cut short, so it is left out, to be read with the next part.
"""

from typing import NamedTuple

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, unknown_symbol_message
from mazevec.formats.options import HEADERLESS
from mazevec.formats.text.headers import header_syntax, split_by_headers
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.paragraphs import BlankLines, split_by_blank_lines
from mazevec.formats.text.rectangles import Block


class StatedCount(NamedTuple):
    """A single number at the top of a text. It counts the mazes, or the rows of the only one."""

    value: int
    line: int  # numbered from 1


class Layout(NamedTuple):
    """One way to read a text."""

    header_lines: int  # the lines in each maze's header: 1 or 2, or 0 if there are no headers
    begin: int = 0  # the index of the line at which to start looking for mazes
    stated_count: StatedCount | None = None
    blank_lines: BlankLines | None = None  # with no headers: what they mean, once that is known


class Reading(NamedTuple):
    """The result of reading a text under one layout."""

    blocks: list[Block | ParseError]  # the mazes in order, with an error for each invalid one
    layout: Layout

    @property
    def valid_blocks(self) -> list[Block]:
        return [block for block in self.blocks if isinstance(block, Block)]

    @property
    def fits(self) -> bool:
        """Whether it found at least one maze, and no error."""
        return 0 < len(self.valid_blocks) == len(self.blocks)


def detect_layout(lines: Lines, is_complete: bool) -> Reading:
    """Return the reading that fits the text, or the best one if none does.

    Raises:
        ParseError: If two layouts fit and give different mazes.
    """
    if lines.next_filled(0) == len(lines):
        raise ParseError("the input is empty")
    first = lines.skip_titles(0)
    layouts = _candidate_layouts(lines, first)
    readings = [apply_layout(lines, layout, is_complete) for layout in layouts]

    fitting = [reading for reading in readings if reading.fits]
    if not fitting:
        return _best_imperfect_reading(lines, first, readings, is_complete)
    if any(reading.blocks != fitting[0].blocks for reading in fitting):
        advice = "say which with --format judge or --format grid"
        raise ParseError(f"this line may be a header or a row of the grid; {advice}", first + 1)
    return fitting[0]


def apply_layout(lines: Lines, layout: Layout, is_complete: bool) -> Reading:
    """Read the text under one layout. The result's layout includes what was learned on the way."""
    if layout.header_lines:
        blocks = split_by_headers(lines, layout.begin, layout.header_lines, is_complete)
    else:
        blocks, meaning = split_by_blank_lines(lines, layout.begin, layout.blank_lines, is_complete)
        layout = layout._replace(blank_lines=meaning)
    if is_complete:
        return _check_stated_count(lines, Reading(blocks, layout))
    while blocks and isinstance(blocks[-1], ParseError):  # more text may resolve these errors
        blocks.pop()
    return Reading(blocks, layout)


def _candidate_layouts(lines: Lines, first: int) -> list[Layout]:
    """Return the layouts worth trying, the most likely first. `first` is below any titles."""
    _check_not_volume_header(lines, first)
    second = lines.next_filled(first + 1)
    is_only_line = second == len(lines)
    numbers = lines.numbers(first)

    layouts = _header_layouts(lines, first, None)
    if len(numbers) == 1 and not is_only_line:  # the first line may be a count
        count = StatedCount(numbers[0], first + 1)
        layouts += _header_layouts(lines, lines.skip_titles(second), count)
        layouts.append(Layout(header_lines=0, begin=first + 1, stated_count=count))

    format = lines.options.format
    if format == "judge":  # the user says that there is a header
        if not layouts:
            line = min(first + 1, len(lines))
            raise ParseError(f"expected a header {header_syntax(lines)}", line)
        return layouts
    plain_grid = Layout(header_lines=0)
    if format in ("grid", "table") or not layouts:
        return [plain_grid]
    if not lines.all_symbols(first):
        return layouts
    # The first line may also be a row. That is the more likely if the next line is equally wide.
    if is_only_line or len(lines.cells[first]) == len(lines.cells[second]):
        return [plain_grid, *layouts]
    return [*layouts, plain_grid]


def _header_layouts(lines: Lines, at: int, count: StatedCount | None) -> list[Layout]:
    """Return the layout whose first header starts at line `at`, or nothing if none can."""
    numbers = lines.numbers(at)
    if len(numbers) == lines.ndim:
        return [Layout(header_lines=1, begin=at, stated_count=count)]
    next_numbers = lines.numbers(lines.next_filled(at + 1))
    if lines.ndim == 2 and len(numbers) == 1 and len(next_numbers) == 1:
        return [Layout(header_lines=2, begin=at, stated_count=count)]
    return []


def _check_not_volume_header(lines: Lines, first: int) -> None:
    """Three numbers that are not valid cells, above a valid row, suggest a missing `--ndim 3`."""
    numbers = lines.numbers(first)
    second = lines.next_filled(first + 1)
    if lines.ndim == 3 or len(numbers) != 3 or 0 in numbers or second == len(lines):
        return
    error = lines.unknown_symbol_error(first)
    if error and lines.all_symbols(second):
        advice = "or, if this is the header of a volume, give --ndim 3"
        raise ParseError(f"{error}; {advice}", first + 1)


def _check_stated_count(lines: Lines, reading: Reading) -> Reading:
    """Return the reading, with an error added if the count at the top is wrong."""
    layout = reading.layout
    count = layout.stated_count
    blocks = reading.valid_blocks
    has_errors = len(blocks) < len(reading.blocks)
    if count is None or has_errors or count.value == len(blocks):
        return reading

    # Directly above the only grid, the number may count its rows. `count.line` and `Block.lines`
    # count from 1, so as an index `count.line` is the line after the count.
    if len(blocks) == 1 and blocks[0].lines[0] == lines.next_filled(count.line) + 1:
        rows = len(blocks[0].rows)
        if count.value == rows:
            return reading
        error = ParseError(f"this says {count.value}, but {rows} rows follow", count.line)
        return Reading([error], layout)

    error = ParseError(f"this says {count.value} mazes, but {len(blocks)} follow", count.line)
    if layout.header_lines:  # the headers confirm each maze, so those are kept
        return Reading([*blocks, error], layout)
    return Reading([error], layout)


def _best_imperfect_reading(
    lines: Lines, first: int, readings: list[Reading], is_complete: bool
) -> Reading:
    """No layout fits. Prefer the most likely, unless reading with headers saves more mazes."""
    most_likely = readings[0]
    if not most_likely.layout.header_lines and lines.options.format not in HEADERLESS:
        # Perhaps the text does have headers, and the first one is damaged.
        with_headers = apply_layout(lines, Layout(header_lines=1, begin=first), is_complete)
        readings = [*readings, with_headers]

    if is_complete and not any(reading.valid_blocks for reading in readings):
        _check_table_cells(lines)
    last = readings[-1]
    if last.layout.header_lines and len(last.valid_blocks) > len(most_likely.valid_blocks):
        return last
    return most_likely


def _check_table_cells(lines: Lines) -> None:
    """If the text is a rectangular table of numbers, raise for an empty or unknown cell in it.

    Such a cell explains the failure better than a complaint about a header that was never meant.
    """
    legend = lines.alphabet.legend
    filled = [at for at in range(len(lines)) if lines.cells[at]]

    if legend.costs and not lines.spaces_are_cells:
        rows = {at: lines.delimited.get(at, "") for at in filled}
        is_rectangular = len(set(map(len, rows.values()))) == 1
        if is_rectangular and all(map(lines.all_symbols, filled)):
            for at, row in rows.items():
                if EMPTY in row:
                    message = unknown_symbol_message(EMPTY, row.index(EMPTY), legend)
                    raise ParseError(message, at + 1)

    is_rectangular = len({len(lines.cells[at]) for at in filled}) == 1
    if is_rectangular and (lines.numbers(filled[-1]) or lines.cells[filled[-1]].isdecimal()):
        for at in filled[1:][-2:]:  # the last two lines, but not the first, which may be a header
            if error := lines.unknown_symbol_error(at):
                raise error
