"""Writing a command's output file whole, or not at all."""

import contextlib
import os
from collections.abc import Iterator
from typing import IO

from mazevec.errors import MazeError


@contextlib.contextmanager
def replacing(name: str) -> Iterator[IO[bytes]]:
    """Yield a draft, which takes the file's place once it is complete."""
    if os.path.exists(name) and not os.path.isfile(name):  # a device or a pipe
        with open(name, "wb") as out:
            yield out
        return
    target = os.path.realpath(name)
    draft = f"{target}.{os.getpid()}.draft"
    try:
        with open(draft, "wb") as out:
            yield out
        os.replace(draft, target)
    except OSError as error:
        raise MazeError(f"{name}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            os.remove(draft)
