"""Exact shortest paths in grid mazes. Only the names exported here are public."""

import importlib as _importlib
import typing as _typing

from mazevec.errors import BudgetExceeded, MazeError
from mazevec.formats import parse, read, read_all
from mazevec.generators import generate
from mazevec.model.map import Map
from mazevec.model.maze import Maze
from mazevec.model.movement import Movement
from mazevec.model.solution import Solution
from mazevec.solver import solve
from mazevec.strategies import STRATEGIES
from mazevec.verdict import check_path
from mazevec.version import __version__

if _typing.TYPE_CHECKING:
    from mazevec.batch.fields import distance_field
    from mazevec.batch.steps import count_steps
    from mazevec.batch.stream import solve_many
    from mazevec.comparison.harness import compare
else:
    # These load on first use, which keeps them out of the start-up of a one-off `mazevec solve`.
    _LATE = {
        "distance_field": "mazevec.batch.fields",
        "count_steps": "mazevec.batch.steps",
        "solve_many": "mazevec.batch.stream",
        "compare": "mazevec.comparison.harness",
    }

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'mazevec' has no attribute {name!r}")
        globals()[name] = getattr(_importlib.import_module(_LATE[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "STRATEGIES",
    "BudgetExceeded",
    "Map",
    "Maze",
    "MazeError",
    "Movement",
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
