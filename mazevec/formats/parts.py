"""Telling a file's format from its content, and handing it to the right reader."""

import os
from collections.abc import Iterator
from typing import TypeAlias

from mazevec.errors import MazeError
from mazevec.formats import brackets, movingai
from mazevec.formats.encoding import decode, find_encoding, tidy
from mazevec.formats.options import Options
from mazevec.formats.picture import Note, read_picture
from mazevec.formats.pixels import find_decoder
from mazevec.formats.series import Series
from mazevec.formats.stream import Fault, locate, located, open_bytes, peek, read_bounded
from mazevec.formats.text import read_text
from mazevec.formats.wrapping import is_bracketed
from mazevec.model.maze import Maze

Part: TypeAlias = Maze | Series | Note | MazeError

TEXT_SUFFIXES = (".txt", ".maze", ".in", ".csv", ".tsv", ".json", ".map")
SUFFIXES = (*TEXT_SUFFIXES, ".scen", ".npy", ".npz", ".png", ".bmp", ".gif", ".pgm", ".pbm")


def suffix_of(path: str) -> str:
    """Return a file's extension in lower case, seen through `.gz`."""
    return os.path.splitext(path.lower().removesuffix(".gz"))[1]


def may_hold_series(path: str, options: Options) -> bool:
    """Say whether a file is a scenario or a stack, from its name and its arrays' headers."""
    format = options.format or suffix_of(path).removeprefix(".")
    if format not in ("npy", "npz"):
        return format == "scen"
    from mazevec.formats import npy

    try:
        with located(path), open_bytes(path) as stream:
            if format == "npy":
                return len(npy.open_array(stream, None).shape) == 3
            archive = npy.Archive(stream, None)
            return any(len(archive.open(name).shape) == 3 for name in archive.names)
    except MazeError:
        return False


def read_parts(source: str | bytes, name: str, options: Options) -> Iterator[Part]:
    """Yield the parts of the file at a path, or of a file's bytes. Errors are yielded too."""
    return _named(_read(source, name, options), name)


def parse_parts(text: str, name: str, options: Options) -> Iterator[Part]:
    """Yield the parts of some text, as `read_parts` does."""
    return _named(_parse(text, name, "", options), name)


def each_maze(parts: Iterator[Part], name: str) -> Iterator[Maze | Note | MazeError]:
    """Yield the parts with every series taken apart."""
    for part in parts:
        if not isinstance(part, Series):
            yield part
            continue
        with located(name):
            for item in part:
                yield locate(item, name) if isinstance(item, MazeError) else item


def _named(parts: Iterator[Part], name: str) -> Iterator[Part]:
    try:
        with located(name):
            for part in parts:
                if isinstance(part, Note):
                    yield Note(f"{name}: {part}" if name else part)
                else:
                    yield locate(part, name) if isinstance(part, MazeError) else part
    except MazeError as error:
        yield error


def _read(source: str | bytes, name: str, options: Options) -> Iterator[Part]:
    with open_bytes(source) as stream:
        format = options.format or _binary_format(peek(stream, 4096))
        if format in ("npy", "npz"):
            from mazevec.formats import arrays, npy

            read = arrays.read_npy if format == "npy" else arrays.read_npz
            yield read(stream, npy.mappable(stream, source), name, options)
            return
        if format == "picture":
            yield from read_picture(stream, name, options)
            return
        text = decode(read_bounded(stream))
    yield from _parse(
        text, name, os.path.dirname(source) if isinstance(source, str) else "", options
    )


def _binary_format(head: bytes) -> str | None:
    if head.startswith(b"\x93NUMPY"):
        return "npy"
    if head.startswith(b"PK\x03\x04"):
        return "npz"
    if find_decoder(head):
        return "picture"
    if head.startswith(b"\xff\xd8\xff"):
        raise Fault("JPEG blurs walls, so it is not read; save the picture as PNG")
    find_encoding(head)
    return None


def _parse(text: str, name: str, folder: str, options: Options) -> Iterator[Part]:
    text, format = tidy(text), options.format
    if format == "map" or (not format and movingai.MAP_OPENING.match(text)):
        yield from movingai.read_map(text, name, options)
    elif format == "scen" or (not format and movingai.SCENARIO_OPENING.match(text)):
        yield from movingai.read_scenario(text, name, folder, options)
    elif format in ("npy", "npz", "picture"):
        raise Fault(f"the {format} format is binary, but this is text")
    elif format == "brackets" or (format != "text" and is_bracketed(text)):
        yield from brackets.read_brackets(text, name, options)
    else:
        yield from read_text(text, name, options)
