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
from mazevec.model.faces import Crossing
from mazevec.model.grid import Rules
from mazevec.model.maze import Maze, grid_of, maze_on
from mazevec.model.thin import ThinMaze


class Sample(NamedTuple):
    maze: Maze | MazeError
    rules: Rules  # the maze's, or those that the options ask for
    group: str
    source: str
    number: int  # its index in its file, or else among the arguments
    bucket: int | None = None
    map: str | None = None  # the map of a scenario's query
    published: float | None = None  # the scenario's length, if it applies under these rules


def gather_samples(items: Iterable[Any], options: Options, limit: int) -> Iterator[Sample]:
    """Yield the mazes. Take at most `limit` from each file, evenly spread; 0 means all."""
    if any(options.faces):
        raise MazeError(
            "compare times searches from one cell to another, so an endpoint cannot be a face; "
            "solve and batch take faces"
        )
    applied: set[str] = set()
    for index, item in enumerate(items):
        if isinstance(item, Maze):
            name = item.name or f"maze {index}"
            if options.wrap and isinstance(item, ThinMaze):
                raise MazeError(f"{name}: walls between cells allow no wrap")
            maze = _with_movement(_as_plain_maze(item), options, applied)
            # Generated mazes are named KIND:SIZE:SEED, and are grouped by the first two.
            group = name.rpartition(":")[0] if name.count(":") == 2 else name
            yield Sample(maze, grid_of(maze).rules, group, name, index)
        elif isinstance(item, str | os.PathLike):
            source = Source(os.fsdecode(item), options, find_nearest, applied=applied)
            yield from _from_file(source, limit)
        else:
            raise MazeError(f"expected a Maze or a file's path, not {type(item).__name__}")
    for note in options.note_unapplied(applied):
        warnings.warn(note, stacklevel=2)


def _as_plain_maze(maze: Maze) -> Maze:
    """Turn walls between cells into cells, since that is what all the entrants can search."""
    if not isinstance(maze, ThinMaze):
        return maze
    cause = "the walls between its cells count as cells here, so each move is two steps"
    warnings.warn(f"{maze.name}: {cause}", stacklevel=2)
    return maze.lattice


def _with_movement(maze: Maze, options: Options, applied: set[str]) -> Maze:
    """Apply the options for movement, spacing and wrap to a maze that was not read from a file."""
    grid = grid_of(maze)
    own = dataclasses.replace(
        options, movement=options.movement or grid.movement, ndim=None, start=None, goal=None
    )
    movement = own.find_movement(grid.rules.ndim)
    applied.update(["movement", "spacing", "wrap"])
    if movement.diagonal:
        applied.add("corners")
    if grid.costs:
        applied.add("pay")
    if options.spacing == FILE:
        raise MazeError(f"{maze.name or 'a Maze'} has no file to state a spacing; give the numbers")
    if movement == grid.movement and not options.spacing and options.wrap is None:
        return maze
    wrap = None if options.wrap is None else (options.find_wrap(grid.rules.ndim) or False)
    return maze_on(grid.afresh(movement, options.spacing, wrap), maze.start, maze.goal, maze.name)


def _from_file(source: Source, limit: int) -> Iterator[Sample]:
    name = source.name
    options = source.options
    parts = list(read_series(name, source))
    firsts = np.cumsum([0, *map(len, parts)])
    total = int(firsts[-1])
    count = min(total, limit or total)
    if count < total:
        source.note(f"comparing {count} of its {total:,} mazes, evenly spread; --sample takes more")
    for note in source.notes:
        warnings.warn(note, stacklevel=2)
    maps = list(find_named_files(name))
    for k in range(count):
        index = (2 * k + 1) * total // (2 * count)  # the middle of the kth equal part
        number = int(firsts.searchsorted(index, "right")) - 1
        series = parts[number]
        at = index - int(firsts[number])
        (maze,) = series.cut(at, at + 1)
        assert not isinstance(maze, Crossing)  # faces were refused
        maze = _as_plain_maze(maze) if isinstance(maze, Maze) else maze
        rules = grid_of(maze).rules if isinstance(maze, Maze) else options.find_rules()
        bucket, length = series.published(at)
        map_name = None
        if isinstance(series, Queries):
            map_name = maps[0] if len(maps) == 1 else f"{name}, map {series.grid_keys[at] + 1}"
        # Published lengths are for octile moves that cut no corners, with no other option.
        as_published = rules == Rules(rules.ndim, "euclidean", "avoid", weighted=False)
        if not as_published or options.start or options.goal:
            length = None
        yield Sample(maze, rules, name, name, index, bucket, map_name, length)
