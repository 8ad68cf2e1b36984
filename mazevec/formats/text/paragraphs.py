"""Finding the mazes of a text with no headers, where blank lines and titles part them."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import name_unknown
from mazevec.formats.text.cells import unclear_blank
from mazevec.formats.text.labels import NO_LABELS
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block, shape

_FEW_SYMBOLS = 7


class Paragraph(NamedTuple):
    titles: list[int]
    span: list[int]  # empty below words that end the text


class Parting(NamedTuple):
    """What the blank lines of a text turned out to mean."""

    gap: int = 0  # paragraphs that are at most this far apart are one maze
    shape: tuple[int, int] | None = None  # of every grid, if nothing else shows where they end
    sure: bool = True  # that more text could not join them all


def skip_titles(lines: Lines, at: int) -> int:
    """Return the first line from `at` on that is neither blank nor a title."""
    at = lines.next_filled(at)
    while at < len(lines) and lines.is_prose(at):
        if at + 1 < len(lines) and lines.is_prose(at + 1):
            # A grid in letters of its own has rows of one length, and fewer letters than words.
            upper, lower = pair = lines.written[at : at + 2]
            lettered = all(any(map(str.isalpha, line)) for line in pair)
            if len(upper) == len(lower) and lettered and len({*upper, *lower}) <= _FEW_SYMBOLS:
                break
        at = lines.next_filled(at + 1)
    return at


def find_unknown(lines: Lines, at: int) -> ParseError | None:
    """A strange symbol explains a failure better than the shape that it spoils."""
    for col, cell in enumerate(lines.cells[at].lstrip()):
        if cell not in lines.alphabet.roles and not cell.isspace():
            symbol = lines.alphabet.stand_ins.get(cell, cell)
            return ParseError(name_unknown(symbol, col, lines.alphabet.legend), at + 1)
    return None


def part_by_blanks(
    lines: Lines, begin: int, known: Parting | None, whole: bool
) -> tuple[list[Block | ParseError], Parting]:
    """Return the mazes from a line on. `known` comes from an earlier part of the same text."""
    paragraphs = list(_list_paragraphs(lines, begin))[: None if whole else -1]
    stray = paragraphs.pop().titles[0] if paragraphs and not paragraphs[-1].span else None
    if lines.options.ndim == 3 and paragraphs:
        mazes, parting = [_stack_floors([_shape(lines, p) for p in paragraphs])], Parting()
    else:
        parting, merged = known or _choose_parting(lines, paragraphs), paragraphs[:1]
        for titles, span in paragraphs[1:]:
            if span[0] - merged[-1].span[-1] <= parting.gap:  # inside a grid, words are a bad row
                merged[-1].span.extend(titles + span)
            else:
                merged.append(Paragraph(titles, span))
        mazes = [_shape(lines, paragraph) for paragraph in merged]
        height, width = parting.shape or (0, -1)
        for k, (_, span) in enumerate(merged):
            if len(lines.cells[span[0]]) == width and len(span) != height:
                if not known:
                    return [unclear_blank(merged[0].span[-1] + 2)], parting
                mazes[k] = unclear_blank(span[0])
    if stray is not None:
        mazes.append(find_unknown(lines, stray) or ParseError("there is no grid here", stray + 1))
    return mazes[: None if whole else -1], parting


def _list_paragraphs(lines: Lines, at: int) -> Iterator[Paragraph]:
    filled = [*map(lines.spaced, range(len(lines)))] if lines.spaces_are_cells else lines.cells
    filled = [*filled, ""]  # a blank line ends the last paragraph too

    def list_marks(span: list[int]) -> list[str]:
        marks = lines.alphabet.list_symbols("start", "goal")
        return [s for s in marks for at in span for _ in range(lines.cells[at].count(s))]

    while (first := lines.next_filled(at)) < len(lines):
        begin = skip_titles(lines, first)
        titles = [line for line in range(first, begin) if lines.cells[line]]
        while len(lines) > begin > (titles[-1] + 1 if titles else at) and filled[begin - 1]:
            begin -= 1  # rows of spaces on top
        span = list(range(begin, filled.index("", begin)))
        for title in titles.copy():  # a lone `SxxG` above a maze with S and G is a maze too
            if len({*lines.cells[title]}) <= 4 and not filled[title + 1]:
                marks = list_marks([title])
                if len(marks) == 2 and marks == list_marks(span):
                    yield Paragraph([], [title])
                    titles.remove(title)
        yield Paragraph(titles, span)
        at = span[-1] + 1 if span else len(lines)


def _choose_parting(lines: Lines, paragraphs: list[Paragraph]) -> Parting:
    """Blank lines may part mazes, or be stray, or be double spacing."""
    spans, options = [span for _, span in paragraphs], lines.options
    if len(spans) < 2 or options.format == "several":
        return Parting()
    symbols = lines.alphabet.list_symbols("start")
    starts = sum(any(s in lines.cells[at] for at in span for s in symbols) for span in spans)
    gaps = [after[0] - before[-1] for before, after in itertools.pairwise(spans)]
    heights, widths = set(map(len, spans)), {len(lines.cells[span[0]]) for span in spans}
    drawn = any(re.search("[.#█]", lines.cells[at]) for at in spans[0])
    sure = starts > 1 or not drawn or options.has_ends
    if starts == 1 or options.format == "grid":
        return Parting(max(gaps))
    if starts < len(spans) and heights == {1}:
        return Parting(min(gaps), sure=sure)
    unclear = not starts and not any(titles for titles, _ in paragraphs[1:]) and len(widths) == 1
    return Parting(0, (len(spans[0]), min(widths)) if unclear else None, sure)


def _shape(lines: Lines, paragraph: Paragraph) -> Block | ParseError:
    """A title is refused if it could be the grid's first row: as wide, and spaced as its rows."""
    try:
        rows, numbered, *_ = block = shape(lines, paragraph.span, None)
        for at in paragraph.titles:
            close = len(rows) == 1 or numbered[0] - at - 1 <= numbered[1] - numbered[0]
            if close and lines.could_be_row(at, numbered[0] - 1, len(rows[0])):
                advice = "or, if this line is a title, leave a blank line below it"
                if at in lines.split:  # under a blank line, the rows' labels would be cells
                    advice = f"or, if this line labels the columns, {NO_LABELS}"
                raise ParseError(f"{find_unknown(lines, at)}; {advice}", at + 1)
    except ParseError as fault:
        return find_unknown(lines, paragraph.span[0]) or fault
    return block


def _stack_floors(floors: list[Block | ParseError]) -> Block | ParseError:
    volume = Block([], [], len(floors))
    for count, floor in enumerate(floors):
        if isinstance(floor, ParseError):
            return floor
        if count and len(floor.rows) * count != len(volume.rows):
            return ParseError("this floor has not as many rows as the first", floor.lines[0])
        volume.rows.extend(floor.rows)
        volume.lines.extend(floor.lines)
    return volume
