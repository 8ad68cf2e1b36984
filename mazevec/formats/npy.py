"""Reading the arrays in `.npy` and `.npz` files, a range of layers at a time.

`np.load` either reads a whole array or maps it into memory, and a memory map kills the process if
its file is truncated. Nothing here is ever unpickled.
"""

import encodings.cp437  # noqa: F401  # otherwise zipfile imports it late; see `mazevec.loading`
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
from mazevec.formats.stream import file_stamp, read_bounded
from mazevec.model.masks import MAX_CELLS

_SMALL_MEMBER = 1 << 24  # bytes; a smaller member is read through zipfile, which checks its CRC
_MAGIC = np.lib.format.MAGIC_PREFIX


@dataclass(frozen=True, slots=True)
class StoredLayers:
    """A range of layers of an uncompressed array in a file. `np.asarray` reads them.

    It is cheap to slice, and to send to another process or machine.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    path: str
    offset: int  # of the first cell, in bytes
    fortran_layers: int | None  # if the array is in Fortran order, its total number of layers
    stamp: tuple[int, ...]  # the `file_stamp` from when the header was read
    host: str  # the machine that read the header

    def __getitem__(self, span: slice) -> Self:
        begin, end, _ = span.indices(self.shape[0])
        layer_stride = 1 if self.fortran_layers else math.prod(self.shape[1:])
        offset = self.offset + begin * layer_stride * self.dtype.itemsize
        return replace(self, shape=(end - begin, *self.shape[1:]), offset=offset)

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[Any]:
        with open(self.path, "rb") as file:
            if self.fortran_layers is None:
                array = self._read(file, 0, math.prod(self.shape)).reshape(self.shape)
            else:
                array = self._read_interleaved(file, self.fortran_layers)
            # A copy on another machine shares only the size and the time in whole seconds.
            compared = len(self.stamp) if platform.node() == self.host else 2
            if file_stamp(file)[:compared] != self.stamp[:compared]:
                raise file_changed_error()
        return array

    def _read_interleaved(self, file: io.BufferedReader, total_layers: int) -> NDArray[Any]:
        """In Fortran order, the file has one record for each cell, with its value in each layer."""
        itemsize = self.dtype.itemsize
        layers = self.shape[0]
        records = np.empty((math.prod(self.shape[1:]), layers), self.dtype)
        strides = (total_layers * itemsize, itemsize)
        step = max(1, (1 << 16) // strides[0])
        for begin in range(0, len(records), step):
            part = records[begin : begin + step]
            values = self._read(file, begin * total_layers, (len(part) - 1) * total_layers + layers)
            part[:] = np.ndarray(part.shape, self.dtype, values, strides=strides)
        return records.reshape(self.shape[::-1]).T

    def _read(self, file: io.BufferedReader, begin: int, count: int) -> NDArray[Any]:
        file.seek(self.offset + begin * self.dtype.itemsize)
        data = np.empty(count * self.dtype.itemsize, np.uint8)
        if file.readinto(data.data) < len(data):
            raise file_changed_error()
        return data.view(self.dtype)


class Array:
    """An array of which only the header has been read, from `stream`.

    If its bytes are stored uncompressed, `file` holds them, with the header at offset `base`.
    """

    def __init__(self, stream: IO[bytes], file: IO[bytes] | None, base: int = 0) -> None:
        try:
            if np.lib.format.read_magic(stream) == (1, 0):
                header = np.lib.format.read_array_header_1_0(stream)
            else:
                header = np.lib.format.read_array_header_2_0(stream)
        except (ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError) as error:
            cause = f"the .npy header is truncated or damaged ({str(error)[:80]})"
            raise ParseError(cause) from None
        self.shape, self._is_fortran, self.dtype = header
        if self.dtype.hasobject:
            raise ParseError("the array holds pickled Python objects, which are never loaded")
        if min(self.shape, default=0) < 0 or not self.dtype.itemsize:
            raise ParseError(
                f"the .npy header is damaged: it has {self.dtype} of shape {self.shape}"
            )
        self._stream = stream
        self._file = file
        self._offset = base + stream.tell()

    def load(self, *, lazily: bool = False) -> NDArray[Any] | StoredLayers:
        """Return the array. With `lazily`, one in an uncompressed file is left there for now."""
        size = math.prod(self.shape) * self.dtype.itemsize
        if isinstance(self._file, io.BufferedReader):
            stamp = file_stamp(self._file)
            self._file.seek(self._offset + size)
            self._check_length(stamp[0] - self._offset, size, self._file.read(len(_MAGIC)))
            if lazily:
                return StoredLayers(
                    self.shape,
                    self.dtype,
                    path=os.path.abspath(self._file.name),
                    offset=self._offset,
                    fortran_layers=self.shape[0] if self._is_fortran else None,
                    stamp=stamp,
                    host=platform.node(),
                )
            self._file.seek(self._offset)
            data = self._file.read(size)
            if file_stamp(self._file) != stamp:
                raise file_changed_error()
        elif math.prod(self.shape) > MAX_CELLS:
            raise ParseError(
                f"an array of shape {self.shape} unpacks past the limit of {MAX_CELLS:,} cells; "
                "save a large stack uncompressed, so that it can be read a range at a time"
            )
        else:
            data = read_bounded(self._stream)
            self._check_length(len(data), size, data[size : size + len(_MAGIC)])
        return np.ndarray(self.shape, self.dtype, data, order="F" if self._is_fortran else "C")

    def _check_length(self, available: int, needed: int, bytes_after: bytes) -> None:
        if available < needed:
            raise ParseError(
                f"the file is truncated: an array of shape {self.shape} takes {needed:,} bytes, "
                f"but {max(available, 0):,} follow its header"
            )
        if bytes_after == _MAGIC:
            raise ParseError("several arrays were saved into this one file; save them as one stack")


class Archive:
    """The arrays of an `.npz` file, by name."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        try:
            self._zip = zipfile.ZipFile(stream)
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
        # A member's data follows its 30-byte header, its name and an extra field. The header ends
        # with the lengths of those two.
        self._stream.seek(entry.header_offset + 26)
        name_length, extra_length = struct.unpack("<HH", self._stream.read(4))
        return Array(member, self._stream, entry.header_offset + 30 + name_length + extra_length)
