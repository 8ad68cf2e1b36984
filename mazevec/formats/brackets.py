"""Reading bracketed rows, as JSON, Python, NumPy, C and Java write them. Nothing is evaluated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mazevec.errors import MazeError
from mazevec.formats.cells import EMPTY, Alphabet, build_maze, unclear_blank, unquote
from mazevec.formats.options import Options
from mazevec.formats.stream import Fault
from mazevec.formats.wrapping import CALL, COMMENT, unwrap
from mazevec.model.maze import Maze

MAX_DEPTH = 8

_TOKEN = re.compile(
    rf"""(?P<skip>[\s,;]+|{COMMENT}|{CALL}
        |dtype\s*=\s*[^\s,()]+|(?:\w+\.)?(?:bool_?|u?int\d*|float\d*)(?=\s*\)))
    |(?P<flat>[\[{{(][^\[\]{{}}()"'/A-Za-df-z]*+[\]}})])
    |(?P<open>[\[{{(])|(?P<close>[\]}})])
    |(?P<cell>"[^"\n]*"|'[^'\n]*'|[^\s,;\[\]{{}}()"']+)|(?P<stray>.)""",
    re.VERBOSE,
)
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_OUT_OF_PLACE = {
    ":": "keys are read only in one JSON object that is the whole file; keep just the rows",
    "...": "'...' stands for cells that were left out in printing; save the array with np.save",
}


class _Item(NamedTuple):
    """A cell or a string as it was written, or a list of items, or a list of cells done already."""

    line: int
    text: str = ""
    items: "list[_Item] | None" = None
    cells: str | None = None


def read_brackets(text: str, name: str, options: Options) -> Iterator[Maze | MazeError]:
    """Yield the maze that is a list of rows, or each maze of a list of those."""
    text, begin, sides, corners = unwrap(text, options)
    alphabet = Alphabet(options)
    paragraphs = _parse(text, begin, alphabet)
    top = [item for paragraph in paragraphs for item in paragraph]
    if len(top) == 1 and _is_row(top[0], alphabet):
        raise Fault("a flat list of cells has no shape; put each row in brackets", top[0].line)
    several = all(_is_row(item, alphabet) for item in top) and _are_several(paragraphs, options)
    for grid in paragraphs if several else _grids(top, alphabet):
        try:
            rows = _rows(grid, alphabet)
            if sides and sorted(sides) != sorted((len(rows), len(rows[0]))):
                raise Fault(
                    f"the size is given as {sides[0]} by {sides[1]}, "
                    f"but there are {len(rows)} rows of {len(rows[0])} cells",
                    grid[0].line,
                )
            yield build_maze(rows, [row.line for row in grid], alphabet, name, corners=corners)
        except MazeError as error:
            yield error


def _are_several(paragraphs: list[list[_Item]], options: Options) -> bool:
    """Say whether the blank lines between bare rows part mazes, as they would in plain text."""
    heights = set(map(len, paragraphs))
    if options.format in ("several", "grid"):
        return options.format == "several"
    if len(heights) > 1:
        raise unclear_blank(paragraphs[0][-1].line + 1)
    return heights != {1}


def _parse(text: str, begin: int, alphabet: Alphabet) -> list[list[_Item]]:
    """Return the items at the top level, in the groups that blank lines part."""
    stack: list[tuple[str, _Item]] = []
    items: list[_Item] = []
    paragraphs, line = [items], 1 + text.count("\n", 0, begin)
    for token in _TOKEN.finditer(text, begin):
        kind, written = token.lastgroup, token.group()
        if kind == "flat" and _CLOSERS[written[0]] == written[-1]:
            inside = written[1:-1].strip().removesuffix(",")
            fields = inside.split("," if "," in inside else None)
            items.append(_Item(line, cells="".join(map(alphabet.__getitem__, fields))))
        elif kind == "open":
            if len(stack) == MAX_DEPTH:
                raise Fault(f"brackets nest more than {MAX_DEPTH} deep", line)
            inner: list[_Item] = []
            items.append(_Item(line, items=inner))
            stack.append((written, _Item(line, items=items)))
            items = inner
        elif kind == "close" and stack and _CLOSERS[stack[-1][0]] == written:
            items = stack.pop()[1].items or []
        elif kind == "cell" and written in (":", "..."):
            raise Fault(_OUT_OF_PLACE[written], line)
        elif kind == "cell" and stack:
            items.append(_Item(line, text=_unescape(written)))
        elif kind != "skip":
            raise Fault(
                f"unexpected {written[:20]!r}: expected one value of rows in brackets", line
            )
        elif not stack and written.count("\n") > 1:
            paragraphs.append(items := [])
        line += written.count("\n")
    if stack:
        raise Fault(
            f"this {stack[-1][0]!r} is never closed; is the file truncated?", stack[-1][1].line
        )
    return list(filter(None, paragraphs))


def _is_cell(item: _Item, alphabet: Alphabet) -> bool:
    inner = unquote(item.text)
    return bool(item.text) and (inner == item.text or alphabet.is_one_cell(inner))


def _is_row(item: _Item, alphabet: Alphabet) -> bool:
    return item.items is None or all(_is_cell(cell, alphabet) for cell in item.items)


def _grids(items: list[_Item], alphabet: Alphabet) -> Iterator[list[_Item]]:
    """Yield each list of rows. The top level counts as a list, for files with a row a line."""
    if all(_is_row(item, alphabet) for item in items):
        yield items
        return
    for item in items:
        if not item.items or _is_row(item, alphabet):
            raise Fault("rows and lists of rows are mixed here", item.line)
    for item in items:
        yield from _grids(item.items or [], alphabet)


def _rows(grid: list[_Item], alphabet: Alphabet) -> list[str]:
    """Return each row's cells. Inside quotes a space is a cell, unless `.`, 0 or 1 occurs."""
    rows = []
    for row in grid:
        if row.cells is not None:
            rows.append(row.cells)
        elif row.items is not None:
            rows.append("".join(alphabet[cell.text] for cell in row.items))
        elif _is_cell(row, alphabet) and unquote(row.text) == row.text:
            raise Fault(f"expected a row, not the single value {row.text[:20]}", row.line)
        else:
            written = unquote(row.text)
            rows.append(alphabet.split(written) or written)
    solid = any(symbol in row for row in rows for symbol in ".01")
    if " " in alphabet.legend.declared or (alphabet.options.open is None and not solid):
        alphabet.roles[" "] = "open"
        return [row.replace(EMPTY, " ") for row in rows]
    return [alphabet.unspace(row) if " " in row else row for row in rows]


def _unescape(text: str) -> str:
    """JSON writers turn █ into its code."""
    if "\\" not in text:
        return text
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
