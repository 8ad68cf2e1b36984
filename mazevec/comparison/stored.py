"""Reading the rows of a comparison back from a results file, in any format version."""

import contextlib
import csv
import io
import json
import math
import os
import re
import reprlib
import typing
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mazevec.comparison import start_kit
from mazevec.comparison.row import Origin, Row, Status
from mazevec.errors import MazeError
from mazevec.planning.strategies import STRATEGIES
from mazevec.results.meta import SUFFIX, read_meta
from mazevec.results.table import is_jsonl

FORMAT = 3  # of the rows that this release writes
_TRUE_UNITS = (0, 5)  # the first release to store the unit that `auto` really counted

# The type of each column, without `| None`.
_TYPES = {name: (*typing.get_args(hint), hint)[0] for name, hint in Row.__annotations__.items()}
_CHOICES = {"status": typing.get_args(Status), "origin": typing.get_args(Origin)}
_REQUIRED = ("group", "source", "index", "strategy", "status")
_MAY_BE_NEGATIVE = (
    "steps",
    "optimum",
    "excess",
    "expanded",
    "cost",
    "least_cost",
    "published",
    "peak_bytes",
)


class Run(NamedTuple):
    """The rows of a file, with the options and the machine as far as those are known."""

    rows: list[Row]
    options: dict[str, Any]
    machine: dict[str, Any]  # with "python version" and the like among its keys


def read_rows(name: str) -> Run:
    """Read a results file and its meta file, or the `result.csv` of the competition's start kit."""
    jsonl = is_jsonl(name)
    try:
        text = Path(name).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise MazeError(f"{name} is not UTF-8, as results are written; save it as that") from None
    from_kit = not jsonl and start_kit.has_header(text)
    options, machine = ({}, {}) if from_kit else _read_options_and_machine(name)
    required = start_kit.COLUMNS if from_kit else _REQUIRED
    rows = []
    line = 0

    def count_lines() -> Iterator[str]:
        nonlocal line
        for content in io.StringIO(text):
            line += 1
            yield content

    try:
        for record in _read_jsonl(count_lines()) if jsonl else _read_csv(count_lines(), required):
            rows.append(start_kit.to_row(record, name) if from_kit else _to_row(record))
    except (ValueError, csv.Error, RecursionError) as error:
        if not rows or line <= text.count("\n"):
            raise MazeError(f"{name}, line {line}: {error}") from None
        warnings.warn(f"{name}: its last line is unfinished, and was skipped", stacklevel=2)
    if not rows:
        raise MazeError(f"{name} has no rows")
    release = tuple(map(int, re.findall(r"\d{1,9}", str(machine.get("mazevec version")))))
    if release < _TRUE_UNITS:
        rows = [_drop_unreliable_unit(row) for row in rows]
    return Run(rows, options, machine)


def _drop_unreliable_unit(row: Row) -> Row:
    """Older files say "cells" whatever `auto` counted, and a mapping may have renamed `auto`."""
    may_be_auto = row.strategy == "auto" or row.strategy not in STRATEGIES
    return replace(row, expanded_unit=None) if may_be_auto and row.expanded_unit == "cells" else row


def _read_options_and_machine(name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    if not os.path.exists(name + SUFFIX):
        warnings.warn(f"{name + SUFFIX} is missing, so how the run timed is unknown", stacklevel=2)
        return {}, {}
    meta = read_meta(name)
    if meta.get("command") != "compare":
        raise MazeError(f"{name} holds the results of `{meta.get('command')}`, not of `compare`")
    machine = _as_dict(meta.get("machine"))
    versions = _as_dict(machine.pop("versions", None))
    return _as_dict(meta.get("options")), machine | {f"{k} version": v for k, v in versions.items()}


def _as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _read_jsonl(lines: Iterator[str]) -> Iterator[dict[str, Any]]:
    for line in filter(str.strip, lines):
        if not isinstance(record := json.loads(line), dict):
            raise ValueError("expected an object")
        yield record


def _read_csv(lines: Iterator[str], required: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    records = (record for record in csv.reader(lines) if "".join(record).strip())
    first = next(records, required)
    header = ["_".join(column.lower().split()) for column in first]
    if missing := [column for column in required if column not in header]:
        raise ValueError(
            f"expected a header of `compare` or of the start kit, separated by commas, "
            f"with {missing[0]}"
        )
    for record in records:
        if record == first:
            continue  # several files were joined into one
        if len(record) != len(header):
            raise ValueError(f"the row has {len(record)} fields, but the header {len(header)}")
        yield {key: text.removeprefix("'") for key, text in zip(header, record, strict=True)}


def _to_row(record: dict[str, Any]) -> Row:
    """A column that the file lacks is not measured, and one that it adds is ignored."""
    values = {key: _parse(key, record[key]) for key in _TYPES if record.get(key) not in (None, "")}
    if missing := [column for column in _REQUIRED if column not in values]:
        raise ValueError(f"the row has no {missing[0]}")
    return Row(**values)


def _parse(column: str, value: Any) -> Any:
    kind = _TYPES[column]
    text = str(value)
    if kind is str or text in _CHOICES.get(column, ()):
        return text
    if kind is bool and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if kind in (int, float):
        with contextlib.suppress(ValueError):
            number = float(text)
            if math.isfinite(number) and (number >= 0 or column in _MAY_BE_NEGATIVE):
                return kind(number)
    raise ValueError(f"{column} cannot be {reprlib.repr(value)}")
