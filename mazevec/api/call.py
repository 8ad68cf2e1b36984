"""An array call: its walls and ends, checked and paired up, and its work shared among threads."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec import native
from mazevec.errors import BadEndpoint, MazeError
from mazevec.model.arguments import as_cell, as_count, check_choice
from mazevec.model.endpoints import (
    ON_WALL,
    Indices,
    OnWall,
    advise_reshape,
    as_flat_indices,
    check_cell_shape,
    check_cells,
    is_on_wall,
    refuse_wall,
)
from mazevec.model.grid import Grid, Rules, pack
from mazevec.model.items import Endpoint, Items, has_rows
from mazevec.model.lazy import Lazy, open_lazy, outline
from mazevec.model.map import Map, grid_of_map
from mazevec.model.masks import MAX_CELLS, Mask, as_grids, pack_bits
from mazevec.model.movement import STRAIGHT, Movement, as_movement
from mazevec.planning.engines import runs_compiled
from mazevec.threads import count_workers, run_all, taper

T = TypeVar("T")

PAIR = "start", "goal"  # the roles of a search's ends

_MOST_ITEMS = 1 << 18  # in a range, however small their grids
_TASK_CELLS = 1 << 19  # a range with less would be mostly Python

_THREAD_CELLS = 1 << 21  # covering so many one by one takes the milliseconds that repay a thread
_WORD_GAIN = 8  # `auto` searches a plane without costs so many times as fast
_QUERY_CELLS = 1 << 10  # the least item takes as long as so many cells
_SAMPLED = 8  # pairs of ends, for a guess at the work of all

_NO_BITS = pack_bits(np.empty(0, np.bool_))


class Pace(NamedTuple):
    """How some work goes, which says how to share it out."""

    cells: int  # of a stack, in a range at most
    strategy: str | None = None  # if it only searches, from the first role to the second
    gain: int = 1  # otherwise, how many times as fast it may be as covering cells one by one


SEARCHING = Pace(1 << 26, "auto")


class Call(Items):
    """All the items of a call. `count` is the length of some other argument, if one has any.

    Attributes:
        layers: The length of the stack, or None for a lone grid.
        unpacked: A stack that came as an array. The workers pack it a range at a time, and `grid`
            is then a stack of no layers. It may be a `Lazy`, as may an end; such a call is only
            checked here, and `parts.py` does it.
        only_searches: It runs `auto` between two ends, and nothing else. The core then reads only
            the part of a large array that a search comes to.
        batch: The first axes of the result: none for one grid and lone cells.
    """

    __slots__ = ("batch", "layers", "only_searches", "roles", "unpacked", "workers")

    batch: tuple[int, ...]
    unpacked: Any

    def __init__(
        self,
        walls: ArrayLike | Map,
        movement: Movement | str | None,
        workers: int | None,
        on_wall: OnWall = "raise",
        roles: tuple[str, ...] = (),
        ends: tuple[Any, ...] = (),
        count: int | None = None,
        only_searches: bool = False,
    ) -> None:
        self.roles, self.batch, self.span, self.layers, self.unpacked = roles, (), ..., None, None
        self.workers = None if workers is None else as_count(workers, "workers", 1)
        self.only_searches = only_searches
        if isinstance(walls, Map):
            grid = grid_of_map(walls, movement).keep()
            self.layers = grid.layers
        else:
            source = walls if type(walls) is np.ndarray else open_lazy(walls, "walls", 3)
            array = as_grids(source if source is walls else outline(source), stack=True)
            moves = STRAIGHT if movement is None else as_movement(movement)
            if array.ndim == 2:
                grid = Grid(self._take_walls(array), array.shape, None, moves)
            else:
                grid = Grid(_NO_BITS, array.shape[1:], 0, moves)
                self.layers, self.unpacked = len(array), source if type(source) is Lazy else array
        given = dict(zip(roles, ends, strict=True))
        given, self.batch = check_ends(grid.shape, self.layers, on_wall, given, _as_end, count)
        if self.batch and self.layers is None:
            grid = _pack_rest(grid)
        self.grid, self.count = (grid.keep(), self.batch[0]) if self.batch else (grid, 1)
        self.first, self.endpoints, self.allows_walls = 0, tuple(given.values()), on_wall != "raise"

    def _take_walls(self, walls: NDArray[Any]) -> NDArray[Any]:
        stay = self.only_searches and native.core and native.core.may_stay_unpacked(walls)
        return walls if stay else pack_bits(walls)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the walls as they were given."""
        return self.grid.shape if self.layers is None else (self.layers, *self.grid.shape)

    def cut(self, span: slice) -> Items:
        """Return a range, packed."""
        part = self.pick(span, span.stop - span.start)
        if self.unpacked is not None:
            walls, grid = self._take_walls(self.unpacked[span]), self.grid
            part.grid, part.first = Grid(walls, grid.shape, part.count, grid.movement), 0
        part.span = span
        return part

    def run(self, work: Callable[..., T], out: Any, pace: Pace, *settings: Any) -> list[T]:
        """Return `work(items, out, *settings)` for each range, in order, with `out` cut to it."""
        try:
            if not self.batch:
                return [work(self, out, *settings) if settings else work(self, out)]
            threads = self.count_threads(pace)
            cells = MAX_CELLS if pace.strategy and self.layers is None else pace.cells
            most = min(cells // self.grid.cells, _MOST_ITEMS)
            spans = taper(self.count, min(_TASK_CELLS // self.grid.cells, most), most, threads)
            return run_all(functools.partial(self._do, work, out, settings), spans, threads)
        except BadEndpoint:
            raise self.word_bad_end() from None

    def _do(self, work: Callable[..., T], out: Any, settings: tuple[Any, ...], span: slice) -> T:
        return work(self.cut(span), None if out is None else out[span], *settings)

    def count_threads(self, pace: Pace) -> int:
        """Return how many of the workers would repay their start. It errs toward few.

        Work that is not compiled gets one, since threads that fight for the GIL only slow it down.
        With no strategy, an item covers its grid, as a field does. So it does on a stack, which has
        to be packed. A search on a lone grid covers a diamond round its start, out to its goal.
        """
        grid, each, (_, strategy, gain) = self.grid, self.grid.cells, pace
        in_words = strategy == "auto" and grid.rules.ndim == 2 and not grid.rules.inexact_sums
        repays = _THREAD_CELLS * (_WORD_GAIN if in_words else gain)
        little = self.count * max(each, _QUERY_CELLS) < 2 * repays
        if little or self.count == 1 or self.workers == 1 or not runs_compiled(strategy or "auto"):
            return 1
        if strategy and self.layers is None:
            some = self.pick(slice(0, None, self.count // _SAMPLED + 1), 0).endpoints
            spans = np.atleast_2d(np.subtract(some[0], some[1], dtype=float))
            each = 2 * int(np.vdot(spans, spans)) // len(spans)
        threads = count_workers(self.workers, compiled=True)
        return max(min(threads, self.count * max(each, _QUERY_CELLS) // repays), 1)

    def word_bad_end(self) -> MazeError:
        """Return the error for the first end that is outside, or else for the first on a wall."""
        self.grid = _pack_rest(self.grid)
        shape, given = self.grid.shape, zip(self.roles, self.endpoints, strict=True)
        places = {role: as_flat_indices(end, role, shape, self.layers) for role, end in given}
        walled = {r: np.broadcast_to(self.find_walled(p), self.count) for r, p in places.items()}
        item = int(np.any(list(walled.values()), axis=0).argmax())
        role = next(role for role in walled if walled[role][item])
        place = np.broadcast_to(places[role], self.count)[item]
        return self.refuse_wall(role, place, item if self.batch else None, places)

    def refuse_wall(
        self, role: str, place: int, item: int | None, ends: Mapping[str, Indices]
    ) -> MazeError:
        """Return the error for an end on a wall, with the advice that all the `ends` suggest."""
        shape, reshape = self.grid.shape, ""
        if self.layers is None:
            cells = (np.stack(np.unravel_index(own, shape), -1) for own in ends.values())
            reshape = advise_reshape(shape, cells)
        return refuse_wall(role, place, shape, item, self.lie_on_walls(ends), reshape)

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


def make_call(
    walls: ArrayLike | Map,
    movement: Movement | str | None,
    workers: int | None,
    on_wall: OnWall,
    roles: tuple[str, ...],
    ends: tuple[Any, ...],
    only_searches: bool = False,
) -> Call:
    """Return a `Call`."""
    return Call(walls, movement, workers, on_wall, roles, ends, None, only_searches)


def _pack_rest(grid: Grid) -> Grid:
    return pack(np.asarray(grid.bits), movement=grid.movement) if grid.bits.dtype == bool else grid


def check_ends(
    shape: tuple[int, ...],
    layers: int | None,
    on_wall: OnWall,
    given: Mapping[str, Any],
    take: Callable[[Any, str, tuple[int, ...], int | None], Any],
    count: int | None = None,
) -> tuple[dict[str, Any], tuple[int, ...]]:
    """Return the cells of each role, and `Call.batch`. Each device has its way to `take` them."""
    check_choice(on_wall, "on_wall", ON_WALL)
    ends = {role: take(cells, role, shape, layers) for role, cells in given.items()}
    counts = {role: len(cells) for role, cells in ends.items() if has_rows(cells)}
    if len({*counts.values()}) > 1:
        raise MazeError("there are " + " but ".join(f"{n} {r}s" for r, n in counts.items()))
    for length in (layers, *counts.values(), count):
        if length is not None:
            return ends, (length,)
    return ends, ()


def _as_end(end: Any, role: str, shape: tuple[int, ...], layers: int | None) -> Endpoint | Lazy:
    is_cell = type(end) in (tuple, list) and len(end) > 0 and type(end[0]) in (int, np.int64)
    if layers is None and (is_cell or (type(end) is np.ndarray and end.ndim == 1)):
        try:
            return as_cell(end, role, len(shape))
        except MazeError:
            pass  # `check_cells` has the words for an array call
    if type(end) is not np.ndarray and type(end := open_lazy(end, role, 2)) is Lazy:
        check_cell_shape(end.stand_in(), role, len(shape), layers)
        return end
    return check_cells(end, role, shape, layers)


def check_unit(rules: Rules, call: str) -> None:
    """Raise unless every move costs 1."""
    if not rules.unit:
        raise MazeError(
            f"{call} needs every move to cost 1, but this map has {rules}; "
            "use least_cost or cost_field"
        )
