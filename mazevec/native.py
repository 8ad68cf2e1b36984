"""The compiled core, if it was built: the module for this processor, chosen once at import."""

import importlib
import os
import warnings
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")


def _load() -> Any:
    wanted = os.environ.get("MAZEVEC_ENGINE") or "core"
    if wanted not in ("core", "scipy"):
        warnings.warn(
            f"MAZEVEC_ENGINE must be core or scipy, so {wanted!r} is ignored", stacklevel=1
        )
    if wanted == "scipy":
        return None
    try:
        baseline = importlib.import_module("mazevec._baseline")
    except ModuleNotFoundError:
        return None
    return importlib.import_module("mazevec._avx2") if baseline.can_run_avx2() else baseline


if TYPE_CHECKING:
    from mazevec._baseline import Core

# Read it as `native.core`, and never copy it: tests and benchmarks set it to change engines.
core: "Core | None" = _load()


def name_engine() -> str:
    """Return "core" or "scipy"."""
    return "core" if core else "scipy"


def advise_core() -> str:
    """Say how to get the core, where it is missing."""
    if os.environ.get("MAZEVEC_ENGINE") == "scipy":
        return "MAZEVEC_ENGINE=scipy turns it off, so unset that"
    return "install GCC 11 or Clang 14 or later, and Python's headers, then install mazevec again"


def _build(kind: type[T], values: tuple[Any, ...]) -> T:
    made = object.__new__(kind)
    for name, value in zip(kind.__slots__, values, strict=True):  # type: ignore[attr-defined]
        object.__setattr__(made, name, value)
    return made


# Makes an object from a value for each of its slots. A frozen class's own `__init__` takes longer
# than the search of a small grid.
build = core.build if core else _build
