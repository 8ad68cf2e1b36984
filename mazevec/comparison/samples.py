"""The mazes of a comparison, each with the group that it is summarised in."""

import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.choice import read_series
from mazevec.formats.options import Options
from mazevec.formats.series import Source
from mazevec.model.maze import Maze
from mazevec.model.thin import ThinMaze


class Sample(NamedTuple):
    maze: Maze | MazeError
    group: str
    source: str
    place: int
    bucket: int | None = None
    length: float | None = None  # as a scenario publishes it, for octile movement


def gather(items: Iterable[Any], options: Options, most: int) -> Iterator[Sample]:
    """Yield the mazes, and from each file at most `most`, evenly spread; 0 means all."""
    applied: set[str] = set()
    for index, item in enumerate(items):
        if isinstance(item, Maze):
            name = item.name or f"maze {index}"
            # Generated mazes are named KIND:SIZE:SEED, and are grouped by the first two.
            yield Sample(
                _widen(item), name.rpartition(":")[0] if name.count(":") == 2 else name, name, index
            )
        elif isinstance(item, str | os.PathLike):
            yield from _from_file(Source(os.fsdecode(item), options, applied=applied), most)
        else:
            raise MazeError(f"expected a Maze or a file's path, not {type(item).__name__}")
    for note in options.note_unapplied(applied):
        warnings.warn(note, stacklevel=2)


def _widen(maze: Maze | MazeError) -> Maze | MazeError:
    """Strategies, the user's own among them, search cells that are wall or open."""
    if not isinstance(maze, ThinMaze):
        return maze
    cause = "the walls between its cells count as cells here, so each move is two steps"
    warnings.warn(f"{maze.name}: {cause}", stacklevel=2)
    return maze.lattice


def _from_file(source: Source, most: int) -> Iterator[Sample]:
    name, parts = source.name, list(read_series(source.name, source))
    firsts = np.cumsum([0, *map(len, parts)])
    total = int(firsts[-1])
    count = min(total, most or total)
    if count < total:
        source.note(f"comparing {count} of its {total:,} mazes, evenly spread; --sample takes more")
    for note in source.notes:
        warnings.warn(note, stacklevel=2)
    for index in ((2 * k + 1) * total // (2 * count) for k in range(count)):
        number = int(firsts.searchsorted(index, "right")) - 1
        series, at = parts[number], index - int(firsts[number])
        (maze,) = series.cut(at, at + 1)
        yield Sample(_widen(maze), name, name, index, *series.published(at))
