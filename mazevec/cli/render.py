"""`mazevec render`."""

import functools
import itertools

import click

from mazevec.cli.options import budget_option, read_mazes, reading_options
from mazevec.cli.terminal import note
from mazevec.errors import MazeError
from mazevec.files import check_not_input, replacing
from mazevec.formats.options import Options
from mazevec.model.thin import searched


@click.command()
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png or a .gif.")
@click.option(
    "--strategy",
    metavar="NAME",
    help="A name or module:name. A PNG shows its path, and only the cells that it reached.",
)
@click.option(
    "--index", type=click.IntRange(0), metavar="N", help="Which of a file's mazes to draw, from 0."
)
@budget_option
@reading_options
def render(
    file: str,
    output: str,
    strategy: str | None,
    index: int | None,
    budget: int | None,
    options: Options,
) -> None:
    """Draw the path on a heat map of distances (PNG), or the wave as it spreads (GIF)."""
    from mazevec import pictures

    animated = output.lower().endswith(".gif")
    if not (animated or output.lower().endswith(".png")):
        raise MazeError(f"{output}: a picture is written as .png or .gif")
    if animated and (strategy, budget) != (None, None):
        raise click.UsageError(
            "a GIF shows the plain wavefront; --strategy and --budget need a .png"
        )
    trace = functools.partial(pictures.trace_strategy, strategy=strategy, budget=budget)
    if strategy and ":" in strategy:
        from mazevec.comparison.tracing import trace_named

        if budget is not None:
            raise click.UsageError("--budget is for built-in strategies, not a search of your own")
        trace = functools.partial(trace_named, spec=strategy)
    check_not_input(output, [file])
    mazes = read_mazes(file, options)
    maze = next(itertools.islice(mazes, index or 0, None), None)
    if maze is None:
        raise MazeError(f"{file}: there is no maze at --index {index}")
    if index is None and next(mazes, None) is not None:
        note("drawing the file's first maze; --index chooses another")
    with replacing(output) as out:
        if animated:
            pictures.write_gif(searched(maze), out)
        else:
            pictures.write_png(searched(maze), out, trace)
