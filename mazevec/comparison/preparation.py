"""What entrants prepare once per map, and the time and memory that this takes."""

import numbers
import time
from dataclasses import dataclass
from typing import Any

from mazevec import native
from mazevec.backends.core import CoreEngine
from mazevec.comparison.entrants import Entrant
from mazevec.comparison.sizes import measure_size
from mazevec.errors import MazeError
from mazevec.model.grid import Grid
from mazevec.model.map import map_on
from mazevec.planning.engines import find_engine

# Preparations are cached for the most recent maps, within both of these limits.
_MAX_CACHED_MAPS = 32
_MAX_CACHED_CELLS = 1 << 23  # of all the maps together

_HANDLE_BYTES = 1000  # a smaller preparation may be only a handle to memory elsewhere


@dataclass(slots=True)
class Preparation:
    """What one entrant prepared from one map, or the exception that it raised."""

    prepared: Any = None
    seconds: float = 0.0
    size: int | None = 0  # None if it is unknown
    error: BaseException | None = None


def prepare(entrant: Entrant, grid: Grid) -> Preparation:
    """Run a preparation step just once, since it may take hours."""
    assert entrant.prepare is not None
    grid_map = map_on(grid.afresh())
    try:
        began = time.perf_counter()
        prepared = entrant.prepare(grid_map)
        seconds = time.perf_counter() - began
        return Preparation(prepared, seconds, _measure_kept(entrant, prepared))
    except (Exception, SystemExit) as error:
        return Preparation(error=error)


def _measure_kept(entrant: Entrant, prepared: Any) -> int | None:
    """Return the bytes that a preparation keeps, or None if Python may not see them all."""
    search = entrant.search
    if search is None:
        return measure_size(prepared)
    if search.kept:
        stated = search.kept(prepared)
        if not (isinstance(stated, numbers.Real) and float(stated) >= 0):
            raise MazeError(f"kept must return a number of bytes, not {stated!r}")
        return round(float(stated))
    if search.compiled:
        return None
    size = measure_size(prepared)
    may_be_handle = search.compiled is None and (size or 0) < _HANDLE_BYTES
    return None if may_be_handle else size


class CachingGrid(Grid):
    """One built-in search's copy of a map. It caches each table when a query first needs it."""

    def __init__(self, grid: Grid) -> None:
        super().__init__(
            grid.bits,
            grid.shape,
            grid.layers,
            grid.movement,
            grid.costs,
            grid.spacing,
            grid.wrap,
            grid.directions,
        )
        self.keep()
        if native.core:
            native.core.free_spares()  # or it would reuse memory whose allocation was not timed
        self._measured: tuple[int, Preparation] = 0, Preparation()

    def measure(self) -> Preparation:
        """Return the time and size of all that is cached so far. The core times its own part."""
        kept = dict(self.base.cache or {})
        seconds, size = (0.0, 0)
        engine = find_engine()
        if isinstance(engine, CoreEngine) and kept.pop(engine.make_grid, None):
            seconds, size = engine.convert_grid(self.base).measure()
        if len(kept) > self._measured[0]:  # prepare the Python part again, to time it
            fresh = self.base.afresh().keep()
            began = time.perf_counter()
            prepared = list(map(fresh.prepare, kept))
            spent = time.perf_counter() - began
            self._measured = len(kept), Preparation(None, spent, measure_size(prepared))
        plain = self._measured[1]
        return Preparation(
            None, seconds + plain.seconds, None if plain.size is None else size + plain.size
        )


class PreparationCache:
    """What the entrants have prepared from the most recently used maps."""

    def __init__(self) -> None:
        self._entries: list[tuple[Grid, dict[Any, Any]]] = []  # the most recent first

    def find(self, grid: Grid) -> dict[Any, Any]:
        """Return the preparations for a map or an equal one, by entrant. The caller adds to it."""
        entries = self._entries
        matches = (entry for entry in entries if entry[0] is grid or entry[0].equals(grid))
        found = next(matches, (grid, {}))
        others = [entry for entry in entries if entry is not found]
        self._entries = [found, *others][:_MAX_CACHED_MAPS]
        while len(self._entries) > 1 and self._count_cells() > _MAX_CACHED_CELLS:
            self._entries.pop()
        return found[1]

    def _count_cells(self) -> int:
        return sum(grid.cells for grid, _ in self._entries)
