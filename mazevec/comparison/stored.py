"""Reading the rows of a comparison back from a results file, of any format so far."""

import contextlib
import csv
import io
import json
import math
import os
import reprlib
import typing
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mazevec.comparison.row import Row, Status
from mazevec.errors import MazeError
from mazevec.results.meta import SUFFIX, read_meta
from mazevec.results.table import is_jsonl

FORMAT = 2  # of the rows that this release writes

_KINDS = {name: (*typing.get_args(hint), hint)[0] for name, hint in Row.__annotations__.items()}
_NEEDED = ("group", "source", "index", "strategy", "status")
_SIGNED = (
    "steps",
    "optimum",
    "excess",
    "expanded",
    "cost",
    "least_cost",
    "published",
    "peak_bytes",
)


def read_rows(name: str) -> tuple[list[Row], dict[str, Any]]:
    """Return the rows, and the options of their run as far as those are known."""
    jsonl = is_jsonl(name)
    try:
        text = Path(name).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise MazeError(f"{name} is not UTF-8, as results are written; save it as that") from None
    options, rows, line = _read_options(name), [], 0

    def count_lines() -> Iterator[str]:
        nonlocal line
        for content in io.StringIO(text):
            line += 1
            yield content

    try:
        for record in _read_jsonl(count_lines()) if jsonl else _read_csv(count_lines()):
            rows.append(_to_row(record))
    except (ValueError, csv.Error, RecursionError) as error:
        if not rows or line <= text.count("\n"):
            raise MazeError(f"{name}, line {line}: {error}") from None
        warnings.warn(f"{name}: its last line is unfinished, and was passed over", stacklevel=2)
    if not rows:
        raise MazeError(f"{name} has no rows")
    return rows, options


def _read_options(name: str) -> dict[str, Any]:
    if not os.path.exists(name + SUFFIX):
        warnings.warn(f"{name + SUFFIX} is missing, so how the run timed is unknown", stacklevel=2)
        return {}
    meta = read_meta(name)
    if meta.get("command") != "compare":
        raise MazeError(f"{name} holds the results of `{meta.get('command')}`, not of `compare`")
    options = meta.get("options")
    return options if isinstance(options, dict) else {}


def _read_jsonl(lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    for line in filter(str.strip, lines):
        if not isinstance(record := json.loads(line), dict):
            raise ValueError("expected an object")
        yield record


def _read_csv(lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    records = (record for record in csv.reader(lines) if "".join(record).strip())
    header = ["_".join(column.lower().split()) for column in next(records, _NEEDED)]
    if missing := [column for column in _NEEDED if column not in header]:
        raise ValueError(f"expected a header of `compare`, parted by commas, with {missing[0]}")
    for record in records:
        if len(record) != len(header):
            raise ValueError(f"the row has {len(record)} fields, but the header {len(header)}")
        yield {key: text.removeprefix("'") for key, text in zip(header, record, strict=True)}


def _to_row(record: dict[str, Any]) -> Row:
    """A column that the file lacks is not measured, and one that it adds is passed over."""
    values = {key: _parse(key, record[key]) for key in _KINDS if record.get(key) not in (None, "")}
    if missing := [column for column in _NEEDED if column not in values]:
        raise ValueError(f"the row has no {missing[0]}")
    return Row(**values)


def _parse(column: str, value: Any) -> Any:
    kind, text = _KINDS[column], str(value)
    if kind is str or (column == "status" and text in typing.get_args(Status)):
        return text
    if kind is bool and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if kind in (int, float):
        with contextlib.suppress(ValueError):
            if math.isfinite(number := float(text)) and (number >= 0 or column in _SIGNED):
                return kind(number)
    raise ValueError(f"{column} cannot be {reprlib.repr(value)}")
