"""The fast path for a long text of many mazes that are all written alike.

One maze that was read line by line, with its title and header, becomes the template for a record
of fixed length. The text that follows is cut into such records and compared with the template in
NumPy. At the first record that differs, reading goes back to line by line.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.stream import HEAD_SIZE, Text
from mazevec.formats.text.cells import encode
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block

_MAX_PIECE = 1 << 21  # the characters read at a time double up to this
_CODE_POINTS = 0x110000


def read_repeats(
    text: Text, lines: Lines, begin: int, block: Block, template: Drawing
) -> Iterator[Drawing]:
    """Yield stacks of mazes while the text repeats the lines from `begin` to a block's end.

    Only the cells and the digits of a title may differ. `template` is the block's drawing.
    """
    has_header = any(map(lines.numbers, range(begin, block.lines[0] - 1)))
    if template.lines is None or (lines.spaces_are_cells and not has_header):
        return
    symbols = {symbol for symbol in lines.alphabet.roles if symbol != " " or lines.spaces_are_cells}
    offsets = _find_variable_offsets(lines, begin, block, symbols)
    if offsets is None:
        return
    cell_offsets, digit_offsets = offsets
    record_lines = lines.raw[begin : block.lines[-1]]
    record = encode("\n".join(record_lines) + "\n")
    is_variable = np.zeros(len(record), np.bool_)
    is_variable[cell_offsets + digit_offsets] = True
    is_symbol = np.zeros(_CODE_POINTS, np.bool_)
    is_symbol[list(map(ord, symbols))] = True

    piece_size = max(HEAD_SIZE, 4 * len(record))
    line_numbers = template.lines
    while True:
        piece = text.read(piece_size)
        records = encode(piece[: len(piece) - len(piece) % len(record)]).reshape(-1, len(record))
        cells = records.take(cell_offsets, axis=1)
        matches = ((records == record) | is_variable).all(axis=1)
        matches &= is_symbol.take(cells).all(axis=1)
        matches &= (records[:, digit_offsets] - ord("0") < 10).all(axis=1)  # the codes are unsigned

        # Leave the last matching record: only the start of another shows that a maze has ended.
        first_mismatch = int(np.append(matches, False).argmin())
        count = max(first_mismatch - 1, 0)
        text.put_back(piece[count * len(record) :])
        if count == 0:
            return
        line_numbers = line_numbers[-1] + len(record_lines) * np.arange(1, count + 1)[:, None]
        stated = {role: cell.repeat(count, axis=0) for role, cell in template.stated.items()}
        cells = cells[:count].reshape(count, *template.cells.shape[1:])
        yield replace(template, cells=cells, lines=line_numbers, stated=stated)
        piece_size = max(piece_size, min(2 * piece_size, _MAX_PIECE))


def _find_variable_offsets(
    lines: Lines, begin: int, block: Block, symbols: set[str]
) -> tuple[list[int], list[int]] | None:
    """Return the offsets in a record of its cells, and of the digits in its titles.

    Returns None if some cell is not written as one character.
    """
    rows = dict(zip(block.lines, block.rows, strict=True))
    cell_offsets = []
    digit_offsets = []
    offset = 0
    for at in range(begin, block.lines[-1]):
        line = lines.raw[at]
        if at + 1 in rows:
            cols = [col for col, character in enumerate(line) if character in symbols]
            if "".join(line[col] for col in cols) != rows[at + 1]:
                return None
            cell_offsets += [offset + col for col in cols]
        elif lines.is_prose(at):
            cols = [col for col, character in enumerate(line) if "0" <= character <= "9"]
            digit_offsets += [offset + col for col in cols]
        offset += len(line) + 1
    return cell_offsets, digit_offsets
