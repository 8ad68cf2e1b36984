"""Running one entrant on one maze: timing each run, checking its answer, and filling in a row."""

import contextlib
import math
import statistics
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from mazevec import native
from mazevec.comparison.entrants import Answer, Entrant
from mazevec.comparison.judging import judge
from mazevec.comparison.preparation import CachingGrid, Preparation, prepare
from mazevec.comparison.row import Row
from mazevec.errors import BudgetExceeded
from mazevec.model.maze import Maze, grid_of, maze_on

_MIN_REPEAT_SECONDS = 0.002  # a quicker search is called several times in each repeat
_MAX_CALLS = 100  # in one repeat
_SLOW_SECONDS = 0.3  # a slower search needs no second warm-up


def as_stored(cost: float | None) -> float | None:
    """Return a cost as it is stored in a row: -1 for no path, since JSON has no infinity."""
    return -1.0 if cost == math.inf else cost


@dataclass(slots=True)
class Runner:
    """An entrant's progress through a trial. Any exception from it is recorded in its row."""

    entrant: Entrant
    row: Row
    maze: Maze
    least: float
    path: bool
    prepared: Any = None
    caching_grid: CachingGrid | None = None
    calls: int = 1
    times: list[float] = field(default_factory=list)

    @property
    def is_active(self) -> bool:
        """Whether it has neither failed nor been skipped."""
        return self.row.status in ("ok", "longer")

    @property
    def spent(self) -> float:
        """The seconds of its timed runs so far."""
        return sum(self.times) * self.calls

    def prepare(self, cached: dict[Any, Any], include_built_ins: bool) -> None:
        """Run the entrant's preparation for this map, unless `cached` already has the result."""
        entrant = self.entrant
        grid = grid_of(self.maze)
        if include_built_ins and (entrant.strategy or entrant.astar):
            self.caching_grid = cached.setdefault((entrant.name, CachingGrid), CachingGrid(grid))
        if entrant.prepare:
            if entrant.name not in cached:
                cached[entrant.name] = prepare(entrant.prepare, grid)
            self._use_preparation(cached[entrant.name])

    def warm_up(self) -> None:
        """Find and check a path. Then do a run like the timed ones, so that all is loaded."""
        with self._recording_errors():
            seconds = self._time_calls(path=True)
            if self.is_active and (seconds < _SLOW_SECONDS or self.entrant.compiled):
                seconds = max(self._time_calls(self.path), 1e-9)
                self.calls = min(int(_MIN_REPEAT_SECONDS / seconds) + 1, _MAX_CALLS)

    def repeat(self) -> None:
        """Do one timed run."""
        with self._recording_errors():
            self.times.append(self._time_calls(self.path))

    def finish(self) -> None:
        """Put the times in the row."""
        seconds = statistics.median(self.times)
        spread = max(self.times) - min(self.times)
        self.row = replace(self.row, seconds=seconds, spread=spread, repeats=len(self.times))
        if self.caching_grid:
            self._add_set_up(self.caching_grid.measure())

    def measure_memory(self, time_limit: float) -> None:
        """Measure the peak memory of one more run."""
        if self.entrant.is_foreign_code:
            return  # tracing would miss what its machine code allocates
        if statistics.median(self.times) > time_limit / 4:  # tracing slows plain Python severalfold
            note = "too slow for the memory pass; --time-limit allows more"
            self.row = replace(self.row, note=note)
            return
        maze = self._copy_maze()
        was_tracing = tracemalloc.is_tracing()
        if native.core:
            native.core.free_spares()  # so that the search has to allocate its own
        tracemalloc.start()
        try:
            with self._recording_errors():
                tracemalloc.reset_peak()
                before = tracemalloc.get_traced_memory()[0]
                self.entrant.run(maze, self.prepared, self.path)
                peak = tracemalloc.get_traced_memory()[1] - before
                self.row = replace(self.row, peak_bytes=peak)
        finally:
            if not was_tracing:
                tracemalloc.stop()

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
        self.prepared = preparation.prepared
        if preparation.error is None:
            self._add_set_up(preparation)
        else:
            self._fail(preparation.error, "in preparing, ")

    def _add_set_up(self, preparation: Preparation) -> None:
        seconds = (self.row.prepare_seconds or 0) + preparation.seconds
        size = (self.row.prepare_bytes or 0) + preparation.size
        self.row = replace(self.row, prepare_seconds=seconds, prepare_bytes=size)

    def _copy_maze(self) -> Maze:
        """Return a new maze, so that no run gains from what an earlier one cached on the map."""
        maze = self.maze
        return maze_on(
            self.caching_grid or grid_of(maze).afresh(), maze.start, maze.goal, maze.name
        )

    def _time_calls(self, path: bool) -> float:
        """Return the seconds of one call, and then check its answer."""
        run = self.entrant.run
        prepared = self.prepared
        mazes = [self._copy_maze() for _ in range(self.calls)]
        began = time.perf_counter()
        while mazes:
            answer = run(mazes.pop(), prepared, path)
        seconds = (time.perf_counter() - began) / self.calls
        self._record(answer)
        return seconds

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
