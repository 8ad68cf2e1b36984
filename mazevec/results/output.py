"""Opening a results file for writing, without ever losing what is in it."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from typing import IO, Any

from mazevec.errors import MazeError
from mazevec.results.meta import write_meta
from mazevec.results.table import Table


@contextlib.contextmanager
def open_results(name: str, *, may_exist: bool) -> Iterator[io.FileIO]:
    """Open a results file, unbuffered and as its only writer, leaving its content as it is."""
    flags = os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0) | (0 if may_exist else os.O_EXCL)
    try:
        descriptor = os.open(name, flags, 0o666)
    except FileExistsError:
        raise MazeError(f"{name} exists; --force overwrites it") from None
    with io.FileIO(descriptor, "r+") as file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise MazeError(f"{name} is being written by another run") from None
            except OSError:
                pass  # this file system has no locks
        yield file


def begin(file: io.FileIO, name: str, table: Table, run: dict[str, Any]) -> None:
    """Start afresh. The old rows go first, so that a crash cannot pair them with the new run."""
    file.truncate(0)
    file.seek(0)
    write_meta(name, run)
    write_all(file, table.header())


def write_all(file: IO[bytes], data: bytes) -> None:
    """Write to the system at once. An unbuffered file may take only a part at a time."""
    view = memoryview(data)
    while view:
        view = view[file.write(view) :]
    file.flush()
