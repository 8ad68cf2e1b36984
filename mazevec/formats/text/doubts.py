"""Refusing a text with no header that fits one layout, but may be meant in another.

A `--format` that names the layout settles each of these doubts.
"""

import itertools

from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, empty_cell_advice
from mazevec.formats.text.layout import Reading
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block


def check_reading(lines: Lines, reading: Reading) -> None:
    if reading.layout.header_lines or lines.options.format in ("grid", "several"):
        return
    first = reading.blocks[0]
    if not isinstance(first, Block):
        return
    if lines.may_have_labels and first.lines[0] == 1 and len(first.rows) > 1:
        raise ParseError(
            "this line may be the column labels that pandas writes; give --format table if it is, "
            "or --format grid if it is a row",
            1,
        )
    if lines.alphabet.legend.costs and not lines.spaces_are_cells:
        _check_empty_cells(lines, reading.valid_blocks)
    if first.floors:
        _check_gaps_between_floors(first)
    elif lines.options.ndim is None:
        _check_not_floors(first)


def _check_gaps_between_floors(volume: Block) -> None:
    gaps = {below - above for above, below in itertools.pairwise(volume.lines)}
    if len(gaps - {1}) > 1:
        raise ParseError(
            "the gaps between the floors are uneven; give --format several if the wider ones "
            "separate volumes, or --format grid if it is one volume"
        )


def _check_not_floors(block: Block) -> None:
    """Raise if blank lines divide a grid into blocks of equal height."""
    if block.lines[-1] - block.lines[0] < len(block.lines):
        return
    runs = itertools.groupby(line - row for row, line in enumerate(block.lines))
    heights = [len(list(run)) for _, run in runs]
    if min(heights) == max(heights) > 1:
        raise ParseError(
            f"blank lines divide the grid into {len(heights)} blocks of equal shape; give --ndim 3 "
            "if they are floors, or --format grid to join them",
            block.lines[0] + heights[0],
        )


def _check_empty_cells(lines: Lines, blocks: list[Block]) -> None:
    """In a table of costs, an empty row or column may be padding, or may mean "no data".

    Above the table or to its left, that matters only if the user counts rows and columns.
    """
    rows = {line - 1 for block in blocks for line in block.lines}
    options = lines.options
    has_coordinates = options.start is not None or options.goal is not None
    counts_cells = has_coordinates or options.wrap or not lines.alphabet.source.needs_endpoints
    advice = empty_cell_advice(lines.alphabet.legend)

    # Empty rows between a title and the table are padding.
    would_be_row = counts_cells
    empty_row = None
    for at in range(max(rows) + 1):
        if lines.cells[at]:
            if at in rows and empty_row is not None:
                raise ParseError(
                    f"this row is empty; {advice}, or --format grid to skip it, "
                    "or --format several if it separates grids",
                    empty_row + 1,
                )
            would_be_row = at in rows
            empty_row = None
        elif would_be_row and at in lines.delimited and empty_row is None:
            empty_row = at
    if counts_cells and all(lines.delimited.get(at, "").startswith(EMPTY) for at in rows):
        cause = f"the first column is empty; {advice}, or --format grid to skip it"
        raise ParseError(cause, min(rows) + 1)
