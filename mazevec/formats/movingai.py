"""Reading the `.map` and `.scen` files of the Moving AI benchmarks."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mazevec.errors import MazeError
from mazevec.formats.cells import ragged, unknown_symbol
from mazevec.formats.encoding import decode, tidy
from mazevec.formats.legend import Legend
from mazevec.formats.options import Options
from mazevec.formats.series import Queries
from mazevec.formats.stream import Fault, located, open_bytes, read_bounded
from mazevec.model.grid import Grid, pack
from mazevec.model.masks import check_shape
from mazevec.model.maze import Maze, maze_on

MAP_OPENING = re.compile(r"\s*type[ \t]+\w+\s+(height|width)\s")
SCENARIO_OPENING = re.compile(r"\s*version[ \t]+\d+(\.\d+)?\s*(\Z|\n\s*\d+\s+\S*[^\s\d])")

_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,18}\s+){2})map[ \t]*\n")
_ROW = re.compile(r"\s*(\d{1,18})\s+(\S.*?)" + r"\s+(-?\d{1,18})" * 6 + r"\s+\S+\s*", re.ASCII)
_OPEN, _WALL, _UNKNOWN = 0, 1, 2


def read_grid(text: str, options: Options) -> Grid:
    """Return a map's walls. Its `G` and `S` are ground and swamp, not ends."""
    header = _HEADER.match(text)
    sizes = dict(re.findall(r"(\w+)\s+(\d+)", header[1])) if header else {}
    if not header or len(sizes) != 2:
        raise Fault("a map begins with the lines `type octile`, `height H`, `width W`, `map`", 1)
    height, width = int(sizes["height"]), int(sizes["width"])
    lines = enumerate(text[header.end() :].split("\n"), header[0].count("\n") + 1)
    rows = {line: cells for line, row in lines if (cells := row.strip())}
    if len(rows) != height:
        raise Fault(f"the header says {height} rows, but {len(rows)} rows follow", 2)
    for line, row in rows.items():
        if len(row) != width:
            raise ragged(len(row), width, line)
    check_shape(height, width)

    table = np.full(256, _UNKNOWN, np.uint8)
    table[list(b".GSE")], table[list(b"@OTW")] = _OPEN, _WALL
    legend = Legend.of(options)
    for symbol in legend.declared:
        if len(symbol) == 1 and symbol.isascii():
            table[ord(symbol)] = _WALL if legend.roles[symbol] == "wall" else _OPEN
    cells = "".join(rows.values())
    kinds = cells.encode("ascii", "replace").translate(table.tobytes())
    if (at := kinds.find(_UNKNOWN)) >= 0:
        raise unknown_symbol(cells[at], at % width, list(rows)[at // width])
    return pack(np.frombuffer(kinds, np.bool_).reshape(height, width))


def read_map(text: str, name: str, options: Options) -> Iterator[Maze]:
    """Yield the map as a maze, with the ends that the options give."""
    grid = read_grid(text, options)
    if options.start is None or options.goal is None:
        raise Fault("a map has no start or goal; give --start ROW,COL and --goal ROW,COL")
    yield maze_on(grid, options.start, options.goal, name)


class _Row(NamedTuple):
    line: int
    map: tuple[str, int, int] | None  # its name, height and width; None on a bad line
    ends: tuple[int, ...] = ()
    bucket: int = 0


def _rows(text: str) -> Iterator[_Row]:
    lines = (item for item in enumerate(text.split("\n"), 1) if item[1].strip())
    if not next(lines, (1, ""))[1].strip().startswith("version"):
        raise Fault("a scenario begins with the line `version 1`", 1)
    for line, row in lines:
        if fields := len(row) < 1000 and _ROW.fullmatch(row):
            width, height, start_x, start_y, goal_x, goal_y = map(int, fields.groups()[2:])
            ends = start_y, start_x, goal_y, goal_x
            yield _Row(line, (fields[2], height, width), ends, int(fields[1]))
        else:
            yield _Row(line, None)


def _find_map(named: str, folder: str) -> str | None:
    """The folder in a scenario's map field is often wrong, so look beside the scenario first."""
    named = named.replace("\\", "/")
    places = (os.path.join(folder, place) for place in (os.path.basename(named), named))
    return next((p + gz for p in places for gz in ("", ".gz") if os.path.isfile(p + gz)), None)


def named_maps(path: str) -> set[str]:
    """Return the map files that a scenario names, as far as they can be found."""
    try:
        with located(path), open_bytes(path) as stream:
            names = {row.map[0] for row in _rows(tidy(decode(read_bounded(stream)))) if row.map}
    except MazeError:
        return set()
    return {found for name in names if (found := _find_map(name, os.path.dirname(path)))}


def read_scenario(
    text: str, name: str, folder: str, options: Options
) -> Iterator[Queries | MazeError]:
    """Yield each run of rows that share a map, and an error for each row that cannot be used."""
    rows = list(_rows(text))
    if not rows:
        raise Fault("the scenario is empty: it has no rows")
    grids: dict[tuple[str, int, int], Grid | MazeError] = {}
    for named, group in itertools.groupby(rows, lambda row: row.map):
        run = list(group)
        grid: Grid | MazeError
        if named is None:
            grid = MazeError("expected bucket, map, width, height, two x and y pairs and a length")
        else:
            if named not in grids:
                grids[named] = _load_map(named[0], named[1], named[2], folder, options)
            grid = grids[named]
        if isinstance(grid, MazeError):
            yield from (Fault(str(grid), row.line) for row in run)
        else:
            lines, _, ends, buckets = zip(*run, strict=True)
            yield Queries(grid, np.array(ends, np.int64), np.array(lines), np.array(buckets), name)


def _load_map(
    named: str, height: int, width: int, folder: str, options: Options
) -> Grid | MazeError:
    path = _find_map(named, folder)
    if path is None:
        return MazeError(f"the map {named} is missing; put it beside the scenario")
    try:
        with located(os.path.basename(path)), open_bytes(path) as stream:
            grid = read_grid(tidy(decode(read_bounded(stream))), options)
    except MazeError as error:
        return error
    if grid.shape != (height, width):
        return MazeError(
            f"this row is for a map {width} wide and {height} high, "
            f"but {os.path.basename(path)} is {grid.cols} wide and {grid.rows} high"
        )
    return grid
