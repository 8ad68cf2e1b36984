"""`mazevec warmup`, and the note that the other commands give while they compile."""

import contextlib
import sys
import time
from collections.abc import Iterator

import click

from mazevec.cli.terminal import note, progress, say
from mazevec.planning.backends import NUMBA_HINT, before_compiling, can_compile


@click.command()
def warmup() -> None:
    """Compile every search now, so that no later call has to."""
    from mazevec.api.warmup import list_exercises

    if not can_compile():
        note(f"there is nothing to compile without Numba: {NUMBA_HINT}")
        return
    before_compiling.clear()  # the bar says it
    began, exercises = time.monotonic(), list_exercises()
    with progress(len(exercises)) as show:
        for done, (label, exercise) in enumerate(exercises):
            show(done, f"compiling {done + 1} of {len(exercises)}: {label}")
            exercise()
    say(f"every search is compiled, after {time.monotonic() - began:.1f} s")


@contextlib.contextmanager
def noting_compilation() -> Iterator[None]:
    """Tell a terminal, once, why a command pauses."""

    def announce() -> None:
        before_compiling.clear()
        note("compiling a search, which takes some seconds once; `mazevec warmup` does them all")

    if sys.stderr is not None and sys.stderr.isatty():
        before_compiling.append(announce)
    try:
        yield
    finally:
        before_compiling.clear()
