"""Parsing what surrounds rows in brackets: titles, a header, source code, or a JSON object."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mazevec.formats.endpoints import endpoint_advice, is_endpoint_name, mentions_endpoint
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import float_or_nan
from mazevec.formats.series import Source
from mazevec.formats.stream import Text

# `// ...`, `/* ... */`, or `#` followed by a word or a number. A `#` alone is a wall.
COMMENT = r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|\#[ \t]*(?:[A-Za-z]{2}|\d+[ \t]*(?=\n))[^\n]*"
# Java's `new int[][]`, or a function's name, as in `np.array(`.
CALL = r"(?:new\s+\w+(?:\s*\[\s*\])*\s*|[A-Za-z_][\w.]*(?=\())"

_IMPORT = r"(?:import|from|\#include) [^\n]*"
_TITLE = r"(?=[^\n]{0,40}[A-Za-z]{3})[^\n\[\]{}=]{1,200}(?<!\()\n"
_HEADER = r"(\d{1,18})[ \t,x]+(\d{1,18})[ \t]*\n"
# An optional assignment and an optional call, up to an opening bracket.
_OPENING = rf"(?:[^=\n\"']{{1,200}}=\s*)?{CALL}?(?=[\[{{(])"
# Everything before the grid's first bracket.
_PREAMBLE = re.compile(rf"(?>\s+|{COMMENT}|{_IMPORT}|(?!{_OPENING}){_TITLE}|{_HEADER})*+{_OPENING}")
# A header, or a declaration such as `m[2][3] =`.
_STATED_SIZE = re.compile(rf"(?m)^\s*{_HEADER}|\w\[(\d{{1,18}})\]\[(\d{{1,18}})\]\s*=")

_OBJECT_START = r'\{\s*"[^"\n]*"\s*:'
_SIZE_KEYS = (("height", "width"), ("rows", "cols"), ("rows", "columns"))
_LOOKAHEAD = 400  # characters after the preamble that decide what follows it


class Wrapped(NamedTuple):
    """A grid in brackets, and what its surroundings say about it."""

    grid: int | list[Any]  # the offset of its first bracket in the text, or its parsed JSON
    sides: list[int]  # its two sides in either order, if they are stated
    allows_corners: bool  # false if something beside it may give the endpoints


def is_bracketed(text: Text) -> bool:
    """Return whether the text is rows in brackets.

    The title of a plain grid may have brackets too. But then they are not nested, and there is no
    closing one on the last line.
    """
    head = text.head()
    if not any(bracket in head for bracket in "[{("):
        return False
    preamble = _PREAMBLE.match(head)
    if preamble is None:
        return False
    whole = text.read_rest()
    text.put_back(whole)
    opening = whole[preamble.end() : preamble.end() + _LOOKAHEAD]
    is_nested = re.match(r"""[\[{(]\s*[\[{("']""", opening)
    last_line = re.sub(COMMENT, "", whole[-4000:] + "\n").rstrip().rpartition("\n")[2]
    return bool(is_nested or re.search(r"[\]})]", last_line))


def unwrap(text: str, source: Source) -> Iterator[Wrapped | ParseError]:
    """Yield the text's grids, with an error for each JSON object that has no usable one."""
    preamble = _PREAMBLE.match(text)
    if preamble is None:
        raise ParseError("expected rows in brackets, such as [[0, 1], [0, 0]]", 1)
    begin = preamble.end()
    pattern = _OBJECT_START
    if source.options.key is not None:  # then a list of objects is allowed too
        pattern = r"(\[\s*)?" + pattern
    if re.match(pattern, text[begin : begin + _LOOKAHEAD]):
        yield from _unwrap_json(text[begin:], source)
        return
    size = _STATED_SIZE.search(preamble[0])
    sides = [int(side) for side in size.groups() if side] if size else []
    has_endpoints = any(map(mentions_endpoint, preamble[0].split("\n")))
    yield Wrapped(begin, sides, allows_corners=not has_endpoints)


def _unwrap_json(text: str, source: Source) -> Iterator[Wrapped | ParseError]:
    try:
        document = json.loads(text, parse_float=float_or_nan)  # so that 1e400 is not `inf`
    except json.JSONDecodeError as error:
        raise ParseError(f"the JSON is truncated or damaged: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise ParseError("the JSON nests too deeply, or holds too long a number") from None
    source.applied.add("key")
    is_list = isinstance(document, list)
    for index, record in enumerate(document if is_list else [document]):
        try:
            yield _unwrap_object(record if isinstance(record, dict) else {}, source)
        except ParseError as error:
            yield ParseError(f"record {index}: {error}") if is_list else error


def _unwrap_object(members: dict[str, Any], source: Source) -> Wrapped:
    key = _choose_key(members, source)
    others = {name: value for name, value in members.items() if name != key}
    if source.lacks_endpoints:
        for name, value in others.items():
            if is_endpoint_name(name) and isinstance(value, list | dict):
                cause = f"{name!r} may give x and y or row and column"
                raise ParseError(f"{cause}; {endpoint_advice()}")
    return Wrapped(members[key], _find_sides(members), not _may_hold_endpoint(others))


def _choose_key(members: dict[str, Any], source: Source) -> str:
    """Return the member that `--key` names, or else the only one that can be the grid."""
    lists = [name for name, value in members.items() if _is_list_of_rows(value)]
    if not lists:
        raise ParseError("no member of this JSON object is a list of rows")
    key = source.options.key
    if key is None:
        candidates = [name for name in lists if not is_endpoint_name(name)]
        if len(candidates) == 1:
            key = candidates[0]
    if key is None or key not in lists:
        names = ", ".join(map(repr, lists))
        raise ParseError(f"name the key that holds the grid with --key: {names}")
    return key


def _is_list_of_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], list | str)


def _find_sides(members: dict[str, Any]) -> list[int]:
    for names in _SIZE_KEYS:
        if all(type(members.get(name)) is int for name in names):
            return [members[name] for name in names]
    return []


def _may_hold_endpoint(members: dict[str, Any]) -> bool:
    """Return whether a member at any depth is named like an endpoint, or is a pair of integers."""
    pending = list(members.items())
    while pending:
        name, value = pending.pop()
        is_pair = isinstance(value, list) and [type(item) for item in value] == [int, int]
        if is_endpoint_name(name) or (is_pair and name not in ("shape", "size")):
            return True
        if isinstance(value, dict):
            pending.extend(value.items())
    return False
