"""Reading bracketed rows, as JSON, Python, NumPy, C and Java write them. Nothing is evaluated."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import EMPTY, LEFT_OUT
from mazevec.formats.series import Series
from mazevec.formats.text.cells import Alphabet, unclear_blank, unquote
from mazevec.formats.text.wrapping import CALL, COMMENT, Wrapped, unwrap

MAX_DEPTH = 8

_TOKEN = re.compile(
    rf"""(?P<skip>[\s,;]+|{COMMENT}|{CALL}
        |dtype\s*=\s*[^\s,()]+|(?:\w+\.)?(?:bool_?|u?int\d*|float\d*)(?=\s*\)))
    |(?P<flat>[\[{{(](?:[^\[\]{{}}()"'/A-Za-df-z]++|[Tt]rue|[Ff]alse|inf)*+[\]}})])
    |(?P<open>[\[{{(])|(?P<close>[\]}})])
    |(?P<cell>"[^"\n]*"|'[^'\n]*'|[^\s,;\[\]{{}}()"']+)|(?P<stray>.)""",
    re.VERBOSE,
)
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_OUT_OF_PLACE = {
    ":": "keys are read in one JSON object that is the whole file, or with --key in a list of them",
    "...": LEFT_OUT,
}


class _Item(NamedTuple):
    """A cell or a string as it was written, or a list of items, or a list of plain cells."""

    line: int
    text: str = ""
    items: "list[_Item] | None" = None
    cells: str | list[Any] | None = None  # as written between their brackets, or as JSON gave them


def read_brackets(text: str, alphabet: Alphabet) -> Iterator[Series]:
    """Yield the maze that is a list of rows, or each maze of a list of those."""
    for wrapped in unwrap(text, alphabet.source):
        if isinstance(wrapped, ParseError):
            yield alphabet.source.refuse(wrapped)
            continue
        grid = wrapped.grid
        paragraphs = _parse(text, grid) if isinstance(grid, int) else [[_from_json(grid, 1)]]
        for floors in _list_mazes(paragraphs, alphabet):
            yield alphabet.source.attempt(_draw, floors, wrapped, alphabet)


def _list_mazes(paragraphs: list[list[_Item]], alphabet: Alphabet) -> Iterator[list[list[_Item]]]:
    """Yield each maze as a list of floors, which is one long unless it is a volume."""
    top = [item for paragraph in paragraphs for item in paragraph]
    if len(top) == 1 and _is_row(top[0], alphabet):
        raise ParseError("a flat list of cells has no shape; put each row in brackets", top[0].line)
    volume, bare = alphabet.options.ndim == 3, all(_is_row(item, alphabet) for item in top)
    several = bare and (volume or _are_several(paragraphs, alphabet.options.format))
    for grids in [paragraphs] if several else _group_grids(top, alphabet):
        yield from [grids] if volume else ([grid] for grid in grids)


def _draw(floors: list[list[_Item]], wrapped: Wrapped, alphabet: Alphabet) -> Drawing:
    items, sides = [row for floor in floors for row in floor], wrapped.sides
    alphabet.take_costs()  # any that a bad maze left
    rows = _rows(items, alphabet)
    if len(set(map(len, floors))) > 1:
        raise ParseError("the floors differ in their number of rows", items[0].line)
    if sides and sorted(sides) != sorted((len(floors[0]), len(rows[0]))):
        found = f"there are {len(floors[0])} rows of {len(rows[0])} cells"
        raise ParseError(
            f"the size is given as {sides[0]} by {sides[1]}, but {found}", items[0].line
        )
    count = len(floors) if alphabet.options.ndim == 3 else None
    lines, costs = [row.line for row in items], np.array(alphabet.take_costs())
    return alphabet.draw(rows, lines, count, corners=wrapped.corners, costs=costs)


def _from_json(value: Any, depth: int) -> _Item:
    if not isinstance(value, list):
        return _Item(1, f'"{value}"' if isinstance(value, str) else str(value))
    if depth > MAX_DEPTH:
        raise ParseError(f"brackets nest more than {MAX_DEPTH} deep")
    if not value or not isinstance(value[0], list | str):
        return _Item(1, cells=value)
    return _Item(1, items=[_from_json(item, depth + 1) for item in value])


def _are_several(paragraphs: list[list[_Item]], format: str | None) -> bool:
    """Say whether the blank lines between bare rows part mazes, as they would in plain text."""
    heights = set(map(len, paragraphs))
    if format in ("several", "grid"):
        return format == "several"
    if len(heights) > 1:
        raise unclear_blank(paragraphs[0][-1].line + 1)
    return heights != {1}


def _parse(text: str, begin: int) -> list[list[_Item]]:
    """Return the items at the top level, in the groups that blank lines part."""
    stack: list[
        tuple[str, int, list[_Item]]
    ] = []  # each open bracket, its line, and its neighbours
    items: list[_Item] = []
    paragraphs, line = [items], 1 + text.count("\n", 0, begin)
    for token in _TOKEN.finditer(text, begin):
        kind, written = token.lastgroup, token.group()
        if kind == "flat" and _CLOSERS[written[0]] == written[-1]:
            items.append(_Item(line, cells=written[1:-1].strip().removesuffix(",")))
        elif kind == "open":
            if len(stack) == MAX_DEPTH:
                raise ParseError(f"brackets nest more than {MAX_DEPTH} deep", line)
            stack.append((written, line, items))
            items = []
        elif kind == "close" and stack and _CLOSERS[stack[-1][0]] == written:
            inner, (_, opened, items) = items, stack.pop()
            items.append(_Item(opened, items=inner))
        elif kind == "cell" and written in (":", "..."):
            raise ParseError(_OUT_OF_PLACE[written], line)
        elif kind == "cell" and stack:
            items.append(_Item(line, text=_unescape(written)))
        elif kind != "skip":
            raise ParseError(f"unexpected {written[:20]!r}: expected only rows in brackets", line)
        elif not stack and written.count("\n") > 1:
            paragraphs.append(items := [])
        line += written.count("\n")
    if stack:
        raise ParseError(f"this {stack[-1][0]!r} is never closed: truncated?", stack[-1][1])
    return list(filter(None, paragraphs))


def _is_cell(item: _Item, alphabet: Alphabet) -> bool:
    inner = unquote(item.text)
    return bool(item.text) and (inner == item.text or alphabet.is_one_cell(inner))


def _is_row(item: _Item, alphabet: Alphabet) -> bool:
    return item.items is None or all(_is_cell(cell, alphabet) for cell in item.items)


def _group_grids(items: list[_Item], alphabet: Alphabet) -> Iterator[list[list[_Item]]]:
    """Yield the lists of rows that share brackets. The top level counts as a list of its own."""
    if all(_is_row(item, alphabet) for item in items):
        yield [items]
        return
    for item in items:
        if not item.items or _is_row(item, alphabet):
            raise ParseError("rows and lists of rows are mixed here", item.line)
    inner = [item.items or [] for item in items]
    if all(_is_row(row, alphabet) for grid in inner for row in grid):
        yield inner
    else:
        yield from (grids for part in inner for grids in _group_grids(part, alphabet))


def _rows(grid: list[_Item], alphabet: Alphabet) -> list[str]:
    """Return each row's cells. Inside quotes a space is a cell, unless `.` or a number occurs."""
    rows = []
    for row in grid:
        if isinstance(row.cells, str):
            rows.append(alphabet.join(row.cells.split("," if "," in row.cells else None)))
        elif row.cells is not None:
            try:
                rows.append(alphabet.join(row.cells))
            except TypeError:  # a list is no key
                raise ParseError("cells and lists are mixed in a row") from None
        elif row.items is not None:
            rows.append(alphabet.join(cell.text for cell in row.items))
        elif _is_cell(row, alphabet) and unquote(row.text) == row.text:
            raise ParseError(f"expected a row, not the single value {row.text[:20]}", row.line)
        else:
            written = unquote(row.text)
            spaced = alphabet.legend.costs and re.search(r"\d", written)  # costs come in order
            rows.append(
                alphabet.split(written) or (alphabet.unspace(written) if spaced else written)
            )
    solid = any(symbol in row for row in rows for symbol in ".01") or alphabet.legend.costs
    if " " in alphabet.legend.declared or (alphabet.options.open is None and not solid):
        return [row.replace(EMPTY, " ") for row in rows]
    return [alphabet.unspace(row) if " " in row else row for row in rows]


def _unescape(text: str) -> str:
    """JSON writers turn █ into its code."""
    if "\\" not in text:
        return text
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
