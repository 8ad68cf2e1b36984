"""`mazevec label`."""

import time

import click

from mazevec.api.nearest import find_nearest
from mazevec.cli.options import (
    device_option,
    force_option,
    on_wall_option,
    reading_options,
    workers_option,
)
from mazevec.cli.outputs import check_may_replace, check_not_input
from mazevec.cli.terminal import note, note_if_no_core, plural, progress, say
from mazevec.errors import MazeError
from mazevec.files import replacing
from mazevec.formats.options import Options
from mazevec.formats.series import Source
from mazevec.model.devices import Device
from mazevec.model.endpoints import OnWall

_LABELS = ("steps", "path-mask", "field", "best-moves", "regions", "diameter")
_TICKS = 1000  # the steps of the progress bar


def _parse_labels(
    ctx: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> set[str]:
    what = {name.strip().replace("_", "-") for name in ",".join(values).split(",")}
    if unknown := sorted(what.difference(_LABELS)):
        raise click.BadParameter(f"unknown label {unknown[0]!r}; choose from {','.join(_LABELS)}")
    return what


@click.command()
@click.argument("file", metavar="INPUT")
@click.option("-o", "--output", metavar="FILE", required=True, help="The .npz file to write.")
@click.option(
    "--what",
    metavar="LABELS",
    multiple=True,
    default=_LABELS,
    callback=_parse_labels,
    help=f"Some of {', '.join(_LABELS)}, separated by commas; by default, all. May be repeated.",
)
@force_option
@on_wall_option
@device_option
@workers_option
@reading_options
def label(
    file: str,
    output: str,
    what: set[str],
    force: bool,
    on_wall: OnWall,
    device: Device,
    workers: int | None,
    options: Options,
) -> None:
    """Write paths, fields and other labels for a stack of grids, as arrays."""
    from mazevec.batch import gpu, labels
    from mazevec.formats.spool import Spool

    if not output.lower().endswith(".npz"):
        raise click.BadParameter("its name must end in .npz", param_hint="'--output'")
    if any(options.faces):
        raise MazeError(
            "label stores one start and one goal for each grid, so neither can be a face; "
            "solve and batch take faces, and the array calls take masks"
        )
    check_not_input([output], [file])
    check_may_replace(output, force)
    if device == "cuda":
        gpu.check_run(options, ())
        if others := sorted(what - labels.NEED_ENDPOINTS):
            note(f"the GPU cannot do {' or '.join(others)}, so the CPU does that part")
    else:
        note_if_no_core()
    needs_start = bool(what & labels.NEED_START or options.nearest)
    needs_endpoints = bool(what & labels.NEED_ENDPOINTS)
    source = Source(file, options, find_nearest, needs_endpoints, needs_start)
    began = time.monotonic()
    count = 0
    with replacing(output) as out, Spool(output) as spool, progress(_TICKS) as show:
        for piece in labels.read_pieces(source, on_wall):
            while source.notes:
                note(source.notes.pop(0))
            for name, rows in labels.compute_labels(piece, what, workers, device):
                spool.extend(name, rows)
            count += piece.stack.layers or 0
            show(int(_TICKS * piece.done), plural(count, "grid"))
        meta = labels.make_meta(piece.stack)
        spool.save(out, lambda name: show(_TICKS, f"writing {name}"), meta=meta)
    for remark in source.notes + options.note_unapplied(source.applied):
        note(remark)
    say(f"labelled {plural(count, 'grid')} in {time.monotonic() - began:.1f} s")
