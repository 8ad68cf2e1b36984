"""Bringing grids and ends to the kernels, and reading back what was wrong with them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.cuda.runtime import Array, launch, load_cupy
from mazevec.cuda.waves import Job, Layers

_TALLIES = ("walls values", "nearest values", "outside", "first role", "second role")


class Fault(NamedTuple):
    """A tally with something in it."""

    key: int  # of the first faulty cell
    faulty: int
    checked: int

    def find_end(self) -> tuple[int, int]:
        """Return the item and the place of an end on a wall."""
        return divmod(self.key, 1 << 30)


class Findings:
    """What the kernels of one call note on the device: 128 bytes, which the host reads once."""

    def __init__(self) -> None:
        self._words = load_cupy().zeros(3 * len(_TALLIES) + 1, np.uint64)
        self.farthest = self._words[-1:]

    def tally(self, name: str) -> Array:
        return self._words[3 * _TALLIES.index(name) :]

    def read(self) -> tuple[dict[str, Fault], int]:
        """Wait for the stream. Return the faults by name, and the most steps in any field."""
        *words, farthest = self._words.get().tolist()
        tallies = zip(_TALLIES, words[0::3], words[1::3], words[2::3], strict=True)
        return {
            name: Fault(~first % (1 << 64), faulty, checked)
            for name, checked, faulty, first in tallies
            if faulty
        }, farthest


def pack(stack: Array, tally: Array, before: int = 0) -> Array:
    """Return the words of a stack (B, H, W) on the device, as `pack_bits` would on the host."""
    dtype, (_, rows, cols) = stack.dtype, stack.shape
    one = 0 if dtype.kind == "b" else int.from_bytes(np.ones(1, dtype).tobytes(), "little")
    sign = 0 if dtype.kind in "biu" else 1 << 8 * dtype.itemsize - 1
    layout = stack.size, rows, cols, *stack.strides, stack.flags.c_contiguous
    words = load_cupy().empty(stack.size // 64 + 2, np.uint64)
    view, threads = (stack, *layout, dtype.itemsize, one, sign, before), 4 * words.size
    launch("intake.pack", threads, view, words, threads, tally)
    return words


def upload(host: Any) -> Array:
    """Start to copy an array to the device. CuPy sends it from pinned memory."""
    return load_cupy().asarray(np.ascontiguousarray(host))


def cut_layers(words: NDArray[np.uint64] | Array, cells: int, span: slice | None) -> Layers:
    """Return some layers of a packed stack, on the device. With no span it is a lone grid."""
    begin, end = (span.start * cells, span.stop * cells) if span else (0, cells)
    own = words[begin // 64 : end // 64 + 2]
    return Layers(
        upload(own) if isinstance(own, np.ndarray) else own, begin % 64, cells * bool(span)
    )


def locate(job: Job, ends: Any, before: int, outside: Array, walled: Array | None) -> Array:
    """Return the places of one cell (2,) or of cells (K, 2), which may be on either side."""
    cupy = load_cupy()
    cells = cupy.ascontiguousarray(upload(ends) if isinstance(ends, np.ndarray) else ends, np.int64)
    places, stride = cupy.empty(job.items, np.int32), 2 * (ends.ndim - 1)
    launch("intake.locate", job.items, job, cells, stride, places, before, outside, walled)
    return places


def check_marks(job: Job, before: int, walled: Array) -> None:
    """Note the marks that are on walls."""
    launch("intake.check_marks", job.items * -(-job.cells // 32), job, before, walled)
