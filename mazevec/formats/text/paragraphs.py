"""Finding the mazes of a text with no headers, where blank lines and titles separate them."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import empty_cell_advice
from mazevec.formats.text.cells import ambiguous_blank_line_error
from mazevec.formats.text.labels import NO_LABELS_ADVICE
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block, make_block


class Paragraph(NamedTuple):
    """A run of lines with no blank one among them, and the titles above it, as line indices."""

    titles: list[int]
    rows: list[int]  # empty if the text ends after the titles


class BlankLines(NamedTuple):
    """What the blank lines of a text mean.

    Attributes:
        max_gap: Paragraphs whose nearest rows are at most this many lines apart are one maze.
        shape: If only blank lines show where a maze ends, the rows and columns of the first one.
            A paragraph of that width but another height is then ambiguous.
        is_certain: False if more text could still show that all paragraphs are one maze.
    """

    max_gap: int = 0
    shape: tuple[int, int] | None = None
    is_certain: bool = True


def split_by_blank_lines(
    lines: Lines, begin: int, known: BlankLines | None, is_complete: bool
) -> tuple[list[Block | ParseError], BlankLines]:
    """Return the mazes from line `begin` on, and what the blank lines mean.

    `known` is that meaning, if an earlier part of the same text has decided it.
    """
    paragraphs = list(_find_paragraphs(lines, begin))
    if not is_complete:  # the last paragraph may be cut short
        paragraphs = paragraphs[:-1]
    stray = None  # a title with no maze below it
    if paragraphs and not paragraphs[-1].rows:
        stray = paragraphs.pop().titles[0]

    if lines.ndim == 3 and paragraphs:
        meaning = BlankLines()
        volumes = [paragraphs]
        if is_complete and lines.options.format == "several":
            volumes = _split_at_wider_gaps(paragraphs)
        blocks = [_stack_floors([_to_block(lines, floor) for floor in each]) for each in volumes]
    else:
        meaning = known or _interpret_blank_lines(lines, paragraphs)
        mazes = _merge_paragraphs(paragraphs, meaning.max_gap)
        blocks = [_to_block(lines, maze) for maze in mazes]
        if meaning.shape:
            height, width = meaning.shape
            for index, (_, rows) in enumerate(mazes):
                if len(lines.cells[rows[0]]) == width and len(rows) != height:
                    if known is None:  # all blank lines are in doubt, so report the first
                        return [_blank_line_error(lines, mazes[0].rows[-1] + 1)], meaning
                    blocks[index] = ambiguous_blank_line_error(rows[0])

    if stray is not None:
        error = lines.unknown_symbol_error(stray)
        blocks.append(error or ParseError("there is no grid here", stray + 1))
    if not is_complete:  # the last maze may continue in the paragraph that was left out
        blocks = blocks[:-1]
    return blocks, meaning


def _blank_line_error(lines: Lines, at: int) -> ParseError:
    """In a table of costs, a line of empty fields may also be a row that has no data."""
    error = ambiguous_blank_line_error(at + 1)
    if lines.alphabet.legend.costs and at in lines.delimited:
        return ParseError(f"{error}; {empty_cell_advice(lines.alphabet.legend)}", at + 1)
    return error


def _find_paragraphs(lines: Lines, at: int) -> Iterator[Paragraph]:
    if lines.spaces_are_cells:
        contents = [lines.with_spaces(index) for index in range(len(lines))]
    else:
        contents = list(lines.cells)
    contents.append("")  # so that a blank line follows the last paragraph too

    while (first := lines.next_filled(at)) < len(lines):
        begin = lines.skip_titles(first)
        titles = [line for line in range(first, begin) if lines.cells[line]]
        earliest = titles[-1] + 1 if titles else at
        while earliest < begin < len(lines) and contents[begin - 1]:
            begin -= 1  # include rows of nothing but spaces at the top
        rows = list(range(begin, contents.index("", begin)))

        # `SxxG` on its own, above a maze with S and G, is no title but a maze with unknown symbols.
        for title in titles.copy():
            if len(set(lines.cells[title])) <= 4 and not contents[title + 1]:
                marks = _list_marks(lines, [title])
                if len(marks) == 2 and marks == _list_marks(lines, rows):
                    yield Paragraph([], [title])
                    titles.remove(title)
        yield Paragraph(titles, rows)
        at = rows[-1] + 1 if rows else len(lines)


def _list_marks(lines: Lines, rows: list[int]) -> list[str]:
    """Return the start and goal symbols in some lines, each as often as it occurs."""
    marks: list[str] = []
    for symbol in lines.alphabet.symbols_with_role("start", "goal"):
        count = sum(lines.cells[at].count(symbol) for at in rows)
        marks.extend(itertools.repeat(symbol, count))
    return marks


def _interpret_blank_lines(lines: Lines, paragraphs: list[Paragraph]) -> BlankLines:
    """Decide whether blank lines separate mazes, are strays within one, or are double spacing."""
    spans = [paragraph.rows for paragraph in paragraphs]
    if len(spans) < 2 or lines.options.format == "several":
        return BlankLines()
    start_symbols = lines.alphabet.symbols_with_role("start")
    with_start = 0  # the paragraphs that have a start
    for span in spans:
        if any(symbol in lines.cells[at] for at in span for symbol in start_symbols):
            with_start += 1
    gaps = [after[0] - before[-1] for before, after in itertools.pairwise(spans)]
    if with_start == 1 or lines.options.format == "grid":  # it is all one maze
        return BlankLines(max(gaps))

    # A grid of `.` and `#` needs a start. If none was seen yet, one may follow in a later part.
    is_drawn = any(re.search("[.#█]", lines.cells[at]) for at in spans[0])
    is_certain = with_start > 1 or not is_drawn or lines.options.has_endpoints
    if with_start < len(spans) and all(len(span) == 1 for span in spans):  # double spacing
        return BlankLines(min(gaps), is_certain=is_certain)

    widths = {len(lines.cells[span[0]]) for span in spans}
    has_titles = any(paragraph.titles for paragraph in paragraphs[1:])
    if with_start == 0 and not has_titles and len(widths) == 1:
        return BlankLines(shape=(len(spans[0]), widths.pop()), is_certain=is_certain)
    return BlankLines(is_certain=is_certain)


def _merge_paragraphs(paragraphs: list[Paragraph], max_gap: int) -> list[Paragraph]:
    """Join the paragraphs that belong to one maze. A title inside a maze becomes an invalid row."""
    merged = paragraphs[:1]
    for paragraph in paragraphs[1:]:
        if paragraph.rows[0] - merged[-1].rows[-1] <= max_gap:
            merged[-1].rows.extend(paragraph.titles + paragraph.rows)
        else:
            merged.append(paragraph)
    return merged


def _to_block(lines: Lines, paragraph: Paragraph) -> Block | ParseError:
    try:
        block = make_block(lines, paragraph.rows, None)
        for at in paragraph.titles:
            _check_title_is_no_row(lines, at, block)
    except ParseError as error:
        # An unknown symbol explains a failure better than the wrong shape that results from it.
        return lines.unknown_symbol_error(paragraph.rows[0]) or error.with_traceback(None)
    return block


def _check_title_is_no_row(lines: Lines, at: int, block: Block) -> None:
    """Raise if a title is as wide as the grid, and as close to it as its rows are to each other."""
    first_row = block.lines[0] - 1
    is_close = len(block.rows) == 1 or first_row - at <= block.lines[1] - block.lines[0]
    if is_close and lines.could_be_row(at, first_row, len(block.rows[0])):
        if at in lines.delimited:  # a blank line would not help: row labels would become cells
            advice = f"or, if this line labels the columns, {NO_LABELS_ADVICE}"
        else:
            advice = "or, if this line is a title, leave a blank line below it"
        raise ParseError(f"{lines.unknown_symbol_error(at)}; {advice}", at + 1)


def _split_at_wider_gaps(floors: list[Paragraph]) -> list[list[Paragraph]]:
    """Group floors into volumes. A gap that is wider than the narrowest one ends a volume."""
    gaps = [below.rows[0] - above.rows[-1] for above, below in itertools.pairwise(floors)]
    narrowest = min(gaps, default=0)
    volumes = [floors[:1]]
    for floor, gap in zip(floors[1:], gaps, strict=True):
        if gap > narrowest:
            volumes.append([])
        volumes[-1].append(floor)
    return volumes


def _stack_floors(floors: list[Block | ParseError]) -> Block | ParseError:
    volume = Block([], [], len(floors))
    for index, floor in enumerate(floors):
        if isinstance(floor, ParseError):
            return floor
        if len(floor.rows) * index != len(volume.rows):
            return ParseError("this floor has not as many rows as the first", floor.lines[0])
        volume.rows.extend(floor.rows)
        volume.lines.extend(floor.lines)
    return volume
