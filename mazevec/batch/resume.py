"""Telling whether a results file belongs to this run, and how far it got."""

import csv
import dataclasses
import hashlib
import io
import json
import os
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from mazevec.batch.inputs import EDITION, Inputs
from mazevec.batch.tasks import Settings
from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.native import name_engine
from mazevec.results.meta import read_meta
from mazevec.results.table import Table, printable
from mazevec.version import __version__


class Position(NamedTuple):
    """Where a run goes on: in which file, after how many of its items."""

    file: int = 0
    items: int = 0
    rows: int = 0
    failed: int = 0


def is_priced(options: Options) -> bool:
    """Say whether a move may cost other than 1, so that the results have a column for the cost."""
    return not options.find_rules().unit


def describe_run(arguments: Sequence[str], inputs: Inputs, settings: Settings) -> dict[str, Any]:
    """Return all that decides the rows. A file counts as the same by its name, size and time."""
    digest = hashlib.sha256()
    names = inputs.files + [os.path.basename(path) for path in inputs.maps]
    for name, path in zip(names, inputs.files + inputs.maps, strict=True):
        try:
            status = os.stat(path)
            state = f"{status.st_size} {status.st_mtime_ns}"
        except OSError:
            state = "missing"
        digest.update(os.fsencode(f"{name}\0{state}\0"))
    options = {"strategy": settings.strategy, "path": settings.path, "budget": settings.budget}
    options |= dataclasses.asdict(settings.options)
    options |= {"on_wall": "unreachable" if settings.allows_walls else None}
    return {
        "format": 2 if is_priced(settings.options) else 1,
        "command": "batch",
        "inputs": {
            "arguments": list(arguments),
            "edition": EDITION,
            "files": len(inputs.files),
            "sha256": digest.hexdigest(),
        },
        # Unset options are left out, so that a later release may add some.
        "options": json.loads(json.dumps({k: v for k, v in options.items() if v is not None})),
    }


def find_edition(name: str) -> int:
    """Return the edition under which the run that wrote a results file listed its inputs."""
    try:
        begun = os.path.getsize(name) > 0
        return 1 if begun and "edition" not in read_meta(name).get("inputs", {}) else EDITION
    except (OSError, MazeError):  # there is nothing to resume, or `resume` will say why not
        return EDITION


def resume(
    file: io.FileIO, name: str, table: Table, run: dict[str, Any], files: list[str]
) -> Position:
    """Check a results file against the run, cut off a torn last row, and stand at its end."""
    _check_same_run(name, run)
    position, end = Position(), len(table.header())
    with open(name, "rb") as reader:
        head = reader.read(end)
        try:
            if not table.header().startswith(head):
                raise ValueError("the header differs")
            for row, row_end in table.whole_rows(reader):
                position, end = _advance(position, row, files), row_end
        except (ValueError, TypeError, IndexError, csv.Error, RecursionError):
            raise MazeError(
                f"cannot resume: {name} was changed or damaged after row {position.rows}; "
                "--force starts again"
            ) from None
    file.seek(0)
    file.write(table.header())
    file.truncate(end)
    file.seek(end)
    return position


def _check_same_run(name: str, run: dict[str, Any]) -> None:
    try:
        before = read_meta(name)
    except MazeError as error:
        raise MazeError(f"cannot resume: {error}; --force starts again") from None
    old, new = before.get("options", {}), run["options"]
    engine = before.get("machine", {}).get("engine")  # older releases name none
    if before.get("command") != "batch":
        cause = "another command"
    elif changed := sorted(key for key in {*old, *new} if old.get(key) != new.get(key)):
        cause = f"other options ({', '.join('--' + key.replace('_', '-') for key in changed)})"
    elif before.get("inputs", {}).get("sha256") != run["inputs"]["sha256"]:
        cause = "other inputs, or from files that have changed since"
    elif _engine_matters(new) and engine not in (None, name_engine()):
        cause = f"the {engine} engine, and this is the {name_engine()} engine"
    else:
        release = before.get("machine", {}).get("versions", {}).get("mazevec")
        if release != __version__ and (new["path"] or "budget" in new):
            warnings.warn(
                f"{name} was begun by mazevec {release}, and this is {__version__}: it may choose "
                "other paths among equally short ones, and spend a budget differently",
                stacklevel=2,
            )
        return
    raise MazeError(f"cannot resume: {name} came from {cause}; --force starts again")


def _engine_matters(options: dict[str, Any]) -> bool:
    """These run other searches on each, which find other paths and do other amounts of work."""
    return options["strategy"] in ("auto", "detour", "flat-queue") and (
        options["path"] or "budget" in options
    )


def _advance(position: Position, row: dict[str, Any], files: list[str]) -> Position:
    """Every file gives at least one row, and its rows count from 0."""
    index = int(row["index"])
    file = position.file + (index == 0 and position.rows > 0)
    expected = printable(files[file])
    if index not in (0, position.items) or row["source"] not in (
        expected,
        expected.replace("\r", "\\r"),
    ):
        raise ValueError("a row is out of place")
    return Position(file, index + 1, position.rows + 1, position.failed + bool(row["error"]))
