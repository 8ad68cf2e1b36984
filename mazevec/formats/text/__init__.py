"""Reading mazes from text, a part at a time if it is long."""

import itertools
from collections.abc import Iterator

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.endpoints import gives_an_end
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import COST, EMPTY, advise_on_blanks
from mazevec.formats.series import Series, Source
from mazevec.formats.stream import GLANCE, PLENTY, Text
from mazevec.formats.text.cells import Alphabet
from mazevec.formats.text.layout import Layout, apply_layout, find_blocks
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block
from mazevec.formats.text.repeats import read_repeats
from mazevec.loading import loading


def read_text(text: Text, source: Source) -> Iterator[Series]:
    format, alphabet = source.options.format, Alphabet(source)
    if format == "brackets" or (format != "text" and any(map(text.glance().__contains__, "[{("))):
        with loading:
            from mazevec.formats.text import brackets, wrapping

        if format == "brackets" or wrapping.is_bracketed(text):
            return brackets.read_brackets(text.read_rest(), alphabet)
    return _read_lines(text, alphabet)


def _read_lines(text: Text, alphabet: Alphabet) -> Iterator[Series]:
    """The first part that holds two whole mazes decides the layout for all the rest."""
    source, size = alphabet.source, GLANCE
    known: Layout | None = None
    count, solid, base, mazes = None, False, 0, 0  # `base` lines and these mazes lie behind
    while True:
        part = text.read(size)
        lines, whole = Lines(part, alphabet, solid), text.ended
        spans = []
        if not known and "-" in part[:GLANCE] and "|" in part[:GLANCE]:
            with loading:
                from mazevec.formats.text.posts import find_posts, read_posts
            spans = find_posts(lines)
        if spans and source.options.wall is not None:
            spans = []
            if size == GLANCE:
                source.note("each character counts as a cell; without --wall, steps are in cells")
        if spans and whole:
            for span in spans:
                yield source.attempt(read_posts, lines, span, line=span.start + 1)
            return
        if spans or not (found := _find_sure_blocks(lines, known, whole)):
            text.put_back(part)
            size = max(8 * size, PLENTY)
            continue
        del part  # a large maze is about to take as much again
        blocks, layout = found
        if not known and not layout.header_lines:
            _add_notes(lines, blocks)
        if not known and alphabet.legend.costs and not lines.spaces_are_cells:
            _note_empty_strip(lines)
        above, end, source.done = 0, 0, text.done
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if isinstance(block, ParseError):
                yield source.refuse(ParseError(str(block), block.line and block.line + base))
                continue
            above, end = end, block.lines[-1]
            below = (following.line or 0) if isinstance(following, ParseError) else 0
            yield (last := source.attempt(_draw, lines, block, base, above, below))
        mazes, count = mazes + len(blocks), count or (None if whole else layout.tally)
        if whole:
            break
        text.put_back("\n".join(lines.written[end:]))
        known, solid, size = layout._replace(begin=0, tally=None), lines.solid, GLANCE
        base += end
        match blocks[-2:], last:
            case [Block(), Block() as block], Drawing() as model:
                for stack in read_repeats(text, lines, above, block, model):
                    source.done = text.done
                    mazes, base = mazes + len(stack), base + len(stack) * (end - above)
                    yield stack
    if count and count[0] != mazes:
        raise ParseError(f"this says {count[0]} mazes, but {mazes} follow", count[1])


def _find_sure_blocks(
    lines: Lines, known: Layout | None, whole: bool
) -> tuple[list[Block | ParseError], Layout] | None:
    """Return the mazes of a part, and their layout; None if it takes more text to tell."""
    try:
        blocks, layout = apply_layout(lines, known, whole) if known else find_blocks(lines, whole)
    except ParseError:
        if whole:
            raise
        return None
    sure = known or (len(blocks) > 1 and (not layout.parting or layout.parting.sure))
    return (blocks, layout) if whole or (blocks and sure) else None


def _draw(lines: Lines, block: Block, base: int, above: int, below: int) -> Drawing:
    """The corners are no ends if a title, or a stray line `below`, seems to give others."""
    around, stray = lines.written[above : block.lines[0] - 1], False
    if below == lines.next_filled(block.lines[-1]) + 1:
        around, stray = [*around, lines.written[below - 1]], len(lines.numbers(below - 1)) == 4
    ends = np.array(block.ends).reshape(2, 1, 1, 2) if block.ends else ()
    paid = zip(block.rows, block.lines, strict=True) if lines.costs else ()
    costs = [cost for row, line in paid if COST in row for cost in lines.costs[line - 1]]
    return lines.alphabet.draw(
        block.rows,
        [base + line for line in block.lines],
        block.floors,
        stated=dict(zip(("start", "goal"), ends, strict=False)),
        corners=not (stray or any(map(gives_an_end, around))),
        costs=np.array(costs) if costs else None,
    )


def _add_notes(lines: Lines, blocks: list[Block | ParseError]) -> None:
    """Say where a text with no header was read in one way, but may be meant in another."""
    note, first = lines.alphabet.source.note, blocks[0]
    if isinstance(first, ParseError) or lines.options.format == "grid":
        return
    if first.floors:
        if len({*np.diff(first.lines)} - {1}) > 1:
            note("uneven gaps part its floors; if it holds several volumes, give each a header")
        return
    if lines.may_have_labels and first.lines[0] == 1 and len(first.rows) > 1:
        note(
            "line 1 is read as a row, as --format grid would; if it is the column labels that "
            "pandas writes, save the file with header=False"
        )
    if first.lines[-1] - first.lines[0] < len(first.lines):  # it has no blank lines
        return
    runs = itertools.groupby(line - row for row, line in enumerate(first.lines))
    heights = [len(list(run)) for _, run in runs]
    if min(heights) == max(heights) > 1:
        note(
            f"its {len(heights)} blocks of equal shape are joined into one grid, as --format "
            "grid would; if they are floors, give --ndim 3"
        )


def _note_empty_strip(lines: Lines) -> None:
    """Among costs, a row or column of empty cells may have no data, and be no padding.

    Above the table or to its left, that matters where the ends are coordinates.
    """
    if not (filled := [at for at in lines.split if lines.cells[at]]):
        return
    note, advice = lines.alphabet.source.note, advise_on_blanks(lines.alphabet.legend)
    placed = lines.options.start or lines.options.goal
    for at in range(0 if placed else filled[0], filled[-1]):
        if at in lines.split and not lines.cells[at]:
            note(f"line {at + 1} is read as a blank line; {advice}")
            return
    if placed and all(lines.split[at].startswith(EMPTY) for at in filled):
        note(f"the empty columns on the left are dropped; {advice}")
