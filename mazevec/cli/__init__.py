"""The `mazevec` command. A subcommand's heavy imports wait until it runs, for a quick start."""

import contextlib
import io
import os
import sys
import warnings
from typing import Any

import click

from mazevec.cli.batch import batch
from mazevec.cli.compare import compare
from mazevec.cli.generate import generate
from mazevec.cli.label import label
from mazevec.cli.render import render
from mazevec.cli.report import report
from mazevec.cli.solve import solve
from mazevec.cli.strategies import strategies
from mazevec.cli.terminal import is_broken_pipe, note, say
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.native import name_module
from mazevec.version import __version__


class _Program(click.Group):
    """Turns every expected failure into one line and an exit status."""

    def invoke(self, ctx: click.Context) -> Any:
        if sys.stdout is None:  # closed by the caller
            sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: note(str(message))
                result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except KeyboardInterrupt:
            say("interrupted")
            _exit_now(130)
        except (MazeError, BudgetExceeded, OSError, MemoryError) as error:
            if is_broken_pipe(error, sys.stdout):
                _exit_now(0)
            say(f"error: {_describe_error(error)}")
            ctx.exit(1 if isinstance(error, BudgetExceeded) else 2)


def _describe_error(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".strip()
    return str(error)


def _exit_now(status: int) -> None:
    """Exit without waiting for threads, which may be inside a kernel."""
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    os._exit(status)


@click.group(
    cls=_Program,
    commands=[solve, batch, label, compare, report, generate, render, strategies],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(
    __version__,
    prog_name="mazevec",
    message=f"%(prog)s, version %(version)s ({name_module()} engine)",
)
def program() -> None:
    """Find the fewest steps from S to G in grid mazes."""


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack some characters
        sys.stdout.reconfigure(errors="backslashreplace")
    # On Windows, Click would take the * of `--wall "*"` for a pattern. We expand those ourselves.
    program(prog_name="mazevec", windows_expand_args=False)
