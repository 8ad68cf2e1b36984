"""Solving the items of a batch: one maze, or a range of a stack or a scenario in bulk."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from mazevec.api.crossings import search_crossing
from mazevec.api.solving import search
from mazevec.api.steps import count_steps
from mazevec.batch import gpu
from mazevec.errors import BudgetExceeded, GpuError, MazeError
from mazevec.model.devices import Device
from mazevec.model.endpoints import OUTSIDE, Indices, is_on_wall, to_flat_indices
from mazevec.model.faces import NO_FACES, Crossing, Faces, mask_face
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.map import map_on
from mazevec.model.masks import Mask, pack_bits
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution, make_solution
from mazevec.planning.engines import find_engine

# Larger mazes are not stacked: their search takes far longer than the call that starts it.
_MAX_STACKED_CELLS = 128 * 128


def solve_item(
    item: Maze | Crossing | MazeError,
    source: str,
    index: int,
    strategy: str,
    path: bool,
    budget: int | None,
    device: Device = "cpu",
) -> Solution:
    """Return an item's solution, which holds its error if it has one."""
    if not isinstance(item, MazeError):
        try:
            if isinstance(item, Crossing):
                found = search_crossing(item, strategy, path=path, budget=budget)
                return found.to_solution(source, index)
            if device == "cuda":
                return Solution(gpu.count_maze(item), source=source, index=index)
            return search(item, strategy, path=path, budget=budget).to_solution(source, index)
        except GpuError:
            raise  # a worker with no GPU would otherwise put that error in every row
        except (MazeError, BudgetExceeded) as error:
            return Solution(None, source=source, index=index, error=str(error))
    return Solution(None, source=source, index=index, error=str(item))


def solve_bulk(
    grid: Grid,
    endpoints: Indices,
    sources: Sequence[str],
    indices: Sequence[int],
    path: bool,
    device: Device = "cpu",
    faces: Faces = NO_FACES,
) -> list[Solution | None]:
    """Return a solution for each row of `endpoints`, or None for a row that needs `solve_item`.

    A row is a start followed by a goal. If the grid is a stack, row k is on layer k. With `path`,
    a solution equals the one that `solve_item` gives in every field. A face replaces that
    endpoint in every row.
    """
    count = len(endpoints)
    outside, walled = _find_invalid_rows(grid, endpoints, faces)
    inside = np.hsplit(np.where(outside[:, None], 0, endpoints), 2)
    roles = zip(faces, inside, strict=True)
    base = grid.base
    items = Items(base, count, tuple(mask_face(f, grid.shape) if f else at for f, at in roles))
    nones: list[Any] = [None] * count
    paths = expanded = errors = nones
    strategies = ["auto"] * count
    if path:
        if grid.layers is not None and grid.costs is not None:
            # The layers share one range of costs, which may change the choice among equal paths.
            return nones
        if any(faces):
            found = find_engine().trace(items)
        elif traced := find_engine().trace_as_solve(items):
            found, strategies, expanded = traced
        else:
            return nones
        steps, costs = found.steps, found.cost
        spans = itertools.pairwise(found.offsets.tolist())
        # Each path is copied, since a view would keep all the paths of the range in memory.
        paths = [found.cells[begin:end].copy() if end > begin else None for begin, end in spans]
    elif base.rules.unit:
        if device == "cuda":
            steps = gpu.count_rows(grid, *items.endpoints)
        else:
            grid_map = map_on(base if base.keeps else base.afresh())
            steps = count_steps(grid_map, *items.endpoints, on_wall="unreachable", workers=1)
        costs = np.where(steps < 0, np.inf, steps)
    else:
        found = find_engine().trace(items)
        steps, costs = found.steps, found.cost
    costs = grid.factor.scale(costs)
    columns = steps.tolist(), paths, strategies, expanded, sources, indices, errors, costs.tolist()
    rows = zip((outside | walled).tolist(), zip(*columns, strict=True), strict=True)
    return [None if bad else make_solution(*row) for bad, row in rows]


def find_walled_rows(grid: Grid, endpoints: Indices, faces: Faces) -> Mask:
    """Return which rows of `solve_bulk` have an endpoint on a wall, and none outside the grid."""
    outside, walled = _find_invalid_rows(grid, endpoints, faces)
    return walled & ~outside


def _find_invalid_rows(grid: Grid, endpoints: Indices, faces: Faces) -> tuple[Mask, Mask]:
    """Return which rows have an endpoint outside the grid, and which have one on a wall."""
    layers = 0 if grid.layers is None else np.arange(len(endpoints))
    outside, walled = np.zeros((2, len(endpoints)), np.bool_)
    for face, cells in zip(faces, np.hsplit(endpoints, 2), strict=True):
        if not face:
            indices = to_flat_indices(cells, grid.shape)
            outside |= indices == OUTSIDE
            walled |= is_on_wall(grid, layers, indices)
    return outside, walled


def stacking_key(item: object) -> object:
    """Return what mazes must share to form one stack, or None if the item should not be stacked."""
    if type(item) is not Maze:
        return None
    grid = grid_of(item)
    if grid.costs or grid.directions or grid.cells > _MAX_STACKED_CELLS:
        return None
    return grid.shape, grid.movement, grid.spacing, grid.wrap


def stack_mazes(mazes: Sequence[Maze]) -> tuple[Grid, Indices]:
    """Return the stack and the endpoints for `solve_bulk`."""
    first = grid_of(mazes[0])
    words = np.array([grid_of(maze).bits for maze in mazes])
    walls = np.unpackbits(words.view(np.uint8), axis=1, count=first.cells, bitorder="little")
    stack = Grid(
        pack_bits(walls.view(np.bool_)),
        first.shape,
        len(mazes),
        first.movement,
        None,
        first.spacing,
        first.wrap,
    )
    return stack, np.array([maze.start + maze.goal for maze in mazes])
