"""Reading mazes from files and text. `docs/formats.md` has the rules."""

import os
import warnings
from collections.abc import Iterator
from typing import Unpack

from mazevec.errors import MazeError
from mazevec.formats.options import Options, ReadKeywords
from mazevec.formats.parts import Part, each_maze, parse_parts, read_parts
from mazevec.formats.picture import Note
from mazevec.formats.stream import locate
from mazevec.model.maze import Maze


def read(file: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Maze:
    """Read a file that holds exactly one maze. `read_all` lists the options."""
    return _only(read_all(file, **options), os.fspath(file))


def read_all(file: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Iterator[Maze]:
    """Yield every maze of a file, which may be text, an array, a picture, a map or a scenario.

    Keyword Args:
        start, goal: The ends as (row, col), in place of those in the file.
        one_based: Whether coordinates, in the file and in `start` and `goal`, count from 1.
        wall, open, start_mark, goal_mark: The symbols or values for each; commas part several.
        key: The name of the grid in an `.npz` file or a JSON object.
        cell_size: The pixels to a cell's side in a picture.
        margin: "open" or "closed": whether a path may go round a picture's outer wall.
        format: One of text, judge, grid, several, brackets, npy, npz, picture, map and scen, in
            place of what the content suggests.

    Raises:
        MazeError: On reaching a maze that is bad, or that could be read in two ways.
    """
    name = os.fsdecode(file)
    return strictly(read_parts(name, name, Options(**options)), name)


def parse(text: str | bytes, **options: Unpack[ReadKeywords]) -> Maze:
    r"""Read exactly one maze from a string, or from a file's bytes. `read_all` lists the options.

    >>> parse("2 3\nS#.\n..G")
    <Maze 2x3 from (0, 0) to (1, 2)>
    """
    if isinstance(text, str):
        parts = parse_parts(text, "", Options(**options))
    elif isinstance(text, bytes | bytearray | memoryview):
        parts = read_parts(bytes(text), "", Options(**options))
    else:
        raise MazeError(f"parse takes a string or bytes, not {type(text).__name__}; see read")
    return _only(strictly(parts, ""), "")


def strictly(parts: Iterator[Part], name: str) -> Iterator[Maze]:
    """Yield the mazes among the parts; raise the first error, and turn notes into warnings."""
    for item in each_maze(parts, name):
        if isinstance(item, MazeError):
            raise item
        if isinstance(item, Note):
            warnings.warn(item, stacklevel=2)
        else:
            yield item


def _only(mazes: Iterator[Maze], name: str) -> Maze:
    maze = next(mazes)
    if next(mazes, None) is not None:
        raise locate(MazeError("there is more than one maze here; use read_all"), name)
    return maze
