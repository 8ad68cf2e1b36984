"""The errors of the readers, and how they get a file name and a line number."""

import contextlib
import gzip
import zlib
from collections.abc import Iterator
from typing import Any

from mazevec.errors import MazeError

# Everything that reading a bad file can raise.
READ_ERRORS = (MazeError, OSError, EOFError, zlib.error, UnicodeError, MemoryError)


class ParseError(MazeError):
    """An error in a file's content. It may know its line; `locate` adds the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class CellError(MazeError):
    """An error at one cell. `cell` is the index of its grid, followed by its coordinates."""

    def __init__(self, cause: str, cell: tuple[Any, ...]) -> None:
        super().__init__(cause)
        self.cell = cell


def unsupported_file_error(cause: str, loader: str) -> ParseError:
    """Build the error for a file that another library reads. `loader` is the Python to do so."""
    return ParseError(f"{cause}; in Python, load it with `{loader}` and give that to mazevec.Map")


def file_changed_error() -> ParseError:
    return ParseError("the file was replaced, cut or changed while it was being read")


def locate(error: BaseException, name: str, line: int | None = None) -> MazeError:
    """Return the error as users see it: "file, line N: cause"."""
    line = getattr(error, "line", None) or line
    cause = getattr(error, "strerror", None) or str(error)
    if isinstance(error, EOFError | zlib.error | gzip.BadGzipFile | UnicodeError):
        cause = f"the data is truncated or damaged ({cause})"
    elif isinstance(error, MemoryError):
        cause = f"out of memory. {cause}".strip()

    location = []
    if name:
        location.append(name)
    if line:
        location.append(f"line {line}")
    if not location:
        return MazeError(cause)
    return MazeError(f"{', '.join(location)}: {cause}")


@contextlib.contextmanager
def located(name: str) -> Iterator[None]:
    """Turn whatever a bad file raises into a `MazeError` that names the file."""
    try:
        yield
    except READ_ERRORS as error:
        raise locate(error, name) from None
