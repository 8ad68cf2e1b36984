"""`mazevec generate`."""

import sys

import click

from mazevec import generators
from mazevec.cli.options import parse_size
from mazevec.cli.terminal import note
from mazevec.files import replacing
from mazevec.formats.choice import suffix_of


@click.command(epilog=f"KIND is one of {', '.join(generators.KINDS)}. SIZE is N or ROWSxCOLS.")
@click.argument("kind")
@click.argument("size")
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="The first maze's seed."
)
@click.option(
    "--count",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Mazes to make, with rising seeds.",
)
@click.option(
    "--density", type=float, metavar="SHARE", help="The share of wall, for random and caves."
)
@click.option("--unsolvable", is_flag=True, help="Wall the goal in.")
@click.option(
    "-o", "--output", metavar="FILE", help="A .txt, .npz, .png, .npy or .map file; may end in .gz."
)
def generate(
    kind: str,
    size: str,
    seed: int,
    count: int,
    density: float | None,
    unsolvable: bool,
    output: str | None,
) -> None:
    """Make seeded mazes, and print them or write them to a file."""
    from mazevec.formats import writing

    shape = parse_size(size)
    mazes = (
        generators.generate(kind, shape, seed=seed + k, density=density, solvable=not unsolvable)
        for k in range(count)
    )
    if output in (None, "-"):
        writing.write_text(mazes, sys.stdout.buffer)
    else:
        assert output is not None
        with replacing(output) as out:
            writing.write(mazes, out, output)
        if suffix_of(output) in (".npy", ".map"):
            note(f"{output} holds the walls alone; .npz keeps the start and goal too")
