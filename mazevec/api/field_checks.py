"""Checks on the arguments of a field call, which the CPU and the GPU share."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from mazevec.errors import MazeError


def check_sources(source: object, nearest: object, role: str = "source") -> None:
    """Raise unless just one of the two is given."""
    if (source is None) == (nearest is None):
        raise MazeError(f"give either a {role} or nearest=mask")


def check_nearest(shape: tuple[int, ...], walls: tuple[int, ...], one: tuple[int, ...]) -> None:
    """Raise unless `nearest` has the shape of all the walls, or of one grid."""
    if shape not in (walls, one):
        raise MazeError(f"nearest has shape {shape}, but walls has {walls}")


def check_out(out: Any, shape: tuple[int, ...]) -> None:
    """Raise if `out` is given, and has not the result's shape."""
    if out is not None and out.shape != shape:
        raise MazeError(f"out has shape {out.shape}, but the result has {shape}")


def check_apart(
    out: Any,
    inputs: Iterable[Any],
    kind: type = np.ndarray,
    overlap: Callable[[Any, Any], bool] = np.shares_memory,
) -> None:
    """Raise if `out` is given, and overlaps one of the inputs that are arrays of its `kind`."""
    if out is not None and any(isinstance(given, kind) and overlap(out, given) for given in inputs):
        raise MazeError("out shares memory with an input, which it would overwrite")
