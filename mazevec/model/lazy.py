"""Lazy arrays, such as Zarr's, h5py's and Dask's, which stay in their store until sliced."""

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.masks import as_array

_NEVER_LAZY = frozenset({np.ndarray, tuple, list, type(None)})  # common types, for a quick exit

# The most that is fetched at once for the sake of reading whole chunks, unless a single chunk is
# larger. It matters where chunks are long in the first axis and many lie side by side.
_MAX_FETCH_BYTES = 1 << 26


def is_lazy(values: Any) -> bool:
    """Return whether something has a shape and a dtype and can be sliced, but is not in memory.

    The arrays of PyTorch, JAX and CuPy are told apart by their `__dlpack__`. An array whose shape
    is not known yet cannot be cut into parts, so it does not count either.
    """
    if type(values) in _NEVER_LAZY or isinstance(values, np.ndarray | np.generic):
        return False
    if not (hasattr(values, "dtype") and hasattr(values, "__getitem__")):
        return False
    if hasattr(values, "__dlpack__"):
        return False
    shape = getattr(values, "shape", ())
    return len(shape) > 0 and all(isinstance(side, int | np.integer) for side in shape)


class Lazy:
    """A lazy array, wrapped for one pass along its first axis, whose entries are called rows.

    A read goes on to the end of a chunk and keeps the extra rows for the next read, so each chunk
    is fetched once if it fits in memory.
    """

    def __init__(self, values: Any, role: str) -> None:
        self._values = values
        self._role = role
        self.shape = tuple(map(int, values.shape))
        self.ndim = len(self.shape)
        try:
            self.dtype: np.dtype[Any] = np.dtype(values.dtype)
        except TypeError:  # its library has types of its own
            self.dtype = as_array(values[0:1], role).dtype

        self._buffer = np.empty((0, *self.shape[1:]), self.dtype)
        self._buffer_start = 0  # the number of the first row in the buffer

        chunks = _find_chunks(values)
        largest_chunk = [int(np.max(sizes, initial=1)) for sizes in chunks]
        self._chunk_rows = largest_chunk[0]
        self._chunk_edges = None  # listed only if the chunks may differ in size
        if np.ndim(chunks[0]):
            self._chunk_edges = [0, *itertools.accumulate(chunks[0])]
        max_values = max(_MAX_FETCH_BYTES // max(self.dtype.itemsize, 1), math.prod(largest_chunk))
        row_values = max(math.prod(self.shape[1:]), 1)
        self._max_fetch_rows = max(max_values // row_values, 1)

    def __len__(self) -> int:
        return self.shape[0]

    def round_up(self, row: int) -> int:
        """Return the first chunk boundary at or after a row.

        Chunks that are too long to fetch at once count as having extra boundaries inside them.
        """
        if not 0 < row < len(self):
            return min(row, len(self))
        if self._chunk_edges:
            after = bisect.bisect_left(self._chunk_edges, row)
            begin, end = self._chunk_edges[after - 1 : after + 1]
        else:
            begin = (row - 1) // self._chunk_rows * self._chunk_rows
            end = begin + self._chunk_rows
        extra_boundary = row + (begin - row) % self._max_fetch_rows
        return min(extra_boundary, end, len(self))

    def __getitem__(self, span: slice) -> NDArray[Any]:
        """Read some rows. They must follow directly on those that were read last."""
        buffer_stop = self._buffer_start + len(self._buffer)
        self._buffer = self._buffer[span.start - self._buffer_start :]
        self._buffer_start = span.start
        if span.stop > buffer_stop:
            self._buffer = self._buffer.copy()  # frees the rows already used before more arrive
            more = self._fetch(buffer_stop, self.round_up(span.stop))
            self._buffer = np.concatenate([self._buffer, more]) if len(self._buffer) else more
        return self._buffer[: span.stop - span.start]

    def __setitem__(self, span: slice, rows: NDArray[Any]) -> None:
        self._values[span] = rows

    def load(self) -> NDArray[Any]:
        """Read the whole array."""
        return self._fetch(0, len(self))

    def _fetch(self, begin: int, end: int) -> NDArray[Any]:
        rows = as_array(self._values[begin:end], self._role)
        if rows.shape != (end - begin, *self.shape[1:]):
            raise MazeError(
                f"{self._role} has shape {self.shape}, "
                f"but {self._role}[{begin}:{end}] gives an array of shape {rows.shape}"
            )
        return rows


def _find_chunks(values: Any) -> Sequence[Any]:
    """Return the chunking of each axis: one size, or as in Dask a list of every chunk's size."""
    try:
        # Zarr writes a whole shard at a time, so its shards count as the chunks.
        chunks = getattr(values, "shards", None) or getattr(values, "chunks", None)
    except NotImplementedError:  # Zarr's rectilinear chunks or shards, which differ in size
        chunks = values.write_chunk_sizes
    if isinstance(chunks, tuple | list) and len(chunks) == len(values.shape):
        return chunks
    return (1,)


def open_lazy(values: Any, role: str, ndim: int) -> Any:
    """Wrap a lazy array in a `Lazy`, if it has the `ndim` axes of an argument with a row per item.

    A lazy array with fewer axes is loaded. One with more is not read, but replaced by a
    `placeholder` for the caller to refuse. Anything that is not lazy is returned as it is.
    """
    if not is_lazy(values):
        return values
    lazy = Lazy(values, role)
    if lazy.ndim < ndim:
        return lazy.load()
    return lazy if lazy.ndim == ndim else placeholder(lazy)


def placeholder(array: Any) -> NDArray[Any]:
    """Return zeros of an array's shape and dtype, to check those without reading the array.

    The zeros take no memory.
    """
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)
