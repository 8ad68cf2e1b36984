"""`mazevec generate`."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator

import click

from mazevec import generators
from mazevec.cli.options import force_option, parse_size, workers_option
from mazevec.cli.outputs import check_may_replace
from mazevec.cli.terminal import note, plural, progress
from mazevec.files import replacing
from mazevec.formats.choice import suffix_of
from mazevec.generators.spec import ENDS, Ends, MazeSpec
from mazevec.model.answers import Mazes

_REDRAW_SECONDS = 0.1


def _parse_steps(
    ctx: click.Context, parameter: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,18}):(\d{1,18})", text)):
        raise click.BadParameter(f"a range is MIN:MAX, such as 100:200, not {text!r}")
    return int(match[1]), int(match[2])


def _with_progress(stacks: Iterable[Mazes], show: Callable[[int, str], None]) -> Iterator[Mazes]:
    """Pass stacks on, and count their mazes on the progress bar."""
    done = 0
    next_redraw = 0.0
    for stack in stacks:
        yield stack
        done += len(stack.walls)
        if time.monotonic() >= next_redraw:
            show(done, plural(done, "maze"))
            next_redraw = time.monotonic() + _REDRAW_SECONDS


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
    help="Mazes to make, with consecutive seeds.",
)
@click.option(
    "--density", type=float, metavar="SHARE", help="The fraction of walls, for random and caves."
)
@click.option("--unsolvable", is_flag=True, help="Surround the goal with walls.")
@click.option(
    "--ends",
    type=click.Choice(ENDS),
    default="corners",
    help="The endpoints: near opposite corners (the default), or two random connected cells.",
)
@click.option(
    "--steps",
    metavar="MIN:MAX",
    callback=_parse_steps,
    help="The range of the shortest path's steps. Seeds with no such path are skipped.",
)
@workers_option
@click.option(
    "-o", "--output", metavar="FILE", help="A .txt, .npz, .png, .npy or .map file; may end in .gz."
)
@force_option
def generate(
    kind: str,
    size: str,
    seed: int,
    count: int,
    density: float | None,
    unsolvable: bool,
    ends: Ends,
    steps: tuple[int, int] | None,
    workers: int | None,
    output: str | None,
    force: bool,
) -> None:
    """Make seeded mazes, and print them or write them to a file."""
    from mazevec.formats import writing

    spec = MazeSpec(kind, parse_size(size), density, not unsolvable, ends, steps)
    stacks = spec.stream(seed, count, workers)
    if output is None or output == "-":
        with progress(count, wanted=count > 1 and not sys.stdout.isatty()) as show:
            writing.write_text(_with_progress(stacks, show), sys.stdout.buffer)
        return
    check_may_replace(output, force)
    with replacing(output) as out, progress(count, wanted=count > 1) as show:
        stacks = _with_progress(stacks, show)
        writing.write(stacks, count, out, output, lambda name: show(count, f"writing {name}"))
    if suffix_of(output) in (".npy", ".map"):
        note(f"{output} holds only the walls; .npz keeps the start and goal too")
