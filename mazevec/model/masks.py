"""Checking the arrays that users give as walls, and packing them one bit a cell."""

import inspect
import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec import native
from mazevec.errors import MazeError
from mazevec.model.devices import CPU_ONLY, copy_or_refuse, is_on_gpu
from mazevec.tensors import check_tensor

Mask: TypeAlias = NDArray[np.bool_]
Bits: TypeAlias = NDArray[np.uint64]

MAX_CELLS = 1 << 30
_BAND_CELLS = 1 << 20  # NumPy packs a larger array in bands of about this size
_MOST_AXES = 4  # those of a stack of volumes
_WORD = np.dtype(np.uint64)
_pack_octets = inspect.unwrap(np.packbits)  # skips the dispatch to other array libraries
_COUNTS = {2: "two", 3: "three", 4: "four"}


def name_shape(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


def check_shape(*sides: int) -> None:
    """Raise unless one grid of this shape is allowed."""
    if min(sides) < 1:
        raise MazeError(f"the grid is empty: it is {name_shape(sides)}")
    if math.prod(sides) > MAX_CELLS:
        raise MazeError(f"a {name_shape(sides)} grid is over the limit of {MAX_CELLS:,} cells")


def as_grids(
    values: ArrayLike, role: str = "walls", *, ndim: int = 2, stack: bool = False
) -> NDArray[Any]:
    """Return `values` as an array of one grid, or of a stack if allowed, without reading it."""
    array = values if type(values) is np.ndarray else as_array(values, role)
    if array.dtype.kind == "b" and array.ndim == ndim and 0 < array.size <= MAX_CELLS:
        return array  # the commonest case, in a third of the time of the checks below
    if array.dtype.kind not in "biufcO":
        check_tensor(array, role)
        wanted = "numbers" if role == "costs" else "boolean or 0 and 1"
        raise MazeError(
            f"{role} must be {wanted}, not {array.dtype}; "
            "read text with mazevec.parse, or make a mask such as grid == '#'"
        )
    if array.ndim != ndim and not (stack and array.ndim == ndim + 1):
        raise _axes_error(array.shape, role, ndim, stack)
    check_shape(*array.shape[-ndim:])
    return array


def _axes_error(shape: tuple[int, ...], role: str, ndim: int, stack: bool) -> MazeError:
    wanted = f"{_COUNTS[ndim]} axes"
    if stack:
        wanted += f", or {_COUNTS[ndim + 1]} for a stack"
    advice = ""
    if stack and len(shape) == ndim + 2 and 1 in (shape[1], shape[-1]):
        index = ":" if shape[1] == 1 else "..."
        advice = f"; drop the axis of channels with {role}[{index}, 0]"
    elif ndim == 2 and len(shape) in (3, 4):
        advice = "; a volume is Map(walls, ndim=3)"
    return MazeError(f"{role} must have {wanted}, but its shape is {shape}{advice}")


def as_array(values: ArrayLike, role: str) -> NDArray[Any]:
    """Return anything that NumPy can read on the host as an array, or say why it cannot."""
    if is_on_gpu(values):
        return copy_or_refuse(values, role, CPU_ONLY)
    if hasattr(values, "walls") and not hasattr(values, "dtype"):  # xarray has any attribute
        raise MazeError(f"{role} must be an array; for a Maze, pass maze.walls or maze.map")
    try:
        return np.asarray(_unmask(values, role))
    except ValueError as error:
        if isinstance(error, MazeError) or hasattr(values, "dtype"):  # then no row is ragged
            raise
        raise MazeError(f"the rows of {role} differ in length") from None
    except MemoryError as error:
        raise MemoryError(
            f"{error}. Here {role} is read whole: pass a slice, or give the stack itself to an "
            "array call, which reads it a part at a time"
        ) from None
    except (TypeError, RuntimeError):
        check_tensor(values, role)
        raise


def _unmask(values: Any, role: str, depth: int = 0) -> Any:
    """Turn masked costs into inf, and refuse other masked cells. `np.asarray` drops masks."""
    if hasattr(values, "__dask_graph__"):  # its chunks may be masked
        values = values.compute()
    if hasattr(values, "__array__"):  # this may give a masked array, as a netCDF variable does
        values = np.asanyarray(values)
    if isinstance(values, list | tuple) and depth < _MOST_AXES:
        kinds = set(map(type, values))
        if any(issubclass(kind, list | tuple) or _may_be_masked(kind) for kind in kinds):
            return [_unmask(item, role, depth + 1) for item in values]
    elif hasattr(values, "mask") and np.ma.is_masked(values):
        if not role.endswith("costs"):
            filled = f"{role}.filled({role == 'walls'})"
            filled = f"each array's {filled.removeprefix(role)}" if depth else filled
            raise MazeError(f"{role} has masked cells; say what they are with {filled}")
        if values.dtype.kind in "iufO":  # no other kind is a cost
            return np.where(values.mask, np.float32(np.inf), values.data)
    return values


def _may_be_masked(kind: type) -> bool:
    return hasattr(kind, "mask") or hasattr(kind, "__dask_graph__")


def as_mask(values: NDArray[Any], role: str = "walls") -> Mask:
    """Return `values` as booleans, refusing anything that may be a cost or a probability.

    With the core, the result is in reading order, since packing and unpacking an array is several
    times as fast as NumPy's copy of a transposed one.
    """
    if values.dtype.kind == "b" and values.flags.c_contiguous:
        return values
    if native.core and (packed := native.core.pack(values)) is not None:
        return unpack_bits(packed, 0, values.shape)
    if values.dtype.kind == "b":
        return values
    mask: Mask = values == 1
    known = mask | (values == 0)
    if not known.all():
        advice = ", or use Map(costs=grid)" if role == "walls" else ""
        raise MazeError(
            f"{role} must be boolean or 0 and 1, but holds {values[~known][0]}; make a mask first, "
            f"such as grid > 0.5 or grid == 255{advice}"
        )
    return mask


def pack_bits(walls: NDArray[Any]) -> Bits:
    """Pack an array from `as_grids` into read-only words, a bit for each cell in reading order.

    Rows are not aligned to words, so packing is a single pass whatever the shape. A spare word at
    the end lets a kernel read 64 bits from any cell.

    >>> pack_bits(np.array([[1, 0, 0], [0, 0, 1]]))  # cells 0 and 5
    array([33,  0], dtype=uint64)
    """
    if native.core and (packed := native.core.pack(walls)) is not None:
        return packed
    size = walls.size
    if size < _BAND_CELLS:
        octets = _pack_octets(walls if walls.dtype.kind == "b" else as_mask(walls), None, "little")
        return np.frombuffer(octets.tobytes().ljust(_count_packed_bytes(size), b"\0"), _WORD)
    # For a large array, going through `bytes` would copy it all while holding the GIL.
    return join_bits([_pack_octets(as_mask(band), None, "little") for band in _bands(walls)], size)


def _count_packed_bytes(cells: int) -> int:
    return cells // 64 * 8 + 16


def join_bits(bands: list[NDArray[np.uint8]], cells: int) -> Bits:
    """Return what `pack_bits` does, from packed bands. Only the last may end within a byte."""
    spare = np.zeros(_count_packed_bytes(cells) - (cells + 7) // 8, np.uint8)
    octets = np.concatenate([*bands, spare])
    octets.flags.writeable = False
    bits: Bits = octets.view(_WORD)
    return bits


def unpack_bits(bits: Bits, first: int, shape: tuple[int, ...]) -> Mask:
    """Return packed cells as a fresh array of some shape, from the bit `first` on."""
    first_byte, skip = divmod(first, 8)
    flat = np.unpackbits(bits.view(np.uint8)[first_byte:], None, skip + math.prod(shape), "little")
    return np.ndarray(shape, np.bool_, flat, skip)


def freeze(array: NDArray[Any]) -> NDArray[Any]:
    """Return a copy that is backed by bytes, so that it cannot be made writeable."""
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def _bands(walls: NDArray[Any]) -> list[NDArray[Any]]:
    """Cut the array at byte boundaries of the result, so that temporary copies stay small."""
    if walls.flags.c_contiguous and walls.dtype.kind == "b":
        return [walls]
    if walls.flags.c_contiguous:
        walls = walls.reshape(-1)
    step = 8 * max(1, _BAND_CELLS * len(walls) // (8 * walls.size))
    return [walls[top : top + step] for top in range(0, len(walls), step)]
