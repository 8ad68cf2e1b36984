"""Reading NumPy arrays: one grid, or with an axis more a stack."""

import math
import zipfile
from typing import IO, Any

import numpy as np

from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.endpoints import ask_for_ends, names_an_end
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import DIGITS, DRAWN, Legend
from mazevec.formats.npy import Archive, Array
from mazevec.formats.series import Source
from mazevec.model.arguments import AXES
from mazevec.model.masks import check_shape
from mazevec.threads import ranges

_SCANNED_CELLS = 1 << 22  # of a stack of characters, at a time


def read_array(stream: IO[bytes], source: Source, format: str) -> Drawing:
    try:
        grids, stated = (Array(stream, stream), {}) if format == "npy" else _choose(stream, source)
        return _draw(grids, stated, source)
    except zipfile.BadZipFile as error:
        raise ParseError(f"the archive is truncated or damaged ({error})") from None


def holds_stack(stream: IO[bytes], format: str, ndim: int) -> bool:
    """Say whether the headers show a stack."""
    try:
        archive = Archive(stream) if format == "npz" else None
        arrays = map(archive.open, archive.names) if archive else [Array(stream, None)]
        return any(len(array.shape) > ndim for array in arrays)
    except zipfile.BadZipFile:
        return False


def _choose(stream: IO[bytes], source: Source) -> tuple[Array, dict[str, Any]]:
    """Take the only grid, or the one that `key` names, and the ends from `start` and `goal`."""
    archive, key, ndim = Archive(stream), source.options.key, source.options.ndim or 2
    source.applied.add("key")
    if key is None:
        others = [name for name in archive.names if not names_an_end(name)] or archive.names
        grids = [name for name in others if len(others) == 1 or len(archive.open(name).shape) > 1]
        key = grids[0] if len(grids) == 1 else None
    if key is None or key not in archive.names:
        raise ParseError(
            f"name the array that holds the grid with --key: {', '.join(archive.names)}"
        )
    stated = {}
    for name in archive.names if source.needs_endpoints and not source.options.has_ends else ():
        is_wanted = source.seeks_ends or name.removesuffix("s") == "start"
        if is_wanted and name != key and _may_be_end(archive, name, ndim):
            role = name.removesuffix("s")
            if role not in ("start", "goal") or role in stated:
                raise ParseError(
                    f"the array {name!r} may hold an end of the maze; call the ends `start` and "
                    f"`goal`, or {ask_for_ends(ndim)}"
                )
            stated[role] = archive.open(name).load()
    return archive.open(key), stated


def _may_be_end(archive: Archive, name: str, ndim: int) -> bool:
    """Beside a `start` and a `goal`, only a name raises doubt; without them, any cell does."""
    if names_an_end(name):
        return True
    if name in ("shape", "size") or {"start", "goal"} <= {n.rstrip("s") for n in archive.names}:
        return False
    try:
        array = archive.open(name)
    except ParseError:  # such as a pickle, which matters only if it is wanted
        return False
    return array.shape[-1:] == (ndim,) and len(array.shape) < 3 and array.dtype.kind in "iu"


def _draw(array: Array, stated: dict[str, Any], source: Source) -> Drawing:
    shape, options, ndim = array.shape, source.options, source.options.ndim or 2
    if len(shape) not in (ndim, ndim + 1):
        axes = "two axes for a maze or three" if ndim == 2 else "three axes for a volume or four"
        advice = "; volumes need --ndim 3" * (len(shape) == 4)
        raise ParseError(f"expected {axes} for a stack, not the shape {shape}{advice}")
    if array.dtype.kind not in "biufUS":
        raise ParseError(
            f"expected an array of booleans, numbers or characters, not of {array.dtype}"
        )
    check_shape(*shape[-ndim:])
    if not shape[0]:
        raise ParseError("the stack is empty")
    stacked, wanted = len(shape) > ndim, (*shape[:-ndim], ndim)
    cells: Any = array.load(stacked=stacked)
    for role, ends in stated.items():
        several = role == "goal" and ends.ndim > len(wanted) and ends.size
        one = (*ends.shape[:-2], ends.shape[-1]) if several else ends.shape
        if ends.dtype.kind not in "iu" or one not in ((ndim,), wanted):
            advice = "; a volume needs --ndim 3" * (ndim == 2 and ends.shape[-1:] == (3,))
            found = f"not {ends.dtype} of shape {ends.shape}{advice}"
            raise ParseError(f"`{role}` must be integers {AXES[ndim]} of shape {wanted}, {found}")
        each = ends.shape[-2] if several else 1
        ends = ends.astype(np.int64).reshape(-1, each, ndim) - bool(options.one_based)
        stated[role] = np.broadcast_to(ends, (shape[0] if stacked else 1, each, ndim))
    cells, first = (cells, 0) if stacked else (cells[None], None)
    numeric = array.dtype.kind not in "US"
    drawing = draw(source, cells, first=first, stated=stated, corners=numeric)
    if not numeric:
        drawing.legend = _allow_digits(cells, source)
    return drawing


def _allow_digits(cells: Any, source: Source) -> Legend:
    """Return the legend for characters. Digits among `.` and `#` get a note; text refuses them."""
    legend, found = source.legend, set[str]()
    usual = legend.roles.keys() - legend.declared
    if not usual.intersection(DIGITS):
        return legend
    for span in ranges(cells.shape[0], _SCANNED_CELLS // math.prod(cells.shape[1:])):
        part = np.asarray(cells[span])
        for symbol in usual.intersection([*DIGITS, *DRAWN]) - found:
            raw = symbol.encode(errors="surrogateescape")
            if (part == (raw if part.dtype.kind == "S" else symbol)).any():
                found.add(symbol)
    digits, drawn = ([symbol for symbol in kind if symbol in found] for kind in (DIGITS, DRAWN))
    if not (digits and drawn):
        return legend
    readings = " and ".join(f"{digit} is read as {legend.roles[digit]}" for digit in digits)
    source.note(
        f"the array mixes {digits[-1]!r} with {drawn[0]!r}; {readings}, "
        "unless --wall, --open or --as-costs says otherwise"
    )
    return legend._replace(declared=legend.declared.union(digits))
