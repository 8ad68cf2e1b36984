"""The mazes of a comparison, each with the group that it is summarised in."""

import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.options import Options
from mazevec.formats.parts import each_maze, read_parts
from mazevec.formats.picture import Note
from mazevec.formats.series import Queries, Series
from mazevec.model.maze import Maze


class Sample(NamedTuple):
    maze: Maze | MazeError
    group: str
    source: str
    place: int
    bucket: int | None = None


def gather(items: Iterable[Any], options: Options, most: int) -> Iterator[Sample]:
    """Yield the mazes, and from each file at most `most`, evenly spread; 0 means all."""
    for index, item in enumerate(items):
        if isinstance(item, Maze):
            name = item.name or f"maze {index}"
            # Generated mazes are named KIND:SIZE:SEED, and are grouped by the first two.
            yield Sample(
                item, name.rpartition(":")[0] if name.count(":") == 2 else name, name, index
            )
        elif isinstance(item, str | os.PathLike):
            yield from _from_file(os.fsdecode(item), options, most)
        else:
            raise MazeError(f"expected a Maze or a file's path, not {type(item).__name__}")


def _from_file(name: str, options: Options, most: int) -> Iterator[Sample]:
    parts: list[Maze | Series | MazeError] = []
    for part in read_parts(name, name, options):
        if isinstance(part, Note):
            warnings.warn(part, stacklevel=2)
        else:
            parts.append(part)
    firsts = np.cumsum([0, *(len(part) if isinstance(part, Series) else 1 for part in parts)])
    total = int(firsts[-1])
    count = min(total, most or total)
    if count < total:
        warnings.warn(
            f"{name}: comparing {count} of its {total:,} mazes, evenly spread; --sample takes more",
            stacklevel=2,
        )
    for index in ((2 * k + 1) * total // (2 * count) for k in range(count)):
        number = int(firsts.searchsorted(index, "right")) - 1
        part, at = parts[number], index - int(firsts[number])
        bucket = int(part.buckets[at]) if isinstance(part, Queries) else None
        (maze,) = each_maze(
            iter([part.cut(at, at + 1) if isinstance(part, Series) else part]), name
        )
        assert not isinstance(maze, Note)
        yield Sample(maze, name, name, index, bucket)
