"""Arrays that stay in their store, such as Zarr's, HDF5's and Dask's, and are used in parts."""

import bisect
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.model.masks import as_array

_AT_HAND = frozenset({np.ndarray, tuple, list, type(None)})
_HELD_BYTES = 1 << 26  # of chunks that lie side by side, unless a single one is larger


def is_lazy(values: Any) -> bool:
    """Say whether something has a shape, a dtype and slices, and is no array in memory.

    Those of PyTorch, JAX and CuPy have `__dlpack__`. A shape that is not known yet is no use.
    """
    return (
        type(values) not in _AT_HAND
        and hasattr(values, "dtype")
        and hasattr(values, "__getitem__")
        and not (isinstance(values, np.ndarray | np.generic) or hasattr(values, "__dlpack__"))
        and len(shape := getattr(values, "shape", ())) > 0
        and all(isinstance(side, int | np.integer) for side in shape)
    )


class Lazy:
    """Such an array, for one pass along its first axis. Each chunk is fetched once if it fits."""

    def __init__(self, values: Any, role: str) -> None:
        self._values, self._role = values, role
        self.shape = tuple(map(int, values.shape))
        self.ndim = len(self.shape)
        try:
            self.dtype: np.dtype[Any] = np.dtype(values.dtype)
        except TypeError:  # its library has types of its own
            self.dtype = as_array(values[0:1], role).dtype
        self._first, self._held = 0, np.empty((0, *self.shape[1:]), self.dtype)

        # A Zarr shard is written whole. Dask lists the sizes of its chunks along each axis.
        chunks = getattr(values, "shards", None) or getattr(values, "chunks", None)
        if not (isinstance(chunks, tuple | list) and len(chunks) == self.ndim):
            chunks = (1,)
        sides = [int(np.max(side)) for side in chunks]
        self._step = max(sides[0], 1)
        self._edges = [0, *itertools.accumulate(chunks[0])] if np.ndim(chunks[0]) else None
        most = max(_HELD_BYTES // max(self.dtype.itemsize, 1), math.prod(sides))
        self._most = max(most // max(math.prod(self.shape[1:]), 1), 1)  # rows at a time

    def __len__(self) -> int:
        return self.shape[0]

    def stand_in(self) -> NDArray[Any]:
        """Return zeros of the same type and shape, which take no memory, for checks on those."""
        return np.broadcast_to(np.zeros((), self.dtype), self.shape)

    def round_up(self, row: int) -> int:
        """Return the first edge of a chunk from a row on. A vast one has edges within it too."""
        if not 0 < row < len(self):
            return min(row, len(self))
        if self._edges:
            after = bisect.bisect_left(self._edges, row)
            begin, end = self._edges[after - 1 : after + 1]
        else:
            begin = (row - 1) // self._step * self._step
            end = begin + self._step
        return min(row + (begin - row) % self._most, end, len(self))

    def __getitem__(self, span: slice) -> NDArray[Any]:
        """Return the rows that follow those which were asked for last."""
        end = self._first + len(self._held)
        self._first, self._held = span.start, self._held[span.start - self._first :]
        if span.stop > end:
            self._held = self._held.copy()  # so that the rest is freed first
            more = self._fetch(end, self.round_up(span.stop))
            self._held = np.concatenate([self._held, more]) if len(self._held) else more
        return self._held[: span.stop - span.start]

    def load(self) -> NDArray[Any]:
        """Return all of it."""
        return self._fetch(0, len(self))

    def _fetch(self, begin: int, end: int) -> NDArray[Any]:
        rows = as_array(self._values[begin:end], self._role)
        if rows.shape != (end - begin, *self.shape[1:]):
            raise MazeError(
                f"{self._role} has shape {self.shape}, "
                f"but {self._role}[{begin}:{end}] gives an array of shape {rows.shape}"
            )
        return rows


def open_lazy(values: Any, role: str, ndim: int) -> Any:
    """Return a lazy array of `ndim` axes as a `Lazy`, and one of fewer as an array.

    One of more axes gives its stand-in, for the caller to refuse. All else is returned as it is.
    """
    if not is_lazy(values):
        return values
    lazy = Lazy(values, role)
    return lazy if lazy.ndim == ndim else lazy.load() if lazy.ndim < ndim else lazy.stand_in()


def outline(values: Any) -> Any:
    """Return what checks on a shape and a type can take in place of a result of `open_lazy`."""
    return values.stand_in() if isinstance(values, Lazy) else values
