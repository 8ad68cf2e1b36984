"""What the commands say on standard error."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator

import click

from mazevec import native
from mazevec.planning.strategies import find_strategy


def say(text: str) -> None:
    """Write a line. If nobody is listening any more, the work goes on."""
    try:
        click.echo(f"mazevec: {text}", file=sys.stderr)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def note(text: str) -> None:
    """Tell the user something that is no result."""
    say(f"note: {text}")


def note_if_not_optimal(strategy: str) -> None:
    if not find_strategy(strategy).optimal:
        note(f"{strategy} does not promise the shortest way")


def note_if_no_core() -> None:
    if not native.core:
        note(f"without the compiled core, searches take far longer: {native.advise_core()}")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextlib.contextmanager
def progress(total: int, *, wanted: bool = True) -> Iterator[Callable[[int, str], None]]:
    """Yield a function that takes the amount done and a label. Only a terminal shows the bar."""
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
        auto_refresh=False,  # a drawing thread would disturb the clock of a comparison
        transient=True,
        redirect_stdout=False,
    ) as bar:
        # A lone item has no share to show, so its bar only pulses.
        task = bar.add_task("", total=total if total > 1 else None)
        yield lambda done, label: bar.update(task, completed=done, description=label, refresh=True)
