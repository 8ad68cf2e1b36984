"""Not losing files: telling whether two are the same, and writing one atomically."""

import contextlib
import os
import signal
import stat
import threading
from collections.abc import Iterator
from typing import IO, Any

# What `timeout` and a closed terminal send. Windows has no SIGHUP.
_TERMINATING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


def identify(file: str | IO[Any] | None) -> tuple[int, int] | None:
    """Return the device and the number of a regular file, or None for anything else.

    They are the same for all its names and links. `file` is a path or a standard stream, which is
    None if the process has no such stream.
    """
    if file is None:
        return None
    try:
        status = os.stat(file if isinstance(file, str) else file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


@contextlib.contextmanager
def replacing(name: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Yield a hidden temporary file, and rename it to `name` when the block ends without an error.

    So the file is either complete or left as it was. It gets the permissions of the file that it
    replaces. A device or a pipe is written directly.
    """
    if os.path.exists(name) and not os.path.isfile(name):
        with open(name, "wb") as out:
            yield out
        return
    target = os.path.realpath(name)
    draft = os.path.join(os.path.dirname(target), f".mazevec-{os.urandom(8).hex()}.draft")
    with _unwinding_on_signals():
        try:
            with open(draft, "xb") as out:
                # This fails if the target is new, or if its file system has no permissions.
                with contextlib.suppress(OSError):
                    os.chmod(draft, os.stat(target).st_mode)
                yield out
                out.flush()
                os.fsync(out.fileno())
            os.replace(draft, target)
        except OSError as error:
            if error.filename not in (None, draft):
                raise
            # Name the file that the user asked for, not the temporary one.
            raise OSError(error.errno, error.strerror or str(error), os.fspath(name)) from None
        finally:
            with contextlib.suppress(OSError):
                os.remove(draft)


@contextlib.contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """On a terminating signal, run the block's clean-up as for Ctrl-C, then die of that signal.

    A Python handler cannot run until compiled code returns, so it delays termination. That is why
    it is installed only while there is a temporary file to remove.
    """
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second signal must not interrupt the clean-up
            raise KeyboardInterrupt

    handled = []
    if threading.current_thread() is threading.main_thread():  # no other may set a handler
        # Leave alone a signal that is already handled, or ignored as under `nohup`.
        handled = [n for n in _TERMINATING_SIGNALS if signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in handled:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
