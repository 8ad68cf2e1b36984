"""Filling fields and flows as an intermediate step of other answers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.backends.scipy.masks import find_downhill
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.model.move_rules import find_neighbours
from mazevec.model.ties import find_ceilings
from mazevec.planning.engines import find_engine
from mazevec.planning.rounding import find_false_ties, sum_rounding_errors


def make_fields(items: Items, limit: float = math.inf, toward: bool = False) -> NDArray[Any]:
    """Return a new stack of fields from `Engine.fill`. With `toward`, paths end at the sources."""
    grid = items.grid
    out = np.empty((items.count, *grid.shape), np.int32 if grid.rules.unit else np.float64)
    backward = toward and not grid.is_symmetric
    find_engine().fill(items, out, limit, backward)
    return out


def make_flow(
    grid: Grid, marks: Mask, toward: bool
) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    """Return the cost and the first move between each cell of a single grid and its nearest mark.

    With `toward`, the costs are those of the paths to the marks, and otherwise from them.
    """
    cost = np.empty(grid.shape)
    move = np.empty(grid.shape, np.int8)
    goal = marks - np.int32(1)  # 0 on the marks, and -1 elsewhere
    backward = toward and not grid.is_symmetric
    find_engine().flow(Items(grid, 1), goal, cost, move, math.inf, backward)
    return cost, move


def mark_downhill(items: Items, out: Mask) -> None:
    """Do `Engine.mark_downhill` with NumPy, for the maps that the engines do not support there."""
    grid = items.grid
    fields = make_fields(items, toward=True)
    inexact = find_downhill(items, fields, out)
    if not inexact:
        return
    moves = np.repeat([ties.move for ties in inexact], [len(ties.positions) for ties in inexact])
    positions = np.concatenate([ties.positions for ties in inexact])
    excess = np.concatenate([ties.excess for ties in inexact])
    rows, cells = np.divmod(positions, grid.cells)

    def measure(row: int, own: Indices) -> NDArray[np.float64]:
        errors = _measure_errors(items, row, toward=True)
        neighbours = find_neighbours(grid, cells[own], moves[own])
        both: NDArray[np.float64] = errors[cells[own]] + errors[neighbours]
        return both

    is_false = find_false_ties(items, rows, fields.take(positions), excess, measure)
    by_move = out.reshape(items.count, len(grid.moves), *grid.shape)
    coordinates = np.unravel_index(cells[is_false], grid.shape)
    by_move[rows[is_false], moves[is_false], *coordinates] = False


def mark_every_path(items: Items) -> Mask:
    """Return a flattened grid for each item, which is true on all of its shortest paths.

    A cell is on one if its distances from the start and to the goal add up to the least cost.
    """
    grid = items.grid
    from_starts = items.with_endpoints(items.endpoints[0])
    to_goals = items.with_endpoints(items.endpoints[1])
    layers = items.list_layers()
    from_start = make_fields(from_starts).reshape(items.count, -1)
    goals, least = _find_nearest_cells(to_goals, from_start)
    through = make_fields(to_goals, toward=True).reshape(items.count, -1)
    is_linked = (through | from_start) >= 0 if grid.rules.unit else None  # to both endpoints
    through += from_start  # the cost of the best path through each cell

    if grid.rules.unit:
        marked: Mask = (through == least) & is_linked
    else:
        marked = through <= find_ceilings(grid, layers, least, grid.cells)
    if not grid.rules.inexact_sums:
        return marked

    positions = np.flatnonzero(marked & (through > least))
    rows, cells = np.divmod(positions, grid.cells)

    def measure(row: int, own: Indices) -> NDArray[np.float64]:
        before = _measure_errors(from_starts, row, toward=False)
        after = _measure_errors(to_goals, row, toward=True)
        errors: NDArray[np.float64] = before[cells[own]] + after[cells[own]] + before[goals[row]]
        return errors

    if len(positions):
        excess = through.take(positions) - least[rows, 0]
        marked.put(positions[find_false_ties(items, rows, least[rows, 0], excess, measure)], False)
    return marked


def _find_nearest_cells(items: Items, fields: NDArray[Any]) -> tuple[Indices, NDArray[Any]]:
    """Return the flat index of the nearest cell of each item's endpoint, and a column of distances.

    `fields` has a flattened field for each item.
    """
    if items.has_sets:
        fields = np.where(items.mark(0) & (fields >= 0), fields, np.inf)
        nearest = fields.argmin(axis=1)
    else:
        nearest = items.locate().endpoints[0]
    return nearest, np.take_along_axis(fields, nearest[:, None], axis=1)


def _measure_errors(items: Items, row: int, toward: bool) -> NDArray[np.float64]:
    """Return `sum_rounding_errors` for the field of one item's endpoint."""
    grid = items.grid.cut(int(items.list_layers()[row]))
    marks = items.pick(slice(row, row + 1), 1).mark(0).reshape(grid.shape)
    return sum_rounding_errors(grid, *make_flow(grid, marks, toward), toward)
