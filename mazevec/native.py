"""The compiled core, if it was built: the module for this processor, chosen once at import."""

import importlib
import importlib.util
import os
import sys
import warnings
from typing import TYPE_CHECKING, Any


def _load() -> Any:
    """Return the fastest module that this processor runs and `MAZEVEC_ENGINE` allows, or None."""
    wanted = os.environ.get("MAZEVEC_ENGINE") or "core"
    if wanted not in ("core", "portable", "scipy"):
        warnings.warn(
            f"MAZEVEC_ENGINE must be core, portable or scipy, so {wanted!r} is ignored",
            stacklevel=1,
        )
    if wanted == "scipy" or not _is_built():
        return None
    cpu = importlib.import_module("mazevec._cpu")
    if wanted != "portable" and cpu.runs_avx2():
        return importlib.import_module("mazevec._avx2")
    if cpu.runs_portable():
        return importlib.import_module("mazevec._portable")
    return None


def _is_built() -> bool:
    return importlib.util.find_spec("mazevec._cpu") is not None


if TYPE_CHECKING:
    from mazevec._portable import Core

# Read it as `native.core`, and never copy it: tests and benchmarks set it to change engines.
core: "Core | None" = _load()


def name_engine() -> str:
    """Return "core" or "scipy". All modules of the core give the same answers and paths."""
    return "core" if core else "scipy"


def name_module() -> str:
    """Return the value of `MAZEVEC_ENGINE` for what is running: "core", "portable" or "scipy"."""
    return "portable" if core and core.__name__ == "mazevec._portable" else name_engine()


def advise_core() -> str:
    """Say how to get the core, where it is missing."""
    if os.environ.get("MAZEVEC_ENGINE") == "scipy":
        return "MAZEVEC_ENGINE=scipy turns it off, so unset that"
    if _is_built() and not importlib.import_module("mazevec._cpu").runs_portable():
        return "it needs a processor with SSE4.2 and POPCNT (x86-64-v2), which this one lacks"
    if sys.platform == "win32":
        return "install mazevec again with `pip install -v`, which shows why it was not built"
    return "install GCC 11 or Clang 14 or later, and Python's headers, then install mazevec again"
