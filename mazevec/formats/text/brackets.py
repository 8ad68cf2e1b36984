"""Reading rows in brackets, as JSON, Python, NumPy, C and Java write them.

The text is tokenized and parsed into a tree of `_Node`s; nothing is evaluated.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mazevec.formats.drawing import Drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import ELLIPSIS_MESSAGE, EMPTY
from mazevec.formats.series import Series
from mazevec.formats.text.cells import Alphabet, ambiguous_blank_line_error, unquote
from mazevec.formats.text.wrapping import CALL, COMMENT, Wrapped, unwrap

MAX_DEPTH = 8

# `flat` matches a whole list with no strings or brackets inside, so that a row is one token.
_TOKEN = re.compile(
    rf"""(?P<skip>[\s,;]+|{COMMENT}|{CALL}
        |dtype\s*=\s*[^\s,()]+|(?:\w+\.)?(?:bool_?|u?int\d*|float\d*)(?=\s*\)))
    |(?P<flat>[\[{{(](?:[^\[\]{{}}()"'/A-Za-df-z]++|[Tt]rue|[Ff]alse|inf)*+[\]}})])
    |(?P<open>[\[{{(])
    |(?P<close>[\]}})])
    |(?P<cell>"[^"\n]*"|'[^'\n]*'|[^\s,;\[\]{{}}()"']+)
    |(?P<stray>.)""",
    re.VERBOSE,
)
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_INVALID_CELLS = {
    ":": "keys are read in one JSON object that is the whole file, or with --key in a list of them",
    "...": ELLIPSIS_MESSAGE,
}


class _Node(NamedTuple):
    """A value in brackets. It has one of `text`, `children` and `cells`."""

    line: int
    text: str = ""  # a cell or a string, as it was written
    children: "list[_Node] | None" = None  # a list of other nodes
    cells: str | list[Any] | None = None  # a flat list: the text inside it, or its parsed JSON


def read_brackets(text: str, alphabet: Alphabet) -> Iterator[Series]:
    """Yield the maze that is a list of rows, or each maze in a list of such lists."""
    for wrapped in unwrap(text, alphabet.source):
        if isinstance(wrapped, ParseError):
            yield alphabet.source.failure(wrapped)
            continue
        if isinstance(wrapped.grid, int):
            paragraphs = _parse(text, wrapped.grid)
        else:
            paragraphs = [[_from_json(wrapped.grid, 1)]]
        for floors in _find_mazes(paragraphs, alphabet):
            yield alphabet.source.attempt(_to_drawing, floors, wrapped, alphabet)


def _parse(text: str, begin: int) -> list[list[_Node]]:
    """Return the nodes at the top level, grouped into the paragraphs that blank lines separate."""
    nodes: list[_Node] = []  # the list that is being filled
    paragraphs = [nodes]
    stack: list[tuple[str, int, list[_Node]]] = []  # each open bracket, its line, its parent list
    line = 1 + text.count("\n", 0, begin)
    for match in _TOKEN.finditer(text, begin):
        kind = match.lastgroup
        token = match.group()
        if kind == "flat" and _CLOSERS[token[0]] == token[-1]:
            nodes.append(_Node(line, cells=token[1:-1].strip().removesuffix(",")))
        elif kind == "open":
            if len(stack) == MAX_DEPTH:
                raise ParseError(f"brackets nest more than {MAX_DEPTH} deep", line)
            stack.append((token, line, nodes))
            nodes = []
        elif kind == "close" and stack and _CLOSERS[stack[-1][0]] == token:
            _, first_line, parent = stack.pop()
            parent.append(_Node(first_line, children=nodes))
            nodes = parent
        elif kind == "cell" and token in _INVALID_CELLS:
            raise ParseError(_INVALID_CELLS[token], line)
        elif kind == "cell" and stack:
            nodes.append(_Node(line, text=_unescape(token)))
        elif kind != "skip":
            raise ParseError(f"unexpected {token[:20]!r}: expected only rows in brackets", line)
        elif not stack and token.count("\n") > 1:
            nodes = []
            paragraphs.append(nodes)
        line += token.count("\n")
    if stack:
        bracket, first_line, _ = stack[-1]
        raise ParseError(f"this {bracket!r} is never closed: truncated?", first_line)
    return [paragraph for paragraph in paragraphs if paragraph]


def _unescape(text: str) -> str:
    """Decode the Unicode escapes that JSON writers use for characters such as █."""
    if "\\" not in text:
        return text
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)


def _from_json(value: Any, depth: int) -> _Node:
    if not isinstance(value, list):
        return _Node(1, f'"{value}"' if isinstance(value, str) else str(value))
    if depth > MAX_DEPTH:
        raise ParseError(f"brackets nest more than {MAX_DEPTH} deep")
    if not value or not isinstance(value[0], list | str):
        return _Node(1, cells=value)
    return _Node(1, children=[_from_json(item, depth + 1) for item in value])


def _find_mazes(paragraphs: list[list[_Node]], alphabet: Alphabet) -> Iterator[list[list[_Node]]]:
    """Yield each maze as a list of floors, each a list of rows. A flat maze has one floor."""
    top = [node for paragraph in paragraphs for node in paragraph]
    if len(top) == 1 and _is_row(top[0], alphabet):
        raise ParseError("a flat list of cells has no shape; put each row in brackets", top[0].line)
    is_volume = alphabet.options.ndim == 3
    has_bare_rows = all(_is_row(node, alphabet) for node in top)  # with no brackets round them
    if has_bare_rows and (is_volume or _are_several_mazes(paragraphs, alphabet.options.format)):
        groups = iter([paragraphs])
    else:
        groups = _group_grids(top, alphabet)
    for grids in groups:
        if is_volume:
            yield grids
        else:
            for grid in grids:
                yield [grid]


def _are_several_mazes(paragraphs: list[list[_Node]], format: str | None) -> bool:
    """Return whether blank lines between bare rows separate mazes, by the rules for plain text."""
    if format in ("several", "grid"):
        return format == "several"
    heights = set(map(len, paragraphs))
    if len(heights) > 1:
        raise ambiguous_blank_line_error(paragraphs[0][-1].line + 1)
    return heights != {1}  # single rows with blank lines between them are double spacing


def _is_cell(node: _Node, alphabet: Alphabet) -> bool:
    inner = unquote(node.text)
    return bool(node.text) and (inner == node.text or alphabet.is_one_cell(inner))


def _is_row(node: _Node, alphabet: Alphabet) -> bool:
    return node.children is None or all(_is_cell(child, alphabet) for child in node.children)


def _group_grids(nodes: list[_Node], alphabet: Alphabet) -> Iterator[list[list[_Node]]]:
    """Yield each group of grids that share a pair of brackets. The top level counts as a pair."""
    if all(_is_row(node, alphabet) for node in nodes):
        yield [nodes]
        return
    lists = []
    for node in nodes:
        if not node.children or _is_row(node, alphabet):
            raise ParseError("rows and lists of rows are mixed here", node.line)
        lists.append(node.children)
    if all(_is_row(row, alphabet) for grid in lists for row in grid):
        yield lists
    else:
        for children in lists:
            yield from _group_grids(children, alphabet)


def _to_drawing(floors: list[list[_Node]], wrapped: Wrapped, alphabet: Alphabet) -> Drawing:
    nodes = [row for floor in floors for row in floor]
    alphabet.take_costs()  # discard any that an invalid maze left behind
    rows = _to_rows(nodes, alphabet)
    if len(set(map(len, floors))) > 1:
        raise ParseError("the floors differ in their number of rows", nodes[0].line)
    if wrapped.sides:
        height = len(floors[0])
        width = len(rows[0])
        if sorted(wrapped.sides) != sorted((height, width)):
            stated = f"the size is given as {wrapped.sides[0]} by {wrapped.sides[1]}"
            cause = f"{stated}, but there are {height} rows of {width} cells"
            raise ParseError(cause, nodes[0].line)
    return alphabet.make_drawing(
        rows,
        [node.line for node in nodes],
        len(floors) if alphabet.options.ndim == 3 else None,
        allows_corners=wrapped.allows_corners,
        costs=np.array(alphabet.take_costs()),
    )


def _to_rows(nodes: list[_Node], alphabet: Alphabet) -> list[str]:
    """Return each row's cells. Inside quotes a space is a cell, unless `.` or a number occurs."""
    rows = [_to_row(node, alphabet) for node in nodes]
    legend = alphabet.legend
    has_open_symbol = legend.costs or any(symbol in row for row in rows for symbol in ".01")
    if " " in legend.declared or (alphabet.options.open is None and not has_open_symbol):
        return [row.replace(EMPTY, " ") for row in rows]
    return [alphabet.split_spaced(row) if " " in row else row for row in rows]


def _to_row(node: _Node, alphabet: Alphabet) -> str:
    if isinstance(node.cells, str):
        return alphabet.join(node.cells.split("," if "," in node.cells else None))
    if node.cells is not None:
        try:
            return alphabet.join(node.cells)
        except TypeError:  # a list is unhashable, so the alphabet cannot look it up
            raise ParseError("cells and lists are mixed in a row") from None
    if node.children is not None:
        return alphabet.join(child.text for child in node.children)

    text = unquote(node.text)
    if text == node.text and _is_cell(node, alphabet):
        raise ParseError(f"expected a row, not the single value {node.text[:20]}", node.line)
    if cells := alphabet.split_delimited(text):
        return cells
    if alphabet.legend.costs and re.search(r"\d", text):
        return alphabet.split_spaced(text)  # not later, or the costs would be out of order
    return text
