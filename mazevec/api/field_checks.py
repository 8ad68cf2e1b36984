"""Checks on the arguments of calls that return grids, which the CPU and the GPU share."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.lazy import is_lazy


def check_sources(source: object, nearest: object, role: str = "source") -> None:
    """Raise unless just one of the two is given."""
    if (source is None) == (nearest is None):
        raise MazeError(f"give either a {role} or nearest=mask")


def check_nearest(
    shape: tuple[int, ...], walls: tuple[int, ...], one: tuple[int, ...], role: str = "nearest"
) -> None:
    """Raise unless `nearest`, or the like, has the shape of all the walls, or of one grid."""
    if shape not in (walls, one):
        cause = "the walls and ends call for" if role == "masks" else "walls has"
        raise MazeError(f"{role} has shape {shape}, but {cause} {walls}")


def check_writeable(out: Any) -> None:
    """Raise unless an `out` on the host can be written to."""
    if isinstance(out, np.ndarray):
        able = out.flags.writeable
    else:
        able = is_lazy(out) and hasattr(out, "__setitem__") and not getattr(out, "read_only", False)
    if not able:
        raise MazeError(
            "out must be a NumPy array that can be written to, or such a store as Zarr's or h5py's"
            + "; for a tensor, pass out.numpy()" * hasattr(out, "numpy")
        )


def check_out(out: Any, shape: tuple[int, ...], dtype: DTypeLike | None = None) -> None:
    """Raise if `out` is given, and has not the result's shape, or its type if that is fixed."""
    if out is not None and out.shape != shape:
        raise MazeError(f"out has shape {out.shape}, but the result has {shape}")
    if out is not None and dtype is not None and out.dtype != dtype:
        raise MazeError(f"out holds {out.dtype}, but the result is {np.dtype(dtype)}")


def make_room(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an empty result, or say what to do if it does not fit."""
    try:
        return np.empty(shape, dtype)
    except MemoryError:
        size = math.prod(shape) * np.dtype(dtype).itemsize / 2**30
        raise MemoryError(
            f"Unable to allocate {size:,.1f} GiB for a result of shape {shape}. Fields, path masks "
            "and best moves can go to a store, such as a Zarr array, with out=; for other results, "
            "pass a slice of the stack at a time"
        ) from None


def check_apart(
    out: Any,
    inputs: Iterable[Any],
    kind: type = np.ndarray,
    overlap: Callable[[Any, Any], bool] = np.shares_memory,
) -> None:
    """Raise if `out` is given, and is an input or, among arrays of a `kind`, overlaps one."""
    if out is not None and any(
        given is out or (isinstance(out, kind) and isinstance(given, kind) and overlap(out, given))
        for given in inputs
    ):
        raise MazeError("out shares memory with an input, which it would overwrite")
