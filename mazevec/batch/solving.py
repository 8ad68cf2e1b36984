"""Solving the items of a batch: a maze, or a range of a stack or a scenario."""

import itertools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from mazevec.api.solving import search
from mazevec.api.steps import count_steps
from mazevec.batch import gpu
from mazevec.errors import BudgetExceeded, GpuError, MazeError
from mazevec.model.devices import Device
from mazevec.model.endpoints import OUTSIDE, Indices, is_on_wall, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.map import map_on
from mazevec.model.masks import Mask, pack_bits
from mazevec.model.maze import Maze, grid_of
from mazevec.model.solution import Solution, make_solution
from mazevec.planning.engines import find_engine

Names: TypeAlias = tuple[Sequence[str], Sequence[int]]  # the `source` and `index` of some rows

_STACKED_CELLS = 128 * 128  # a larger maze costs far more to search than to hand to a kernel


def solve_item(
    item: Maze | MazeError,
    source: str,
    index: int,
    strategy: str,
    path: bool,
    budget: int | None,
    device: Device = "cpu",
) -> Solution:
    """Return an item's solution, which holds its error if it has one."""
    if isinstance(item, Maze):
        try:
            if device == "cuda":
                return Solution(gpu.count_maze(item), source=source, index=index)
            return search(item, strategy, path=path, budget=budget).to_solution(source, index)
        except GpuError:
            raise  # a worker with no GPU would otherwise write that into every row
        except (MazeError, BudgetExceeded) as error:
            return Solution(None, source=source, index=index, error=str(error))
    return Solution(None, source=source, index=index, error=str(item))


def goes_in_bulk(strategy: str, budget: int | None) -> bool:
    """Say whether `solve_bulk` can serve a run."""
    return strategy == "auto" and budget is None


def solve_bulk(
    grid: Grid, ends: Indices, names: Names, path: bool, device: Device = "cpu"
) -> list[Solution | None]:
    """Return the solution for each row of `ends`, or None for one that must go by itself.

    A row is a start and then a goal, on the lone grid or on the stack's layer of that number. With
    paths, a solution is in every field the one that `solve_item` gives.
    """
    outside, walled = _find_faults(grid, ends)
    items = Items(grid, len(ends), tuple(np.hsplit(np.where(outside[:, None], 0, ends), 2)))
    absent: list[Any] = [None] * len(ends)
    paths, strategies, expanded = absent, ["auto"] * len(ends), absent
    if path:
        # Layers with costs share their range of costs, which may sway a choice among equal paths.
        apart = grid.layers is None or grid.costs is None
        if not (apart and (traced := find_engine().trace_as_solve(items))):
            return absent
        found, strategies, expanded = traced
        steps, costs, cells, spans = (
            found.steps,
            found.cost,
            found.cells,
            itertools.pairwise(found.offsets.tolist()),
        )
        # A view would keep the whole range's paths in memory.
        paths = [cells[begin:end].copy() if end > begin else None for begin, end in spans]
    elif grid.rules.unit:
        if device == "cuda":
            steps = gpu.count_rows(grid, *items.endpoints)
        else:
            ground = map_on(grid if grid.keeps else grid.afresh())
            steps = count_steps(ground, *items.endpoints, on_wall="unreachable", workers=1)
        costs = np.where(steps < 0, np.inf, steps)
    else:
        found = find_engine().trace(items)
        steps, costs = found.steps, found.cost
    columns = steps.tolist(), paths, strategies, expanded, *names, absent, costs.tolist()
    rows = zip((outside | walled).tolist(), zip(*columns, strict=True), strict=True)
    return [None if bad else make_solution(*row) for bad, row in rows]


def find_walled_rows(grid: Grid, ends: Indices) -> Mask:
    """Say of each row, as `solve_bulk` takes them, whether its only fault is an end on a wall."""
    outside, walled = _find_faults(grid, ends)
    return walled & ~outside


def _find_faults(grid: Grid, ends: Indices) -> tuple[Mask, Mask]:
    layers = 0 if grid.layers is None else np.arange(len(ends))
    starts, goals = (to_flat_indices(cells, grid.shape) for cells in np.hsplit(ends, 2))
    walled = is_on_wall(grid, layers, starts) | is_on_wall(grid, layers, goals)
    return (starts == OUTSIDE) | (goals == OUTSIDE), walled


def find_stack_kind(item: object) -> object:
    """Return what mazes must share to go into one stack, or None if this is not worth stacking."""
    if type(item) is not Maze or (grid := grid_of(item)).costs or grid.cells > _STACKED_CELLS:
        return None
    return grid.shape, grid.movement, grid.spacing


def stack_mazes(mazes: Sequence[Maze]) -> tuple[Grid, Indices]:
    """Return the grid and the ends for `solve_bulk`."""
    first, words = grid_of(mazes[0]), np.array([grid_of(maze).bits for maze in mazes])
    walls = np.unpackbits(words.view(np.uint8), axis=1, count=first.cells, bitorder="little")
    stack = Grid(
        pack_bits(walls.view(np.bool_)),
        first.shape,
        len(mazes),
        first.movement,
        None,
        first.spacing,
    )
    return stack, np.array([maze.start + maze.goal for maze in mazes])
