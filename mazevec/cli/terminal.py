"""The notes and progress bars that the commands write to standard error."""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator
from typing import TextIO

import click

from mazevec import native
from mazevec.planning.strategies import find_strategy


def is_broken_pipe(error: Exception, stream: TextIO) -> bool:
    """Return whether an error means that the reader of a standard stream has gone."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        # Windows reports a broken pipe as "invalid argument".
        return error.filename is None and stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def say(text: str) -> None:
    """Write a line to standard error. If its reader has gone, the command carries on."""
    try:
        click.echo(f"mazevec: {text}", file=sys.stderr)
    except OSError as error:
        if not is_broken_pipe(error, sys.stderr):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def note(text: str) -> None:
    """Write a remark for the user, apart from the results."""
    say(f"note: {text}")


def note_if_not_optimal(strategy: str) -> None:
    if not find_strategy(strategy).optimal:
        note(f"{strategy} does not promise a shortest path")


def note_if_no_core() -> None:
    if not native.core:
        note(f"without the compiled core, searches take far longer: {native.advise_core()}")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextlib.contextmanager
def progress(total: int, *, wanted: bool = True) -> Iterator[Callable[[int, str], None]]:
    """Show a progress bar, on a terminal only. Yield `show(amount_done, label)`, to update it."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda done, label: None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.BarColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,  # a drawing thread would disturb the timings of a comparison
        transient=True,
        redirect_stdout=False,
    ) as bar:
        # With a single item there is no fraction to show, so the bar only pulses.
        task = bar.add_task("", total=total if total > 1 else None)
        yield lambda done, label: bar.update(task, completed=done, description=label, refresh=True)
