"""Reading the maps and scenarios of the Moving AI benchmarks, in two and three dimensions."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError, locate, located
from mazevec.formats.legend import Legend, float_or_nan
from mazevec.formats.plain_rows import read_plain_rows
from mazevec.formats.series import Bulk, Series, Source
from mazevec.formats.stream import Text, open_bytes
from mazevec.formats.text.cells import encode_rows
from mazevec.model.endpoints import OUTSIDE, Indices, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.masks import check_shape, name_shape
from mazevec.model.maze import Maze, maze_on

_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,18}\s+){2})map[ \t]*\n")
_XYZ = r"[ \t]+".join([r"(-?\d{1,18})"] * 3)
_TERRAIN = dict.fromkeys(".GSE", "open") | dict.fromkeys("@OTW", "wall")

# A scenario's row: bucket, map, the map's width and height, start x and y, goal x and y, length.
_ROW = re.compile(r"\s*(\d{1,18})\s+(\S.*?)" + r"\s+(-?\d{1,18})" * 6 + r"\s+(\S+)\s*", re.ASCII)
# The same for a volume: start, goal, length, and an optional field that is ignored.
_VOXEL_ROW = re.compile(rf"\s*{_XYZ}\s+{_XYZ}\s+(\S+)(?:\s+\S+)?\s*", re.ASCII)
_MAX_ROW = 1000  # characters

# How a scenario refers to a map: by its name, and by its (height, width) unless it is a volume.
_MapReference: TypeAlias = tuple[str, tuple[int, int] | None]


def read_map(text: str, source: Source) -> Drawing:
    """Return a map. In this format `G` and `S` mean ground and swamp, not endpoints."""
    if voxel_header := re.match(rf"\s*(?:rev_)?voxel[ \t]+{_XYZ}", text):
        return _read_voxels(text, voxel_header, source)
    header = _HEADER.match(text)
    sizes = dict(re.findall(r"(\w+)\s+(\d+)", header[1])) if header else {}
    if not header or len(sizes) != 2:
        cause = "a map begins with the lines `type octile`, `height H`, `width W`, `map`"
        raise ParseError(cause, 1)
    lines = enumerate(text[header.end() :].split("\n"), header[0].count("\n") + 1)
    rows = {number: row.strip() for number, row in lines if row.strip()}
    if len(rows) != int(sizes["height"]):
        raise ParseError(f"the header says {sizes['height']} rows, but {len(rows)} rows follow", 2)
    cells = encode_rows(list(rows.values()), list(rows), int(sizes["width"]))

    roles = dict(_TERRAIN)
    for symbol in source.legend.declared:
        roles[symbol] = "wall" if source.legend.roles[symbol] == "wall" else "open"
    source.applied |= {"wall", "open"}
    return make_drawing(
        source,
        cells[None],
        Legend(roles, frozenset(roles)),
        allows_corners=False,
        lines=np.array([list(rows)]),
        stand_ins={},
    )


def _read_voxels(text: str, header: re.Match[str], source: Source) -> Drawing:
    """Return a volume whose axes are x, y and z, in that order.

    The file lists the blocked voxels, or under the header `rev_voxel` the free ones.
    """
    lists_free = "rev_" in header[0]
    shape = tuple(map(int, header.groups()))
    check_shape(*shape)
    listed = re.compile(rf"(?:[ \t]*\n\s*+{_XYZ}(?!\S))*+\s*", re.ASCII).match(text, header.end())
    assert listed is not None  # the pattern also matches an empty string
    if listed.end() < len(text):
        cause = f"expected a {'free' if lists_free else 'blocked'} voxel `x y z`"
        raise ParseError(cause, text.count("\n", 0, listed.end()) + 1)
    voxels = np.fromstring(listed[0].strip(), np.int64, sep=" ").reshape(-1, 3)
    flat_indices = to_flat_indices(voxels, shape)
    outside = flat_indices == OUTSIDE
    if outside.any():
        voxel = " ".join(map(str, voxels[outside][0]))
        raise ParseError(f"the voxel {voxel} is outside the {name_shape(shape)} map")
    walls = np.ones((1, *shape), np.bool_) if lists_free else np.zeros((1, *shape), np.bool_)
    walls.reshape(-1)[flat_indices] = not lists_free
    source.applied.add("ndim")
    return make_drawing(source, walls, Legend({}), allows_corners=False)


@dataclass(frozen=True)
class Queries(Series):
    """The rows of a scenario. Each array has one entry for each row."""

    grids: dict[int, Grid | MazeError]  # each map, or the reason why it cannot be used
    grid_keys: Indices  # the row's key in `grids`
    endpoints: Indices  # (rows, 2, ndim)
    lines: Indices
    buckets: Indices  # -1 where there is none
    lengths: NDArray[np.float64]  # as published; NaN where that is not a number
    name: str
    is_bulk = True
    shares_maps = True

    def __len__(self) -> int:
        return len(self.grid_keys)

    @property
    def grid_cells(self) -> int:  # type: ignore[override]
        sizes = [grid.cells for grid in self.grids.values() if isinstance(grid, Grid)]
        return max(sizes, default=1)

    def cut(self, begin: int, end: int) -> Self:
        grid_keys = self.grid_keys[begin:end]
        return replace(
            self,
            grids={key: self.grids[key] for key in set(grid_keys.tolist())},
            grid_keys=grid_keys,
            endpoints=self.endpoints[begin:end],
            lines=self.lines[begin:end],
            buckets=self.buckets[begin:end],
            lengths=self.lengths[begin:end],
        )

    def __iter__(self) -> Iterator[Maze | MazeError]:
        rows = zip(self.grid_keys.tolist(), self.endpoints.tolist(), self.lines, strict=True)
        for key, (start, goal), line in rows:
            grid = self.grids[key]
            if isinstance(grid, MazeError):
                yield locate(grid, self.name, line)
                continue
            try:
                yield maze_on(grid, start, goal, self.name)
            except MazeError as error:
                yield locate(error, self.name, line)

    def bulks(self) -> Iterator[Bulk]:
        for key, grid in self.grids.items():
            if isinstance(grid, Grid):
                rows = np.flatnonzero(self.grid_keys == key)
                yield Bulk(rows, grid, self.endpoints[rows].reshape(len(rows), -1))

    def maps(self) -> Iterator[Grid]:
        for key, grid in self.grids.items():
            if isinstance(grid, MazeError):
                raise locate(grid, self.name, self.lines[self.grid_keys == key][0])
            yield grid

    def published(self, at: int) -> tuple[int | None, float | None]:
        bucket = int(self.buckets[at])
        length = float(self.lengths[at])
        return (None if bucket < 0 else bucket), (None if np.isnan(length) else length)


def _parse_rows(text: str) -> Iterator[tuple[_MapReference | None, list[int], int, int, str]]:
    """Yield each row's map, endpoints, line number, bucket and length. A bad row has no map."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines or not lines[0][1].strip().startswith("version"):
        raise ParseError("a scenario begins with the line `version 1`", 1)
    volume_name = None  # a scenario for a volume names its map once, on the second line
    if len(lines) > 1 and ".3dmap" in lines[1][1].lower():
        volume_name = lines.pop(1)[1].strip()
    pattern = _VOXEL_ROW if volume_name else _ROW
    for number, line in lines[1:]:
        fields = pattern.fullmatch(line) if len(line) < _MAX_ROW else None
        if fields is None:
            yield None, [0] * (6 if volume_name else 4), number, -1, "nan"
        elif volume_name:
            yield (volume_name, None), list(map(int, fields.groups()[:6])), number, -1, fields[7]
        else:
            width, height, start_x, start_y, goal_x, goal_y = map(int, fields.groups()[2:8])
            endpoints = [start_y, start_x, goal_y, goal_x]
            yield (fields[2], (height, width)), endpoints, number, int(fields[1]), fields[9]


def _find_map_file(name: str, folder: str) -> str | None:
    """The folder in a scenario's map field is often wrong, so look beside the scenario first."""
    name = name.replace("\\", "/")
    for relative in (os.path.basename(name), name):
        for suffix in ("", ".gz"):
            path = os.path.join(folder, relative) + suffix
            if os.path.isfile(path):
                return path
    return None


def find_map_files(text: str, folder: str) -> set[str]:
    """Return the paths of the maps that a scenario names, leaving out any that are missing."""
    names = {reference[0] for reference, *_ in _parse_rows(text) if reference}
    paths = (_find_map_file(name, folder) for name in names)
    return {path for path in paths if path}


def read_scenario(text: str, source: Source) -> Queries:
    rows = list(_parse_rows(text))
    if not rows:
        raise ParseError("the scenario is empty: it has no rows")
    references, endpoints, lines, buckets, lengths = zip(*rows, strict=True)
    keys = {reference: key for key, reference in enumerate(dict.fromkeys(references))}
    return Queries(
        grids={key: _load_map(reference, source) for reference, key in keys.items()},
        grid_keys=np.array([keys[reference] for reference in references]),
        endpoints=np.array(endpoints, np.int64).reshape(len(rows), 2, -1),
        lines=np.array(lines),
        buckets=np.array(buckets),
        lengths=np.array([float_or_nan(length) for length in lengths]),
        name=source.name,
    )


def _read_map_stream(stream: IO[bytes], source: Source) -> list[Drawing]:
    return [read_map(Text(stream).read_rest(), source)]


def _load_map(reference: _MapReference | None, scenario: Source) -> Grid | MazeError:
    """Return the map that some rows refer to, or the error that each of those rows gets."""
    if reference is None:
        return MazeError("expected a row of the scenario, with a start, a goal and a length")
    name, shape = reference
    path = _find_map_file(name, scenario.folder)
    if path is None:
        return MazeError(f"the map {name} is missing; put it beside the scenario")
    source = Source(os.path.basename(path), scenario.options, scenario.find_nearest)
    try:
        with located(source.name), open_bytes(path) as stream:
            drawing = read_plain_rows(stream, source, _read_map_stream)
            if drawing is None:
                (drawing,) = _read_map_stream(stream, source)
        (grid,) = drawing.maps()
    except MazeError as error:
        return error
    finally:
        scenario.applied |= source.applied - {"start", "goal", "one_based"}
    if shape is not None and shape != grid.shape:
        return MazeError(
            f"this row is for a map {shape[1]} wide and {shape[0]} high, "
            f"but {source.name} is {grid.cols} wide and {grid.rows} high"
        )
    return grid.keep()
