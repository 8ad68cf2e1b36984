"""Getting at the arrays in `.npy` and `.npz` files, mapped where possible and never unpickled."""

import io
import math
import os
import struct
import tokenize
import warnings
import zipfile
from dataclasses import dataclass
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.stream import Fault, measure
from mazevec.model.masks import MAX_CELLS


@dataclass(frozen=True, slots=True)
class Stored:
    """An array whose header was read. Its data is in a file at `path`, or else in `stream`."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: Literal["C", "F"]
    offset: int
    path: str | None
    stream: IO[bytes] | None

    @property
    def size(self) -> int:
        """The bytes of its data."""
        return math.prod(self.shape) * self.dtype.itemsize

    def load(self) -> NDArray[Any]:
        """Map the array, or read it while its stream is still open."""
        cells, size = math.prod(self.shape), self.size
        if self.stream is None:
            assert self.path is not None
            self._check_length(os.path.getsize(self.path) - self.offset, size)
            if not size:
                return np.empty(self.shape, self.dtype)
            return np.memmap(self.path, self.dtype, "r", self.offset, self.shape, self.order)
        if cells > MAX_CELLS:
            raise Fault(
                f"an array of shape {self.shape} unpacks past the limit of {MAX_CELLS:,} cells; "
                "save a large stack uncompressed, so that it can be memory-mapped"
            )
        self.stream.seek(self.offset)
        self._check_length(measure(self.stream), size)
        return np.ndarray(self.shape, self.dtype, self.stream.read(size), order=self.order)

    def _check_length(self, found: int, size: int) -> None:
        if found < size:
            raise Fault(
                f"the file is truncated: an array of shape {self.shape} takes {size:,} bytes, "
                f"but {max(found, 0):,} follow its header"
            )


def open_array(stream: IO[bytes], path: str | None, base: int = 0) -> Stored:
    """Read a header. `path` is the file that holds the stream, unpacked, from byte `base` on."""
    try:
        version = np.lib.format.read_magic(stream)
        formats = np.lib.format
        read = formats.read_array_header_1_0 if version == (1, 0) else formats.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, fortran, dtype = read(stream)
    except (ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError) as error:
        raise Fault(f"the .npy header is truncated or damaged ({str(error)[:80]})") from None
    if dtype.hasobject:
        raise Fault("the array holds pickled Python objects, which are never loaded; save numbers")
    if min(shape, default=0) < 0 or not dtype.itemsize:
        raise Fault(f"the .npy header is damaged: it describes {dtype} of shape {shape}")
    order: Literal["C", "F"] = "F" if fortran else "C"
    return Stored(shape, dtype, order, base + stream.tell(), path, None if path else stream)


class Archive:
    """The arrays of an `.npz` file, by name."""

    def __init__(self, stream: IO[bytes], path: str | None) -> None:
        self._stream, self._path = stream, path
        try:
            self._zip = zipfile.ZipFile(stream)
        except (NotImplementedError, ValueError, struct.error) as error:
            raise Fault(f"the archive is damaged ({error})") from None
        self.names = [name[:-4] for name in self._zip.namelist() if name.endswith(".npy")]
        if not self.names:
            raise Fault("this zip file holds no NumPy arrays (save a spreadsheet as CSV)")

    def open(self, name: str) -> Stored:
        entry = self._zip.getinfo(name + ".npy")
        try:
            member = self._zip.open(entry)
        except (RuntimeError, NotImplementedError, ValueError) as error:
            raise Fault(f"cannot unpack {name!r}: {error}") from None
        # A small member is read through the archive, which also checks its CRC.
        if (
            self._path is None
            or entry.compress_type != zipfile.ZIP_STORED
            or entry.file_size < 1 << 24
        ):
            return open_array(member, None)
        self._stream.seek(entry.header_offset + 26)  # the lengths of the member's name and extras
        base = entry.header_offset + 30 + sum(struct.unpack("<HH", self._stream.read(4)))
        return open_array(member, self._path, base)


def mappable(stream: IO[bytes], source: str | bytes) -> str | None:
    """Return the stream's absolute path if it is a plain file, whose bytes can be mapped."""
    plain = isinstance(source, str) and isinstance(stream, io.BufferedReader)
    return os.path.abspath(str(source)) if plain else None
