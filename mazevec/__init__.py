"""Exact shortest paths in grid mazes. Only the names exported here are public."""

from mazevec.errors import BudgetExceeded, MazeError
from mazevec.formats import parse, read, read_all
from mazevec.generators import generate
from mazevec.maze import Maze
from mazevec.solution import Solution
from mazevec.solver import solve
from mazevec.strategies import STRATEGIES
from mazevec.verdict import check_path
from mazevec.version import __version__

__all__ = [
    "STRATEGIES",
    "BudgetExceeded",
    "Maze",
    "MazeError",
    "Solution",
    "__version__",
    "check_path",
    "generate",
    "parse",
    "read",
    "read_all",
    "solve",
]
