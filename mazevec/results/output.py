"""Opening a results file for writing, without losing the rows that it already has."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import IO, Any

from mazevec.errors import MazeError
from mazevec.results.meta import write_meta
from mazevec.results.table import Table

# The system releases either kind of lock when the file is closed or its process dies.
if sys.platform == "win32":
    import msvcrt

    # Windows stops other programs from reading a locked byte, so lock one far beyond the rows.
    _LOCKED_BYTE = 1 << 40

    def _lock(file: io.FileIO) -> None:
        try:
            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        finally:
            file.seek(0)

else:
    import fcntl

    def _lock(file: io.FileIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextlib.contextmanager
def open_results(name: str, *, may_exist: bool) -> Iterator[io.FileIO]:
    """Open a results file, unbuffered and locked against other runs. Its content is kept."""
    flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
    if not may_exist:
        flags |= os.O_EXCL
    try:
        descriptor = os.open(name, flags, 0o666)
    except FileExistsError:
        raise MazeError(f"{name} exists; --force overwrites it") from None
    with io.FileIO(descriptor, "r+") as file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            raise MazeError(f"{name} is being written by another run") from None
        except OSError:
            pass  # this file system has no locks
        yield file


def start_run(file: io.FileIO, name: str, table: Table, run: dict[str, Any]) -> None:
    """Empty a results file, then write its meta file and its header.

    The old rows are removed first, so that a crash cannot leave them beside the new meta file.
    """
    file.truncate(0)
    file.seek(0)
    write_meta(name, run)
    write_all(file, table.header())


def write_all(file: IO[bytes], data: bytes) -> None:
    """Write and flush all the data. An unbuffered file may accept only part of it in one call."""
    view = memoryview(data)
    while view:
        written = file.write(view)
        view = view[written:]
    file.flush()
