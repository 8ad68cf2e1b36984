"""The mazes of a comparison, each with the group that it is summarised in."""

import dataclasses
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mazevec.api.nearest import find_nearest
from mazevec.errors import MazeError
from mazevec.formats.choice import find_named_files, read_series
from mazevec.formats.movingai import Queries
from mazevec.formats.options import FILE, Options
from mazevec.formats.series import Source
from mazevec.model.grid import Rules
from mazevec.model.maze import Maze, grid_of, maze_on
from mazevec.model.thin import ThinMaze


class Sample(NamedTuple):
    maze: Maze | MazeError
    rules: Rules  # the maze's, or those that the options ask for
    group: str
    source: str
    place: int
    bucket: int | None = None
    map: str | None = None  # of a scenario's row
    published: float | None = None  # its length, if that holds under these rules


def gather(items: Iterable[Any], options: Options, most: int) -> Iterator[Sample]:
    """Yield the mazes, and from each file at most `most`, evenly spread; 0 means all."""
    applied: set[str] = set()
    for index, item in enumerate(items):
        if isinstance(item, Maze):
            name = item.name or f"maze {index}"
            maze = _with_movement(_widen(item), options, applied)
            # Generated mazes are named KIND:SIZE:SEED, and are grouped by the first two.
            group = name.rpartition(":")[0] if name.count(":") == 2 else name
            yield Sample(maze, grid_of(maze).rules, group, name, index)
        elif isinstance(item, str | os.PathLike):
            source = Source(os.fsdecode(item), options, find_nearest, applied=applied)
            yield from _from_file(source, most)
        else:
            raise MazeError(f"expected a Maze or a file's path, not {type(item).__name__}")
    for note in options.note_unapplied(applied):
        warnings.warn(note, stacklevel=2)


def _widen(maze: Maze) -> Maze:
    """Strategies, the user's own among them, search cells that are wall or open."""
    if not isinstance(maze, ThinMaze):
        return maze
    cause = "the walls between its cells count as cells here, so each move is two steps"
    warnings.warn(f"{maze.name}: {cause}", stacklevel=2)
    return maze.lattice


def _with_movement(maze: Maze, options: Options, applied: set[str]) -> Maze:
    """Return a maze that was made already, under as much of a movement as the options give."""
    grid = grid_of(maze)
    own = dataclasses.replace(
        options, movement=options.movement or grid.movement, ndim=None, start=None, goal=None
    )
    movement = own.find_movement(grid.rules.ndim)
    applied.update(
        ["movement", "spacing"], ["corners"] * bool(movement.diagonal), ["pay"] * bool(grid.costs)
    )
    if options.spacing == FILE:
        raise MazeError(f"{maze.name or 'a Maze'} has no file to state a spacing; give the numbers")
    if movement == grid.movement and not options.spacing:
        return maze
    return maze_on(grid.afresh(movement, options.spacing), maze.start, maze.goal, maze.name)


def _from_file(source: Source, most: int) -> Iterator[Sample]:
    name, options, parts = source.name, source.options, list(read_series(source.name, source))
    firsts = np.cumsum([0, *map(len, parts)])
    total = int(firsts[-1])
    count = min(total, most or total)
    if count < total:
        source.note(f"comparing {count} of its {total:,} mazes, evenly spread; --sample takes more")
    for note in source.notes:
        warnings.warn(note, stacklevel=2)
    maps = [*find_named_files(name)]
    for index in ((2 * k + 1) * total // (2 * count) for k in range(count)):
        number = int(firsts.searchsorted(index, "right")) - 1
        series, at = parts[number], index - int(firsts[number])
        (maze,) = series.cut(at, at + 1)
        maze = _widen(maze) if isinstance(maze, Maze) else maze
        rules = grid_of(maze).rules if isinstance(maze, Maze) else options.find_rules()
        (bucket, length), map_name = series.published(at), None
        if isinstance(series, Queries):
            map_name = maps[0] if len(maps) == 1 else f"{name}, map {series.which[at] + 1}"
        as_published = rules[1:] == ("euclidean", "avoid", False, False)
        if not as_published or options.start or options.goal:
            length = None
        yield Sample(maze, rules, name, name, index, bucket, map_name, length)
