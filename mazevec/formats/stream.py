"""Getting a file's bytes and its text: gzip, size limits, and errors that name the file."""

import contextlib
import gzip
import io
import json
import os
import re
from collections.abc import Iterator
from typing import IO, cast

from mazevec.formats.errors import ParseError, file_changed_error
from mazevec.loading import loading
from mazevec.model.masks import MAX_CELLS

MAX_BYTES = 2 * MAX_CELLS + (1 << 20)  # the largest grid, with a separator after every cell
GLANCE = 1 << 16  # characters that tell a file's format
PLENTY = 1 << 25  # characters that are read without measuring what follows


@contextlib.contextmanager
def open_bytes(source: str | bytes) -> Iterator[IO[bytes]]:
    """Open a path, or wrap data, as a stream that can seek. Gzip is unpacked as it is read."""
    if isinstance(source, str) and "\0" in source:
        raise ParseError("a file's name cannot hold a null character")
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
        stream = file if file.seekable() else io.BytesIO(read_bounded(file))
        packed = peek(stream, 2) == b"\x1f\x8b"
        with cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream as opened:
            yield opened


def peek(stream: IO[bytes], count: int) -> bytes:
    """Return the first bytes of a stream that is at its beginning, and stays there."""
    head = stream.read(count)
    stream.seek(0)
    return head


def read_bounded(stream: IO[bytes]) -> bytes:
    """Read the rest of a stream. One that can seek is measured before any of it is kept."""
    if stream.seekable():
        here = stream.tell()
        plain = isinstance(stream, io.BufferedReader | io.BytesIO)
        end = stream.seek(0, io.SEEK_END) if plain else stream.seek(here + MAX_BYTES + 1)
        _check_size(end - here)
        stream.seek(here)
        return stream.read()
    data = bytearray()
    while chunk := stream.read(1 << 24):
        data += chunk
        _check_size(len(data))
    return bytes(data)


def _check_size(size: int, cells: int = 0) -> None:
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise ParseError(f"this is over the limit of {MAX_CELLS:,} cells, or {MAX_BYTES:,} bytes")


def stamp(stream: IO[bytes]) -> tuple[int, ...]:
    """Return what tells one state of an open file from another; nothing for data in memory."""
    try:
        status = os.fstat(stream.fileno())
    except io.UnsupportedOperation:
        return ()
    return status.st_size, status.st_mtime_ns // 10**9, status.st_mtime_ns, status.st_ino


class Text:
    """A file's text, taken some lines at a time. What is in memory already comes all at once."""

    def __init__(self, source: IO[bytes] | str) -> None:
        self.done, self._stream = 1.0, None  # `done` is the share of the file that was taken
        if isinstance(source, str):
            self._ahead = _tidy(source)
            return
        # A byte that is not UTF-8 stays itself: 0xDB becomes U+DCDB.
        encoding = json.detect_encoding(peek(source, 4))
        with loading:  # the codec
            self._stream = self._file = io.TextIOWrapper(source, encoding, "surrogateescape", "\n")
        self._ahead, self._stamp = "", stamp(source)
        self._take(-1 if isinstance(source, io.BytesIO) else GLANCE)

    @property
    def ended(self) -> bool:
        return self._stream is None and not self._ahead

    def glance(self) -> str:
        """Return the beginning, and leave it to be read."""
        return self._ahead[: 2 * GLANCE]

    def read(self, size: int) -> str:
        """Return at least `size` characters, up to the end of a line, or all that is left."""
        if self._stream and len(self._ahead) <= size:
            if size > PLENTY:
                self._measure()
            self._take(size - len(self._ahead))
        end = (self._stream and self._ahead.find("\n", size) + 1) or len(self._ahead)
        piece, self._ahead = self._ahead[:end], self._ahead[end:]
        return piece

    def put_back(self, piece: str) -> None:
        self._ahead = piece + self._ahead

    def read_rest(self) -> str:
        self.put_back(self.read(PLENTY))
        return self.read(MAX_BYTES + 1)

    def _take(self, size: int) -> None:
        is_all = not 0 <= size < MAX_BYTES // 2 or (
            isinstance(self._file.buffer, io.BufferedReader) and size > self._stamp[0]
        )
        piece = self._file.read(-1 if is_all else size)  # which is the quicker way to all of it
        if not self._ahead and piece.startswith("```"):  # `_tidy` must see both fences
            piece += self._file.read(PLENTY)
        if not is_all and (rest_of_line := self._file.readline(PLENTY)):
            piece += rest_of_line
        else:
            self._stream = None
        _check_size(len(self._ahead) + len(piece))
        self._ahead += _tidy(piece)
        if stamp(self._file.buffer) != self._stamp:
            raise file_changed_error()
        size = self._stamp[0] if self._stream and self._stamp else 0
        self.done = os.lseek(self._file.fileno(), 0, os.SEEK_CUR) / size if size else 1.0

    def _measure(self) -> None:
        """Refuse too large a grid before it is kept. A short line may be where the grid ends."""
        here, size = self._file.tell(), len(self._ahead)
        cells = size - self._ahead.count("\n")
        run_together = not re.search(r'[ \t,;"]', self._ahead[-GLANCE:])
        while piece := self._file.read(1 << 20):
            widths = [len(line.rstrip("\r")) for line in piece.split("\n")]
            if run_together and min(widths[1:-1], default=GLANCE) < 40:
                break
            size, cells = size + len(piece), cells + sum(widths)
            _check_size(size, (cells - 4096) * run_together)  # less a title and a header
        self._file.seek(here)


def _tidy(text: str) -> str:
    """Give every line the same end, and drop what editors add around the content."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = text.replace("\ufeff", "").replace("\xa0", " ").replace("\udca0", " ")
    if text.startswith("```"):  # pasted from Markdown; the line numbers stay
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text.removesuffix("\x1a")
