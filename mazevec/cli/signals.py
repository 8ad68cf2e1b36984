"""Cleaning up when `timeout`, a scheduler or a closed terminal ends a command."""

import contextlib
import signal
from collections.abc import Iterator

_ENDING = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextlib.contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Leave the block as Ctrl-C would, and then let the signal end the process."""
    received: list[int] = []

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    fatal = [number for number in _ENDING if signal.getsignal(number) == signal.SIG_DFL]  # `nohup`
    try:
        for number in fatal:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
