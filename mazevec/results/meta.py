"""The file `NAME.meta.json`, which describes the run that wrote `NAME`."""

import importlib.metadata
import json
import os
import platform
from pathlib import Path
from typing import Any

from mazevec.errors import MazeError
from mazevec.files import replacing
from mazevec.native import name_engine
from mazevec.version import __version__

NEWEST_FORMAT = 4  # a run records the oldest format that has all its columns
SUFFIX = ".meta.json"


def describe_machine() -> dict[str, Any]:
    """Return the processor, the system, the engine and the versions that a timing depends on."""
    try:
        lines = Path("/proc/cpuinfo").read_text("utf-8").splitlines()
        cpu = next(line.partition(":")[2].strip() for line in lines if "model name" in line)
    except (OSError, StopIteration):
        cpu = platform.processor() or platform.machine()
    versions = {"python": platform.python_version(), "mazevec": __version__}
    for package in ("numpy", "scipy"):
        try:
            versions[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            continue
    system = f"{platform.system()} {platform.machine()}"
    return {
        "cpu": cpu,
        "cores": os.cpu_count(),
        "system": system,
        "engine": name_engine(),
        "versions": versions,
    }


def write_meta(results: str, run: dict[str, Any]) -> None:
    """Write the meta file of a results file. It is complete or absent, even after a crash."""
    meta = {"format": 1, **run, "machine": describe_machine()}
    with replacing(results + SUFFIX) as out:
        out.write(json.dumps(meta, indent=2).encode() + b"\n")


def read_meta(results: str) -> dict[str, Any]:
    """Return the contents of the meta file of a results file."""
    try:
        meta: dict[str, Any] = json.loads(Path(results + SUFFIX).read_bytes())
        newer = meta["format"] > NEWEST_FORMAT
    except (OSError, ValueError, TypeError, KeyError):
        raise MazeError(
            f"{results + SUFFIX}, which describes the run, is missing or damaged"
        ) from None
    if newer:
        raise MazeError(f"{results} was written by a newer mazevec")
    return meta


def is_results_file(name: str) -> bool:
    """Return whether some run wrote a file. A data set's own `.meta.json` does not count."""
    try:
        meta = json.loads(Path(name + SUFFIX).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(meta, dict) and {"format", "command", "machine"} <= meta.keys()


def list_run_files(results: str | None) -> list[str]:
    """Return the files that a run writes: its results file, if it has one, and the meta file."""
    return [] if results is None else [results, results + SUFFIX]


def check_meta_is_ours(results: str) -> None:
    """Raise if a new run would replace a meta file that no run wrote."""
    if os.path.isfile(results + SUFFIX) and not is_results_file(results):
        raise MazeError(
            f"{results + SUFFIX} exists, and mazevec did not write it; "
            "--force overwrites it, or choose another output"
        )
