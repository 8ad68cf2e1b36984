"""Reading a raster that is written as a table, with `x y value` on each line.

Such a table is also a valid grid of three columns. So it is read as a raster only if its name or
its column labels say so. If only its numbers suggest it, the user must choose.
"""

import itertools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.drawing import Drawing, make_drawing
from mazevec.formats.errors import ParseError
from mazevec.formats.legend import canonical_number
from mazevec.formats.rasters import is_in_degrees, valid_cell_size
from mazevec.formats.series import Source
from mazevec.model.masks import check_shape

_LABELS = re.compile(
    r'\s*"?(x|east\w*|(?P<degrees>lon\w*))[\s",;]+(y|north\w*|lat\w*)[\s",;]+\w+[ \t",;]*\n',
    re.IGNORECASE,
)
_SAMPLED_LINES = 200
_MAX_LINE = 200  # characters
_FEW_POINTS = 12  # fewer lines than this may look like coordinates by chance
_TOLERANCE = 0.05  # the fraction of a cell by which a rounded coordinate may be off

# A table may leave out its cells with no data, but not so many that a few lines need much memory.
_MAX_CELLS_PER_POINT = 1000


def has_xyz_labels(head: str) -> bool:
    return bool(_LABELS.match(head, 0, _MAX_LINE))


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
    """Return the raster, with the greatest y at the top. A cell that is not listed has no data."""
    x, y, values = _parse_points(text).T
    cols, width = _find_indices(x, "x")
    rows, height = _find_indices(-y, "y")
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

    labels = _LABELS.match(text, 0, _MAX_LINE)
    in_degrees = (labels and labels["degrees"]) or is_in_degrees(
        source, x.min(), y.min(), height or width
    )
    latitude = (y.min() + y.max()) / 2 if in_degrees else None
    size = valid_cell_size(height or width, width or height, latitude=latitude)
    return make_drawing(source, cells, nodata=missing, size=size)


def _parse_points(text: str) -> NDArray[np.float64]:
    numbers: list[float] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = _split(line)
        is_title = not numbers and not any(map(canonical_number, words[:1]))
        if not words or is_title:
            continue
        try:
            x, y, value = map(float, words)
        except ValueError:
            raise ParseError(f"expected `x y value`, not {line[:40]!r}", number) from None
        numbers += (x, y, value)
    points = np.array(numbers).reshape(-1, 3)
    if not len(points) or not np.isfinite(points[:, :2]).all():
        raise ParseError("an `x y value` table needs points with finite coordinates")
    return points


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
