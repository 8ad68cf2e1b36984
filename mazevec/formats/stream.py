"""Getting a file's bytes: gzip, size limits, and errors that name the file."""

import contextlib
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, cast

from mazevec.errors import MazeError
from mazevec.model.masks import MAX_CELLS

MAX_BYTES = 2 * MAX_CELLS + (1 << 20)  # the largest grid, with a separator after every cell
_CHUNK = 1 << 24


class Fault(MazeError):
    """A reader's complaint. It may know its line, but `located` adds the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def locate(error: Exception, name: str) -> MazeError:
    """Return the error as users see it: file, line and cause."""
    line = getattr(error, "line", None)
    cause = getattr(error, "strerror", None) or str(error)
    if isinstance(error, EOFError | zlib.error | gzip.BadGzipFile | zipfile.BadZipFile):
        cause = f"the compressed data is truncated or damaged ({cause})"
    place = ", ".join(part for part in (name, f"line {line}" if line else "") if part)
    return MazeError(f"{place}: {cause}" if place else cause)


@contextlib.contextmanager
def located(name: str) -> Iterator[None]:
    """Turn whatever a bad file raises into a `MazeError` that names it."""
    try:
        yield
    except (MazeError, OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise locate(error, name) from None


@contextlib.contextmanager
def open_bytes(source: str | bytes) -> Iterator[IO[bytes]]:
    """Open a path, or wrap data, as a stream that can seek. Gzip is unpacked as it is read."""
    with contextlib.ExitStack() as stack:
        stream: IO[bytes]
        if isinstance(source, bytes):
            stream = io.BytesIO(source)
        elif "\0" in source:
            raise Fault("a file's name cannot hold a null character")
        else:
            stream = stack.enter_context(open(source, "rb"))
            if not stream.seekable():
                stream = io.BytesIO(read_bounded(stream))
        if peek(stream, 2) == b"\x1f\x8b":
            stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=stream)))
        yield stream


def peek(stream: IO[bytes], count: int) -> bytes:
    """Return the first bytes of a stream that is at its beginning, and stays there."""
    head = stream.read(count)
    stream.seek(0)
    return head


def measure(stream: IO[bytes]) -> int:
    """Return the bytes left in a stream, keeping none, and refuse it as soon as it is too long."""
    here = stream.tell()
    if isinstance(stream, gzip.GzipFile | zipfile.ZipExtFile):
        size = 0
        while size <= MAX_BYTES and (chunk := stream.read(1 << 20)):
            size += len(chunk)
    else:
        size = stream.seek(0, io.SEEK_END) - here
    stream.seek(here)
    _check_size(size)
    return size


def read_bounded(stream: IO[bytes]) -> bytes:
    """Read the rest of a stream. One that can seek is measured before any of it is kept."""
    if stream.seekable():
        return stream.read(measure(stream))
    data = bytearray()
    while chunk := stream.read(_CHUNK):
        data += chunk
        _check_size(len(data))
    return bytes(data)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Fault(
            f"the data, unpacked, is over the limit of {MAX_BYTES:,} bytes "
            f"(a grid has at most {MAX_CELLS:,} cells)"
        )
