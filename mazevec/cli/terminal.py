"""What the commands say on standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator

import click


def note(text: str) -> None:
    """Tell the user something that is no result."""
    click.echo(f"mazevec: note: {text}", file=sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextlib.contextmanager
def progress(total: int | None, *, wanted: bool = True) -> Iterator[Callable[[int, str], None]]:
    """Yield a function that takes the amount done and a label. Only a terminal shows the bar."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda done, label: None
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,  # a drawing thread would disturb the clock of a comparison
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, label: bar.update(task, completed=done, description=label, refresh=True)
