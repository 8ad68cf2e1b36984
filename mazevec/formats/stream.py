"""Getting a file's bytes and its text, with gzip unpacked and the size limits enforced."""

import contextlib
import gzip
import io
import json
import os
import re
from collections.abc import Iterator
from typing import IO, Any, cast

from mazevec.formats.errors import ParseError, file_changed_error
from mazevec.loading import loading
from mazevec.model.masks import MAX_CELLS

MAX_BYTES = 2 * MAX_CELLS + (1 << 20)  # the largest grid, with a separator after every cell
HEAD_SIZE = 1 << 16  # the characters at the top of a file from which its format is detected
LARGE_SIZE = 1 << 25  # before more characters than this are kept, the file's size is checked

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_SHORT_LINE = 40  # a shorter line than this is no row of a huge grid
_TITLE_ALLOWANCE = 4096  # characters of a text that may be a title and a header, not cells


@contextlib.contextmanager
def open_bytes(source: str | bytes) -> Iterator[IO[bytes]]:
    """Open a path, or wrap data, as a seekable stream. Gzip is unpacked as it is read."""
    if isinstance(source, str) and "\0" in source:
        raise ParseError("a file's name cannot hold a null character")
    if isinstance(source, str) and os.path.isdir(source):  # Windows would say "Permission denied"
        raise ParseError("this is a directory, not a file")
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
        stream = file if file.seekable() else io.BytesIO(read_bounded(file))
        if peek(stream, 2) == b"\x1f\x8b":
            with gzip.GzipFile(fileobj=stream) as unpacked:
                yield cast(IO[bytes], unpacked)
        else:
            yield stream


def peek(stream: IO[bytes], count: int) -> bytes:
    """Return the first bytes of a stream that is at its beginning, and rewind it."""
    head = stream.read(count)
    stream.seek(0)
    return head


def read_bounded(stream: IO[bytes]) -> bytes:
    """Read the rest of a stream, or raise if that is over the size limit.

    A seekable stream is measured first, so that too large a file takes no memory.
    """
    if stream.seekable():
        here = stream.tell()
        if isinstance(stream, io.BufferedReader | io.BytesIO):
            end = stream.seek(0, io.SEEK_END)
        else:  # it is compressed, so seeking unpacks it: stop just past the limit
            end = stream.seek(here + MAX_BYTES + 1)
        check_size(end - here)
        stream.seek(here)
        return stream.read()
    data = bytearray()
    while chunk := stream.read(1 << 24):
        data += chunk
        check_size(len(data))
    return bytes(data)


def check_size(size: int, cells: int = 0) -> None:
    """Raise if a text of so many bytes or cells is too large for one grid."""
    if size > MAX_BYTES or cells > MAX_CELLS:
        raise ParseError(f"this is over the limit of {MAX_CELLS:,} cells, or {MAX_BYTES:,} bytes")


def stored_size(stream: IO[bytes]) -> int:
    """Return the bytes of a stream from `open_bytes`, before any gzip is unpacked."""
    file: Any = stream.fileobj if isinstance(stream, gzip.GzipFile) else stream
    here = file.tell()
    size: int = file.seek(0, io.SEEK_END)
    file.seek(here)
    return size


def file_stamp(stream: IO[bytes]) -> tuple[int, ...]:
    """Return numbers that change when an open file does, or () for data in memory.

    They are its size, its modification time in seconds and in nanoseconds, and its inode.
    """
    try:
        status = os.fstat(stream.fileno())
    except io.UnsupportedOperation:
        return ()
    return status.st_size, status.st_mtime_ns // 10**9, status.st_mtime_ns, status.st_ino


def check_not_binary(head: str) -> None:
    """Raise if the beginning of a file has control characters, which no text has."""
    if _CONTROL_CHARACTER.search(head, 0, 4096):
        raise ParseError(
            "this is a binary file of no known kind, or UTF-16 with no byte-order mark; mazevec "
            "reads text (save it as UTF-8, and a spreadsheet as CSV), .npy, .npz, PNG, BMP, GIF, "
            "JPEG, PGM and TIFF"
        )


class Text:
    """A file's text, read in pieces that end at line ends. Data in memory is one piece.

    Attributes:
        done: The fraction of the file that has been read, for progress bars.
    """

    def __init__(self, source: IO[bytes] | str) -> None:
        self.done = 1.0
        self._buffer = ""  # what was taken from the file, but not yet returned by `read`
        self._has_more = not isinstance(source, str)  # whether the file has more than that
        if isinstance(source, str):
            self._buffer = _normalize(source)
            return
        encoding = json.detect_encoding(peek(source, 4))  # UTF-8, UTF-16 or UTF-32
        with loading:  # Python imports a codec on its first use
            self._file = io.TextIOWrapper(source, encoding, errors="replace", newline="\n")
        self._stamp = file_stamp(source)
        self._fill_buffer(-1 if isinstance(source, io.BytesIO) else HEAD_SIZE)

    def __del__(self) -> None:
        """The stream belongs to the caller, so the wrapper must not close it or warn about it."""
        if hasattr(self, "_file") and not self._file.closed:
            self._file.detach()

    @property
    def ended(self) -> bool:
        return not self._has_more and not self._buffer

    def head(self) -> str:
        """Return the beginning of the unread text, without consuming it."""
        return self._buffer[: 2 * HEAD_SIZE]

    def read(self, size: int) -> str:
        """Return at least `size` characters, up to the end of a line, or all that is left."""
        if self._has_more and len(self._buffer) <= size:
            if size > LARGE_SIZE:
                self._check_remaining_size()
            self._fill_buffer(size - len(self._buffer))
        line_end = self._buffer.find("\n", size) if self._has_more else -1
        end = len(self._buffer) if line_end < 0 else line_end + 1
        piece = self._buffer[:end]
        self._buffer = self._buffer[end:]
        return piece

    def put_back(self, piece: str) -> None:
        """Make `piece` the next text that is read."""
        self._buffer = piece + self._buffer

    def read_rest(self) -> str:
        self.put_back(self.read(LARGE_SIZE))  # most files end here, and need no measuring
        return self.read(MAX_BYTES + 1)

    def _fill_buffer(self, size: int) -> None:
        """Append `size` characters and the rest of their last line; -1 means the whole file."""
        is_plain_file = isinstance(self._file.buffer, io.BufferedReader)
        # `read(-1)` is faster than `read(size)`, so it is used whenever all is wanted anyway.
        wants_all = not 0 <= size < MAX_BYTES // 2 or (is_plain_file and size > self._stamp[0])
        piece = self._file.read(-1 if wants_all else size)
        if not self._buffer and piece.startswith("```"):  # `_normalize` must see both fences
            piece += self._file.read(LARGE_SIZE)
        rest_of_line = "" if wants_all else self._file.readline(LARGE_SIZE)
        piece += rest_of_line
        self._has_more = bool(rest_of_line)
        check_size(len(self._buffer) + len(piece))
        self._buffer += _normalize(piece)
        if file_stamp(self._file.buffer) != self._stamp:
            raise file_changed_error()

        file_size = self._stamp[0] if self._stamp else 0
        if self._has_more and file_size:
            self.done = os.lseek(self._file.fileno(), 0, os.SEEK_CUR) / file_size
        else:
            self.done = 1.0

    def _check_remaining_size(self) -> None:
        """Scan ahead, keeping nothing, and raise if the text is too large for one grid.

        Where the text has no separators, each character is a cell, so cells are counted too. There
        the scan stops at a short line, since the grid may end at it.
        """
        here = self._file.tell()
        size = len(self._buffer)
        cells = size - self._buffer.count("\n")
        has_separators = re.search(r'[ \t,;"]', self._buffer[-HEAD_SIZE:])
        while piece := self._file.read(1 << 20):
            size += len(piece)
            if has_separators:
                check_size(size)
                continue
            widths = [len(line.rstrip("\r")) for line in piece.split("\n")]
            if min(widths[1:-1], default=_SHORT_LINE) < _SHORT_LINE:
                break
            cells += sum(widths)
            check_size(size, cells - _TITLE_ALLOWANCE)
        self._file.seek(here)


def _normalize(text: str) -> str:
    """End every line with a line feed, and drop what editors add around the content."""
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = text.replace("\ufeff", "")  # byte-order marks, as in files that were concatenated
        text = text.replace("\xa0", " ")  # no-break spaces
    if text.startswith("```"):  # a Markdown fence; its lines are blanked, to keep the line numbers
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text.removesuffix("\x1a")  # DOS's end-of-file character
