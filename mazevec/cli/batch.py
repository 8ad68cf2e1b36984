"""`mazevec batch`."""

import contextlib
import dataclasses
import math
import os
import sys
import time
from collections.abc import Generator
from typing import IO, TYPE_CHECKING

import click

from mazevec.cli.label import device_option, on_wall_option
from mazevec.cli.options import budget_option, force_option, reading_options, strategy_option
from mazevec.cli.terminal import note, note_if_no_core, note_if_not_optimal, plural, progress, say
from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.model.devices import Device

if TYPE_CHECKING:
    from mazevec.batch.resume import Position
    from mazevec.batch.tasks import Results
    from mazevec.model.solution import Solution
    from mazevec.results.table import Table

_REDRAW_SECONDS = 0.1
_TICKS = 1000  # of the progress bar, for each file


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "-o", "--output", metavar="FILE", help="A .csv or .jsonl file, in place of CSV on stdout."
)
@click.option("--resume", is_flag=True, help="Finish the run that wrote the output.")
@force_option
@strategy_option
@budget_option
@click.option("--path", is_flag=True, help="Add a column of moves.")
@on_wall_option
@device_option
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Threads; by default, one a core."
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Solve on the workers of a running Dask scheduler."
)
@reading_options
def batch(
    paths: tuple[str, ...],
    output: str | None,
    resume: bool,
    force: bool,
    strategy: str,
    budget: int | None,
    path: bool,
    on_wall: str,
    device: Device,
    workers: int | None,
    scheduler: str | None,
    options: Options,
) -> None:
    """Solve every maze in files, patterns, folders and scenarios, one row each."""
    from mazevec.batch import gpu, stream
    from mazevec.batch import resume as resuming
    from mazevec.batch.inputs import find_inputs
    from mazevec.results.output import open_results, start_run, write_all
    from mazevec.results.table import Table, is_jsonl

    if resume and (force or output is None):
        raise click.UsageError("--resume needs -o FILE, and cannot be combined with --force")
    costs = ["cost"] * resuming.has_cost_column(options)
    columns = ["source", "index", "steps", *costs, "error", *["moves"] * path]
    table = Table(columns, output is not None and is_jsonl(output))
    settings = stream.make_settings(strategy, path, budget, options)
    settings = dataclasses.replace(
        settings, answers_only=True, allows_walls=on_wall != "raise", device=device
    )
    if device == "cuda":
        flags = {"--path": path, "--strategy": strategy != "auto", "--budget": budget is not None}
        gpu.check_run(options, [flag for flag in flags if flags[flag]], here=scheduler is None)
    if output and os.path.lexists(output) and not (resume or force):
        raise MazeError(f"{output} exists; --resume finishes its run, and --force overwrites it")
    note_if_not_optimal(strategy)
    if device != "cuda" and not scheduler:
        note_if_no_core()
    inputs = find_inputs(paths, output)
    if force and output and os.path.isfile(output) and not any(map(os.path.exists, inputs.files)):
        raise MazeError(f"no input exists, such as {inputs.files[0]}, so {output} is left as it is")
    if inputs.skipped:
        note(f"skipped {plural(inputs.skipped, 'file')} of other kinds")

    with contextlib.ExitStack() as stack:
        executor, position = None, resuming.Position()
        if scheduler is not None:
            from mazevec.batch.cluster import connect

            cluster = connect(scheduler, same_engine=path or budget is not None)
            executor, threads = stack.enter_context(cluster)
            workers = workers or threads
        out: IO[bytes] = sys.stdout.buffer
        try:
            if output is None:
                write_all(out, table.header())
            else:
                out = file = stack.enter_context(open_results(output, may_exist=resume or force))
                run = resuming.describe_run(paths, inputs, settings)
                if resume and os.path.getsize(output):
                    position = resuming.resume_run(file, output, table, run, inputs.files)
                else:
                    start_run(file, output, table, run)
            jobs = stream.plan(inputs.files[position.file :], settings, position.items)
            batches = stream.solve_in_order(jobs, settings, workers, executor)
            failed = _write_rows(batches, out, table, position, len(inputs.files), options)
        except OSError as error:
            if output is None or error.errno is None:
                raise
            advice = "; once that is mended, use --resume" * os.path.isfile(output)
            raise MazeError(f"{output}: {error.strerror}{advice}") from None
    if failed:
        raise click.exceptions.Exit(1)


def _write_rows(
    batches: Generator["Results", None, None],
    out: IO[bytes],
    table: "Table",
    position: "Position",
    files: int,
    options: Options,
) -> int:
    """Write rows as they come, then the summary. Return how many rows of the file hold an error."""
    from mazevec.results.output import write_all

    began = drawn = time.monotonic()
    rows, failed, file = position.rows, position.failed, position.file + (position.rows > 0)
    applied: set[str] = set()
    first_failed: Solution | None = None
    with contextlib.closing(batches), progress(_TICKS * files, wanted=not out.isatty()) as show:
        for results in batches:
            found = results.solutions
            applied |= results.applied
            for remark in results.notes:
                note(remark)
            write_all(out, table.encode(_list_fields(f, table) for f in found))
            rows += len(found)
            errors = [f for f in found if f.error is not None]
            failed += len(errors)
            if errors and first_failed is None:
                first_failed = errors[0]
            file += sum(f.index == 0 for f in found)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                drawn, label = (
                    time.monotonic(),
                    f"file {file:,} of {files:,}, {plural(rows, 'row')}",
                )
                show(int(_TICKS * (file - 1 + results.done)), label)
    for remark in [] if position.file else options.note_unapplied(applied):  # else some are unread
        note(remark)
    if first_failed is not None and out is not sys.stdout.buffer:  # else the rows show it
        where = f"item {first_failed.index} of {first_failed.source}"
        note(f"the first row to fail is {where}: {first_failed.error}")
    kept = f" ({position.rows:,} kept from before)" if position.rows else ""
    say(
        f"{plural(rows, 'row')}{kept} from {plural(files, 'file')}, "
        f"{failed:,} failed, in {time.monotonic() - began:.1f} s"
    )
    return failed


def _list_fields(found: "Solution", table: "Table") -> list[object]:
    """Where there is no way the cost is -1, as the steps are: JSON has no infinity."""
    fields = [getattr(found, name) for name in table.columns]
    if found.cost == math.inf and "cost" in table.columns:
        fields[table.columns.index("cost")] = -1
    return fields
