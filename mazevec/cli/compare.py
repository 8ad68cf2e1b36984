"""`mazevec compare`."""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterator

import click

from mazevec import generators
from mazevec.cli.options import budget_option, force_option, parse_size, reading_options
from mazevec.cli.outputs import check_not_input
from mazevec.cli.report import check_plot, split_commas, viewing_options
from mazevec.cli.terminal import note, note_if_no_core, plural, progress
from mazevec.comparison.defaults import REPEATS, SAMPLE, TIME_LIMIT
from mazevec.formats.options import Options
from mazevec.model.maze import Maze


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option(
    "--generate",
    "families",
    multiple=True,
    metavar="KIND:SIZE",
    help="Generated mazes, such as dfs:257 or dfs:65,129,rooms:256. May be repeated.",
)
@click.option(
    "--seeds", type=click.IntRange(1), default=1, metavar="N", help="Mazes of each kind and size."
)
@click.option(
    "--strategy",
    "names",
    multiple=True,
    metavar="A,B",
    help="Names, `all`, installed peers, or module:name.",
)
@click.option("--path", is_flag=True, help="Time finding the path, not only its length.")
@click.option("--prepared", is_flag=True, help="Time the set-up of built-in strategies separately.")
@click.option("--no-memory", is_flag=True, help="Leave out the slow pass that measures memory.")
@click.option("--no-compile", is_flag=True, help="Run the classic searches as plain Python.")
@budget_option
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=REPEATS,
    metavar="N",
    help=f"Timed passes of a built-in strategy over the mazes ({REPEATS}).",
)
@click.option(
    "--sample",
    type=click.IntRange(0),
    default=SAMPLE,
    metavar="N",
    help=f"Mazes to take from one file ({SAMPLE}); 0 takes all.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    default=TIME_LIMIT,
    metavar="SECONDS",
    help=f"Skip a strategy on a maze where a run would take longer ({TIME_LIMIT:g}).",
)
@click.option("-o", "--output", metavar="FILE", help="Write every row to a .csv or .jsonl file.")
@force_option
@viewing_options
@reading_options
def compare(
    paths: tuple[str, ...],
    families: tuple[str, ...],
    seeds: int,
    names: tuple[str, ...],
    path: bool,
    prepared: bool,
    no_memory: bool,
    no_compile: bool,
    budget: int | None,
    repeats: int,
    sample: int,
    time_limit: float,
    output: str | None,
    force: bool,
    stat: str,
    by: str | None,
    baseline: str | None,
    plot: str | None,
    charts: tuple[str, ...],
    options: Options,
) -> None:
    """Check, time and measure strategies on files, scenarios or generated mazes."""
    from mazevec.batch.inputs import find_inputs
    from mazevec.cli.summary import present
    from mazevec.comparison.entrants import make_entrants
    from mazevec.comparison.method import DESCRIPTION, TIMING, Method
    from mazevec.comparison.reporting.summary import View, check_in_run
    from mazevec.comparison.row import Row
    from mazevec.comparison.samples import gather_samples
    from mazevec.comparison.stored import FORMAT
    from mazevec.comparison.trial import run_trials
    from mazevec.results.meta import check_meta_is_ours, list_run_files
    from mazevec.results.output import open_results, start_run, write_all
    from mazevec.results.table import Table, is_jsonl

    if not (paths or families):
        raise click.UsageError("give a PATH, or --generate KIND:SIZE")
    charts = check_plot(plot, charts)
    table = Table(
        [f.name for f in dataclasses.fields(Row)], output is not None and is_jsonl(output)
    )
    entrants = make_entrants(split_commas(names) or None, compile=not no_compile, budget=budget)
    if not no_compile:
        note_if_no_core()
    method = Method(path, repeats, time_limit, prepared, not no_memory)
    files: list[str] = []
    if paths:
        files, _, skipped = find_inputs(paths, output)
        if skipped:
            note(f"skipped {plural(skipped, 'file')} of other kinds")
    check_not_input([*list_run_files(output), plot], files)
    if output is not None and not force:
        check_meta_is_ours(output)
    items = itertools.chain(_generate(split_commas(families), seeds), files)
    samples = list(gather_samples(items, options, sample))
    all_rules = {each.rules for each in samples}
    taking_part = [entrant.name for entrant in entrants if any(map(entrant.takes_part, all_rules))]
    if baseline is not None:
        check_in_run(baseline, taking_part, "the baseline")
    settings = {
        "strategies": taking_part,
        **dataclasses.asdict(method),
        "timing": TIMING,
        "compile": not no_compile,
        "budget": budget,
        "sample": sample,
        "seeds": seeds,
        **dataclasses.asdict(options),
    }
    settings = {key: value for key, value in settings.items() if value is not None}

    rows: list[Row] = []
    with contextlib.ExitStack() as stack:
        if output is not None:
            file = stack.enter_context(open_results(output, may_exist=force))
            inputs = {"arguments": paths, "generate": families}
            run = {"format": FORMAT, "command": "compare", "inputs": inputs, "options": settings}
            run["method"] = DESCRIPTION
            with _naming_errors(output):
                start_run(file, output, table, run)
        total = len(samples)
        show = stack.enter_context(progress(total))

        def show_maze(done: int, source: str) -> None:
            show(done, f"{done:,} of {total:,} mazes: {source}")

        # Each sample leaves the list, so that the walls that its trial unpacks are freed.
        waiting = (samples.pop(0) for _ in range(total))
        for trial in run_trials(waiting, entrants, method, show_maze):
            rows += trial
            if output is not None:
                with _naming_errors(output):
                    write_all(file, table.encode(map(dataclasses.astuple, trial)))
    present(rows, View(stat, by, baseline), settings, plot, charts)
    if any(row.status in ("wrong", "error") or row.published_agrees is False for row in rows):
        raise click.exceptions.Exit(1)


@contextlib.contextmanager
def _naming_errors(output: str) -> Iterator[None]:
    """Add the file's name to the error from a failed write, which lacks it."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or output
        raise


def _generate(families: list[str], seeds: int) -> Iterator[Maze]:
    """Yield the mazes for `--generate`. A size with no kind uses the previous kind."""
    kind = ""
    for family in families:
        named, _, size = family.rpartition(":")
        kind = named or kind
        if not kind:
            raise click.BadParameter(f"--generate takes KIND:SIZE, such as dfs:257, not {family!r}")
        for seed in range(seeds):
            yield generators.generate(kind, parse_size(size), seed=seed)
