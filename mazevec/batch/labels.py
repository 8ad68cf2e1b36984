"""Labelling a file of grids a range at a time, into one `.npz` file. See `docs/labels.md`."""

import dataclasses
import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.api.fields import distance_field, fields_toward
from mazevec.api.paths import best_moves, find_paths, path_mask
from mazevec.api.regions import diameter, regions
from mazevec.api.steps import count_steps
from mazevec.errors import MazeError
from mazevec.formats.choice import read_series
from mazevec.formats.series import Series, Source
from mazevec.formats.text.posts import ThinWallDrawing
from mazevec.model.devices import Device
from mazevec.model.endpoints import (
    OUTSIDE,
    Indices,
    OnWall,
    WallCount,
    locate_endpoint,
    locate_endpoints,
    looks_inverted,
)
from mazevec.model.grid import Grid
from mazevec.model.map import map_on
from mazevec.model.masks import name_shape
from mazevec.model.maze import Maze, grid_of
from mazevec.model.thin import refuse_map
from mazevec.threads import ranges
from mazevec.version import __version__

FORMAT = 1
NEED_ENDS = frozenset({"steps", "path-mask", "field", "best-moves"})
NEED_START = frozenset({"steps", "path-mask"})

_RANGE_CELLS = 1 << 22


class Piece(NamedTuple):
    """Some grids of the input, with their ends if those are needed."""

    stack: Grid
    ends: tuple[Indices, Indices] | None
    done: float  # the share of the input that is behind, once they are labelled


def read_pieces(source: Source, on_wall: OnWall) -> Iterator[Piece]:
    """Yield the grids of a file, checked. Raise at the first that is bad."""
    first, done, shape = 0, 0.0, None
    for series in read_series(source.name, source):
        if series.shares_maps:
            raise MazeError(f"{source.name}: label takes grids; for a scenario, use batch --path")
        if isinstance(series, ThinWallDrawing):
            raise MazeError(f"{source.name}: {refuse_map()}")
        for span in ranges(len(series), _RANGE_CELLS // max(series.grid_cells, 1)):
            stack, ends = _read_range(series.cut(span.start, span.stop), source)
            if stack.shape != (shape := shape or stack.shape):
                raise MazeError(
                    f"{source.name}: grid {first} is {name_shape(stack.shape)}, but those before "
                    f"it are {name_shape(shape)}; label needs grids of one shape"
                )
            if ends:
                _check_ends(stack, ends, on_wall, source, first)
            yield Piece(stack, ends, done + (source.done - done) * span.stop / len(series))
            first += span.stop - span.start
        done = source.done


def _read_range(series: Series, source: Source) -> tuple[Grid, tuple[Indices, Indices] | None]:
    if not source.needs_endpoints:
        return _stack(list(series.maps())), None
    for _, stack, ends in series.bulks():
        starts, goals = np.hsplit(ends, 2)
        return stack, (starts, goals)
    if not source.needs_start and (half := len(series) // 2):  # a `Maze` would need one
        halves = [
            _read_range(series.cut(*span), source) for span in ((0, half), (half, len(series)))
        ]
        pairs = np.concatenate([np.array(pair) for _, pair in halves], axis=1)
        return _stack([stack for stack, _ in halves]), (pairs[0], pairs[1])
    mazes: list[Maze] = []
    for item in series:
        if isinstance(item, MazeError):
            raise item
        mazes.append(item)
    starts, goals = np.array([maze.start for maze in mazes]), np.array([m.goal for m in mazes])
    return _stack(list(map(grid_of, mazes))), (starts, goals)


def _stack(grids: list[Grid]) -> Grid:
    if len(grids) == 1 and grids[0].layers is not None:
        return grids[0]
    shape = -1, *grids[0].shape
    costs = [grid.costs.values.reshape(shape) for grid in grids if grid.costs]
    walls = np.concatenate([grid.unpack().reshape(shape) for grid in grids])
    return grids[0].repack(walls, np.concatenate(costs) if costs else None)


def _check_ends(
    stack: Grid, ends: tuple[Indices, Indices], on_wall: OnWall, source: Source, first: int
) -> None:
    """Raise in the command's words, and with the grid's number in the whole file."""
    cells = {"start": ends[0], "goal": ends[1]}
    located = {
        role: locate_endpoints(stack, np.arange(len(cells[role])), cells[role])
        for role in list(cells)[not source.needs_start :]
    }
    for role, (indices, walled) in located.items():
        outside = indices == OUTSIDE
        bad = outside | (walled & (on_wall == "raise"))
        if bad.any():
            at, advice = int(bad.argmax()), "; --on-wall unreachable gives no way for it"
            if looks_inverted([WallCount.of(mask) for _, mask in located.values()]):
                advice = ", as most ends are, so the walls may be inverted; see --wall and --open"
            try:
                locate_endpoint(stack.cut(at), tuple(cells[role][at].tolist()), role)
            except MazeError as error:
                cause = f"{error}{'' if outside[at] else advice}"
                raise MazeError(f"{source.name}: grid {first + at}: {cause}") from None


def label(
    piece: Piece, what: Collection[str], workers: int | None, device: Device
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the arrays of some labels, by their names in the file."""
    ground = map_on(piece.stack)
    priced = piece.stack.costs is not None or not piece.stack.rules.unit
    if piece.ends:
        (starts, goals), options = (
            piece.ends,
            dict[str, Any](on_wall="unreachable", workers=workers),
        )
        yield from (("start", starts.astype(np.int32)), ("goal", goals.astype(np.int32)))
        on_device = {**options, "device": device}
        if "steps" in what and device == "cuda":
            yield "steps", count_steps(ground, starts, goals, **on_device)
        elif "steps" in what:
            paths = find_paths(ground, starts, goals, **options)
            yield from [("steps", paths.steps), ("cost", paths.cost)][: 1 + priced]
        if "path-mask" in what:
            yield "path_mask", path_mask(ground, starts, goals, **on_device)
        if "field" in what and device == "cuda":
            yield "field", distance_field(ground, goals, **on_device)
        elif "field" in what:
            fields = fields_toward(ground, goals, workers)
            as_steps = priced and piece.stack.rules.unit  # these grids happen to cost 1 all over
            yield "field", np.where(fields < 0, np.inf, fields) if as_steps else fields
        if "best-moves" in what:
            yield "best_moves", best_moves(ground, goals, **on_device)
    if "regions" in what:
        yield "regions", regions(ground, workers=workers)
    if "diameter" in what:
        yield "diameter", diameter(ground, workers=workers)


def describe(stack: Grid) -> NDArray[np.str_]:
    """Return the file's `meta`."""
    movement = dataclasses.asdict(stack.movement)
    meta = {"format": FORMAT, "mazevec": __version__, "movement": movement}
    return np.array(json.dumps(meta | ({"spacing": stack.spacing} if stack.spacing else {})))
