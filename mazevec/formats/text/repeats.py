"""The quick way through a text of many mazes that are all written alike."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.stream import GLANCE, Text
from mazevec.formats.text.cells import encode
from mazevec.formats.text.lines import Lines
from mazevec.formats.text.rectangles import Block

_MOST = 1 << 21  # characters at a time


def read_repeats(
    text: Text, lines: Lines, above: int, block: Block, model: Drawing
) -> Iterator[Drawing]:
    """Yield stacks of mazes while the text repeats the lines from `above` to a block's end.

    Only the cells may differ, and the digits of a title. `model` is that block's drawing.
    """
    roles, record = lines.alphabet.roles, lines.written[above : block.lines[-1]]
    is_headed = any(map(lines.numbers, range(above, block.lines[0] - 1)))
    symbols = {symbol for symbol in roles if symbol != " " or lines.spaces_are_cells}
    if model.lines is None or (lines.spaces_are_cells and not is_headed):
        return
    places: list[int] = []
    rows, digits, offset = set(block.lines), [], 0
    for at, line in enumerate(record, above):
        if at + 1 in rows:
            cols = [col for col, cell in enumerate(line) if cell in symbols]
            if "".join(line[col] for col in cols) != block.rows[len(places) // len(block.rows[0])]:
                return  # a cell is not one character
            places += [offset + col for col in cols]
        elif lines.is_prose(at):
            digits += [offset + col for col, mark in enumerate(line) if "0" <= mark <= "9"]
        offset += len(line) + 1
    pattern, fixed = encode("\n".join(record) + "\n"), np.ones(offset, np.bool_)
    fixed[places] = fixed[digits] = False
    is_cell = np.zeros(0x110000, np.bool_)
    is_cell[[*map(ord, symbols)]] = True

    size, numbered = max(GLANCE, 4 * offset), model.lines
    while True:
        piece = text.read(size)
        records = encode(piece[: len(piece) // offset * offset]).reshape(-1, offset)
        cells = records.take(places, axis=1)
        alike = ((records == pattern) | ~fixed).all(axis=1) & is_cell.take(cells).all(axis=1)
        alike &= (records[:, digits] - ord("0") < 10).all(axis=1)
        count = int(np.append(alike, False).argmin()) - 1  # only the next shows that one has ended
        text.put_back(piece[max(count, 0) * offset :])
        if count < 1:
            return
        numbered = numbered[-1] + len(record) * np.arange(1, count + 1)[:, None]
        stated = {role: ends.repeat(count, axis=0) for role, ends in model.stated.items()}
        cells = cells[:count].reshape(count, *model.cells.shape[1:])
        yield replace(model, cells=cells, lines=numbered, stated=stated)
        size = max(size, min(2 * size, _MOST))
