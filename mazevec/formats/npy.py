"""Getting at the arrays in `.npy` and `.npz` files, a range at a time and never unpickled."""

import encodings.cp437  # noqa: F401  # zipfile would import it late
import io
import math
import os
import platform
import struct
import tokenize
import zipfile
from dataclasses import dataclass, replace
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.errors import ParseError, file_changed_error
from mazevec.formats.stream import read_bounded, stamp
from mazevec.model.masks import MAX_CELLS

_SMALL_MEMBER = 1 << 24  # bytes; such a one is read through the archive, which checks its CRC


@dataclass(frozen=True, slots=True)
class Stored:
    """Layers of an array that lies uncompressed in a file, where `np.asarray` reads them.

    A memory map would not do: when its file is cut short, it kills the process.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    path: str
    offset: int
    pitch: int | None  # in Fortran order, where layers interleave: how many the file has
    stamp: tuple[int, ...]
    host: str

    def __getitem__(self, span: slice) -> Self:
        begin, end, _ = span.indices(self.shape[0])
        skipped = begin * self.dtype.itemsize * (1 if self.pitch else math.prod(self.shape[1:]))
        return replace(self, shape=(end - begin, *self.shape[1:]), offset=self.offset + skipped)

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[Any]:
        size, layers = self.dtype.itemsize, self.shape[0]
        with open(self.path, "rb") as file:
            if self.pitch is None:
                array = self._read(file, 0, math.prod(self.shape)).reshape(self.shape)
            else:
                array = np.empty((math.prod(self.shape[1:]), layers), self.dtype)
                step = max(1, (1 << 16) // (self.pitch * size))
                for top in range(0, len(array), step):
                    rows = array[top : top + step]
                    run = self._read(file, top * self.pitch, (len(rows) - 1) * self.pitch + layers)
                    rows[:] = np.ndarray(rows.shape, self.dtype, run, 0, (self.pitch * size, size))
                array = array.reshape(self.shape[::-1]).T
            agree = None if platform.node() == self.host else 2  # a copy has its size and second
            if stamp(file)[:agree] != self.stamp[:agree]:
                raise file_changed_error()
        return array

    def _read(self, file: io.BufferedReader, begin: int, count: int) -> NDArray[Any]:
        file.seek(self.offset + begin * self.dtype.itemsize)
        data = np.empty(count * self.dtype.itemsize, np.uint8)
        if file.readinto(data.data) < len(data):
            raise file_changed_error()
        return data.view(self.dtype)


class Array:
    """An array whose header was read. If it lies uncompressed in `file`, it begins at `base`."""

    def __init__(self, stream: IO[bytes], file: IO[bytes] | None, base: int = 0) -> None:
        formats = np.lib.format
        try:
            old = formats.read_magic(stream) == (1, 0)
            read = formats.read_array_header_1_0 if old else formats.read_array_header_2_0
            self.shape, self._fortran, self.dtype = read(stream)
        except (ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError) as error:
            raise ParseError(
                f"the .npy header is truncated or damaged ({str(error)[:80]})"
            ) from None
        if self.dtype.hasobject:
            raise ParseError("the array holds pickled Python objects, which are never loaded")
        if min(self.shape, default=0) < 0 or not self.dtype.itemsize:
            raise ParseError(
                f"the .npy header is damaged: it has {self.dtype} of shape {self.shape}"
            )
        self._stream, self._file, self._offset = stream, file, base + stream.tell()

    def load(self, *, stacked: bool = False) -> NDArray[Any] | Stored:
        """Return the array. If its layers are `stacked` in a plain file, they stay there."""
        shape, size = self.shape, math.prod(self.shape) * self.dtype.itemsize
        if isinstance(self._file, io.BufferedReader):
            state = stamp(self._file)
            self._file.seek(self._offset + size)
            self._check(state[0] - self._offset, size, self._file.read(6))
            pitch = shape[0] if self._fortran and shape else None
            place = os.path.abspath(self._file.name), self._offset, pitch, state, platform.node()
            if stacked:
                return Stored(shape, self.dtype, *place)
            self._file.seek(self._offset)
            data = self._file.read(size)
            if stamp(self._file) != state:
                raise file_changed_error()
        elif math.prod(shape) > MAX_CELLS:
            raise ParseError(
                f"an array of shape {shape} unpacks past the limit of {MAX_CELLS:,} cells; "
                "save a large stack uncompressed, so that it can be read a range at a time"
            )
        else:
            data = read_bounded(self._stream)
            self._check(len(data), size, data[size : size + 6])
        return np.ndarray(shape, self.dtype, data, order="F" if self._fortran else "C")

    def _check(self, found: int, size: int, after: bytes) -> None:
        if found < size:
            raise ParseError(
                f"the file is truncated: an array of shape {self.shape} takes {size:,} bytes, "
                f"but {max(found, 0):,} follow its header"
            )
        if after == np.lib.format.MAGIC_PREFIX:
            raise ParseError("several arrays were saved into this one file; save them as one stack")


class Archive:
    """The arrays of an `.npz` file, by name."""

    def __init__(self, stream: IO[bytes]) -> None:
        try:
            self._stream, self._zip = stream, zipfile.ZipFile(stream)
        except (NotImplementedError, ValueError, struct.error) as error:
            raise ParseError(f"the archive is damaged ({error})") from None
        self.names = [name[:-4] for name in self._zip.namelist() if name.endswith(".npy")]
        if not self.names:
            raise ParseError("this zip file holds no NumPy arrays (save a spreadsheet as CSV)")

    def open(self, name: str) -> Array:
        entry = self._zip.getinfo(name + ".npy")
        try:
            member = self._zip.open(entry)
        except (RuntimeError, NotImplementedError, ValueError) as error:
            raise ParseError(f"cannot unpack {name!r}: {error}") from None
        if entry.compress_type != zipfile.ZIP_STORED or entry.file_size < _SMALL_MEMBER:
            return Array(member, None)
        self._stream.seek(entry.header_offset + 26)  # the lengths of the member's name and extras
        base = entry.header_offset + 30 + sum(struct.unpack("<HH", self._stream.read(4)))
        return Array(member, self._stream, base)
