"""Checking a path, whichever program found it."""

import functools
import math
import re
import reprlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mazevec.api.solving import solve
from mazevec.errors import MazeError
from mazevec.model.arguments import AXES, Cell
from mazevec.model.endpoints import OUTSIDE, Indices, is_on_wall, locate_endpoints, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.maze import Maze, grid_of
from mazevec.model.move_rules import clears_corners, price_moves
from mazevec.model.movement import MOVEMENTS, list_moves
from mazevec.model.pickling import may_gain_fields
from mazevec.model.thin import ThinMaze
from mazevec.model.wrap import wrap_cells


@may_gain_fields
@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What `check_path` found. It is true in a condition if the path is valid.

    Attributes:
        valid: The path leads from start to goal by allowed moves over open cells.
        optimal: It is valid, and no path is cheaper.
        steps: The number of moves in it.
        problem: A description of its first error; None if it is valid.
        cost: What it costs; inf unless it is valid.
    """

    valid: bool
    optimal: bool
    steps: int
    problem: str | None
    cost: float = math.nan

    def __post_init__(self) -> None:
        if math.isnan(self.cost):  # not given, so each move costs 1
            object.__setattr__(self, "cost", float(self.steps) if self.valid else math.inf)

    def __bool__(self) -> bool:
        return self.valid


def check_path(maze: Maze, path_or_moves: ArrayLike | str | None) -> Verdict:
    """Walk a path, given as cells from start to goal or as letters such as `RR(DR)D`.

    On a periodic axis, letters lead across the seam, and a list of cells jumps there.

    >>> maze = Maze([[0, 1, 0], [0, 0, 0]], goal=(0, 2))
    >>> check_path(maze, "DRRU").optimal
    True
    >>> check_path(maze, "RR").problem
    'step 1 runs into the wall at (0, 1)'
    """
    grid = grid_of(maze)
    cells = as_cells(maze, path_or_moves)
    steps = max(len(cells) - 1, 0)
    problem = find_problem(maze, cells)
    if problem:
        return Verdict(valid=False, optimal=False, steps=steps, problem=problem)
    cost = measure_cost(grid, cells)
    best = solve(maze)
    assert best.cost is not None
    assert best.steps is not None
    optimal = is_same_cost(grid, cost, best.cost, steps + best.steps)
    return Verdict(valid=True, optimal=optimal, steps=steps, problem=None, cost=cost)


def as_cells(maze: Maze, path_or_moves: Any) -> Indices:
    """Convert a path, as cells or as moves, to an array (n, ndim). None is the empty path."""
    ndim = len(maze.shape)
    if path_or_moves is None or isinstance(path_or_moves, Iterator):
        path_or_moves = list(path_or_moves or ())
    if isinstance(path_or_moves, list) and {*map(type, path_or_moves)} == {str}:
        path_or_moves = "".join(path_or_moves)
    if isinstance(path_or_moves, str):
        walked = np.cumsum([maze.start, *_parse_moves(path_or_moves, ndim)], axis=0, dtype=np.int64)
        return wrap_cells(walked, maze.shape, grid_of(maze).wrap)
    try:
        cells = np.asarray(path_or_moves)
    except ValueError:
        cells = np.asarray(None)
    if cells.size and (cells.ndim != 2 or cells.shape[1] != ndim or cells.dtype.kind not in "iu"):
        raise MazeError(
            f"a path is a sequence of integer cells {AXES[ndim]}, or a string of moves, "
            f"not {reprlib.repr(path_or_moves)}"
        )
    return cells.astype(np.int64).reshape(-1, ndim)


def _parse_moves(text: str, ndim: int) -> list[tuple[int, ...]]:
    """Return what each move adds to a cell. The letters of a diagonal may come in any order."""
    deltas = {frozenset(move.name): move.delta for move in list_moves(MOVEMENTS["king"], ndim)}
    names = re.findall(r"(?s)\(\w{2,3}\)|.", text.strip().upper())
    known = {name: deltas.get(frozenset(name)) for name in dict.fromkeys(names)}
    for name, delta in known.items():
        if delta is None or len({*name}) < len(name):
            letters = "U, D, L and R" if ndim == 2 else "F, B, U, D, L and R"
            raise MazeError(f"moves are {letters}, or diagonals such as (DR), not {name!r}")
    return [known[name] or () for name in names]


def _number_moves(grid: Grid, cells: Indices) -> Indices:
    """Return each step's number among the grid's moves, or -1 if it is none of them."""
    deltas = np.diff(cells, axis=0)
    if grid.wrap:
        crosses_seam = (np.abs(deltas) + 1 == grid.shape) & grid.wrap
        deltas = np.where(crosses_seam, -np.sign(deltas), deltas)
    # A table with an entry for each delta from -2 to 2, where ±2 stands for any longer jump.
    numbers = np.full((5,) * cells.shape[1], -1)
    for number, move in enumerate(grid.moves):
        numbers[move.delta] = number
    found: Indices = numbers[tuple(deltas.clip(-2, 2).T)]
    return found


def find_problem(maze: Maze, cells: Indices) -> str | None:
    """Describe the first thing that keeps `cells` from being a path through the maze."""
    if not len(cells):
        return "the path is empty"
    if isinstance(maze, ThinMaze):
        problem = find_problem(maze.without_thin_walls(), cells)
        if problem:
            return problem
        crossing = maze.find_crossing(cells)
        if crossing is None:
            return None
        return f"step {crossing} goes through the wall before {tuple(cells[crossing].tolist())}"

    def cell(step: int) -> tuple[int, ...]:
        return tuple(cells[step].tolist())

    if cell(0) != maze.start:
        return f"the path begins at {cell(0)}, not at the start {maze.start}"
    grid = grid_of(maze)
    moves = _number_moves(grid, cells)
    indices, on_wall = locate_endpoints(grid, 0, cells)
    jumps = np.append(False, moves < 0)
    outside = indices == OUTSIDE
    cuts_corner = np.zeros_like(outside)
    for number, move in enumerate(grid.moves):
        if move.needed:
            steps = np.flatnonzero(moves == number)
            is_open = functools.partial(_is_open_beside, grid, cells[steps])
            cuts_corner[steps + 1] = ~clears_corners(move, is_open)
    forbidden = np.zeros_like(outside)
    if grid.directions:
        steps = np.flatnonzero((moves >= 0) & ~outside[:-1])
        forbidden[steps + 1] = grid.directions.forbids(moves[steps], indices[steps])
    step = int((jumps | outside | on_wall | cuts_corner | forbidden).argmax())
    if jumps[step]:
        return f"step {step} goes from {cell(step - 1)} to {cell(step)}, which is not one move"
    if outside[step]:
        return f"step {step} leaves the grid at {cell(step)}"
    if on_wall[step]:
        return f"step {step} runs into the wall at {cell(step)}"
    if cuts_corner[step]:
        return f"step {step} cuts a corner between {cell(step - 1)} and {cell(step)}"
    if forbidden[step]:
        name = grid.moves[moves[step - 1]].name
        return f"step {step} makes the move {name} from {cell(step - 1)}, where it is forbidden"
    if cell(-1) != maze.goal:
        return f"the path ends at {cell(-1)}, not at the goal {maze.goal}"
    return None


def _is_open_beside(grid: Grid, cells: Indices, delta: Cell) -> Mask:
    beside = wrap_cells(cells + delta, grid.shape, grid.wrap)
    return ~is_on_wall(grid, 0, to_flat_indices(beside, grid.shape))


def measure_cost(grid: Grid, cells: Indices) -> float:
    """Return what a valid path costs."""
    if grid.rules.uniform:
        return float(grid.factor.scale(measure_cost(grid.base, cells)))
    indices = np.ravel_multi_index(tuple(cells.T), grid.shape)
    prices = price_moves(grid, indices[:-1], indices[1:], _number_moves(grid, cells))
    return float(prices.sum()) / grid.scale


def is_same_cost(grid: Grid, one: float, other: float, steps: int) -> bool:
    """Return whether two costs are equal but for rounding. `steps` counts the moves of both."""
    base = grid.base
    exact = not base.rules.inexact_sums and max(one, other) * base.scale < grid.factor.scale(2**53)
    return math.isclose(one, other, rel_tol=0 if exact else (steps + 4) * sys.float_info.epsilon)
