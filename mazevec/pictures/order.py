"""The order in which a search expands cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.api.fields import distance_field
from mazevec.backends.layout import make_layout
from mazevec.comparison.entrants import Entrant, Wanted
from mazevec.errors import MazeError
from mazevec.model.arguments import as_count
from mazevec.model.items import UNLIMITED
from mazevec.model.map import map_on
from mazevec.model.maze import Maze, endpoints_of, grid_of
from mazevec.model.solution import Path
from mazevec.model.thin import ThinMaze, searched
from mazevec.pictures.searches import find_one_search, trace_search
from mazevec.planning.engines import choose_engine
from mazevec.planning.expansions import SEARCHES, record_expansions
from mazevec.planning.strategies import STRATEGIES

_BY_RINGS = ("wavefront", "frontier", "dilation")


class Expansions(NamedTuple):
    """What a search did."""

    order: NDArray[np.int32]  # as `expansion_order` returns it
    steps: int
    unit: str  # what one step expands, in the singular
    path: Path | None


def expansion_order(
    maze: Maze, strategy: Wanted, *, budget: int | None = None
) -> NDArray[np.int32]:
    """Return the step, from 0, at which a search expands each cell, or -1 if it never does.

    A step of `wavefront`, `frontier` or `dilation` expands a whole ring of cells at one distance.
    A step of any other strategy expands one cell, or for `jps` one jump point. A cell that is
    expanded twice has its first step. A search stops before it expands the goal, except that
    `wavefront` takes many rings in a stride, and may pass it.

    Args:
        maze: The maze to search.
        strategy: A name in `STRATEGIES`, or a `Search.astar`.
        budget: The most work that a built-in strategy may do, as for `solve`.

    Raises:
        MazeError: The strategy has no order of cells. That goes for `auto`, `detour`,
            `flat-queue` and `exhaustive`, for peers, and for a function of your own.

    >>> maze = Maze([[0, 0, 0], [0, 1, 0], [0, 0, 0]])
    >>> expansion_order(maze, "queue").tolist()
    [[0, 2, 4], [1, -1, 6], [3, 5, -1]]
    >>> expansion_order(maze, "frontier").tolist()
    [[0, 1, 2], [1, -1, 3], [2, 3, -1]]
    """
    order = find_expansions(searched(maze), find_one_search(strategy, budget), budget).order
    return order[::2, ::2].copy() if isinstance(maze, ThinMaze) else order


def check_has_order(entrant: Entrant) -> None:
    if entrant.astar or entrant.strategy in (*SEARCHES, *_BY_RINGS):
        return
    raise MazeError(
        f"{entrant.name} has no order of cells to show; these have: "
        f"{', '.join([*SEARCHES, *_BY_RINGS])}, and a Search.astar"
    )


def find_expansions(maze: Maze, entrant: Entrant, budget: int | None) -> Expansions:
    """Run a search, and return its expansions."""
    grid = grid_of(maze)
    check_has_order(entrant)
    if entrant.strategy in _BY_RINGS:
        return _find_rings(maze, entrant, budget)
    log: list[int] = []
    unit = "cell"
    if entrant.strategy:
        choose_engine(entrant.strategy, grid.rules)  # raises if it cannot search this map
        limit = UNLIMITED if budget is None else as_count(budget, "budget")
        log, path = record_expansions(grid.base, *endpoints_of(maze), entrant.strategy, limit)
        unit = STRATEGIES[entrant.strategy].expanded_unit.removesuffix("s")
    else:
        path = trace_search(maze, entrant, None, log).path
    layout = make_layout(grid.shape)
    padded = np.full(layout.size, -1, np.int32)
    indices, first_steps = np.unique(np.array(log, np.int64), return_index=True)
    padded[indices] = first_steps
    return Expansions(layout.view(padded)[0].copy(), len(log), unit, path)


def _find_rings(maze: Maze, entrant: Entrant, budget: int | None) -> Expansions:
    """A cell's ring is its distance from the start. The search itself says how far it got."""
    path, reached = trace_search(maze, entrant, budget)
    assert reached is not None
    rings = distance_field(map_on(grid_of(maze).base.afresh()), maze.start)
    if entrant.strategy != "wavefront" or maze.start == maze.goal:
        # The goal's ring was reached but not expanded. `wavefront` counts all that it covers.
        reached = reached & (path is None or rings < rings[maze.goal])
    order = np.where(reached, rings, -1).astype(np.int32)
    return Expansions(order, int(order.max()) + 1, "ring", path)
