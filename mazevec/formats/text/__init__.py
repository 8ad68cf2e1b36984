"""Reading mazes from text, a part at a time if it is long."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.drawing import Drawing
from mazevec.formats.ends import gives_an_end
from mazevec.formats.series import Series, Single, Source
from mazevec.formats.stream import GLANCE, PLENTY, Fault, Text, locate
from mazevec.formats.text.cells import Alphabet
from mazevec.formats.text.layout import Layout, apply_layout, find_blocks
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block
from mazevec.formats.text.repeats import read_repeats
from mazevec.loading import loading


def read_text(text: Text, source: Source) -> Iterator[Series]:
    format, alphabet = source.options.format, Alphabet(source)
    if format == "brackets" or (format != "text" and re.search(r"[\[{(]", text.glance())):
        with loading:
            from mazevec.formats.text import brackets, wrapping

        if format == "brackets" or wrapping.may_be_bracketed(text.glance()):
            text.put_back(whole := text.read_rest())
            if format == "brackets" or wrapping.is_bracketed(whole):
                yield from brackets.read_brackets(whole, alphabet)
                return
    yield from _read_lines(text, alphabet)


def _read_lines(text: Text, alphabet: Alphabet) -> Iterator[Series]:
    """The first part that holds two whole mazes decides the layout for all the rest."""
    source, size = alphabet.source, GLANCE
    known: Layout | None = None
    count, solid, base, mazes = None, False, 0, 0  # `base` lines and these mazes lie behind
    while True:
        part = text.read(size)
        lines, whole = Lines(part, alphabet, solid), text.ended
        if not known and "-" in part[:GLANCE] and "|" in part[:GLANCE]:
            with loading:
                from mazevec.formats.text.posts import find_posts, read_posts
            if (spans := find_posts(lines)) and source.options.wall is None:
                if whole:
                    yield from read_posts(lines, spans)
                    return
                text.put_back(part)
                size = max(8 * size, PLENTY)
                continue
            if spans and size == GLANCE:
                source.note("each character counts as a cell; without --wall, steps are in cells")
        try:
            blocks, layout = (
                apply_layout(lines, known, whole) if known else find_blocks(lines, whole)
            )
        except Fault:
            if whole:
                raise
            blocks = []
        sure = known or (len(blocks) > 1 and (not layout.parting or layout.parting.sure))
        if not whole and not (blocks and sure):
            text.put_back(part)
            size = max(8 * size, PLENTY)
            continue
        del part  # a large maze is about to take as much again
        if not known and not layout.header_lines:
            _add_notes(lines, blocks)
        above, end, drawing = 0, 0, None
        for block, following in itertools.pairwise([*blocks, None]):
            source.done = text.done
            try:
                if isinstance(block, Fault):
                    raise block
                assert block is not None
                above, end, drawing = end, block.lines[-1], None
                below = (following.line or 0) if isinstance(following, Fault) else 0
                yield (drawing := _draw(lines, block, base, above, below))
            except MazeError as error:
                line = getattr(error, "line", None)
                yield Single(locate(Fault(str(error), line and line + base), source.name))
        mazes, count = mazes + len(blocks), count or (None if whole else layout.tally)
        if whole:
            break
        text.put_back("\n".join(lines.written[end:]))
        known, solid, size = layout._replace(begin=0, tally=None), lines.solid, GLANCE
        base += end
        if (
            drawing
            and len(blocks) > 1
            and isinstance(blocks[-2], Block)
            and isinstance(blocks[-1], Block)
        ):
            for stack in read_repeats(text, lines, above, blocks[-1], drawing):
                source.done, mazes, base = (
                    text.done,
                    mazes + len(stack),
                    base + len(stack) * (end - above),
                )
                yield stack
    if count and count[0] != mazes:
        raise Fault(f"this says {count[0]} mazes, but {mazes} follow", count[1])


def _draw(lines: Lines, block: Block, base: int, above: int, below: int) -> Drawing:
    """The corners are no ends if a title, or a stray line `below`, seems to give others."""
    around, stray = lines.written[above : block.lines[0] - 1], False
    if below == lines.next_filled(block.lines[-1]) + 1:
        around, stray = [*around, lines.written[below - 1]], len(lines.numbers(below - 1)) == 4
    ends = np.array(block.ends).reshape(2, 1, 1, 2) if block.ends else ()
    costs = [cost for line in block.lines for cost in lines.costs[line - 1]] if lines.costs else []
    return lines.alphabet.draw(
        block.rows,
        block.lines,
        block.floors,
        base,
        stated=dict(zip(("start", "goal"), ends, strict=False)),
        corners=not (stray or any(map(gives_an_end, around))),
        costs=np.array(costs) if costs else None,
    )


def _add_notes(lines: Lines, blocks: list[Block | Fault]) -> None:
    """Say where a text with no header was read in one way, but may be meant in another."""
    note, first = lines.alphabet.source.note, blocks[0]
    if isinstance(first, Fault) or lines.options.format == "grid" or first.floors:
        return
    if lines.may_have_labels and first.lines[0] == 1 and len(first.rows) > 1:
        note(
            "line 1 is read as a row, as --format grid would; if it is the column labels that "
            "pandas writes, save the file with header=False"
        )
    runs = itertools.groupby(line - row for row, line in enumerate(first.lines))
    heights = [len(list(run)) for _, run in runs]
    if len(heights) > 1 and min(heights) == max(heights) > 1:
        note(
            f"its {len(heights)} blocks of equal shape are joined into one grid, as --format "
            "grid would; if they are floors, give --ndim 3"
        )
