"""Turning raw cells into walls, costs and marks. Every reader's cells pass through here.

A grid has few distinct values, so it is classified one value at a time: find the first cell that
is not yet classified, look its value up in the legend, and compare all cells with that value in
one NumPy operation. A large grid is processed in bands that fit in the processor's cache.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.formats.errors import CellError
from mazevec.formats.legend import (
    COST,
    DIGIT_SYMBOLS,
    DRAWN_SYMBOLS,
    OTHER_NUMBER,
    Legend,
    canonical_number,
    unknown_symbol_message,
)
from mazevec.model.costs import GREATEST_COST, LEAST_COST
from mazevec.model.endpoints import is_on_wall, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask

_BAND_CELLS = 1 << 18
_MAX_NODATA_VALUES = 3  # more invalid costs than this are unlikely all to mean "no data"


class Terrain(NamedTuple):
    """The result of `classify`."""

    walls: Mask | Grid  # a stack; or a stack of one grid, packed as it was read
    costs: NDArray[Any] | None
    marks: dict[str, NDArray[np.intp]]  # the flat indices of each start or goal symbol
    numeric: bool  # whether it is a grid of numbers, which needs no marks

    @property
    def shape(self) -> tuple[int, ...]:
        return self.walls.full_shape if isinstance(self.walls, Grid) else self.walls.shape

    def unpack(self) -> Mask:
        return self.walls.unpack() if isinstance(self.walls, Grid) else self.walls

    def find_walls(self, cell: tuple[int, ...]) -> Mask:
        """Return, for each grid, whether it has a wall at this cell."""
        if not isinstance(self.walls, Grid):
            index: tuple[Any, ...] = (slice(None), *cell)
            return np.asarray(self.walls[index])
        return is_on_wall(self.walls, 0, to_flat_indices(np.array([cell]), self.walls.shape))


def classify(
    cells: NDArray[Any],
    legend: Legend,
    stand_ins: Mapping[str, str] | None = None,
    long_costs: NDArray[Any] | None = None,
    every_mark: bool = True,
    nodata: Mask | None = None,
    scaled: NDArray[np.float64] | None = None,
) -> Terrain:
    """Apply a legend to an array of numbers or strings, or to the character codes of a text.

    Args:
        stand_ins: Given only for text. It maps a stand-in character to the longer symbol that it
            represents; see `text.cells`.
        long_costs: For text, the value of each `COST` character, in reading order.
        every_mark: If false, only the first few cells of each mark are returned, which is enough
            to report a duplicate.
        nodata: Cells that are walls, whatever they hold.
        scaled: For a raster with a scale, its costs. The legend still applies to `cells`.
    """
    if cells.dtype == np.bool_ and nodata is None and not (legend.declared or legend.costs):
        return Terrain(cells, None, {}, True)
    flat = cells.reshape(-1)
    walls = np.zeros(cells.size, np.bool_)

    # An array of costs, or of numbers that are walls unless named, may have too many values to look
    # up. There, only those that an option names are.
    is_number_array = stand_ins is None and cells.dtype.kind not in "US"
    is_cost_array = legend.costs and is_number_array
    is_wall_array = legend.numbers_are_walls and is_number_array
    named_numbers = []
    if is_cost_array or is_wall_array:
        named_numbers = sorted(filter(canonical_number, legend.declared))
    costs = None
    if is_cost_array:
        unclassified = flat if scaled is None else scaled.reshape(-1)
        costs = unclassified + np.float32(0)  # a copy, in a floating-point type that is wide enough
    elif legend.costs:
        costs = np.ones(cells.size)

    seen: list[tuple[Any, str, str]] = []  # each distinct value, with its symbol and its role
    first_index: dict[str, int] = {}  # where each symbol first occurs
    marks: dict[str, list[NDArray[np.intp]]] = {}
    for begin in range(0, cells.size, _BAND_CELLS):
        span = slice(begin, begin + _BAND_CELLS)
        band = flat[span]
        classified = np.full(len(band), is_cost_array or is_wall_array)
        for symbol in named_numbers:
            classified &= ~_equals(band, float(symbol))
        if is_wall_array:
            walls[span] = classified
        if nodata is not None:
            walls[span] |= nodata.reshape(-1)[span]
            classified |= walls[span]

        tried = 0  # the values of earlier bands are tried first
        while True:
            at = int(classified.argmin())
            if classified[at]:
                break
            if tried == len(seen):
                value = band[at]
                symbol = _find_symbol(value, named_numbers, stand_ins)
                role = _find_role(symbol, legend)
                if role is None:
                    cell = np.unravel_index(begin + at, cells.shape)
                    col = None if stand_ins is None else int(cell[-1])
                    raise CellError(unknown_symbol_message(symbol, col, legend), cell)
                seen.append((value, symbol, role))
                first_index.setdefault(symbol, begin + at)
            value, symbol, role = seen[tried]
            tried += 1

            matches = _equals(band, value)
            classified |= matches
            if role == "wall":
                walls[span] |= matches
            elif role in ("start", "goal"):
                indices = matches.nonzero()[0]
                if not every_mark:
                    indices = indices[:2]
                marks.setdefault(symbol, []).append(begin + indices if begin else indices)
            if costs is not None and symbol != COST:
                costs[span][matches] = float(symbol) if role == "cost" else 1

    if costs is not None:
        if long_costs is not None:
            costs[flat == ord(COST)] = long_costs
        costs = costs.reshape(cells.shape)
    if not legend.costs and ("0" in first_index or "1" in first_index):
        _check_not_mixed(first_index, legend, cells.shape)
    # A table of numbers is still one if it has empty cells that an option gives a role.
    symbols = first_index.keys() - {OTHER_NUMBER}
    filled = symbols - (legend.declared & {" "})
    numeric = legend.costs or all(map(canonical_number, filled or symbols))
    joined = {
        symbol: np.concatenate(parts) if len(parts) > 1 else parts[0]
        for symbol, parts in marks.items()
    }
    return Terrain(walls.reshape(cells.shape), costs, joined, numeric)


def bad_cost_advice(costs: NDArray[Any], stored: NDArray[Any], walls: Mask, legend: Legend) -> str:
    """Return advice to append to an error about costs, if the invalid ones may mean "no data".

    `stored` has the value by which an option would name each cost.
    """
    valid = (costs >= np.float64(LEAST_COST)) & (costs <= np.float64(GREATEST_COST))
    invalid = stored[~(valid | walls | (costs == np.inf))]
    if (np.isfinite(invalid) & (np.abs(invalid) > np.finfo(np.float64).max)).any():
        return ""  # no option can name such a `longdouble`
    symbols: list[str] = []
    while len(invalid) and len(symbols) < _MAX_NODATA_VALUES:
        symbols.append(_find_symbol(invalid[0], [], None))
        invalid = invalid[~_equals(invalid, invalid[0])]
    if len(invalid) or not symbols:
        return ""
    return f"; if {' or '.join(symbols)} is a wall or no data, give {legend.wall_option(*symbols)}"


def _equals(cells: NDArray[Any], value: Any) -> Mask:
    """Return `cells == value`, except that NaN equals NaN."""
    is_nan = value != value
    matches: Mask = cells != cells if is_nan else cells == value
    return matches


def _find_symbol(value: Any, named_numbers: list[str], stand_ins: Mapping[str, str] | None) -> str:
    """Return the symbol under which the legend would list a cell's value."""
    if stand_ins is not None:
        character = chr(value)
        return stand_ins.get(character, character)
    for symbol in named_numbers:  # an option may name a float32 with more digits than it prints
        if _equals(value, float(symbol)):
            return symbol
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return canonical_number(text) or text


def _find_role(symbol: str, legend: Legend) -> str | None:
    """Return a role of the legend, or "cost", or None if the symbol is unknown."""
    if symbol in legend.roles:
        return legend.roles[symbol]
    if legend.costs and (symbol == COST or canonical_number(symbol)):
        return "cost"
    if legend.numbers_are_walls and (symbol == OTHER_NUMBER or canonical_number(symbol)):
        return "wall"
    return None


def _check_not_mixed(first_index: dict[str, int], legend: Legend, shape: tuple[int, ...]) -> None:
    """A digit among `.` and `#` may be a cost or a door, so an option must say what it means."""
    undeclared = [symbol for symbol in first_index if symbol not in legend.declared]
    digit = next((symbol for symbol in undeclared if symbol in DIGIT_SYMBOLS), None)
    drawn = next((symbol for symbol in undeclared if symbol in DRAWN_SYMBOLS), None)
    if digit and drawn:
        advice = "say what they mean with --wall and --open, or give --as-costs"
        cell = np.unravel_index(max(first_index[digit], first_index[drawn]), shape)
        raise CellError(f"the grid mixes {digit!r} with {drawn!r}; {advice}", cell)
