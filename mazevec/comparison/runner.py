"""Running one entrant on one maze: timing each run, checking its answer, and filling in a row."""

import contextlib
import copy
import math
import statistics
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mazevec import native
from mazevec.backends.terrain import make_terrain
from mazevec.comparison.entrants import Answer, Entrant
from mazevec.comparison.judging import fill_in, judge
from mazevec.comparison.preparation import CachingGrid, Preparation, prepare
from mazevec.comparison.row import Row
from mazevec.errors import BudgetExceeded
from mazevec.model.maze import Maze, grid_of, maze_on


def as_stored(cost: float | None) -> float | None:
    """Return a cost as it is stored in a row: -1 for no path, since JSON has no infinity."""
    return -1.0 if cost == math.inf else cost


@dataclass(slots=True)
class Runner:
    """An entrant's progress on one maze. Any exception from it is recorded in its row.

    Attributes:
        least: The least cost.
        cached: What the entrants have prepared from this maze's map.
        latest: The answer of the latest run, until it is checked.
        checked: The answer that was last found to be valid.
    """

    entrant: Entrant
    row: Row
    maze: Maze
    least: float
    cached: dict[Any, Any]
    preparation: Preparation | None = None
    caching_grid: CachingGrid | None = None
    latest: Answer | None = None
    latest_seconds: float = 0.0
    checked: Answer | None = None
    times: list[float] = field(default_factory=list)

    @property
    def is_active(self) -> bool:
        """Whether it has neither failed nor been skipped."""
        return self.row.status in ("ok", "longer")

    @property
    def spent(self) -> float:
        """The seconds of its timed runs so far."""
        return sum(self.times)

    def prepare(self, include_built_ins: bool) -> None:
        """Run the entrant's preparation for this map, unless that has been done."""
        entrant = self.entrant
        grid = grid_of(self.maze)
        if include_built_ins and (entrant.strategy or entrant.astar):
            key = entrant.name, CachingGrid
            if key not in self.cached:
                self.cached[key] = CachingGrid(grid)
            self.caching_grid = self.cached[key]
            if entrant.astar:
                self.cached[key].prepare(make_terrain)
        if entrant.prepare:
            if entrant.name not in self.cached:
                self.cached[entrant.name] = prepare(entrant, grid)
            self._use_preparation(self.cached[entrant.name])

    def run(self, path: bool) -> None:
        """Time one call, and keep its answer for `check`."""
        run = self.entrant.run
        maze = self._copy_maze()
        prepared = self.preparation and self.preparation.prepared
        with self._recording_errors():
            began = time.perf_counter()
            answer = run(maze, prepared, path)
            self.latest_seconds = time.perf_counter() - began
            if self.entrant.search:  # it may use the same list or array for its next path
                answer = answer._replace(path=copy.copy(answer.path))
            self.latest = answer

    def check(self) -> None:
        """Judge the latest answer, unless it only repeats one that was judged."""
        answer = self.latest
        self.latest = None
        if answer is None or (self.checked and _are_same(answer, self.checked)):
            return
        with self._recording_errors():
            self._record(fill_in(self.maze, answer) if self.entrant.search else answer)
            self.checked = answer

    def count_time(self) -> None:
        """Count the latest run as a timed one."""
        self.times.append(self.latest_seconds)

    def finish(self) -> None:
        """Put the times in the row."""
        seconds = statistics.median(self.times)
        spread = max(self.times) - min(self.times)
        self.row = replace(self.row, seconds=seconds, spread=spread, repeats=len(self.times))
        if self.caching_grid:
            self._add_set_up(self.caching_grid.measure())

    def measure_memory(self, path: bool, time_limit: float) -> None:
        """Measure the peak memory of one more run."""
        if self.entrant.is_foreign_code or self._hides_memory():
            return  # tracing would miss what its machine code allocates
        if statistics.median(self.times) > time_limit / 4:  # tracing slows plain Python severalfold
            note = "too slow for the memory pass; --time-limit allows more"
            self.row = replace(self.row, note=note)
            return
        maze = self._copy_maze()
        prepared = self.preparation and self.preparation.prepared
        was_tracing = tracemalloc.is_tracing()
        if native.core:
            native.core.free_spares()  # so that the search has to allocate its own
        tracemalloc.start()
        try:
            with self._recording_errors():
                tracemalloc.reset_peak()
                before = tracemalloc.get_traced_memory()[0]
                self.entrant.run(maze, prepared, path)
                peak = tracemalloc.get_traced_memory()[1] - before
                self.row = replace(self.row, peak_bytes=peak)
        finally:
            if not was_tracing:
                tracemalloc.stop()

    def _hides_memory(self) -> bool:
        """Return whether what it prepared suggests a compiled library, and it has not denied it."""
        is_unknown = self.preparation is not None and self.preparation.size is None
        return is_unknown and self.row.compiled is None

    @contextlib.contextmanager
    def _recording_errors(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self._fail(error)

    def _fail(self, error: BaseException, when: str = "") -> None:
        if isinstance(error, BudgetExceeded):
            note = when + str(error).partition(";")[0]
            self.row = replace(self.row, status="over-budget", note=note)
        else:
            note = f"{when}{type(error).__name__}: {error}"
            self.row = replace(self.row, status="error", note=note)

    def _use_preparation(self, preparation: Preparation) -> None:
        self.preparation = preparation
        if preparation.error is None:
            self._add_set_up(preparation)
        else:
            self._fail(preparation.error, "in preparing, ")

    def _add_set_up(self, preparation: Preparation) -> None:
        """Add to the row's set-up. If the size of either part is unknown, so is their sum."""
        seconds = preparation.seconds
        size = preparation.size
        if self.row.prepare_seconds is not None:
            seconds += self.row.prepare_seconds
            earlier = self.row.prepare_bytes
            size = None if size is None or earlier is None else size + earlier
        self.row = replace(self.row, prepare_seconds=seconds, prepare_bytes=size)

    def _copy_maze(self) -> Maze:
        """Return a new maze, so that no run gains from what an earlier one cached on the map."""
        maze = self.maze
        return maze_on(
            self.caching_grid or grid_of(maze).afresh(), maze.start, maze.goal, maze.name
        )

    def _record(self, answer: Answer) -> None:
        least = self.least
        optimum = self.row.optimum
        unit = grid_of(self.maze).rules.unit
        status, steps, cost, note = judge(self.maze, answer, least, self.row.bound or math.inf)
        trusted = answer.path is None and not self.entrant.strategy
        if status == "ok" and 0 < least < math.inf and trusted:
            note = f"it gave no path, so only its {'count' if unit else 'cost'} was checked"
        excess = ratio = None
        if steps is not None and optimum is not None and (steps < 0) == (optimum < 0):
            excess = steps - optimum
        if cost is not None and cost < math.inf and least < math.inf:
            if status == "ok":
                ratio = 1.0
            elif least > 0:
                ratio = cost / least
        self.row = replace(
            self.row,
            status=status,
            steps=steps,
            excess=excess,
            cost=as_stored(cost),
            cost_ratio=ratio,
            note=note,
            expanded=None if answer.expanded is None else int(answer.expanded),
            expanded_unit=None if answer.expanded is None else answer.unit,
            compiled=answer.compiled,
        )


def _are_same(one: Answer, other: Answer) -> bool:
    """Return whether two answers of a built-in strategy are the same."""
    is_same_path = np.array_equal(one.path, other.path)
    return is_same_path and one._replace(path=None) == other._replace(path=None)
