"""The launches of `intake.cu`: packing grids and checking endpoints on the device."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.cuda.runtime import Array, launch, load_cupy
from mazevec.cuda.waves import Job, Layers

# The checks that the kernels make. The last two are for endpoints on walls.
_TALLIES = ("walls values", "nearest values", "outside", "first role", "second role")


class Tally(NamedTuple):
    """The outcome of a check that found invalid cells."""

    key: int  # identifies the first invalid cell
    invalid: int
    checked: int

    def find_endpoint(self) -> tuple[int, int]:
        """Return the item and the flat index of the first endpoint on a wall."""
        return divmod(self.key, 1 << 30)


class Findings:
    """What the kernels of one call record on the device: 128 bytes, which the host reads once."""

    def __init__(self) -> None:
        self._words = load_cupy().zeros(3 * len(_TALLIES) + 1, np.uint64)
        self.farthest = self._words[-1:]

    def tally(self, name: str) -> Array:
        """Return the three words in which a kernel records one check."""
        return self._words[3 * _TALLIES.index(name) :]

    def read(self) -> tuple[dict[str, Tally], int]:
        """Wait for the stream. Return the failed checks by name, and the greatest distance."""
        *words, farthest = self._words.get().tolist()
        tallies = zip(_TALLIES, words[0::3], words[1::3], words[2::3], strict=True)
        errors = {
            name: Tally(~first % (1 << 64), invalid, checked)
            for name, checked, invalid, first in tallies
            if invalid
        }
        return errors, farthest


def pack(stack: Array, tally: Array, before: int = 0) -> Array:
    """Pack a stack (B, H, W) on the device, as `pack_bits` does on the host.

    `before` is the number of cells of the whole call that come before this stack.
    """
    dtype = stack.dtype
    _, rows, cols = stack.shape
    one = 0 if dtype.kind == "b" else int.from_bytes(np.ones(1, dtype).tobytes(), "little")
    sign = 0 if dtype.kind in "biu" else 1 << (8 * dtype.itemsize - 1)
    layout = (stack.size, rows, cols, *stack.strides, stack.flags.c_contiguous)
    words = load_cupy().empty(stack.size // 64 + 2, np.uint64)
    view = (stack, *layout, dtype.itemsize, one, sign, before)  # the kernel's `View`
    threads = 4 * words.size  # each packs 16 cells
    launch("intake.pack", threads, view, words, threads, tally)
    return words


def upload(host: Any) -> Array:
    """Start to copy an array to the device. CuPy sends it from pinned memory."""
    return load_cupy().asarray(np.ascontiguousarray(host))


def cut_layers(words: NDArray[np.uint64] | Array, cells: int, span: slice | None) -> Layers:
    """Return some layers of a packed stack, on the device. With no span it is a single grid."""
    begin, end = (span.start * cells, span.stop * cells) if span else (0, cells)
    own = words[begin // 64 : end // 64 + 2]
    if isinstance(own, np.ndarray):
        own = upload(own)
    return Layers(own, first=begin % 64, stride=cells if span else 0)


def locate(job: Job, cells: Any, before: int, outside: Array, on_wall: Array | None) -> Array:
    """Return each item's flat index, from one cell (2,) or cells (K, 2), on the host or the GPU."""
    cupy = load_cupy()
    stride = 2 if cells.ndim == 2 else 0
    if isinstance(cells, np.ndarray):
        cells = upload(cells)
    cells = cupy.ascontiguousarray(cells, np.int64)
    indices = cupy.empty(job.items, np.int32)
    launch("intake.locate", job.items, job, cells, stride, indices, before, outside, on_wall)
    return indices


def check_marks(job: Job, before: int, on_wall: Array) -> None:
    """Record the marks that are on walls."""
    launch("intake.check_marks", job.items * math.ceil(job.cells / 32), job, before, on_wall)
