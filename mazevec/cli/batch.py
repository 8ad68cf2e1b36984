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

from mazevec.cli.options import (
    budget_option,
    device_option,
    force_option,
    on_wall_option,
    reading_options,
    strategy_option,
    workers_option,
)
from mazevec.cli.outputs import check_not_input
from mazevec.cli.terminal import note, note_if_no_core, note_if_not_optimal, plural, progress, say
from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.model.devices import Device
from mazevec.model.solution import Solution

if TYPE_CHECKING:
    from mazevec.batch.resume import Position
    from mazevec.batch.tasks import Results
    from mazevec.results.table import Table

_REDRAW_SECONDS = 0.1
_TICKS = 1000  # the steps of the progress bar for each file
_PATH_ENDS = {"start": 0, "goal": -1}  # the columns that hold a cell of the path, with its index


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
@workers_option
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
    from mazevec.results.meta import check_meta_is_ours, list_run_files
    from mazevec.results.output import open_results, start_run, write_all
    from mazevec.results.table import Table, is_jsonl

    if resume and (force or output is None):
        raise click.UsageError("--resume needs -o FILE, and cannot be combined with --force")
    settings = stream.make_settings(strategy, path, budget, options)
    settings = dataclasses.replace(
        settings, answers_only=True, allows_walls=on_wall != "raise", device=device
    )
    columns = _list_columns(
        resuming.has_cost_column(options), resuming.has_endpoint_columns(settings), path
    )
    table = Table(columns, output is not None and is_jsonl(output))
    if device == "cuda":
        flags = {"--path": path, "--strategy": strategy != "auto", "--budget": budget is not None}
        given = [flag for flag, is_given in flags.items() if is_given]
        gpu.check_run(options, given, local=scheduler is None)
    inputs = find_inputs(paths, output)
    check_not_input(list_run_files(output), inputs.files)
    if output and os.path.lexists(output) and not (resume or force):
        raise MazeError(f"{output} exists; --resume finishes its run, and --force overwrites it")
    has_rows = output and os.path.isfile(output) and os.path.getsize(output)
    if output and not (force or has_rows):  # a run that is resumed keeps its meta file
        check_meta_is_ours(output)
    note_if_not_optimal(strategy)
    if device != "cuda" and not scheduler:
        note_if_no_core()
    if force and output and os.path.isfile(output) and not any(map(os.path.exists, inputs.files)):
        raise MazeError(f"no input exists, such as {inputs.files[0]}, so {output} is left as it is")
    if inputs.skipped:
        note(f"skipped {plural(inputs.skipped, 'file')} of other kinds")

    with contextlib.ExitStack() as stack:
        executor = None
        position = resuming.Position()
        if scheduler is not None:
            from mazevec.batch.cluster import connect

            cluster = connect(scheduler, same_engine=settings.depends_on_search)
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
                    position = resuming.resume_run(file, output, table, run, inputs.files, settings)
                else:
                    start_run(file, output, table, run)
            jobs = stream.plan(inputs.files[position.file :], settings, position.items)
            batches = stream.solve_in_order(jobs, settings, workers, executor)
            failed = _write_rows(batches, out, table, position, len(inputs.files), options)
        except OSError as error:
            if output is None or error.errno is None:
                raise
            advice = "; once that is fixed, use --resume" if os.path.isfile(output) else ""
            raise MazeError(f"{output}: {error.strerror}{advice}") from None
    if failed:
        raise click.exceptions.Exit(1)


def _list_columns(cost: bool, endpoints: bool, path: bool) -> list[str]:
    columns = ["source", "index", "steps"]
    if cost:
        columns.append("cost")
    columns.append("error")
    if endpoints:
        columns += _PATH_ENDS
    if path:
        columns.append("moves")
    return columns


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
    rows = position.rows
    failed = position.failed
    files_begun = position.file + 1 if position.rows else 0
    applied: set[str] = set()
    first_failed: Solution | None = None
    with contextlib.closing(batches), progress(_TICKS * files, wanted=not out.isatty()) as show:
        for results in batches:
            solutions = results.solutions
            applied |= results.applied
            for remark in results.notes:
                note(remark)
            write_all(out, table.encode(_list_fields(solution, table) for solution in solutions))
            rows += len(solutions)
            errors = [solution for solution in solutions if solution.error is not None]
            failed += len(errors)
            if errors and first_failed is None:
                first_failed = errors[0]
            files_begun += sum(solution.index == 0 for solution in solutions)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                drawn = time.monotonic()
                label = f"file {files_begun:,} of {files:,}, {plural(rows, 'row')}"
                show(int(_TICKS * (files_begun - 1 + results.done)), label)
    if position.file == 0:  # otherwise an option may have applied to a file that was not read again
        for remark in options.note_unapplied(applied):
            note(remark)
    if first_failed is not None and out is not sys.stdout.buffer:  # on stdout, the rows show it
        where = f"item {first_failed.index} of {first_failed.source}"
        note(f"the first row to fail is {where}: {first_failed.error}")
    kept = f" ({position.rows:,} kept from before)" if position.rows else ""
    say(
        f"{plural(rows, 'row')}{kept} from {plural(files, 'file')}, "
        f"{failed:,} failed, in {time.monotonic() - began:.1f} s"
    )
    return failed


def _list_fields(solution: Solution, table: "Table") -> list[object]:
    """Return a solution's row. With no path the cost is -1, since JSON has no infinity."""
    fields = [
        _find_cell(solution, _PATH_ENDS[name]) if name in _PATH_ENDS else getattr(solution, name)
        for name in table.columns
    ]
    if solution.cost == math.inf and "cost" in table.columns:
        fields[table.columns.index("cost")] = -1
    return fields


def _find_cell(solution: Solution, at: int) -> tuple[int, ...] | None:
    return None if solution.path is None else tuple(solution.path[at].tolist())
