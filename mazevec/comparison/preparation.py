"""What entrants prepare once a map, and the time and memory that this takes."""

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

# What was prepared is kept for the latest maps, up to this many of them and of their cells.
_KEPT_MAPS, _KEPT_CELLS = 32, 1 << 23


@dataclass(slots=True)
class Preparation:
    """What one entrant made of one map, or what it raised in the attempt."""

    made: Any = None
    seconds: float = 0.0
    size: int = 0
    error: BaseException | None = None


def prepare(make: Callable[[Map], Any], grid: Grid) -> Preparation:
    """Run a preparation step, and only once: it may take hours. Its imports are off the clock."""
    ground = map_on(grid.afresh())
    try:
        with Stopwatch() as watch:
            made = make(ground)
    except (Exception, SystemExit) as error:
        return Preparation(error=error)
    return Preparation(made, watch.seconds, measure_size(made))


class KeepingGrid(Grid):
    """The map of one search of ours, which prepares each thing when a query first needs it."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(
            grid.bits, grid.shape, grid.layers, grid.movement, grid.costs, grid.spacing
        )
        self.keep()
        if native.core:
            native.core.free_spares()  # or it would take over memory that it had not paid for
        self._measured: tuple[int, Preparation] = 0, Preparation()

    def measure(self) -> Preparation:
        """Return what all the queries so far have needed. The core has timed its own part."""
        kept = dict(self.cache or {})
        seconds, size = (0.0, 0)
        engine = find_engine()
        if isinstance(engine, CoreEngine) and kept.pop(engine.make_grid, None):
            seconds, size = engine.convert_grid(self).measure()
        if len(kept) > self._measured[0]:  # so prepare those anew, on the clock
            twin, began = self.afresh().keep(), time.perf_counter()
            made = list(map(twin.prepare, kept))
            spent = time.perf_counter() - began
            self._measured = len(kept), Preparation(None, spent, measure_size(made))
        plain = self._measured[1]
        return Preparation(None, seconds + plain.seconds, size + plain.size)


class Shelf:
    """What the entrants have prepared from the latest maps."""

    def __init__(self) -> None:
        self._maps: list[tuple[Grid, dict[Any, Any]]] = []  # the latest first

    def find(self, grid: Grid) -> dict[Any, Any]:
        """Return what is kept for a map and its equals, by entrant. The caller adds to it."""
        maps = [pair for pair in self._maps if pair[1]]
        found = next((pair for pair in maps if pair[0] is grid or pair[0].equals(grid)), (grid, {}))
        self._maps = [found, *(pair for pair in maps if pair is not found)][:_KEPT_MAPS]
        while len(self._maps) > 1 and sum(kept.cells for kept, _ in self._maps) > _KEPT_CELLS:
            self._maps.pop()
        return found[1]


def measure_size(root: object) -> int:
    """Return the bytes of an object and all that it holds, short of code and of the map itself.

    >>> table = np.zeros(1000)
    >>> measure_size([table, table[:10], lambda: 0]) // 1000
    8
    """
    seen, waiting, total = set(), [root], 0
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
