"""`mazevec render`."""

import itertools

import click

from mazevec.api.crossings import as_maze
from mazevec.cli.options import budget_option, read_items, reading_options
from mazevec.cli.report import split_commas
from mazevec.cli.terminal import note
from mazevec.errors import MazeError
from mazevec.files import replacing
from mazevec.formats.options import Options
from mazevec.model.faces import Crossing


@click.command()
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .png or a .gif.")
@click.option(
    "--strategy",
    "names",
    multiple=True,
    metavar="A,B",
    help="Names or module:name. A PNG shows one search, and a GIF several side by side.",
)
@click.option(
    "--index", type=click.IntRange(0), metavar="N", help="Which of a file's mazes to draw, from 0."
)
@budget_option
@reading_options
def render(
    file: str,
    output: str,
    names: tuple[str, ...],
    index: int | None,
    budget: int | None,
    options: Options,
) -> None:
    """Draw the path on a heat map of distances (PNG), or searches as they run (GIF)."""
    from mazevec.pictures.animation import animate
    from mazevec.pictures.still import draw, draw_crossing

    animated = output.lower().endswith(".gif")
    if not (animated or output.lower().endswith(".png")):
        raise MazeError(f"{output}: a picture is written as .png or .gif")
    strategies = split_commas(names) or None
    mazes = read_items(file, options, output)
    maze = next(itertools.islice(mazes, index or 0, None), None)
    if maze is None:
        raise MazeError(f"{file}: there is no maze at --index {index}")
    if index is None and next(mazes, None) is not None:
        note("drawing the file's first maze; --index chooses another")
    if isinstance(maze, Crossing) and (animated or strategies or budget is not None):
        maze = as_maze(maze)  # a search that is drawn runs between two cells
    if isinstance(maze, Crossing):
        image = draw_crossing(maze)
    elif animated:
        animate(maze, strategies, output, budget=budget)
        return
    else:
        image = draw(maze, strategies, budget=budget)
    with replacing(output) as out:
        image.save(out, "PNG", optimize=True)
