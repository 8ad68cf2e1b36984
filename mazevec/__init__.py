"""Exact shortest paths in grid mazes. Only the names exported here are public."""

import importlib as _importlib
import typing as _typing

from mazevec.api.solving import solve
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.loading import loading as _loading
from mazevec.model.map import Map
from mazevec.model.maze import Maze
from mazevec.model.movement import Movement, move_offsets
from mazevec.model.solution import Solution
from mazevec.planning.strategies import STRATEGIES
from mazevec.version import __version__

if _typing.TYPE_CHECKING:
    from mazevec.api.fields import cost_field, distance_field
    from mazevec.api.flows import flow_field
    from mazevec.api.matrices import distance_matrix
    from mazevec.api.paths import best_moves, check_masks, find_paths, path_mask
    from mazevec.api.regions import diameter, regions
    from mazevec.api.steps import count_steps, least_cost
    from mazevec.api.verdict import check_path
    from mazevec.batch.stream import solve_many
    from mazevec.comparison.harness import compare
    from mazevec.comparison.search import Search
    from mazevec.generators import generate, generate_stack
    from mazevec.model.headings import heading_map
    from mazevec.pictures.animation import animate
    from mazevec.pictures.order import expansion_order
    from mazevec.pictures.still import draw
    from mazevec.reading import parse, read, read_all, read_map
else:
    # These names are imported on first use, so that `import mazevec` is quick.
    _LAZY_IMPORTS = {
        **dict.fromkeys(("parse", "read", "read_all", "read_map"), "mazevec.reading"),
        "generate": "mazevec.generators",
        "generate_stack": "mazevec.generators",
        "check_path": "mazevec.api.verdict",
        "distance_field": "mazevec.api.fields",
        "cost_field": "mazevec.api.fields",
        "flow_field": "mazevec.api.flows",
        "least_cost": "mazevec.api.steps",
        "count_steps": "mazevec.api.steps",
        "find_paths": "mazevec.api.paths",
        "path_mask": "mazevec.api.paths",
        "best_moves": "mazevec.api.paths",
        "check_masks": "mazevec.api.paths",
        "distance_matrix": "mazevec.api.matrices",
        "regions": "mazevec.api.regions",
        "diameter": "mazevec.api.regions",
        "heading_map": "mazevec.model.headings",
        "solve_many": "mazevec.batch.stream",
        "compare": "mazevec.comparison.harness",
        "Search": "mazevec.comparison.search",
        "animate": "mazevec.pictures.animation",
        "expansion_order": "mazevec.pictures.order",
        "draw": "mazevec.pictures.still",
    }

    def __getattr__(name: str) -> object:
        if name not in _LAZY_IMPORTS:
            raise AttributeError(f"module 'mazevec' has no attribute {name!r}")
        with _loading:
            globals()[name] = getattr(_importlib.import_module(_LAZY_IMPORTS[name]), name)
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
    "Search",
    "Solution",
    "__version__",
    "animate",
    "best_moves",
    "check_masks",
    "check_path",
    "compare",
    "cost_field",
    "count_steps",
    "diameter",
    "distance_field",
    "distance_matrix",
    "draw",
    "expansion_order",
    "find_paths",
    "flow_field",
    "generate",
    "generate_stack",
    "heading_map",
    "least_cost",
    "move_offsets",
    "parse",
    "path_mask",
    "read",
    "read_all",
    "read_map",
    "regions",
    "solve",
    "solve_many",
]
