"""Writing a file whole, or not at all."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from typing import IO

from mazevec.errors import MazeError

_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextlib.contextmanager
def replacing(name: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a hidden draft, which takes the file's place and permissions once it is complete."""
    if os.path.exists(name) and not os.path.isfile(name):  # a device or a pipe
        with open(name, "wb") as out:
            yield out
        return
    target = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(target), f".mazevec-{os.urandom(8).hex()}.draft")
    with _unwinding_on_signals():
        try:
            with open(draft, "xb") as out:
                with contextlib.suppress(OSError):  # it is new, or its file system has no modes
                    os.chmod(draft, os.stat(target).st_mode)
                yield out
                out.flush()
                os.fsync(out.fileno())
            os.replace(draft, target)
        except OSError as error:
            if error.filename not in (None, draft):
                raise
            raise OSError(error.errno, error.strerror or str(error), os.fspath(name)) from None
        finally:
            with contextlib.suppress(OSError):
                os.remove(draft)


@contextlib.contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """If `timeout` or a closed terminal ends the process, first leave the block as Ctrl-C would.

    A handler waits for compiled code to return, so there is one only while there is a draft.
    """
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # another must not cut the cleaning short
            raise KeyboardInterrupt

    ours = _ENDING if threading.current_thread() is threading.main_thread() else []
    fatal = [number for number in ours if signal.getsignal(number) == signal.SIG_DFL]  # `nohup`
    try:
        for number in fatal:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def check_not_input(output: str, inputs: Iterable[str]) -> None:
    """Raise if writing `output` would destroy one of the inputs."""
    if os.path.exists(output):
        for name in filter(os.path.exists, inputs):
            if os.path.samefile(name, output):
                raise MazeError(f"{output} is both an input and the output; choose another output")
