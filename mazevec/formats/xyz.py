"""Reading a raster that is written as a table, with `x y value` on each line.

Such a table is also a valid grid of three columns. So it is read as a raster only if its name or
its column labels say so. If only its numbers suggest it, the user must choose.
"""

import itertools
import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import canonical_number
from mazevec.formats.rasters import (
    find_nodata,
    is_in_degrees,
    parse_floats,
    read_auxiliary,
    scale_values,
    valid_cell_size,
)
from mazevec.formats.series import Source
from mazevec.model.masks import check_shape

# The labels of the two coordinates, by their kind. Rows count downward, and the others upward.
_AXES = {
    "plane": ("x|east(ing)?", "y|north(ing)?"),
    "degrees": ("lon(g|gitude)?|lng", "lat(itude)?"),
    "indices": ("col(umn)?", "row"),
}
_SAMPLED_LINES = 200
_MAX_LINE = 200  # characters
_FEW_POINTS = 12  # fewer lines than this may look like coordinates by chance
_TOLERANCE = 0.05  # the fraction of a cell by which a rounded coordinate may be off

# A table may leave out its cells with no data, but not so many that a few lines need much memory.
_MAX_CELLS_PER_POINT = 1000


class _Columns(NamedTuple):
    """Which of a table's three columns holds what."""

    x: int = 0
    y: int = 1
    value: int = 2
    kind: str = "plane"  # a key of `_AXES`


def has_xyz_labels(head: str) -> bool:
    labels = _split_labels(head[:_MAX_LINE].lstrip().partition("\n")[0])
    if len(labels) != 3 or not all(label.isidentifier() for label in labels):
        return False
    columns = _match_labels(labels)
    return columns is not None and columns.value == 2


def _split_labels(line: str) -> list[str]:
    line = line.replace('"', "").strip(" \t,;")
    labels = re.split(r"[,;\t]+", line)
    return [label.strip() for label in labels] if len(labels) > 1 else line.split()


def _match_labels(labels: list[str]) -> _Columns | None:
    """Return the columns that three labels name. A label may have other words, as in `x_utm`."""
    for kind, axes in _AXES.items():
        words = [re.compile(rf"(?<![a-z])({axis})(?![a-z])", re.IGNORECASE) for axis in axes]
        xs, ys = ([at for at in range(3) if word.search(labels[at])] for word in words)
        if len(xs) == len(ys) == 1 and xs != ys:
            return _Columns(xs[0], ys[0], 3 - xs[0] - ys[0], kind)
    return None


def _find_columns(titles: list[str]) -> _Columns:
    """Return what the lines above the points say. The last is labels if it has three fields."""
    labels = _split_labels(titles[-1][:_MAX_LINE].lstrip("#/ ")) if titles else []
    if len(labels) != 3:
        return _Columns()
    columns = _match_labels(labels)
    if columns is None:
        raise ParseError(
            f"the labels {', '.join(labels)} do not say which coordinate is which; "
            "call the columns x and y, lon and lat, or row and col"
        )
    return columns


def check_not_xyz(head: str) -> None:
    """Raise if the first two of three columns look like the coordinates of distinct cells."""
    points = []
    for match in itertools.islice(re.finditer(r"\S.*", head), _SAMPLED_LINES):
        words = _split(match[0][:_MAX_LINE])
        if len(words) != 3:
            return
        if all(map(canonical_number, words)):
            points.append((canonical_number(words[0]), canonical_number(words[1])))
        elif points:  # only the first lines may be labels
            return
    if len(points) < 4 or len(set(points)) < len(points):
        return
    coordinates = np.array(points, np.float64)
    if not np.isfinite(coordinates).all() or np.isin(coordinates, (0, 1)).all():
        return
    counts = [len(set(column.tolist())) for column in coordinates.T]
    filled = len(points) / (counts[0] * counts[1])
    is_sorted = any(map(_is_in_sorted_runs, coordinates.T))
    if len(points) < _FEW_POINTS:
        seems_raster = is_sorted and filled >= 0.75
    else:
        seems_raster = is_sorted or filled >= 0.5
    if seems_raster:
        raise ParseError(
            "this looks like a table of `x y value`; give --format xyz to read it as a raster, "
            "or --format grid if it is a grid of three columns"
        )


def _is_in_sorted_runs(column: NDArray[Any]) -> bool:
    """Return whether a column only rises or only falls, and mostly repeats its last value."""
    steps = np.diff(column)
    is_monotonic = steps.min() >= 0 or steps.max() <= 0
    return bool(is_monotonic and 2 * np.count_nonzero(steps) < len(column))


def _split(line: str) -> list[str]:
    """Return a line's fields. Where other separators are enough, a comma is a decimal mark."""
    line = line.replace('"', "").replace(";", " ").replace(", ", " ").strip(" \t,")
    words = line.replace(",", ".").split()
    return words if len(words) > 1 else line.replace(",", " ").split()


def read_xyz(text: str, source: Source) -> Drawing:
    """Return the raster, with the greatest y or the first row on top. Gaps have no data."""
    titles, points = _parse_points(text)
    columns = _find_columns(titles)
    x, y, values = points[:, columns.x], points[:, columns.y], points[:, columns.value]
    if not len(points) or not np.isfinite([x, y]).all():
        raise ParseError("an `x y value` table needs points with finite coordinates")
    are_indices = columns.kind == "indices"
    cols, width = _find_indices(x, "x")
    rows, height = _find_indices(y if are_indices else -y, "y")
    if are_indices and not any((np.array([x - cols, y - rows]) == base).all() for base in (0, 1)):
        raise ParseError("the rows and columns of this table must both count from 0, or from 1")
    shape = (1, int(rows.max()) + 1, int(cols.max()) + 1)
    check_shape(*shape[1:])
    if shape[1] * shape[2] > _MAX_CELLS_PER_POINT * len(values):
        raise ParseError("the points of this `x y value` table are too sparse to be a raster")
    cells = np.zeros(shape)
    cells[0, rows, cols] = values
    missing = np.ones(shape, np.bool_)
    missing[0, rows, cols] = False
    if np.count_nonzero(~missing) < len(values):
        raise ParseError("this `x y value` table lists a cell twice")

    size = None
    if not are_indices:
        side = height or width
        in_degrees = columns.kind == "degrees" or is_in_degrees(source, x.min(), y.min(), side)
        latitude = (y.min() + y.max()) / 2 if in_degrees else None
        size = valid_cell_size(side, width or height, latitude=latitude)
    band = read_auxiliary(source)
    missing |= find_nodata(cells, band.nodata, source.legend)
    scaled = scale_values(cells, band, source.legend)
    return make_drawing(source, cells, nodata=missing, scaled=scaled, size=size)


def _parse_points(text: str) -> tuple[list[str], NDArray[np.float64]]:
    """Return the lines above the points, and the three numbers of each point."""
    titles: list[str] = []
    numbers: list[float] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = _split(line)
        if not words:
            continue
        if not numbers and not canonical_number(words[0]):
            titles.append(line)
            continue
        try:
            first, second, third = map(float, words)
        except ValueError:
            raise ParseError(f"expected `x y value`, not {line[:40]!r}", number) from None
        is_finite = math.isfinite(first + second + third)
        numbers.extend((first, second, third) if is_finite else parse_floats(words))
    return titles, np.array(numbers).reshape(-1, 3)


def _find_indices(coordinates: NDArray[Any], name: str) -> tuple[NDArray[np.int64], float]:
    """Return each point's index along one axis, and the cells' side; 0 if there is one cell."""
    distinct, inverse = np.unique(coordinates, return_inverse=True)
    if len(distinct) == 1:
        return np.zeros(len(coordinates), np.int64), 0.0
    gaps = np.diff(distinct)
    indices = np.append(0, np.cumsum(np.rint(gaps / gaps.min())))
    side = (distinct[-1] - distinct[0]) / indices[-1]
    offsets = np.abs(distinct - distinct[0] - side * indices)
    if not offsets.max() <= _TOLERANCE * side or indices[-1] > _MAX_CELLS_PER_POINT * len(inverse):
        raise ParseError(f"the {name} coordinates of this `x y value` table are not evenly spaced")
    return indices.astype(np.int64)[inverse], float(side)
