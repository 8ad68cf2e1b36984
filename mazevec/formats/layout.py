"""Finding the mazes on a page: titles, counts, headers, coordinates and rows.

A line such as `1 0` can be a header or a row. So every layout that the first lines allow is tried,
and the page is refused if two of them fit it differently.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

from mazevec.formats.cells import unclear_blank, unknown_symbol
from mazevec.formats.ends import Mark
from mazevec.formats.page import Page
from mazevec.formats.shaping import Header, Rectangle, shape
from mazevec.formats.stream import Fault


class Block(NamedTuple):
    """One maze's text."""

    rectangle: Rectangle
    stated: list[Mark]


Blocks: TypeAlias = list[Block | Fault]  # a fault in one maze leaves the others readable

_LONG = 100  # a line this long, and as long as the row above it, is a row
_FEW_SYMBOLS = 7


def find_blocks(page: Page) -> Blocks:
    """Return the page's mazes in order."""
    if page.next_filled(0) == len(page):
        raise Fault("the input is empty")
    readings: list[Blocks] = []
    for layout in _layouts(page):
        try:
            readings.append(layout())
        except Fault as fault:
            readings.append([fault])
    fits = [blocks for blocks in readings if not any(isinstance(b, Fault) for b in blocks)]
    if any(blocks != fits[0] for blocks in fits):
        raise Fault(
            "this line may be a header or a row of the grid; "
            "say which with --format judge or --format grid",
            _skip_titles(page, 0) + 1,
        )
    return (fits or readings)[0]


def _layouts(page: Page) -> list[Callable[[], Blocks]]:
    """Return the layouts worth trying, the likeliest first."""
    first = _skip_titles(page, 0)
    second = page.next_filled(first + 1)
    opening = _skip_titles(page, second)  # of the first maze, if the first line is a count
    lines = first, second, opening, page.next_filled(opening + 1)
    sizes = [len(page.numbers(at)) for at in lines]
    layouts: list[Callable[[], Blocks]] = []
    if sizes[0] == 2:
        layouts.append(partial(_with_headers, page, first, 1))
    if sizes[:2] == [1, 1]:
        layouts.append(partial(_with_headers, page, first, 2))
    if sizes[0] == 1 and (sizes[2] == 2 or sizes[2:] == [1, 1]):
        headed = partial(_with_headers, page, opening, 3 - sizes[2])
        layouts.append(partial(_counted, page, first, headed))
    if sizes[0] == 1 and second < len(page):
        layouts.append(partial(_counted, page, first, partial(_without_headers, page, first + 1)))

    bare, format = partial(_without_headers, page, 0), page.alphabet.options.format
    if format == "judge" and not layouts:
        raise Fault("expected a header `ROWS COLS`", min(first, len(page) - 1) + 1)
    if format == "grid" or not layouts:
        return [bare]
    if format != "judge" and page.all_symbols(first):
        alike = second == len(page) or len(page.cells[first]) == len(page.cells[second])
        layouts.insert(0 if alike else len(layouts), bare)
    return layouts


def _skip_titles(page: Page, at: int) -> int:
    """Return the first line from `at` on that is neither blank nor a title."""
    at = page.next_filled(at)
    while at < len(page) and page.is_prose(at):
        pair = [page.lines[k] for k in (at, at + 1) if k < len(page) and page.is_prose(k)]
        if len(pair) == 2 and _look_like_rows(*pair):
            break
        at = page.next_filled(at + 1)
    return at


def _look_like_rows(upper: str, lower: str) -> bool:
    """A grid in letters of its own has rows of one length, and fewer letters than words have."""
    lettered = all(any(map(str.isalpha, line)) for line in (upper, lower))
    return len(upper) == len(lower) and lettered and len({*upper, *lower}) <= _FEW_SYMBOLS


def _counted(page: Page, at: int, layout: Callable[[], Blocks]) -> Blocks:
    """A lone number on top counts the mazes, or the rows of the only one."""
    (count,), blocks = page.numbers(at), layout()
    only = blocks[0] if len(blocks) == 1 else None
    if count == len(blocks) or isinstance(only, Fault):
        return blocks
    if only and only.rectangle.lines[0] - 1 == page.next_filled(at + 1):
        if count == len(only.rectangle.rows):
            return blocks
        raise Fault(f"this says {count}, but {len(only.rectangle.rows)} rows follow", at + 1)
    raise Fault(f"this says {count} mazes, but {len(blocks)} follow", at + 1)


def _with_headers(page: Page, at: int, header_lines: int) -> Blocks:
    blocks: Blocks = []
    while at < len(page):
        last = at if header_lines == 1 else page.next_filled(at + 1)
        numbers = page.numbers(at) + (page.numbers(last) if last != at else [])
        if page.numbers(at) == [0, 0] or numbers == [0, 0]:
            closing = at if len(page.numbers(at)) == 2 else last
            if blocks and page.next_filled(closing + 1) == len(page):
                break
            raise Fault("a header of `0 0` means an empty grid, or the end of the file", at + 1)
        if len(numbers) != 2:
            raise Fault("expected the next maze's header `ROWS COLS`, or the end", at + 1)
        if 0 in numbers:
            raise Fault("this reads as a header `ROWS COLS`, but a grid has no side of 0", at + 1)
        header = Header(numbers[0], numbers[1], at)
        places, begin = _coordinates(page, last + 1, header)
        span = _rows_under(page, begin, header)
        end = span[-1] + 1 if span else begin
        at = _skip_titles(page, end)
        if at == len(page) and page.next_filled(end) < at:
            raise Fault("this line is past the last row of the grid", page.next_filled(end) + 1)
        try:
            rectangle = shape(page, span, header)
            blocks.append(Block(rectangle, _state_ends(page, places, header, rectangle)))
        except Fault as fault:
            blocks.append(fault)
    return blocks


def _coordinates(page: Page, begin: int, header: Header) -> tuple[list[int], int]:
    """Return the lines under a header that give the ends, and the line after them."""
    places = [page.next_filled(begin)]
    if len(page.numbers(places[0])) == 2:
        places.append(page.next_filled(places[0] + 1))
    if [len(page.numbers(at)) for at in places] not in ([4], [2, 2]):
        return [], begin
    width, after = len(page.numbers(places[0])), page.next_filled(places[-1] + 1)
    below = page.cells[after] if after < len(page) else ""
    alike = len(below) == width and not re.search("[.#█]", below)
    no_other_rows = not below or alike or len(page.numbers(after)) in (1, 2)
    if width in header[:2] and all(map(page.all_symbols, places)) and no_other_rows:
        return [], begin  # they are rows of 0 and 1
    return places, places[-1] + 1


def _state_ends(page: Page, places: list[int], header: Header, rectangle: Rectangle) -> list[Mark]:
    options = page.alphabet.options
    if not places or options.has_ends:
        return []
    if len(rectangle.rows) != header.rows:
        raise Fault(
            "under a header that gives the width first, these may be x and y or row and column; "
            "give --start ROW,COL and --goal ROW,COL",
            places[0] + 1,
        )
    if options.one_based is None:
        cause = "these coordinates may count from 1 or from 0; give --one-based or --zero-based"
        raise Fault(cause, places[0] + 1)
    a, b, c, d = (number for at in places for number in page.numbers(at))
    return [
        Mark("start", options.from_zero((a, b)), line=places[0] + 1),
        Mark("goal", options.from_zero((c, d)), line=places[-1] + 1),
    ]


def _rows_under(page: Page, begin: int, header: Header) -> list[int]:
    """Return the lines from `begin` to the next header or title. The header does not cut them."""
    first = page.next_filled(begin)
    if first == len(page):
        return []
    width, digits = len(page.cells[first]), bool(re.search(r"\d", page.lines[first][:_LONG]))
    filled: list[int] = []
    spaced = 0  # rows of nothing but spaces
    for end in range(begin, len(page) + 1):
        if end == len(page):
            break
        size = len(page.cells[end])
        if not size:
            spaced += page.spaces_are_cells and bool(page.spaced(end))
            continue
        if end > first and (size != width or size < _LONG or len(filled) == header.rows):
            if page.numbers(end) and not (digits and size == width and page.all_symbols(end)):
                break
            if page.is_prose(end) and {len(filled), len(filled) + spaced} & {*header[:2]}:
                break
        filled.append(end)
    closed = end == len(page) and page.numbers(filled[-1]) == [0, 0]
    if closed and len(filled) - 1 == header.rows:  # a closing `0 0` under rows of two cells
        end = filled[-1]
    return list(range(begin, end))


def _without_headers(page: Page, at: int) -> Blocks:
    blocks: Blocks = []
    for titles, span in _merge(page, list(_paragraphs(page, at))):
        try:
            rectangle = shape(page, span, None)
            for title in titles:
                _check_title(page, title, rectangle)
            blocks.append(Block(rectangle, []))
        except Fault as fault:
            blocks.append(_first_unknown(page, span[0]) or fault)
    return blocks


def _paragraphs(page: Page, at: int) -> Iterator[tuple[list[int], list[int]]]:
    """Yield the titles and the lines of each run of rows."""

    def is_filled(at: int) -> bool:
        return at < len(page) and bool(page.spaced(at) if page.spaces_are_cells else page.cells[at])

    while (first := page.next_filled(at)) < len(page):
        begin = _skip_titles(page, first)
        if begin == len(page):
            raise _first_unknown(page, first) or Fault("there is no grid here", first + 1)
        titles = [line for line in range(first, begin) if page.cells[line]]
        while begin > (titles[-1] + 1 if titles else at) and is_filled(begin - 1):
            begin -= 1  # rows of spaces on top
        span = list(itertools.takewhile(is_filled, itertools.count(begin)))
        yield titles, span
        at = span[-1] + 1


def _merge(
    page: Page, paragraphs: list[tuple[list[int], list[int]]]
) -> list[tuple[list[int], list[int]]]:
    """Join the paragraphs that are one maze: blank lines may also be stray, or double spacing."""
    format = page.alphabet.options.format
    if len(paragraphs) == 1 or format == "several":
        return paragraphs
    spans = [span for _, span in paragraphs]
    symbols = [symbol for symbol, role in page.alphabet.roles.items() if role == "start"]
    starts = sum(any(s in page.cells[at] for at in span for s in symbols) for span in spans)
    gaps = [after[0] - before[-1] for before, after in itertools.pairwise(spans)]
    if starts == 1 or format == "grid":
        widest = max(gaps)
    elif starts < len(spans) and all(len(span) == 1 for span in spans):
        widest = min(gaps)
    else:
        if not starts and not any(titles for titles, _ in paragraphs[1:]):
            _check_several(page, spans)
        return paragraphs
    merged = [paragraphs[0]]
    for gap, (titles, span) in zip(gaps, paragraphs[1:], strict=True):
        if gap <= widest:
            merged[-1][1].extend(titles + span)  # inside a grid, words are a bad row
        else:
            merged.append((titles, span))
    return merged


def _check_several(page: Page, spans: list[list[int]]) -> None:
    """With no marks to count, grids of one width but unequal heights may be one grid."""
    widths = {len(page.cells[span[0]]) for span in spans}
    if len(widths) == 1 and len(set(map(len, spans))) > 1:
        raise unclear_blank(spans[0][-1] + 2)


def _check_title(page: Page, at: int, rectangle: Rectangle) -> None:
    """Refuse a title that could be the grid's first row: as wide, and spaced as its rows are."""
    lines, width = rectangle.lines, len(rectangle.rows[0])
    spacing = lines[1] - lines[0] if len(lines) > 1 else lines[0] - at - 1
    if page.could_be_row(at, width) and lines[0] - at - 1 <= spacing:
        raise Fault(
            f"{_first_unknown(page, at)}; or, if this line is a title, leave a blank line below it",
            at + 1,
        )


def _first_unknown(page: Page, at: int) -> Fault | None:
    """A strange symbol explains a failure better than the shape that it spoils."""
    for col, cell in enumerate(page.cells[at].lstrip()):
        if cell not in page.alphabet.roles and not cell.isspace():
            return unknown_symbol(page.alphabet.spell(cell), col, at + 1)
    return None
