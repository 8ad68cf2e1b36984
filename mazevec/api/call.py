"""An array call: its walls and ends, checked and paired up, and its work shared among threads."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import BadEnd, MazeError
from mazevec.model.arguments import as_cell, as_count, check_choice
from mazevec.model.ends import (
    ON_WALL,
    Indices,
    OnWall,
    as_places,
    check_cells,
    is_on_wall,
    refuse_wall,
)
from mazevec.model.grid import Grid, Rules, pack
from mazevec.model.items import End, Items, has_rows
from mazevec.model.map import Map, grid_of_map
from mazevec.model.masks import MAX_CELLS, Mask, as_grids, pack_bits
from mazevec.model.movement import STRAIGHT, Movement, as_movement
from mazevec.planning.engines import runs_compiled
from mazevec.threads import count_workers, run_all, taper

T = TypeVar("T")

PAIR = "start", "goal"  # the roles of a search's ends
SEARCHED_CELLS = 1 << 26  # of a stack, packed and searched at a time

_MOST_ITEMS = 1 << 18  # in a range, however small their grids
_TASK_CELLS = 1 << 19  # a range with less would be mostly Python

_THREAD_CELLS = 1 << 21  # covering so many one by one takes the milliseconds that repay a thread
_WORD_GAIN = 8  # `auto` searches a plane without costs so many times as fast
_QUERY_CELLS = 1 << 10  # the least item takes as long as so many cells
_SAMPLED = 8  # pairs of ends, for a guess at the work of all

_NO_BITS = pack_bits(np.empty(0, np.bool_))


class Call(Items):
    """All the items of a call. `count` is the length of some other argument, if one has any.

    Attributes:
        layers: The length of the stack, or None for a lone grid.
        unpacked: A stack that came as an array. The workers pack it a range at a time, and `grid`
            is then a stack of no layers.
        batch: The first axes of the result: none for one grid and lone cells.
    """

    __slots__ = ("batch", "layers", "roles", "unpacked", "workers")

    batch: tuple[int, ...]
    unpacked: NDArray[Any] | None

    def __init__(
        self,
        walls: ArrayLike | Map,
        movement: Movement | str | None,
        workers: int | None,
        on_wall: OnWall = "raise",
        roles: tuple[str, ...] = (),
        ends: tuple[Any, ...] = (),
        count: int | None = None,
    ) -> None:
        self.unpacked = None
        if isinstance(walls, Map):
            grid = grid_of_map(walls, movement).keep()
            layers = grid.layers
        else:
            array = as_grids(walls, stack=True)
            moves = STRAIGHT if movement is None else as_movement(movement)
            if array.ndim == 2:
                grid, layers = Grid(pack_bits(array), array.shape, None, moves), None
            else:
                grid, layers = Grid(_NO_BITS, array.shape[1:], 0, moves), len(array)
                self.unpacked = array
        if on_wall is not ON_WALL[0]:
            check_choice(on_wall, "on_wall", ON_WALL)
        self.grid, self.layers, self.roles, self.ends = grid, layers, roles, ends
        self.first, self.count, self.batch, self.span = 0, 1, (), ...
        self.passes_walls = on_wall != "raise"
        self.workers = None if workers is None else as_count(workers, "workers", 1)
        for end in ends:  # a tuple of Python integers is an `End` as it is
            is_plain = type(end) is tuple and len(end) == len(grid.shape)
            if not (is_plain and type(end[0]) is type(end[1]) is type(end[-1]) is int):
                self.ends = tuple(map(self._convert, ends, roles))
                break
        if self.ends is not ends or layers is not None or count is not None:
            self.batch = find_batch(layers, dict(zip(roles, self.ends, strict=True)), count)
            if self.batch:
                self.count = self.batch[0]
                grid.keep()

    def _convert(self, end: Any, role: str) -> End:
        shape = self.grid.shape
        is_cell = type(end) in (tuple, list) and len(end) > 0 and type(end[0]) in (int, np.int64)
        if is_cell or (type(end) is np.ndarray and end.ndim == 1):
            try:
                return as_cell(end, role, len(shape))
            except MazeError:
                pass  # `check_cells` has the words for an array call
        return check_cells(end, role, shape, self.layers)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the walls as they were given."""
        return self.grid.shape if self.layers is None else (self.layers, *self.grid.shape)

    def cut(self, span: slice) -> Items:
        """Return a range, packed."""
        part = self.pick(span, span.stop - span.start)
        if self.unpacked is not None:
            part.grid, part.first = pack(self.unpacked[span], movement=self.grid.movement), 0
        part.span = span
        return part

    def run(self, work: Callable[[Items], T], cells: int, threads: int | None = None) -> list[T]:
        """Return what `work` makes of each range of at most about so many cells, in order."""
        try:
            if not self.batch:
                return [work(self)]
            threads = threads or self.count_threads(None)
            most = min(cells // self.grid.cells, _MOST_ITEMS)
            spans = taper(self.count, min(_TASK_CELLS // self.grid.cells, most), most, threads)
            return run_all(lambda span: work(self.cut(span)), spans, threads)
        except BadEnd:
            raise self.word_bad_end() from None

    def search(self, work: Callable[[Items], T], strategy: str = "auto") -> list[T]:
        """Do `run` for work that only searches from the first role to the second."""
        cells = MAX_CELLS if self.layers is None else SEARCHED_CELLS
        return self.run(work, cells, self.count_threads(strategy) if self.batch else 1)

    def count_threads(self, strategy: str | None, gain: int = 1) -> int:
        """Return how many of the workers would repay their start. It errs toward few.

        Work that is not compiled gets one, since threads that fight for the GIL only slow it down.
        With no strategy, an item covers its grid, as a field does. So it does on a stack, which has
        to be packed. A search on a lone grid covers a diamond round its start, out to its goal.
        `gain` is for other work that may go so many times as fast as covering cells one by one.
        """
        grid, each = self.grid, self.grid.cells
        in_words = strategy == "auto" and grid.rules.ndim == 2 and not grid.rules.weighted
        repays = _THREAD_CELLS * (_WORD_GAIN if in_words else gain)
        little = self.count * max(each, _QUERY_CELLS) < 2 * repays
        if little or self.count == 1 or self.workers == 1 or not runs_compiled(strategy or "auto"):
            return 1
        if strategy and self.layers is None:
            some = self.pick(slice(0, None, self.count // _SAMPLED + 1), 0).ends
            spans = np.atleast_2d(np.subtract(some[0], some[1], dtype=float))
            each = 2 * int(np.vdot(spans, spans)) // len(spans)
        threads = count_workers(self.workers, compiled=True)
        return max(min(threads, self.count * max(each, _QUERY_CELLS) // repays), 1)

    def word_bad_end(self) -> MazeError:
        """Return the error for the first end that is outside, or else for the first on a wall."""
        shape, given = self.grid.shape, zip(self.roles, self.ends, strict=True)
        places = {role: as_places(end, role, shape, self.layers) for role, end in given}
        walled = {r: np.broadcast_to(self.find_walled(p), self.count) for r, p in places.items()}
        item = int(np.any(list(walled.values()), axis=0).argmax())
        role = next(role for role in walled if walled[role][item])
        place = np.broadcast_to(places[role], self.count)[item]
        mostly = self.lie_on_walls(places)
        return refuse_wall(role, place, shape, item if self.batch else None, mostly)

    def find_walled(self, places: Indices) -> Mask:
        """Say of each place whether it is a wall. On a stack, the first axis counts the grids."""
        layers = np.arange(self.layers or 0).reshape(-1, *(1,) * (places.ndim - 1))
        if self.unpacked is None:
            return is_on_wall(self.grid, 0 if self.layers is None else layers, places)
        walled: Mask = self.unpacked[layers, *np.divmod(places, self.grid.cols)] == 1
        return walled

    def lie_on_walls(self, ends: Mapping[str, Indices]) -> bool:
        """Say whether there are several ends, and most in each role lie on walls."""
        walled = list(map(self.find_walled, ends.values()))
        return sum(w.size for w in walled) > 1 and all(2 * w.sum() > w.size for w in walled)

    def unwrap(self, results: NDArray[Any]) -> Any:
        """Return an array of shape `batch` as the caller expects it: with no axis, as a number."""
        return results if self.batch else results.item()


def find_batch(
    layers: int | None, ends: Mapping[str, Any], count: int | None = None
) -> tuple[int, ...]:
    """Return `Call.batch`, given the cells of each role. Raise if their numbers differ."""
    counts = {role: len(cells) for role, cells in ends.items() if has_rows(cells)}
    if len({*counts.values()}) > 1:
        raise MazeError("there are " + " but ".join(f"{n} {r}s" for r, n in counts.items()))
    for length in (layers, *counts.values(), count):
        if length is not None:
            return (length,)
    return ()


def check_unit(rules: Rules, call: str) -> None:
    """Raise unless every move costs 1."""
    if not rules.unit:
        raise MazeError(
            f"{call} needs every move to cost 1, but this map has {rules}; "
            "use least_cost or cost_field"
        )
