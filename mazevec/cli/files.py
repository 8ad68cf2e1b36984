"""Writing a command's output file whole, or not at all."""

import contextlib
import os
from collections.abc import Iterable, Iterator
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


def check_not_input(output: str, inputs: Iterable[str]) -> None:
    """Raise if writing `output` would destroy one of the inputs."""
    if os.path.exists(output):
        for name in filter(os.path.exists, inputs):
            if os.path.samefile(name, output):
                raise MazeError(f"{output} is both an input and the output; choose another output")
