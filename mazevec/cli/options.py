"""Options that several commands share."""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import click

from mazevec import reading
from mazevec.api.nearest import find_nearest
from mazevec.cli.outputs import check_not_input
from mazevec.formats.errors import located
from mazevec.formats.options import FILE, FORMATS, MARGINS, Options, ReadKeywords
from mazevec.formats.series import Source
from mazevec.formats.stream import read_bounded
from mazevec.model.arguments import Cell
from mazevec.model.devices import DEVICES
from mazevec.model.endpoints import ON_WALL
from mazevec.model.faces import FACES, Crossing
from mazevec.model.maze import Maze
from mazevec.model.movement import CORNERS, MOVEMENTS, PAYMENTS

Command: TypeAlias = Callable[..., Any]


def _parse_endpoint(
    ctx: click.Context, parameter: click.Parameter, value: str | None
) -> Cell | str | None:
    if value is None or value.strip().lower() in FACES:
        return value
    if not re.fullmatch(r"[(\[ ]*-?\d{1,18}([, ]+-?\d{1,18}){1,2}[)\] ]*", value):
        raise click.BadParameter(
            f"expected ROW,COL such as 0,5, or FLOOR,ROW,COL, or a face ({', '.join(FACES)}), "
            f"not {value!r}"
        )
    return tuple(map(int, re.findall(r"-?\d+", value)))


def _parse_spacing(ctx: click.Context, parameter: click.Parameter, value: str | None) -> object:
    if value is None or value == FILE:
        return value
    try:
        return [float(size) for size in re.split(r"\s*[,x× ]\s*", value.strip("()[] "))]
    except ValueError:
        raise click.BadParameter(
            f"expected a size such as 30 or 20,30, or file, not {value!r}"
        ) from None


def parse_size(text: str) -> tuple[int, int]:
    """Return the rows and columns in `N` or `ROWSxCOLS`."""
    if not (match := re.fullmatch(r"(\d{1,18})(?:[x×,](\d{1,18}))?", text.lower())):
        raise click.BadParameter(f"a size is N or ROWSxCOLS, such as 101 or 40x60, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


_READING_OPTIONS = [
    click.option(
        "--start",
        metavar="ROW,COL",
        callback=_parse_endpoint,
        help="The start, in place of the file's. In solve, batch and render it may be a whole "
        "face: top, bottom, left, right, or in a volume front (floor 0) or back.",
    ),
    click.option(
        "--goal", metavar="ROW,COL", callback=_parse_endpoint, help="The same for the goal."
    ),
    click.option(
        "--one-based/--zero-based",
        default=None,
        help="Whether coordinates count from 1 or 0, in the file and in --start and --goal.",
    ),
    click.option("--nearest", is_flag=True, help="With several goals, use the cheapest to reach."),
    click.option(
        "--movement",
        type=click.Choice(list(MOVEMENTS)),
        help="Four neighbours (the default); or eight, with diagonals of length 1.414 or 1.",
    ),
    click.option(
        "--corners",
        type=click.Choice(CORNERS),
        help="Whether a diagonal move needs both, one or neither of the cells beside it open.",
    ),
    click.option(
        "--as-costs", is_flag=True, help="Read each number as its cell's cost; inf is a wall."
    ),
    click.option(
        "--pay",
        type=click.Choice(PAYMENTS),
        help="Whether a move costs the cell that it enters, or the mean of its two cells.",
    ),
    click.option(
        "--spacing",
        metavar="SIZES",
        callback=_parse_spacing,
        help="A cell's size along each axis, such as 20,30; or `file`, to use the file's own.",
    ),
    click.option(
        "--wrap",
        metavar="AXES",
        multiple=True,
        callback=lambda ctx, parameter, values: values or None,
        help="The periodic axes, separated by commas: `rows` joins the top edge to the bottom, "
        "`cols` the left to the right, and `floors` the front to the back; or `all`.",
    ),
    click.option(
        "--ndim",
        type=click.IntRange(2, 3),
        metavar="N",
        help="3 reads a volume, whose cells are FLOOR,ROW,COL.",
    ),
    click.option(
        "--wall",
        metavar="SYMBOLS",
        help="The symbols of walls, separated by commas; in a picture, levels, colours or `dark`.",
    ),
    click.option("--open", metavar="SYMBOLS", help="The same for open cells."),
    click.option("--start-mark", metavar="SYMBOL", help="The symbol of the start."),
    click.option("--goal-mark", metavar="SYMBOL", help="The symbol of the goal."),
    click.option("--key", metavar="NAME", help="The grid's name in an .npz file or in JSON."),
    click.option(
        "--cell-size",
        type=click.IntRange(1),
        metavar="N",
        help="The side of a cell in a picture, in pixels.",
    ),
    click.option(
        "--margin",
        type=click.Choice(MARGINS),
        help="Whether a path may go round a picture's outer wall.",
    ),
    click.option(
        "--format",
        type=click.Choice(FORMATS),
        metavar="NAME",
        help=f"Read the input as {', '.join(FORMATS)}.",
    ),
]

budget_option = click.option(
    "--budget", type=click.IntRange(0), metavar="N", help="The most work to spend on one maze."
)
strategy_option = click.option(
    "--strategy", default="auto", metavar="NAME", help="The search; see `mazevec strategies`."
)
force_option = click.option("--force", is_flag=True, help="Overwrite an existing output.")
workers_option = click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Threads; by default, one per core."
)
on_wall_option = click.option(
    "--on-wall",
    type=click.Choice(ON_WALL),
    default="raise",
    help="Whether an endpoint on a wall is an error (the default), or means no path.",
)
device_option = click.option(
    "--device",
    type=click.Choice(DEVICES),
    default="cpu",
    help="Where to search: on the CPU (the default), or on an NVIDIA GPU.",
)


def reading_options(command: Command) -> Command:
    """Add the readers' options to a command, which receives them as one argument, `options`."""

    @functools.wraps(command)
    def with_options(**given: Any) -> Any:
        options = Options(**{name: given.pop(name) for name in ReadKeywords.__annotations__})
        return command(options=options, **given)

    decorated: Command = with_options
    for option in reversed(_READING_OPTIONS):
        decorated = option(decorated)
    return decorated


def read_items(file: str, options: Options, output: str | None = None) -> Iterator[Maze | Crossing]:
    """Yield the mazes of a file, or of standard input for `-`. Raise if that reads `output`."""
    check_not_input([output], [file])
    if file != "-":
        return reading.read_items(file, Source(file, options, find_nearest))
    with located("<stdin>"):
        data = read_bounded(sys.stdin.buffer) if sys.stdin else b""
    check_not_input([output], [data])
    return reading.read_items(data, Source("<stdin>", options, find_nearest))
