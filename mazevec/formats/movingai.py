"""Reading the maps and scenarios of the Moving AI benchmarks, flat and in voxels."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import MazeError
from mazevec.formats.drawing import Drawing, draw
from mazevec.formats.errors import ParseError, locate, located
from mazevec.formats.legend import Legend, as_number
from mazevec.formats.series import Bulk, Series, Source
from mazevec.formats.stream import Text, open_bytes
from mazevec.formats.text.cells import encode_rows
from mazevec.model.endpoints import OUTSIDE, Indices, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.masks import check_shape, name_shape
from mazevec.model.maze import Maze, maze_on

_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,18}\s+){2})map[ \t]*\n")
_THREE = r"[ \t]+".join([r"(-?\d{1,18})"] * 3)
_ROW = re.compile(r"\s*(\d{1,18})\s+(\S.*?)" + r"\s+(-?\d{1,18})" * 6 + r"\s+(\S+)\s*", re.ASCII)
_VOXEL_ROW = re.compile(rf"\s*{_THREE}\s+{_THREE}\s+(\S+)(?:\s+\S+)?\s*", re.ASCII)
_TERRAIN = dict.fromkeys(".GSE", "open") | dict.fromkeys("@OTW", "wall")


def read_map(text: str, source: Source) -> Drawing:
    """Return a map. Its `G` and `S` are ground and swamp, not ends."""
    if voxels := re.match(rf"\s*(?:rev_)?voxel[ \t]+{_THREE}", text):
        return _read_voxels(text, voxels, source)
    header = _HEADER.match(text)
    sizes = dict(re.findall(r"(\w+)\s+(\d+)", header[1])) if header else {}
    if not header or len(sizes) != 2:
        raise ParseError(
            "a map begins with the lines `type octile`, `height H`, `width W`, `map`", 1
        )
    lines = enumerate(text[header.end() :].split("\n"), header[0].count("\n") + 1)
    rows = {line: row.strip() for line, row in lines if row.strip()}
    if len(rows) != int(sizes["height"]):
        raise ParseError(f"the header says {sizes['height']} rows, but {len(rows)} rows follow", 2)
    cells = encode_rows(list(rows.values()), list(rows), int(sizes["width"]))
    named = {
        s: "wall" if source.legend.roles[s] == "wall" else "open" for s in source.legend.declared
    }
    source.applied |= {"wall", "open"}
    legend = Legend(_TERRAIN | named, frozenset(_TERRAIN | named))
    return draw(source, cells[None], legend, corners=False, lines=np.array([[*rows]]), stand_ins={})


def _read_voxels(text: str, header: re.Match[str], source: Source) -> Drawing:
    """Return a volume whose axes are x, y and z, in that order. `rev_voxel` lists the free."""
    are_free = "rev_" in header[0]
    check_shape(*(shape := tuple(map(int, header.groups()))))
    listed = re.compile(rf"(?:[ \t]*\n\s*+{_THREE}(?!\S))*+\s*", re.ASCII).match(text, header.end())
    assert listed is not None
    if listed.end() < len(text):
        cause = f"expected a {'free' if are_free else 'blocked'} voxel `x y z`"
        raise ParseError(cause, text.count("\n", 0, listed.end()) + 1)
    voxels = np.fromstring(listed[0].strip(), np.int64, sep=" ").reshape(-1, 3)
    if (outside := (places := to_flat_indices(voxels, shape)) == OUTSIDE).any():
        voxel = " ".join(map(str, voxels[outside][0]))
        raise ParseError(f"the voxel {voxel} is outside the {name_shape(shape)} map")
    walls = (np.ones if are_free else np.zeros)((1, *shape), np.bool_)
    walls.reshape(-1)[places] = not are_free
    source.applied.add("ndim")
    return draw(source, walls, Legend({}), corners=False)


@dataclass(frozen=True)
class Queries(Series):
    """The rows of a scenario. Each has its map, or the reason why it cannot be used."""

    grids: dict[int, Grid | MazeError]
    which: Indices  # each row's key in `grids`
    ends: Indices  # (rows, 2, ndim)
    lines: Indices
    buckets: Indices  # -1 where there is none
    lengths: NDArray[np.float64]  # as published; NaN where that is no number
    name: str
    is_bulk = shares_maps = True

    def __len__(self) -> int:
        return len(self.which)

    @property
    def grid_cells(self) -> int:  # type: ignore[override]
        return max(
            (grid.cells for grid in self.grids.values() if isinstance(grid, Grid)), default=1
        )

    def cut(self, begin: int, end: int) -> Self:
        names = "which", "ends", "lines", "buckets", "lengths"
        columns = {name: getattr(self, name)[begin:end] for name in names}
        grids = {key: self.grids[key] for key in set(columns["which"].tolist())}
        return replace(self, grids=grids, **columns)

    def __iter__(self) -> Iterator[Maze | MazeError]:
        for key, ends, line in zip(
            self.which.tolist(), self.ends.tolist(), self.lines, strict=True
        ):
            try:
                if isinstance(grid := self.grids[key], MazeError):
                    raise MazeError(str(grid))
                yield maze_on(grid, ends[0], ends[1], self.name)
            except MazeError as error:
                yield locate(error, self.name, line)

    def bulks(self) -> Iterator[Bulk]:
        for key, grid in self.grids.items():
            if isinstance(grid, Grid):
                rows = np.flatnonzero(self.which == key)
                yield Bulk(rows, grid, self.ends[rows].reshape(len(rows), -1))

    def maps(self) -> Iterator[Grid]:
        for key, grid in self.grids.items():
            if isinstance(grid, MazeError):
                raise locate(grid, self.name, self.lines[self.which == key][0])
            yield grid

    def published(self, at: int) -> tuple[int | None, float | None]:
        bucket, length = int(self.buckets[at]), float(self.lengths[at])
        return None if bucket < 0 else bucket, None if np.isnan(length) else length


def _list_rows(text: str) -> Iterator[tuple[Any, ...]]:
    """Yield each row's map (its name and shape, or None), ends, line, bucket and length."""
    lines = [item for item in enumerate(text.split("\n"), 1) if item[1].strip()]
    if not lines or not lines[0][1].strip().startswith("version"):
        raise ParseError("a scenario begins with the line `version 1`", 1)
    volume = lines.pop(1)[1].strip() if len(lines) > 1 and ".3dmap" in lines[1][1].lower() else None
    for line, row in lines[1:]:
        if not (fields := len(row) < 1000 and (_VOXEL_ROW if volume else _ROW).fullmatch(row)):
            yield None, [0] * (6 if volume else 4), line, -1, "nan"
        elif volume:
            yield (volume, None), [*map(int, fields.groups()[:6])], line, -1, fields[7]
        else:
            width, height, start_x, start_y, goal_x, goal_y = map(int, fields.groups()[2:8])
            ends = [start_y, start_x, goal_y, goal_x]
            yield (fields[2], (height, width)), ends, line, int(fields[1]), fields[9]


def _find_map(named: str, folder: str) -> str | None:
    """The folder in a scenario's map field is often wrong, so look beside the scenario first."""
    named = named.replace("\\", "/")
    places = (os.path.join(folder, place) for place in (os.path.basename(named), named))
    return next((p + gz for p in places for gz in ("", ".gz") if os.path.isfile(p + gz)), None)


def name_maps(text: str, folder: str) -> set[str]:
    """Return the map files that a scenario names, as far as they can be found."""
    names = {row[0][0] for row in _list_rows(text) if row[0]}
    return {found for name in names if (found := _find_map(name, folder))}


def read_scenario(text: str, source: Source) -> Queries:
    if not (rows := list(_list_rows(text))):
        raise ParseError("the scenario is empty: it has no rows")
    maps, ends, lines, buckets, lengths = zip(*rows, strict=True)
    keys = {named: key for key, named in enumerate(dict.fromkeys(maps))}
    return Queries(
        {key: _load_map(named, source) for named, key in keys.items()},
        np.array([keys[named] for named in maps]),
        np.array(ends, np.int64).reshape(len(rows), 2, -1),
        np.array(lines),
        np.array(buckets),
        np.array([as_number(length) or "nan" for length in lengths], np.float64),
        source.name,
    )


def _load_map(named: tuple[str, Any] | None, scenario: Source) -> Grid | MazeError:
    if named is None:
        return MazeError("expected a row of the scenario, with a start, a goal and a length")
    if (path := _find_map(named[0], scenario.folder)) is None:
        return MazeError(f"the map {named[0]} is missing; put it beside the scenario")
    source = Source(os.path.basename(path), scenario.options, scenario.find_nearest)
    try:
        with located(source.name), open_bytes(path) as stream:
            drawing = read_map(Text(stream).read_rest(), source)
        (grid,) = drawing.maps()
    except MazeError as error:
        return error
    finally:
        scenario.applied |= source.applied - {"start", "goal", "one_based"}
    if named[1] not in (None, grid.shape):
        return MazeError(
            f"this row is for a map {named[1][1]} wide and {named[1][0]} high, "
            f"but {source.name} is {grid.cols} wide and {grid.rows} high"
        )
    return grid.keep()
