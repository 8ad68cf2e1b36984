"""Reading mazes from NumPy arrays. An array is one grid or, with one more axis, a stack."""

import math
import zipfile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.endpoints import endpoint_advice, is_endpoint_name
from mazevec.formats.errors import ParseError
from mazevec.formats.npy import Archive, Array
from mazevec.formats.series import Source
from mazevec.model.arguments import AXES
from mazevec.model.endpoints import Indices
from mazevec.model.masks import check_shape


def read_array(stream: IO[bytes], source: Source, format: str) -> Drawing:
    try:
        if format == "npy":
            return _to_drawing(Array(stream, stream), {}, source)
        archive = Archive(stream)
        key = _choose_grid(archive, source)
        endpoints = _load_endpoints(archive, key, source)
        return _to_drawing(archive.open(key), endpoints, source)
    except zipfile.BadZipFile as error:
        raise ParseError(f"the archive is truncated or damaged ({error})") from None


def holds_stack(stream: IO[bytes], format: str, ndim: int) -> bool:
    """Return whether the file has a stack of grids. Only its headers are read."""
    try:
        if format == "npy":
            return len(Array(stream, None).shape) > ndim
        archive = Archive(stream)
        return any(len(archive.open(name).shape) > ndim for name in archive.names)
    except zipfile.BadZipFile:
        return False


def _choose_grid(archive: Archive, source: Source) -> str:
    """Return the name of the array that `--key` names, or else of the only possible grid."""
    source.applied.add("key")
    key = source.options.key
    if key is None:
        candidates = [name for name in archive.names if not is_endpoint_name(name)]
        if not candidates:
            candidates = archive.names
        if len(candidates) > 1:
            candidates = [name for name in candidates if len(archive.open(name).shape) > 1]
        if len(candidates) == 1:
            key = candidates[0]
    if key is None or key not in archive.names:
        names = ", ".join(archive.names)
        raise ParseError(f"name the array that holds the grid with --key: {names}")
    return key


def _load_endpoints(archive: Archive, grid_key: str, source: Source) -> dict[str, Any]:
    """Return the arrays `start` and `goal`, or `starts` and `goals`, if they are needed.

    Any other array that might hold endpoints is an error, since ignoring it could give the answer
    to another question.
    """
    if not source.needs_endpoints or source.options.has_endpoints:
        return {}
    ndim = source.options.ndim or 2
    endpoints = {}
    for name in archive.names:
        role = name.removesuffix("s")
        is_wanted = source.lacks_endpoints or role == "start"
        if not is_wanted or name == grid_key or not _may_be_endpoint(archive, name, ndim):
            continue
        if role not in ("start", "goal") or role in endpoints:
            raise ParseError(
                f"the array {name!r} may hold an endpoint of the maze; call the endpoints `start` "
                f"and `goal`, or {endpoint_advice(ndim)}"
            )
        endpoints[role] = archive.open(name).load()
    return endpoints


def _may_be_endpoint(archive: Archive, name: str, ndim: int) -> bool:
    """Judge an array by its name and, unless there is a `start` and a `goal`, by its shape."""
    if is_endpoint_name(name):
        return True
    has_both = {"start", "goal"} <= {other.rstrip("s") for other in archive.names}
    if has_both or name in ("shape", "size"):
        return False
    try:
        array = archive.open(name)
    except ParseError:  # a pickle, for example, which is an error only if we need it
        return False
    return array.shape[-1:] == (ndim,) and len(array.shape) < 3 and array.dtype.kind in "iu"


def _to_drawing(array: Array, endpoints: dict[str, Any], source: Source) -> Drawing:
    ndim = source.options.ndim or 2
    _check_grid_array(array, ndim)
    is_stack = len(array.shape) > ndim
    cells: Any = array.load(lazily=is_stack)
    stated = {
        role: _broadcast_endpoints(given, role, array.shape[:-ndim], source)
        for role, given in endpoints.items()
    }
    return make_drawing(
        source,
        cells if is_stack else cells[None],
        first_layer=0 if is_stack else None,
        stated=stated,
        allows_corners=array.dtype.kind not in "US",
    )


def _check_grid_array(array: Array, ndim: int) -> None:
    shape = array.shape
    if len(shape) not in (ndim, ndim + 1):
        axes = "two axes for a maze or three" if ndim == 2 else "three axes for a volume or four"
        message = f"expected {axes} for a stack, not the shape {shape}"
        if len(shape) == 4:
            message += "; volumes need --ndim 3"
        raise ParseError(message)
    if array.dtype.kind not in "biufUS":
        raise ParseError(
            f"expected an array of booleans, numbers or characters, not of {array.dtype}"
        )
    check_shape(*shape[-ndim:])
    if not shape[0]:
        raise ParseError("the stack is empty")


def _broadcast_endpoints(
    given: NDArray[Any], role: str, stack_shape: tuple[int, ...], source: Source
) -> Indices:
    """Check a stored start or goal, and return it with the shape (grids, K, ndim), from 0.

    `stack_shape` is (grids,) for a stack and () for a single grid. K is 1, unless `goal` has an
    extra axis for several goals.
    """
    ndim = source.options.ndim or 2
    expected = (*stack_shape, ndim)
    shape = given.shape
    per_grid = 1
    if role == "goal" and given.ndim > len(expected) and given.size:
        per_grid = shape[-2]
        shape = (*shape[:-2], shape[-1])
    if given.dtype.kind not in "iu" or shape not in ((ndim,), expected):
        message = (
            f"`{role}` must be integers {AXES[ndim]} of shape {expected}, "
            f"not {given.dtype} of shape {given.shape}"
        )
        if ndim == 2 and given.shape[-1:] == (3,):
            message += "; a volume needs --ndim 3"
        raise ParseError(message)
    cells = given.astype(np.int64).reshape(-1, per_grid, ndim) - source.options.index_base
    return np.broadcast_to(cells, (math.prod(stack_shape), per_grid, ndim))
