"""What surrounds bracketed rows: titles, a header, source code, or a JSON object."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mazevec.formats.endpoints import ask_for_ends, gives_an_end, names_an_end
from mazevec.formats.errors import ParseError
from mazevec.formats.series import Source
from mazevec.formats.stream import Text

COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\#[ \t]*(?:[A-Za-z]{2}|\d+[ \t]*(?=\n))[^\n]*"
CALL = r"(?:new\s+\w+(?:\s*\[\s*\])*\s*|[A-Za-z_][\w.]*(?=\())"

_TITLE = r"(?=[^\n]{0,40}[A-Za-z]{3})[^\n\[\]{}=]{1,200}(?<!\()\n"
_HEADER = r"(\d{1,18})[ \t,x]+(\d{1,18})[ \t]*\n"
_OPENING = rf"(?:[^=\n\"']{{1,200}}=\s*)?{CALL}?(?=[\[{{(])"
_LEAD = re.compile(
    rf"(?>\s+|{COMMENT}|(?:import|from|\#include) [^\n]*|(?!{_OPENING}){_TITLE}|{_HEADER})*+"
    + _OPENING
)
_SHAPE = re.compile(rf"(?m)^\s*{_HEADER}|\w\[(\d{{1,18}})\]\[(\d{{1,18}})\]\s*=")
_SIZE_KEYS = (("height", "width"), ("rows", "cols"), ("rows", "columns"))


class Wrapped(NamedTuple):
    grid: int | list[Any]  # where in the text its brackets open, or what JSON made of them
    sides: list[int]  # the grid's two sides in either order, if they are stated
    corners: bool  # whether nothing here may be an end, so that the corners can stand in


def is_bracketed(text: Text) -> bool:
    """Say whether the text is rows in brackets.

    A title may hold brackets too. But they do not nest, and none closes on the last line.
    """
    if not (lead := _LEAD.match(text.glance())):
        return False
    text.put_back(whole := text.read_rest())
    nested = re.match(r"""[\[{(]\s*[\[{("']""", whole[lead.end() : lead.end() + 400])
    last = re.sub(COMMENT, "", whole[-4000:] + "\n").rstrip().rpartition("\n")[2]
    return bool(nested or re.search(r"[\]})]", last))


def unwrap(text: str, source: Source) -> Iterator[Wrapped | ParseError]:
    """Find the grids, and what their surroundings say of them."""
    if not (lead := _LEAD.match(text)):
        raise ParseError("expected rows in brackets, such as [[0, 1], [0, 0]]", 1)
    listed = r"(\[\s*)?" * (source.options.key is not None)
    if not re.match(listed + r'\{\s*"[^"\n]*"\s*:', text[lead.end() : lead.end() + 400]):
        stated = _SHAPE.search(lead[0])
        sides = [int(side) for side in stated.groups() if side] if stated else []
        yield Wrapped(lead.end(), sides, not any(map(gives_an_end, lead[0].split("\n"))))
        return
    try:
        records = json.loads(text[lead.end() :])
    except json.JSONDecodeError as error:
        raise ParseError(f"the JSON is truncated or damaged: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise ParseError("the JSON nests too deeply, or holds too long a number") from None
    source.applied.add("key")
    for number, record in enumerate(records if isinstance(records, list) else [records]):
        try:
            yield _from_object(record if isinstance(record, dict) else {}, source)
        except ParseError as fault:
            yield ParseError(f"record {number}: {fault}") if isinstance(records, list) else fault


def _from_object(members: dict[str, Any], source: Source) -> Wrapped:
    lists, options = [key for key, value in members.items() if _is_grid(value)], source.options
    grids = [key for key in lists if not names_an_end(key)]
    key = options.key if options.key is not None else grids[0] if len(grids) == 1 else None
    if not lists:
        raise ParseError("no member of this JSON object is a list of rows")
    if key not in lists:
        raise ParseError(
            f"name the key that holds the grid with --key: {', '.join(map(repr, lists))}"
        )
    others = {name: value for name, value in members.items() if name != key}
    for name, value in others.items() if source.seeks_ends else ():
        if names_an_end(name) and isinstance(value, list | dict):
            raise ParseError(f"{name!r} may give x and y or row and column; {ask_for_ends()}")
    pairs = ([members.get(name) for name in names] for names in _SIZE_KEYS)
    sides: Any = next((pair for pair in pairs if all(type(side) is int for side in pair)), [])
    return Wrapped(members[key], sides, not _holds_end(others))


def _is_grid(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list | str)


def _holds_end(members: dict[str, Any]) -> bool:
    """Say whether any member, at any depth, is called like an end or is a pair of numbers."""
    waiting = list(members.items())
    for name, value in waiting:
        is_pair = isinstance(value, list) and [type(item) for item in value] == [int, int]
        if names_an_end(name) or (is_pair and name not in ("shape", "size")):
            return True
        waiting += value.items() if isinstance(value, dict) else ()
    return False
