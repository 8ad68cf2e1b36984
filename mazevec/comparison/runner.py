"""One entrant on one maze: its runs, each timed and then checked, and the row that they make."""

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
from mazevec.comparison.preparation import KeepingGrid, Preparation, prepare
from mazevec.comparison.row import Row
from mazevec.errors import BudgetExceeded
from mazevec.model.maze import Maze, grid_of, maze_on

_BRIEF = 0.002  # seconds; a quicker search is called several times to a repeat
_SLOW = 0.3  # seconds; a slower one needs no second warm-up


def as_stored(cost: float | None) -> float | None:
    """Return a cost as a row has it: -1 for no way, since JSON has no infinity."""
    return -1.0 if cost == math.inf else cost


@dataclass(slots=True)
class Runner:
    """An entrant's progress through a trial. Whatever it raises marks its row."""

    entrant: Entrant
    row: Row
    maze: Maze
    least: float
    path: bool
    made: Any = None
    keeping: KeepingGrid | None = None
    calls: int = 1
    times: list[float] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        return self.row.status in ("ok", "longer")

    @property
    def spent(self) -> float:
        """The seconds of its timed runs so far."""
        return sum(self.times) * self.calls

    def prepare(self, kept: dict[Any, Any], built_ins_too: bool) -> None:
        """Take what it has prepared from this map, which it does now if `kept` lacks that."""
        entrant, grid = self.entrant, grid_of(self.maze)
        if built_ins_too and (entrant.strategy or entrant.astar):
            self.keeping = kept.setdefault((entrant.name, KeepingGrid), KeepingGrid(grid))
        if entrant.prepare:
            if entrant.name not in kept:
                kept[entrant.name] = prepare(entrant.prepare, grid)
            self._take(kept[entrant.name])

    def warm_up(self) -> None:
        """Check a path, whatever is to be timed. Then run as timed, so that all is loaded."""
        with self._guarded():
            seconds = self._clock(path=True)
            if self.is_sound and (seconds < _SLOW or self.entrant.compiled):
                self.calls = min(int(_BRIEF / max(self._clock(self.path), 1e-9)) + 1, 100)

    def repeat(self) -> None:
        """Do one timed run."""
        with self._guarded():
            self.times.append(self._clock(self.path))

    def finish(self) -> None:
        """Put the times in the row."""
        seconds, spread = statistics.median(self.times), max(self.times) - min(self.times)
        self.row = replace(self.row, seconds=seconds, spread=spread, repeats=len(self.times))
        if self.keeping:
            self._add_set_up(self.keeping.measure())

    def measure_memory(self, time_limit: float) -> None:
        """Trace one more run."""
        if self.entrant.is_foreign_code:
            return  # tracing would miss all that its own code reserves
        if statistics.median(self.times) > time_limit / 4:  # tracing slows plain Python severalfold
            note = "too slow for the memory pass; --time-limit allows more"
            self.row = replace(self.row, note=note)
            return
        maze, was_tracing = self._copy_maze(), tracemalloc.is_tracing()
        if native.core:
            native.core.free_spares()  # so that the search has to allocate its own
        tracemalloc.start()
        try:
            with self._guarded():
                tracemalloc.reset_peak()
                before = tracemalloc.get_traced_memory()[0]
                self.entrant.run(maze, self.made, self.path)
                peak = tracemalloc.get_traced_memory()[1] - before
                self.row = replace(self.row, peak_bytes=peak)
        finally:
            if not was_tracing:
                tracemalloc.stop()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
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

    def _take(self, done: Preparation) -> None:
        self.made = done.made
        if done.error is None:
            self._add_set_up(done)
        else:
            self._fail(done.error, "in preparing, ")

    def _add_set_up(self, done: Preparation) -> None:
        seconds = (self.row.prepare_seconds or 0) + done.seconds
        size = (self.row.prepare_bytes or 0) + done.size
        self.row = replace(self.row, prepare_seconds=seconds, prepare_bytes=size)

    def _copy_maze(self) -> Maze:
        """A map keeps what is prepared, which would take that off the next run's clock."""
        maze = self.maze
        return maze_on(self.keeping or grid_of(maze).afresh(), maze.start, maze.goal, maze.name)

    def _clock(self, path: bool) -> float:
        """Return the seconds of one call, and check its answer off the clock."""
        run, made = self.entrant.run, self.made
        mazes = [self._copy_maze() for _ in range(self.calls)]
        began = time.perf_counter()
        while mazes:
            answer = run(mazes.pop(), made, path)
        seconds = (time.perf_counter() - began) / self.calls
        self._record(answer)
        return seconds

    def _record(self, answer: Answer) -> None:
        least, optimum, unit = self.least, self.row.optimum, grid_of(self.maze).rules.unit
        status, steps, cost, note = judge(self.maze, answer, least, self.row.bound or math.inf)
        trusted = answer.path is None and not self.entrant.strategy
        if status == "ok" and 0 < least < math.inf and trusted:
            note = f"it gave no path, so only its {'count' if unit else 'cost'} was checked"
        excess = ratio = None
        if steps is not None and optimum is not None and (steps < 0) == (optimum < 0):
            excess = steps - optimum
        if cost is not None and cost < math.inf and least < math.inf:
            ratio = 1.0 if status == "ok" else cost / least if least else None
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
