"""Reading bracketed rows, as JSON, Python, NumPy, C and Java write them. Nothing is evaluated."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from mazevec.errors import MazeError
from mazevec.formats.cells import EMPTY, Alphabet, build_maze, unquote
from mazevec.formats.options import Options
from mazevec.formats.stream import Fault
from mazevec.maze import Maze

MAX_DEPTH = 8

_COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\#[ \t]*[A-Za-z]{2}[^\n]*"
_CALL = r"(?:new\s+\w+(?:\s*\[\s*\])*\s*|[A-Za-z_][\w.]*(?=\())"
_LEAD = re.compile(rf"(?>\s+|{_COMMENT}|(?:import|from|\#include) [^\n]*)*+")
_OPENING = re.compile(rf"(?:[^=\n\"']{{1,200}}=\s*)?{_CALL}?(?=[\[{{(])")
_TOKEN = re.compile(
    rf"""(?P<skip>[\s,;]+|{_COMMENT}|dtype\s*=\s*[^\s,()]+|{_CALL})
    |(?P<flat>[\[{{(][^\[\]{{}}()"'/A-Za-df-z]*+[\]}})])
    |(?P<open>[\[{{(])|(?P<close>[\]}})])
    |(?P<cell>"[^"\n]*"|'[^'\n]*'|[^\s,;\[\]{{}}()"']+)|(?P<stray>.)""",
    re.VERBOSE,
)
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_END_KEY = re.compile(r"start|goal|end|exit|source|target|from|^to$|^s$|^g$", re.IGNORECASE)


class _Item(NamedTuple):
    """A cell or a string as it was written, or a list of items, or a list of cells done already."""

    line: int
    text: str = ""
    items: "list[_Item] | None" = None
    cells: str | None = None


def find_opening(text: str) -> int | None:
    """Return where the brackets begin, if the text is one such value or an assignment of one."""
    lead = _LEAD.match(text)
    opening = _OPENING.match(text, lead.end() if lead else 0)
    if opening is None or re.match(r"[\[(][A-Za-z]{3}[\w ]*[\])]\s*\n", text[opening.end() :][:80]):
        return None  # a title may be in brackets too
    return opening.end()


def read_brackets(text: str, name: str, options: Options) -> Iterator[Maze | MazeError]:
    """Yield the maze that is a list of rows, or each maze of a list of those."""
    begin, corners = find_opening(text), True
    if begin is None:
        raise Fault("expected rows in brackets, such as [[0, 1], [0, 0]]", 1)
    if re.match(r'\{\s*"[^"\n]*"\s*:', text[begin : begin + 400]):
        text, corners = _from_object(text[begin:], options)
        begin = 0
    alphabet = Alphabet(options)
    top = _parse(text, begin, alphabet)
    if len(top) == 1 and _is_row(top[0], alphabet):
        raise Fault("a flat list of cells has no shape; put each row in brackets", top[0].line)
    for grid in _grids(top, alphabet):
        try:
            rows = _rows(grid, alphabet)
            yield build_maze(rows, [row.line for row in grid], alphabet, name, corners=corners)
        except MazeError as error:
            yield error


def _from_object(text: str, options: Options) -> tuple[str, bool]:
    """Return the grid in a JSON object, and whether it is safe to put the ends in the corners."""
    try:
        members = json.loads(text)
    except json.JSONDecodeError as error:
        raise Fault(f"the JSON is truncated or damaged: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise Fault("the JSON nests too deeply, or holds too long a number") from None
    ends = [key for key in members if _END_KEY.search(key)]
    grids = [
        key
        for key, value in members.items()
        if isinstance(value, list)
        and value
        and isinstance(value[0], list | str)
        and key not in ends
    ]
    key = options.key if options.key is not None else grids[0] if len(grids) == 1 else None
    if key not in members:
        raise Fault(f"name the key that holds the grid with --key: {', '.join(map(repr, members))}")
    cells = [end for end in ends if end != key and isinstance(members[end], list | dict)]
    if cells and not options.has_ends:
        raise Fault(
            f"{cells[0]!r} may give x and y or row and column; "
            "give --start ROW,COL and --goal ROW,COL"
        )
    return json.dumps(members[key], ensure_ascii=False), not ends


def _parse(text: str, begin: int, alphabet: Alphabet) -> list[_Item]:
    """Return the items at the top level."""
    stack: list[tuple[str, _Item]] = []
    items: list[_Item] = []
    top, line = items, 1 + text.count("\n", 0, begin)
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
        elif kind == "cell" and stack:
            items.append(_Item(line, text=_unescape(written)))
        elif kind != "skip":
            raise Fault(
                f"unexpected {written[:20]!r}: expected one value of rows in brackets", line
            )
        line += written.count("\n")
    if stack:
        raise Fault(
            f"this {stack[-1][0]!r} is never closed; is the file truncated?", stack[-1][1].line
        )
    return top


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
