"""The public readers.

The parsing is in `formats`. That package may not import the searches, so the functions here pass
it `find_nearest`, which chooses among several goals.
"""

import os
import warnings
from collections.abc import Iterator
from typing import Unpack

import numpy as np

from mazevec.api.crossings import as_maze
from mazevec.api.nearest import find_nearest
from mazevec.errors import MazeError
from mazevec.formats.choice import read_series
from mazevec.formats.errors import locate
from mazevec.formats.options import Options, ReadKeywords
from mazevec.formats.series import Series, Source
from mazevec.model.faces import Crossing
from mazevec.model.map import Map, map_on
from mazevec.model.maze import Maze


def read(file: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Maze:
    """Read a file that holds exactly one maze. `read_all` lists the options."""
    return _only_maze(read_all(file, **options), os.fspath(file))


def read_all(file: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Iterator[Maze]:
    """Yield every maze of a file, which may be text, an array, a picture, a map or a scenario.

    Keyword Args:
        start, goal: The endpoints as (row, col) or (floor, row, col). They override the file's.
            Either may be a face: "top", "bottom", "left", "right", "front" or "back". The maze then
            has the cell of that face which gives the best path.
        one_based: Whether coordinates, in the file and in `start` and `goal`, count from 1.
        nearest: If the file has several goals, use the one that is cheapest to reach.
        wall, open, start_mark, goal_mark: The symbols or values for each role, as a list or a
            comma-separated string. In a picture, `wall` and `open` are grey levels or colours.
        as_costs: Read each number as the cost of its cell.
        ndim: 3 if an array's three axes, or the blocks of a text, are one volume.
        movement: A `Movement`, or the name of one.
        corners, pay: These override the same fields of that movement.
        spacing: A cell's size, as for `Map`; or "file" for the size that the file states.
        wrap: The periodic axes, as for `Map`, or by name: "rows", "cols", "floors" or "all".
        key: The name of the grid in an `.npz` file or in JSON objects.
        cell_size: The side of a cell in a picture, in pixels.
        margin: "open" or "closed": whether a path may go round a picture's outer wall.
        format: One of text, judge, grid, several, table, brackets, npy, npz, picture, raster, xyz,
            map and scen. By default, the format is detected from the content.

    Raises:
        MazeError: On reaching a maze that is invalid, or that could be read in two ways.
    """
    name = os.fsdecode(file)
    return read_mazes(name, Source(name, Options(**options), find_nearest))


def read_map(file: str | os.PathLike[str], **options: Unpack[ReadKeywords]) -> Map:
    """Read a file's walls and costs. It needs no endpoints. `read_all` lists the options.

    Several grids of one shape give a stack, and a scenario gives the map that it names.
    """
    source = Source(os.fsdecode(file), Options(**options), find_nearest, needs_endpoints=False)
    found = _warn_of_notes(read_series(source.name, source), source)
    grids = [grid for series in found for grid in series.maps()]
    first = grids[0]
    if len(grids) == 1:
        return map_on(first)
    if any((grid.shape, grid.spacing) != (first.shape, first.spacing) for grid in grids):
        raise locate(MazeError("its grids differ in shape; use read_all"), source.name)
    walls = np.concatenate([grid.unpack().reshape(-1, *first.shape) for grid in grids])
    costs = [grid.costs.values.reshape(-1, *first.shape) for grid in grids if grid.costs]
    stacked = np.concatenate(costs) if costs else None
    return map_on(first.repack(walls, stacked))


def parse(text: str | bytes, **options: Unpack[ReadKeywords]) -> Maze:
    r"""Read exactly one maze from a string, or from a file's bytes. `read_all` lists the options.

    >>> parse("2 3\nS#.\n..G")
    <Maze 2x3 from (0, 0) to (1, 2)>
    """
    if not isinstance(text, str | bytes | bytearray | memoryview):
        raise MazeError(f"parse takes a string or bytes, not {type(text).__name__}; see read")
    data = text if isinstance(text, str) else bytes(text)
    source = Source("", Options(**options), find_nearest)
    return _only_maze(read_mazes(data, source, is_text=True), "")


def read_mazes(data: str | bytes, source: Source, *, is_text: bool = False) -> Iterator[Maze]:
    """Yield the mazes that `read_series` finds, and raise the first error."""
    for item in read_items(data, source, is_text=is_text):
        yield as_maze(item) if isinstance(item, Crossing) else item


def read_items(
    data: str | bytes, source: Source, *, is_text: bool = False
) -> Iterator[Maze | Crossing]:
    """Do `read_mazes`, but leave faces as they are."""
    for series in _warn_of_notes(read_series(data, source, is_text=is_text), source):
        for item in series:
            if isinstance(item, MazeError):
                raise item
            yield item


def _warn_of_notes(found: Iterator[Series], source: Source) -> Iterator[Series]:
    """Pass the series through, and issue a warning for each note and each unused option."""
    for series in found:
        while source.notes:
            warnings.warn(source.notes.pop(0), stacklevel=3)
        yield series
    for note in source.options.note_unapplied(source.applied):
        warnings.warn(note, stacklevel=3)


def _only_maze(mazes: Iterator[Maze], name: str) -> Maze:
    maze = next(mazes)
    if next(mazes, None) is not None:
        raise locate(MazeError("there is more than one maze here; use read_all"), name)
    return maze
