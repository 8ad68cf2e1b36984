"""Checking a path that anyone found."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.maze import Maze, grid_of
from mazevec.solver import check_maze, solve

MOVES = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What `check_path` found. It is true in a condition if the path is valid.

    Attributes:
        valid: The path leads from start to goal by single moves over open ground.
        optimal: It is valid, and no path is shorter.
        steps: The number of moves in it.
        problem: Its first fault, in words; None if it is valid.
    """

    valid: bool
    optimal: bool
    steps: int
    problem: str | None

    def __bool__(self) -> bool:
        return self.valid


def check_path(maze: Maze, path_or_moves: ArrayLike | str | None) -> Verdict:
    """Walk a path, given as (row, col) cells from start to goal or as letters U, D, L and R.

    >>> maze = Maze([[0, 1, 0], [0, 0, 0]], goal=(0, 2))
    >>> check_path(maze, "DRRU").optimal
    True
    >>> check_path(maze, "RR").problem
    'step 1 runs into the wall at (0, 1)'
    """
    check_maze(maze)
    cells = as_cells(maze, path_or_moves)
    problem = find_problem(maze, cells)
    steps = max(len(cells) - 1, 0)
    optimal = problem is None and steps == solve(maze).steps
    return Verdict(valid=problem is None, optimal=optimal, steps=steps, problem=problem)


def as_cells(maze: Maze, path_or_moves: Any) -> NDArray[np.int64]:
    """Return a path in either form as an (n, 2) array. None is a path of no cells."""
    if path_or_moves is None or isinstance(path_or_moves, Iterator):
        path_or_moves = list(path_or_moves or ())
    if isinstance(path_or_moves, list) and {*map(type, path_or_moves)} == {str}:
        path_or_moves = "".join(path_or_moves)
    if isinstance(path_or_moves, str):
        try:
            moves = [MOVES[letter] for letter in path_or_moves.strip().upper()]
        except KeyError as error:
            raise MazeError(f"moves are U, D, L and R, not {error}") from None
        return np.cumsum([maze.start, *moves], axis=0, dtype=np.int64)
    try:
        cells = np.asarray(path_or_moves)
    except ValueError:
        cells = np.asarray(None)
    if cells.size and (cells.ndim != 2 or cells.shape[1] != 2 or cells.dtype.kind not in "iu"):
        raise MazeError(
            "a path is a sequence of (row, col) integer pairs, or a string of moves, "
            f"not {reprlib.repr(path_or_moves)}"
        )
    return cells.astype(np.int64).reshape(-1, 2)


def find_problem(maze: Maze, cells: NDArray[np.int64]) -> str | None:
    """Describe the first thing that keeps `cells` from being a way through the maze."""
    if not len(cells):
        return "the path is empty"

    def cell(step: int) -> tuple[int, ...]:
        return tuple(cells[step].tolist())

    if cell(0) != maze.start:
        return f"the path begins at {cell(0)}, not at the start {maze.start}"
    jumps = np.append(False, np.abs(np.diff(cells, axis=0)).sum(axis=1) != 1)
    outside = np.count_nonzero((cells < 0) | (cells >= maze.shape), axis=1) > 0
    walled = grid_of(maze).unpack()[tuple(np.where(outside[:, None], maze.start, cells).T)]
    step = int((jumps | outside | walled).argmax())
    if jumps[step]:
        return f"step {step} goes from {cell(step - 1)} to {cell(step)}, which is not one move"
    if outside[step]:
        return f"step {step} leaves the grid at {cell(step)}"
    if walled[step]:
        return f"step {step} runs into the wall at {cell(step)}"
    if cell(-1) != maze.goal:
        return f"the path ends at {cell(-1)}, not at the goal {maze.goal}"
    return None
