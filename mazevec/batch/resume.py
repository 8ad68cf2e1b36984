"""Checking that a results file belongs to this run, and finding how far the run got."""

import csv
import dataclasses
import hashlib
import io
import json
import os
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from mazevec.batch.inputs import Inputs
from mazevec.batch.tasks import Settings
from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.native import name_engine
from mazevec.results.meta import read_meta
from mazevec.results.table import Table, printable
from mazevec.version import __version__

# These strategies run a different search on each engine.
_ENGINE_DEPENDENT = ("auto", "detour", "flat-queue")


class Position(NamedTuple):
    """How far a run has got."""

    file: int = 0  # the index of the last input file that has a row
    items: int = 0  # the rows from that file
    rows: int = 0  # the rows from all files
    failed: int = 0  # the rows that hold an error


def has_cost_column(options: Options) -> bool:
    """Return whether a move may cost other than 1, so that the results need a `cost` column."""
    return not options.find_rules().unit


def has_endpoint_columns(settings: Settings) -> bool:
    """Return whether the results need `start` and `goal` to say where their moves lead."""
    return settings.path and any(settings.options.faces)


def _find_format(settings: Settings) -> int:
    """Return the earliest format that has all the run's columns."""
    if has_endpoint_columns(settings):
        return 4
    return 2 if has_cost_column(settings.options) else 1


def describe_run(arguments: Sequence[str], inputs: Inputs, settings: Settings) -> dict[str, Any]:
    """Return everything that determines the rows, for the meta file."""
    options = {
        "strategy": settings.strategy,
        "path": settings.path,
        "budget": settings.budget,
        **dataclasses.asdict(settings.options),
        "on_wall": "unreachable" if settings.allows_walls else None,
    }
    # Unset options are left out, so that adding an option does not stop a run from resuming.
    options = {name: value for name, value in options.items() if value is not None}
    return {
        "format": _find_format(settings),
        "command": "batch",
        "inputs": {
            "arguments": list(arguments),
            "files": len(inputs.files),
            "sha256": _hash_inputs(inputs),
        },
        "options": json.loads(json.dumps(options)),  # as they will be read back: tuples as lists
    }


def _hash_inputs(inputs: Inputs) -> str:
    """Return a digest of each file's name, size and modification time."""
    digest = hashlib.sha256()
    names = inputs.files + [os.path.basename(path) for path in inputs.maps]
    for name, path in zip(names, inputs.files + inputs.maps, strict=True):
        try:
            status = os.stat(path)
            state = f"{status.st_size} {status.st_mtime_ns}"
        except OSError:
            state = "missing"
        digest.update(os.fsencode(f"{name}\0{state}\0"))
    return digest.hexdigest()


def resume_run(
    file: io.FileIO,
    name: str,
    table: Table,
    run: dict[str, Any],
    files: list[str],
    settings: Settings,
) -> Position:
    """Check a results file against the run, remove an unfinished last row, and seek to the end."""
    _check_same_run(name, run, settings)
    position = Position()
    end = len(table.header())
    with open(name, "rb") as reader:
        try:
            if not table.header().startswith(reader.read(end)):
                raise ValueError("the header differs")
            for row, row_end in table.complete_rows(reader):
                position = _advance(position, row, files)
                end = row_end
        except (ValueError, TypeError, IndexError, csv.Error, RecursionError):
            raise _resume_error(
                f"{name} was changed or damaged after row {position.rows}"
            ) from None
    file.seek(0)
    file.write(table.header())  # which may have been unfinished too
    file.truncate(end)
    file.seek(end)
    return position


def _resume_error(cause: str) -> MazeError:
    return MazeError(f"cannot resume: {cause}; --force starts again")


def _check_same_run(name: str, run: dict[str, Any], settings: Settings) -> None:
    """Raise unless the meta file of a results file describes this run."""
    try:
        stored = read_meta(name)
    except MazeError as error:
        raise _resume_error(str(error)) from None
    if stored.get("command") != "batch":
        raise _resume_error(f"{name} came from another command")

    old_options = stored.get("options", {})
    options = run["options"]
    changed = [key for key in old_options | options if old_options.get(key) != options.get(key)]
    if changed:
        flags = ", ".join("--" + key.replace("_", "-") for key in sorted(changed))
        raise _resume_error(f"{name} came from other options ({flags})")
    if stored.get("inputs", {}).get("sha256") != run["inputs"]["sha256"]:
        raise _resume_error(f"{name} came from other inputs, or from files that have changed since")
    if settings.depends_on_search:
        _check_same_search(name, stored.get("machine", {}), settings)


def _check_same_search(name: str, machine: dict[str, Any], settings: Settings) -> None:
    """Raise if the run began on another engine, and warn if it began in another version."""
    engine = machine.get("engine")
    depends_on_engine = settings.strategy in _ENGINE_DEPENDENT or settings.chooses_cells
    if depends_on_engine and engine not in (None, name_engine()):
        raise _resume_error(
            f"{name} came from the {engine} engine, and this is the {name_engine()} engine"
        )
    version = machine.get("versions", {}).get("mazevec")
    if version != __version__:
        warnings.warn(
            f"{name} was begun by mazevec {version}, and this is {__version__}: it may choose "
            "other paths among equally short ones, and spend a budget differently",
            stacklevel=2,
        )


def _advance(position: Position, row: dict[str, Any], files: list[str]) -> Position:
    """Return the position after one more row. Each file has at least one row, with index 0."""
    index = int(row["index"])
    file = position.file
    if index == 0 and position.rows > 0:
        file += 1
    source = printable(files[file])
    spellings = (source, source.replace("\r", "\\r"))  # in JSON Lines and in CSV
    if index not in (0, position.items) or row["source"] not in spellings:
        raise ValueError("a row is out of order")
    return Position(file, index + 1, position.rows + 1, position.failed + bool(row["error"]))
