"""The ends of an array call, checked and paired with its grids: one *item* for each answer."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.api.ground import Ground
from mazevec.errors import MazeError
from mazevec.model.arguments import check_choice
from mazevec.model.ends import (
    ON_WALL,
    Indices,
    OnWall,
    as_places,
    check_cells,
    is_on_wall,
    refuse_wall,
    to_places,
)
from mazevec.model.grid import Grid
from mazevec.model.jobs import QUERY, Pairing, Queries
from mazevec.model.masks import Mask
from mazevec.planning.plan import run_kernel, runs_compiled
from mazevec.threads import count_workers, ranges, run_all

_TASKS_A_THREAD = 4  # several each even out the load
_TASK_CELLS = 1 << 19  # but a task with less than this would be mostly Python

_THREAD_CELLS = 1 << 21  # covering so many one by one takes the milliseconds that repay a thread
_WORD_GAIN = 8  # `auto` searches a plane without costs so many times as fast
_QUERY_CELLS = 1 << 10  # the least item takes as long as so many cells
_SAMPLED = 8  # pairs of ends, for a guess at the work of all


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
        self._given, self.batch = check_ends(ground.grid.shape, ground.layers, on_wall, ends, count)
        self.ground, self._raises = ground, on_wall == "raise"
        self.count = self.batch[0] if self.batch else 1

    def cut(self, span: slice) -> Part:
        """Return a range. Raise for an end on a wall, unless the call allows that."""
        grid, layers = self.ground.cut(span)
        ends, blocked = [], np.zeros(len(layers), np.bool_)
        for role in self._given:
            places = to_places(self._cut_cells(role, span), grid.shape)
            if len(places) != len(layers):
                places = places.repeat(len(layers))
            ends.append(places)
            blocked |= is_on_wall(grid, layers, places)
            if self._raises and blocked.any():
                every = {r: as_places(c, r, grid.shape, None) for r, c in self._given.items()}
                at, mostly = int(blocked.argmax()), lie_on_walls(self.ground, every)
                item = span.start + at if self.batch else None
                raise refuse_wall(role, places[at], grid.shape, item, mostly)
        return Part(span, grid, layers, ends, blocked)

    def pair_up(self, span: slice, compiled: bool, trace: bool = False) -> Queries:
        """Return a range's searches. Other threads need not wait while compiled code makes them."""
        if not compiled:
            return self.cut(span).to_queries(trace)
        grid, layers = self.ground.cut(span)
        # Copies of one type and order give the kernel one signature.
        ends = [self._cut_cells(role, span).astype(np.int64, "C") for role in self._given]
        queries = Queries(grid, np.empty(len(layers), QUERY), trace)
        if (
            not run_kernel("pair-up", Pairing(queries, layers, *ends), compile=True)
            and self._raises
        ):
            self.cut(span)  # raises, and names the end that is on a wall
        return queries

    def _cut_cells(self, role: str, span: slice) -> NDArray[Any]:
        cells = self._given[role]
        return cells[span] if cells.ndim == 2 else cells[None]

    def count_threads(self, workers: int | None, strategy: str | None, gain: int = 1) -> int:
        """Return how many of the workers would repay their start. It errs toward few.

        Work that is not compiled gets one, since threads that fight for the GIL only slow it down.
        With no strategy, an item covers its grid, as a field does. So it does on a stack, which has
        to be packed. A search on a lone grid covers a diamond round its start, out to its goal.
        `gain` is for other work that may go so many times as fast as covering cells one by one.
        """
        grid, each = self.ground.grid, self.ground.grid.cells
        threads = count_workers(workers, compiled=True)
        in_words = strategy == "auto" and grid.rules.ndim == 2 and not grid.rules.weighted
        repays = _THREAD_CELLS * (_WORD_GAIN if in_words else gain)
        little = self.count * max(each, _QUERY_CELLS) < 2 * repays
        if threads == 1 or little or not runs_compiled(strategy or "auto"):
            return 1
        if strategy and self.ground.layers is None:
            some = slice(None, None, self.count // _SAMPLED + 1)
            spans = np.subtract(*(self._cut_cells(role, some) for role in self._given), dtype=float)
            each = 2 * int(np.vdot(spans, spans)) // len(spans)
        return max(min(threads, self.count * max(each, _QUERY_CELLS) // repays), 1)

    def run(self, work: Callable[[Part], object], cells: int, workers: int | None) -> None:
        """Call `work` for ranges of at most about so many cells, on threads."""
        self._spread(lambda span: work(self.cut(span)), cells, self.count_threads(workers, None))

    def run_paths(
        self, work: Callable[[slice, Queries], object], cells: int, workers: int | None
    ) -> None:
        """Do `run` for work that only finds paths from the first role to the second."""
        compiled, threads = runs_compiled("auto"), self.count_threads(workers, "auto")
        self._spread(lambda span: work(span, self.pair_up(span, compiled, True)), cells, threads)

    def _spread(self, work: Callable[[slice], object], cells: int, threads: int) -> None:
        each = self.ground.grid.cells
        if threads > 1:
            cells = min(cells, max(self.count * each // (_TASKS_A_THREAD * threads), _TASK_CELLS))
        run_all(work, ranges(self.count, cells // each), threads)

    def unwrap(self, results: NDArray[Any]) -> Any:
        """Return an array with a row for each item in the shape that the caller expects."""
        return results if self.batch else results[0] if results.ndim > 1 else results.item()


def check_ends(
    shape: tuple[int, ...],
    layers: int | None,
    on_wall: OnWall,
    given: Mapping[str, Any],
    count: int | None = None,
    take: Callable[[Any, str, tuple[int, ...], int | None], Any] = check_cells,
) -> tuple[dict[str, NDArray[Any]], tuple[int, ...]]:
    """Return the cells of each role, and `Items.batch`. The GPU has its own way to `take` them."""
    check_choice(on_wall, "on_wall", ON_WALL)
    ends = {role: take(cells, role, shape, layers) for role, cells in given.items()}
    counts = {role: len(cells) for role, cells in ends.items() if cells.ndim == 2}
    if len({*counts.values()}) > 1:
        raise MazeError("there are " + " but ".join(f"{n} {r}s" for r, n in counts.items()))
    for length in (layers, *counts.values(), count):
        if length is not None:
            return ends, (length,)
    return ends, ()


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
