"""Exact shortest paths in grid mazes. Only the names exported here are public."""

from mazevec.batch.fields import distance_field
from mazevec.batch.steps import count_steps
from mazevec.batch.stream import solve_many
from mazevec.comparison.harness import compare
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
    "compare",
    "count_steps",
    "distance_field",
    "generate",
    "parse",
    "read",
    "read_all",
    "solve",
    "solve_many",
]
