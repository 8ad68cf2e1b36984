"""What entrants prepare once per map, and the time and memory that this takes."""

import gc
import sys
import time
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mazevec import native
from mazevec.backends.core import CoreEngine
from mazevec.comparison.stopwatch import Stopwatch
from mazevec.model.grid import Grid
from mazevec.model.map import Map, map_on
from mazevec.planning.engines import find_engine

# Preparations are cached for the most recent maps, within both of these limits.
_MAX_CACHED_MAPS = 32
_MAX_CACHED_CELLS = 1 << 23  # of all the maps together


@dataclass(slots=True)
class Preparation:
    """What one entrant prepared from one map, or the exception that it raised."""

    prepared: Any = None
    seconds: float = 0.0
    size: int = 0
    error: BaseException | None = None


def prepare(make: Callable[[Map], Any], grid: Grid) -> Preparation:
    """Run a preparation step just once, since it may take hours. Its imports are not timed."""
    grid_map = map_on(grid.afresh())
    try:
        with Stopwatch() as watch:
            prepared = make(grid_map)
    except (Exception, SystemExit) as error:
        return Preparation(error=error)
    return Preparation(prepared, watch.seconds, measure_size(prepared))


class CachingGrid(Grid):
    """One built-in search's copy of a map. It caches each table when a query first needs it."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(
            grid.bits, grid.shape, grid.layers, grid.movement, grid.costs, grid.spacing
        )
        self.keep()
        if native.core:
            native.core.free_spares()  # or it would reuse memory whose allocation was not timed
        self._measured: tuple[int, Preparation] = 0, Preparation()

    def measure(self) -> Preparation:
        """Return the time and size of all that is cached so far. The core times its own part."""
        kept = dict(self.cache or {})
        seconds, size = (0.0, 0)
        engine = find_engine()
        if isinstance(engine, CoreEngine) and kept.pop(engine.make_grid, None):
            seconds, size = engine.convert_grid(self).measure()
        if len(kept) > self._measured[0]:  # prepare the Python part again, to time it
            twin = self.afresh().keep()
            began = time.perf_counter()
            prepared = list(map(twin.prepare, kept))
            spent = time.perf_counter() - began
            self._measured = len(kept), Preparation(None, spent, measure_size(prepared))
        plain = self._measured[1]
        return Preparation(None, seconds + plain.seconds, size + plain.size)


class PreparationCache:
    """What the entrants have prepared from the most recently used maps."""

    def __init__(self) -> None:
        self._entries: list[tuple[Grid, dict[Any, Any]]] = []  # the most recent first

    def find(self, grid: Grid) -> dict[Any, Any]:
        """Return the preparations for a map or an equal one, by entrant. The caller adds to it."""
        entries = [entry for entry in self._entries if entry[1]]
        matches = (entry for entry in entries if entry[0] is grid or entry[0].equals(grid))
        found = next(matches, (grid, {}))
        others = [entry for entry in entries if entry is not found]
        self._entries = [found, *others][:_MAX_CACHED_MAPS]
        while len(self._entries) > 1 and self._count_cells() > _MAX_CACHED_CELLS:
            self._entries.pop()
        return found[1]

    def _count_cells(self) -> int:
        return sum(grid.cells for grid, _ in self._entries)


def measure_size(root: object) -> int:
    """Return the bytes of an object and all that it holds, except code and the map itself.

    >>> table = np.zeros(1000)
    >>> measure_size([table, table[:10], lambda: 0]) // 1000
    8
    """
    seen = set()
    waiting = [root]
    total = 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | types.ModuleType | Map | Grid | None):
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
            waiting.append(item.base)
        elif isinstance(item, np.ndarray):
            total += item.nbytes
        elif isinstance(item, types.FunctionType):
            waiting += [item.__closure__, item.__defaults__]
        else:
            total += sys.getsizeof(item)
            waiting += gc.get_referents(item)
    return total
