"""The strategies of a comparison: the project's own and users' functions, behind one interface."""

import importlib
import importlib.util
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from mazevec.api.solving import search
from mazevec.errors import MazeError
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution
from mazevec.planning.plan import runs_compiled
from mazevec.planning.strategies import STRATEGIES, find_strategy

Search: TypeAlias = Callable[[Maze], Any]

_DEFAULT = ("queue", "wavefront", "frontier", "bidirectional", "astar", "jps", "greedy")
_DEFAULT_COMPILED = ("detour", "flat-queue", "auto")


class Answer(NamedTuple):
    """What a search returned. `steps` is None where only a path tells, in any form it may take."""

    steps: int | None
    path: Any
    expanded: int | None = None
    compiled: bool | None = None


class Entrant(NamedTuple):
    name: str
    run: Callable[[Maze, bool], Answer]  # takes the maze, and whether a path is wanted
    built_in: bool
    compiled: bool


def enter(
    strategies: Iterable[str | Search] | None, *, compile: bool, budget: int | None
) -> list[Entrant]:
    """Resolve names, "all", "module:function" and functions. None is the default set."""
    if strategies is None:
        strategies = _DEFAULT + (_DEFAULT_COMPILED if compile and runs_compiled("auto") else ())
    elif isinstance(strategies, str) or callable(strategies):
        strategies = [strategies]
    entrants: dict[str, Entrant] = {}
    for wanted in strategies:
        if callable(wanted) or (isinstance(wanted, str) and ":" in wanted):
            function = wanted if callable(wanted) else _load(wanted)
            name = label = getattr(function, "__name__", type(function).__name__)
            while name in entrants or name in STRATEGIES:
                name = f"{label} ({len(entrants) + 1})" if name == label else name + "'"
            entrants[name] = _own(name, function)
            continue
        if wanted != "all":
            find_strategy(wanted)
        for name in STRATEGIES if wanted == "all" else [wanted]:
            entrants[name] = _built_in(name, compile, budget)
    if not entrants:
        raise MazeError("there is no strategy to compare")
    return list(entrants.values())


def _built_in(name: str, compile: bool, budget: int | None) -> Entrant:
    def run(maze: Maze, path: bool) -> Answer:
        outcome = search(maze, name, path=path, budget=budget, compile=compile)
        return Answer(outcome.steps, outcome.path, outcome.expanded, outcome.compiled)

    return Entrant(name, run, True, runs_compiled(name, compile))


def _own(name: str, function: Search) -> Entrant:
    def run(maze: Maze, path: bool) -> Answer:
        found = function(maze)
        if isinstance(found, Solution):
            return Answer(found.steps, found.path, found.expanded)
        return Answer(None, list(found) if isinstance(found, Iterator) else found)  # on the clock

    return Entrant(name, run, False, False)


def _load(spec: str) -> Search:
    """Import `module:function`, looking in the current folder too. The module may be a file."""
    module, _, name = spec.rpartition(":")
    is_file = module.endswith(".py")
    folder = os.path.dirname(os.path.abspath(module)) if is_file else os.getcwd()
    sys.path.insert(0, folder)
    try:
        loaded = _import_file(module) if is_file else importlib.import_module(module)
        function: Search = getattr(loaded, name)
    except Exception as error:
        raise MazeError(
            f"cannot load the strategy {spec}: {type(error).__name__}: {error}"
        ) from None
    finally:
        sys.path.remove(folder)
    if not callable(function):
        raise MazeError(f"the strategy {spec} is not a function")
    return function


def _import_file(path: str) -> ModuleType:
    """Name the module by its whole path: two versions of a search often share a file name."""
    name = f"strategy_{zlib.crc32(os.fsencode(os.path.abspath(path))):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
