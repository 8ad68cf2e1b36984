"""Reading mazes from text. A long text is read one part at a time.

For a plain grid, the steps are:

1. `lines` splits the text into lines, and `cells` splits each line into cells.
2. `layout` decides which lines belong to which maze, using `headers` or `paragraphs`.
3. `rectangles` turns each maze's lines into rows of equal width.
4. `repeats` reads the rest of a long text with NumPy, if all its mazes are written alike.

Rows in brackets are read by `brackets`, and mazes with walls between their cells by `posts`.
"""

from collections.abc import Iterator

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.endpoints import mentions_endpoint
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import COST, UNDECODED, UNDECODED_MESSAGE
from mazevec.formats.series import Series, Source
from mazevec.formats.stream import HEAD_SIZE, LARGE_SIZE, Text
from mazevec.formats.text.brackets import read_brackets
from mazevec.formats.text.cells import Alphabet
from mazevec.formats.text.doubts import check_reading
from mazevec.formats.text.layout import Layout, Reading, apply_layout, detect_layout
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.posts import find_post_mazes, read_post_maze
from mazevec.formats.text.rectangles import Block
from mazevec.formats.text.repeats import read_repeats
from mazevec.formats.text.wrapping import is_bracketed


def read_text(text: Text, source: Source) -> Iterator[Series]:
    format = source.options.format
    alphabet = Alphabet(source)
    if format == "brackets" or (format != "text" and is_bracketed(text)):
        return read_brackets(text.read_rest(), alphabet)
    return _read_lines(text, alphabet)


def _read_lines(text: Text, alphabet: Alphabet) -> Iterator[Series]:
    """Read a part, yield its complete mazes, put the rest back, and repeat.

    The first part that holds two complete mazes decides the layout of all later parts. A part that
    is too short to decide anything is read again at a larger size.
    """
    source = alphabet.source
    part_size = HEAD_SIZE
    layout: Layout | None = None  # known once a part has been read
    stated_count = None  # the number of mazes that the top of the text announces
    has_open_symbol = False
    lines_before = 0  # the lines and the mazes of earlier parts
    mazes_before = 0
    while True:
        part = text.read(part_size)
        is_complete = text.ended
        lines = Lines(part, alphabet, has_open_symbol)
        if UNDECODED in part:
            _check_rows_are_decoded(lines, lines_before)

        post_mazes = []
        if layout is None and "-" in part[:HEAD_SIZE] and "|" in part[:HEAD_SIZE]:
            post_mazes = find_post_mazes(lines)
        if post_mazes and source.options.wall is not None:
            post_mazes = []
            if part_size == HEAD_SIZE:
                source.note("each character counts as a cell; without --wall, steps are in cells")
        if post_mazes and is_complete:
            for span in post_mazes:
                yield source.attempt(read_post_maze, lines, span, line=span.start + 1)
            return

        reading = None if post_mazes else _read_part(lines, layout, is_complete)
        if reading is None:
            text.put_back(part)
            part_size = max(8 * part_size, LARGE_SIZE)
            continue
        del part  # free it now, since a large maze is about to need as much memory again
        blocks = reading.blocks
        if layout is None:
            check_reading(lines, reading)

        source.done = text.done
        begin = end = 0  # the lines of the latest valid maze, with whatever stands above it
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if isinstance(block, ParseError):
                line = lines_before + block.line if block.line else None
                yield source.failure(ParseError(str(block), line))
                continue
            begin = end
            end = block.lines[-1]
            latest = source.attempt(_to_drawing, lines, block, lines_before, begin, following)
            yield latest
        mazes_before += len(blocks)
        if is_complete:
            break

        text.put_back("\n".join(lines.raw[end:]))
        lines_before += end
        stated_count = stated_count or reading.layout.stated_count
        layout = reading.layout._replace(begin=0, stated_count=None)
        has_open_symbol = lines.has_open_symbol
        part_size = HEAD_SIZE
        match blocks[-2:], latest:
            case [Block(), Block() as block], Drawing() as template:  # two valid mazes in a row
                for stack in read_repeats(text, lines, begin, block, template):
                    source.done = text.done
                    mazes_before += len(stack)
                    lines_before += len(stack) * (end - begin)
                    yield stack

    if stated_count and stated_count.value != mazes_before:
        cause = f"this says {stated_count.value} mazes, but {mazes_before} follow"
        raise ParseError(cause, stated_count.line)


def _check_rows_are_decoded(lines: Lines, lines_before: int) -> None:
    """Raise unless the bytes that could not be decoded are all in titles."""
    for at, line in enumerate(lines.raw):
        if UNDECODED in line and not lines.is_prose(at):
            raise ParseError(UNDECODED_MESSAGE, lines_before + at + 1)


def _read_part(lines: Lines, layout: Layout | None, is_complete: bool) -> Reading | None:
    """Find the mazes of one part. Return None if it takes more text to be sure of them."""
    try:
        if layout is None:
            reading = detect_layout(lines, is_complete)
        else:
            reading = apply_layout(lines, layout, is_complete)
    except ParseError:
        if is_complete:
            raise
        return None
    if is_complete:
        return reading
    if layout is not None:
        return reading if reading.blocks else None
    blank_lines = reading.layout.blank_lines
    is_certain = len(reading.blocks) > 1 and (blank_lines is None or blank_lines.is_certain)
    return reading if is_certain else None


def _to_drawing(
    lines: Lines, block: Block, lines_before: int, begin: int, following: Block | ParseError | None
) -> Drawing:
    """Return the drawing of a block. Its titles, if any, start at line `begin`."""
    stated = {}
    if block.endpoints:
        stated["start"], stated["goal"] = np.array(block.endpoints).reshape(2, 1, 1, 2)
    costs = []
    if lines.costs:
        for row, line in zip(block.rows, block.lines, strict=True):
            if COST in row:
                costs += lines.costs[line - 1]
    return lines.alphabet.make_drawing(
        block.rows,
        [lines_before + line for line in block.lines],
        block.floors,
        stated=stated,
        allows_corners=not _hints_at_endpoints(lines, block, begin, following),
        costs=np.array(costs) if costs else None,
    )


def _hints_at_endpoints(
    lines: Lines, block: Block, begin: int, following: Block | ParseError | None
) -> bool:
    """Return whether a title above a block, or a stray line below it, seems to give coordinates."""
    nearby = lines.raw[begin : block.lines[0] - 1]
    if isinstance(following, ParseError):
        below = lines.next_filled(block.lines[-1])
        if following.line == below + 1:
            if len(lines.numbers(below)) == 4:
                return True
            nearby.append(lines.raw[below])
    return any(map(mentions_endpoint, nearby))
