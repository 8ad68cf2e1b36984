"""Labelling a file of grids a range at a time, into one `.npz` file. See `docs/labels.md`."""

import dataclasses
import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.api.fields import cost_field, distance_field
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

FORMAT = 1  # of the file

# The labels that need a goal, and those that need a start as well.
NEED_ENDPOINTS = frozenset({"steps", "path-mask", "field", "best-moves"})
NEED_START = frozenset({"steps", "path-mask"})

_RANGE_CELLS = 1 << 22  # the most cells to label at a time


class Piece(NamedTuple):
    """Some grids of the input, with their endpoints if those are needed."""

    stack: Grid
    endpoints: tuple[Indices, Indices] | None
    done: float  # the fraction of the input that is finished once they are labelled


def read_pieces(source: Source, on_wall: OnWall) -> Iterator[Piece]:
    """Yield the grids of a file in pieces. Raise at the first invalid grid."""
    first = 0  # the index in the file of the next piece's first grid
    done = 0.0
    shape = None
    for series in read_series(source.name, source):
        if series.shares_maps:
            raise MazeError(f"{source.name}: label takes grids; for a scenario, use batch --path")
        if isinstance(series, ThinWallDrawing):
            raise MazeError(f"{source.name}: {refuse_map()}")
        for span in ranges(len(series), _RANGE_CELLS // max(series.grid_cells, 1)):
            stack, endpoints = _read_range(series.cut(span.start, span.stop), source)
            shape = shape or stack.shape
            if stack.shape != shape:
                raise MazeError(
                    f"{source.name}: grid {first} is {name_shape(stack.shape)}, but those before "
                    f"it are {name_shape(shape)}; label needs grids of one shape"
                )
            if endpoints:
                _check_endpoints(stack, endpoints, on_wall, source, first)
            yield Piece(stack, endpoints, done + (source.done - done) * span.stop / len(series))
            first += span.stop - span.start
        done = source.done


def _read_range(series: Series, source: Source) -> tuple[Grid, tuple[Indices, Indices] | None]:
    """Return a range of grids as one stack, with its starts and goals if those are needed."""
    if not source.needs_endpoints:
        return _stack(list(series.maps())), None
    for _, stack, endpoints in series.bulks():
        starts, goals = np.hsplit(endpoints, 2)
        return stack, (starts, goals)
    if not source.needs_start and len(series) > 1:
        # A `Maze` would need a start, so split the range until its parts can be read in bulk.
        half = len(series) // 2
        halves = [
            _read_range(series.cut(*span), source) for span in ((0, half), (half, len(series)))
        ]
        pairs = np.concatenate([np.array(pair) for _, pair in halves], axis=1)
        return _stack([stack for stack, _ in halves]), (pairs[0], pairs[1])
    mazes: list[Maze] = []
    for item in series:
        if isinstance(item, MazeError):
            raise item
        assert isinstance(item, Maze)  # the command refuses faces
        mazes.append(item)
    starts = np.array([maze.start for maze in mazes])
    goals = np.array([maze.goal for maze in mazes])
    return _stack(list(map(grid_of, mazes))), (starts, goals)


def _stack(grids: list[Grid]) -> Grid:
    if len(grids) == 1 and grids[0].layers is not None:
        return grids[0]
    shape = -1, *grids[0].shape
    costs = [grid.costs.values.reshape(shape) for grid in grids if grid.costs]
    walls = np.concatenate([grid.unpack().reshape(shape) for grid in grids])
    return grids[0].repack(walls, np.concatenate(costs) if costs else None)


def _check_endpoints(
    stack: Grid, endpoints: tuple[Indices, Indices], on_wall: OnWall, source: Source, first: int
) -> None:
    """Raise for an invalid endpoint, naming the command's flags and the grid's number."""
    cells = {"start": endpoints[0], "goal": endpoints[1]}
    roles = ["start", "goal"] if source.needs_start else ["goal"]
    located = {
        role: locate_endpoints(stack, np.arange(len(cells[role])), cells[role]) for role in roles
    }
    for role, (indices, walled) in located.items():
        outside = indices == OUTSIDE
        bad = outside | (walled & (on_wall == "raise"))
        if bad.any():
            at = int(bad.argmax())
            if outside[at]:
                advice = ""
            elif looks_inverted([WallCount.of(mask) for _, mask in located.values()]):
                advice = (
                    ", as most endpoints are, so the walls may be inverted; see --wall and --open"
                )
            else:
                advice = "; --on-wall unreachable gives no path for it"
            try:
                locate_endpoint(stack.cut(at), tuple(cells[role][at].tolist()), role)
            except MazeError as error:
                raise MazeError(f"{source.name}: grid {first + at}: {error}{advice}") from None


def compute_labels(
    piece: Piece, what: Collection[str], workers: int | None, device: Device
) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the labels in `what`, each as its name in the file and its array."""
    grid_map = map_on(piece.stack)
    has_costs = piece.stack.costs is not None or not piece.stack.rules.unit
    if piece.endpoints:
        starts, goals = piece.endpoints
        yield "start", starts.astype(np.int32)
        yield "goal", goals.astype(np.int32)
        options: dict[str, Any] = {"on_wall": "unreachable", "workers": workers}
        on_device = {**options, "device": device}
        if "steps" in what and device == "cuda":
            yield "steps", count_steps(grid_map, starts, goals, **on_device)
        elif "steps" in what:
            paths = find_paths(grid_map, starts, goals, **options)
            yield "steps", paths.steps
            if has_costs:
                yield "cost", paths.cost
        if "path-mask" in what:
            yield "path_mask", path_mask(grid_map, starts, goals, **on_device)
        if "field" in what and (device == "cuda" or not has_costs):
            yield "field", distance_field(grid_map, goals, toward=True, **on_device)
        elif "field" in what:
            yield "field", cost_field(grid_map, goals, toward=True, **options)
        if "best-moves" in what:
            yield "best_moves", best_moves(grid_map, goals, **on_device)
    if "regions" in what:
        yield "regions", regions(grid_map, workers=workers)
    if "diameter" in what:
        yield "diameter", diameter(grid_map, workers=workers)


def make_meta(stack: Grid) -> NDArray[np.str_]:
    """Return the file's `meta`."""
    movement = dataclasses.asdict(stack.movement)
    meta: dict[str, Any] = {"format": FORMAT, "mazevec": __version__, "movement": movement}
    if stack.spacing:
        meta["spacing"] = stack.spacing
    if stack.wrap:
        meta["wrap"] = stack.wrap
    return np.array(json.dumps(meta))
