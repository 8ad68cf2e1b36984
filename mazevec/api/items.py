"""The ends of an array call, checked and paired with its grids: one *item* for each answer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.ground import Ground
from mazevec.errors import MazeError
from mazevec.model.arguments import check_choice
from mazevec.model.ends import ON_WALL, Indices, OnWall, as_places, is_on_wall, refuse_wall
from mazevec.model.grid import Grid
from mazevec.model.jobs import Queries
from mazevec.model.masks import Mask
from mazevec.planning.backends import can_compile
from mazevec.threads import count_workers, ranges, run_all

_TASKS_A_THREAD = 4  # several each even out the load
_TASK_CELLS = 1 << 18  # but a task with less than this would not repay its thread


class Part(NamedTuple):
    """A range of a call's items."""

    span: slice
    grid: Grid
    layers: Indices
    ends: list[Indices]  # the places, for each role
    blocked: Mask  # whether an item has an end on a wall

    def to_queries(self, trace: bool = False) -> Queries:
        """Return the searches from the first role to the second."""
        starts, goals = self.ends
        return Queries.between(self.grid, self.layers, starts, goals, self.blocked, trace)

    def to_sources(self, role: int = 0) -> Indices:
        """Return one role's ends as `Fields.sources`. A blocked item gets none."""
        return (np.arange(len(self.layers)) * self.grid.cells + self.ends[role])[~self.blocked]


class Items:
    """A lone cell serves every item. `count` is the length of some other argument, if one has any.

    Attributes:
        batch: The first axes of the result: none for one grid and lone cells.
    """

    def __init__(
        self, ground: Ground, on_wall: OnWall, count: int | None = None, **ends: ArrayLike
    ) -> None:
        check_choice(on_wall, "on_wall", ON_WALL)
        self.ground, self._raises = ground, on_wall == "raise"
        self._given = {
            role: as_places(cells, role, ground.grid.shape, ground.layers)
            for role, cells in ends.items()
        }
        counts = {role: len(places) for role, places in self._given.items() if places.ndim}
        if len({*counts.values()}) > 1:
            raise MazeError("there are " + " but ".join(f"{n} {r}s" for r, n in counts.items()))
        lengths = (ground.layers, *counts.values(), count)
        self.batch = tuple(length for length in lengths if length is not None)[:1]
        self.count = self.batch[0] if self.batch else 1

    def cut(self, span: slice) -> Part:
        """Return a range. Raise for an end on a wall, unless the call allows that."""
        grid, layers = self.ground.cut(span)
        ends, blocked = [], np.zeros(len(layers), np.bool_)
        for role, given in self._given.items():
            ends.append(places := given[span] if given.ndim else np.full(len(layers), given))
            blocked |= is_on_wall(grid, layers, places)
            if self._raises and blocked.any():
                at, mostly = int(blocked.argmax()), lie_on_walls(self.ground, self._given)
                item = span.start + at if self.batch else None
                raise refuse_wall(role, places[at], grid.shape, item, mostly)
        return Part(span, grid, layers, ends, blocked)

    def run(self, work: Callable[[Part], object], cells: int, workers: int | None) -> None:
        """Call `work` for ranges of at most about so many cells, on threads."""
        threads, each = count_workers(workers, can_compile()), self.ground.grid.cells
        if threads > 1:
            cells = min(cells, max(self.count * each // (_TASKS_A_THREAD * threads), _TASK_CELLS))
        run_all(lambda span: work(self.cut(span)), ranges(self.count, cells // each), threads)

    def unwrap(self, results: NDArray[Any]) -> Any:
        """Return an array with a row for each item in the shape that the caller expects."""
        return results if self.batch else results[0] if results.ndim > 1 else results.item()


def is_cell(value: Any) -> bool:
    """Say, at little cost, whether an end is plainly one cell and not an array of them."""
    if type(value) is np.ndarray:
        return value.ndim == 1
    return type(value) in (tuple, list) and len(value) > 0 and type(value[0]) in (int, np.int64)


def lie_on_walls(ground: Ground, ends: Mapping[str, Indices]) -> bool:
    """Say whether there are several ends, and most in each role lie on walls.

    On a stack, the first axis of each array of places counts the grids.
    """
    walled = [ground.find_walled(places) for places in ends.values()]
    return sum(w.size for w in walled) > 1 and all(2 * w.sum() > w.size for w in walled)
