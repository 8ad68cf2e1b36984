"""One interface for the searches in a comparison: strategies, peers and users' own."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from mazevec.api.solving import search
from mazevec.comparison.astar import AStar
from mazevec.comparison.importing import import_named
from mazevec.comparison.peers import PEERS, Peer, Router
from mazevec.comparison.row import Origin
from mazevec.comparison.search import Search
from mazevec.errors import MazeError
from mazevec.model.grid import Grid, Rules
from mazevec.model.map import Map, grid_of_map
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution
from mazevec.planning.engines import runs_compiled
from mazevec.planning.strategies import STRATEGIES, list_supporting

Wanted: TypeAlias = str | Callable[[Maze], Any] | Search
Lineup: TypeAlias = Wanted | Iterable[Wanted] | Mapping[str, Wanted]

_DEFAULT = ("queue", "dijkstra", "wavefront", "frontier", "bidirectional", "astar", "jps", "greedy")
_DEFAULT_COMPILED = ("detour", "flat-queue", "auto")
_FLOAT32_BOUND = 1.0001  # the allowance for a peer that adds costs in single precision


class Answer(NamedTuple):
    """What a search returned. If it returned only a path, in any form, `steps` is None."""

    steps: int | None
    path: Any
    cost: float | None = None
    expanded: int | None = None
    compiled: bool | None = None
    unit: str | None = None  # of `expanded`


class Entrant(NamedTuple):
    """A search that takes part in a comparison.

    Attributes:
        run: Takes the maze, the result of `prepare`, and whether a path is wanted.
        bound: Its path may cost at most this many times the least cost.
        strategy: Its name in `STRATEGIES`, if it is built in.
        search: What the user said about it, if it is a user's.
        by_default: It was not asked for by name, so it takes part only on maps that it supports.
    """

    name: str
    run: Callable[[Maze, Any, bool], Answer]
    bound: float
    prepare: Callable[[Map], Any] | None = None
    strategy: str | None = None
    peer: Peer | None = None
    search: Search | None = None
    compiled: bool = False
    by_default: bool = False

    @property
    def origin(self) -> Origin:
        if self.strategy:
            return "built-in"
        return "peer" if self.peer else "user"

    @property
    def astar(self) -> AStar | None:
        """Its function, if it is a `Search.astar`."""
        function = self.search.function if self.search else None
        return function if isinstance(function, AStar) else None

    def takes_part(self, rules: Rules) -> bool:
        """Return whether it gets a row. By default, `dijkstra` runs only where `queue` cannot."""
        if not self.by_default:
            return True
        if self.strategy == "dijkstra" and rules.base.unit:
            return False
        return self.strategy in list_supporting(rules)

    def why_unsupported(self, grid: Grid) -> str | None:
        """Return the reason why it cannot search a grid, or None if it can."""
        if self.strategy and self.strategy not in list_supporting(grid.rules):
            return f"it cannot search {grid.rules}"
        if self.strategy and not STRATEGIES[self.strategy].available:
            return "it needs the compiled core"
        if self.peer and not self.peer.supports(grid):
            able = ", ".join(name for name, peer in PEERS.items() if peer.supports(grid))
            return f"it is not exact on this map, which has {grid.rules}; these peers are: {able}"
        return None

    @property
    def is_foreign_code(self) -> bool:
        """Whether it runs machine code that is not ours, whose memory cannot be traced."""
        if self.peer:
            return self.peer.compiled
        return self.search is not None and bool(self.search.compiled or self.search.kept)

    def find_bound(self, rules: Rules) -> float:
        """Return how many times the least cost its path may cost."""
        is_inexact = self.peer and self.peer.float32 and rules.weighted
        return _FLOAT32_BOUND if is_inexact else self.bound


class _Request(NamedTuple):
    wanted: Wanted
    name: str | None = None  # its key, if it was in a mapping
    found_as: str | None = None  # its name in the module that it was loaded from


def make_entrants(lineup: Lineup | None, *, compile: bool, budget: int | None) -> list[Entrant]:
    """Resolve names, "all", "module:name", functions and mappings. None is the default set."""
    if lineup is None:
        names = _DEFAULT + (_DEFAULT_COMPILED if runs_compiled("auto", not compile) else ())
        return [_from_strategy(name, compile, budget)._replace(by_default=True) for name in names]
    requests = list(_expand(lineup))
    given = Counter(request.name for request in requests if request.name)
    named = {r.wanted for r in requests if isinstance(r.wanted, str) and not r.name}
    if twice := [name for name in given if given[name] > 1 or name in named]:
        raise MazeError(f"two strategies are called {twice[0]}; give one of them another name")
    entrants: dict[str, Entrant] = {}
    for wanted, name, found_as in requests:
        if not isinstance(wanted, str):
            entrant = _from_user(wanted, found_as, entrants, {*STRATEGIES, *given, *named})
        elif wanted in PEERS:
            entrant = _from_peer(wanted)
        else:
            entrant = _from_strategy(wanted, compile, budget)
        entrants[name or entrant.name] = entrant._replace(name=name or entrant.name)
    if not entrants:
        raise MazeError("there is no strategy to compare")
    return list(entrants.values())


def _is_search(value: object) -> bool:
    return callable(value) or isinstance(value, Search)


def _expand(lineup: Any) -> Iterator[_Request]:
    """Yield a request for each search in a lineup, and for each name of a strategy or a peer."""
    if isinstance(lineup, Mapping):
        for key, value in lineup.items():
            renames_strategy = isinstance(value, str) and not _is_strategy(key)
            if not (_is_search(value) or renames_strategy):
                yield from _expand([key])  # only the keys count, as in `STRATEGIES`
                continue
            if not (isinstance(key, str) and key):
                raise MazeError(f"a strategy's name must be text, not {key!r}")
            yield from (request._replace(name=key) for request in _expand(value))
    elif isinstance(lineup, str) and lineup == "all":
        yield from map(_Request, STRATEGIES)
    elif isinstance(lineup, str) and ":" in lineup:
        found = import_named(lineup)
        if not (_is_search(found) or isinstance(found, Mapping)):
            raise MazeError(f"the strategy {lineup} is not a function, a Search or a mapping")
        found_as = lineup.rpartition(":")[2]
        yield from (request._replace(found_as=found_as) for request in _expand(found))
    elif isinstance(lineup, Iterable) and not (isinstance(lineup, str) or callable(lineup)):
        for item in lineup:
            yield from _expand(item)
    elif _is_search(lineup) or _is_strategy(lineup):
        yield _Request(lineup)
    else:
        raise MazeError(
            f"unknown strategy {lineup!r}; choose from {', '.join(STRATEGIES)}, "
            f"or the peers {', '.join(PEERS)}"
        )


def _is_strategy(name: object) -> bool:
    return isinstance(name, str) and (name in STRATEGIES or name in PEERS)


def _from_strategy(name: str, compile: bool, budget: int | None) -> Entrant:
    compiled = runs_compiled(name, plain=not compile)

    def run(maze: Maze, prepared: Any, path: bool) -> Answer:
        found = search(maze, name, path=path, budget=budget, plain=not compile)
        return Answer(found.steps, found.path, found.cost, found.expanded, compiled, found.unit)

    bound = 1.0 if STRATEGIES[name].optimal else math.inf
    return Entrant(name, run, bound, strategy=name, compiled=compiled)


def _from_peer(name: str) -> Entrant:
    peer = PEERS[name]
    if not peer.is_installed:
        raise MazeError(
            f"the peer {name} is not installed: install it with `pip install {name}`, "
            "or install mazevec with its `peers` extra"
        )
    peer.load()

    def prepare(grid_map: Map) -> Router:
        grid = grid_of_map(grid_map)
        return peer.route(peer.convert(grid), grid)

    def run(maze: Maze, route: Router, path: bool) -> Answer:
        return Answer(None, route(maze.start, maze.goal), compiled=peer.compiled)

    return Entrant(name, run, 1.0, prepare, peer=peer)


def _from_user(
    wanted: Callable[[Maze], Any] | Search,
    found_as: str | None,
    others: Collection[str],
    reserved: set[str],
) -> Entrant:
    """Wrap a user's search, under a name that is neither reserved nor that of another entrant."""
    own = wanted if isinstance(wanted, Search) else Search(wanted)

    def run(maze: Maze, prepared: Any, path: bool) -> Answer:
        found = own.function(maze) if own.prepare is None else own.function(maze, prepared)
        if isinstance(found, Solution):
            return Answer(
                found.steps, found.path, found.cost, found.expanded, own.compiled, own.unit
            )
        if isinstance(found, Iterator):
            found = list(found)  # here, so that a generator's work is timed
        return Answer(None, found, compiled=own.compiled)

    label = getattr(wanted, "__name__", found_as) or getattr(own.function, "__name__", None)
    label = label or type(own.function).__name__
    name = label
    while name in others or name in reserved:
        name = f"{label} ({len(others) + 1})" if name == label else name + "'"
    bound = float(own.bound)
    return Entrant(name, run, bound, own.prepare, search=own, compiled=bool(own.compiled))
