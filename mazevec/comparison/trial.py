"""Measuring every strategy on one maze: a check, timed repeats in turn, then memory."""

import contextlib
import statistics
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mazevec.api.fields import distance_field
from mazevec.comparison.entrants import Answer, Entrant
from mazevec.comparison.judging import judge
from mazevec.comparison.row import Row
from mazevec.comparison.samples import Sample
from mazevec.errors import BudgetExceeded, MazeError
from mazevec.model.map import map_on
from mazevec.model.maze import Maze, grid_of, maze_on
from mazevec.planning.strategies import STRATEGIES

_BRIEF = 0.002  # seconds; a quicker search is called several times to a repeat
_SLOW = 0.3  # seconds; a slower one needs no second warm-up


@dataclass(frozen=True, slots=True)
class Rules:
    path: bool
    repeats: int
    time_limit: float

    def __post_init__(self) -> None:
        if not self.time_limit > 0:
            raise MazeError(f"the time limit must be above 0, not {self.time_limit}")


@dataclass(slots=True)
class _Runner:
    """One strategy's progress through the trial."""

    entrant: Entrant
    row: Row
    maze: Maze
    path: bool
    calls: int = 1
    times: list[float] = field(default_factory=list)

    @property
    def is_sound(self) -> bool:
        return self.row.status in ("ok", "longer")

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Whatever the strategy raises marks its row, and the trial goes on."""
        try:
            yield
        except BudgetExceeded as error:
            self.row = replace(self.row, status="over-budget", note=str(error).partition(";")[0])
        except (Exception, SystemExit) as error:
            self.row = replace(self.row, status="error", note=f"{type(error).__name__}: {error}")

    def clock(self, path: bool) -> float:
        """Return the seconds of one call, and check its answer off the clock."""
        began = time.perf_counter()
        for _ in range(self.calls):
            answer = self.entrant.run(self.maze, path)
        seconds = (time.perf_counter() - began) / self.calls
        self._record(answer)
        return seconds

    def _record(self, answer: Answer) -> None:
        optimum = self.row.optimum
        assert optimum is not None
        promised = self.entrant.built_in and STRATEGIES[self.entrant.name].optimal
        status, steps, note = judge(self.maze, answer, optimum, promised)
        if status == "ok" and optimum > 0 and answer.path is None and not self.entrant.built_in:
            note = "it gave no path, so only its count was checked"
        both = steps is not None and min(steps, optimum) >= 0
        excess = steps - optimum if steps is not None and (both or steps == optimum) else None
        expanded = None if answer.expanded is None else int(answer.expanded)
        self.row = replace(
            self.row,
            status=status,
            steps=steps,
            excess=excess,
            note=note,
            expanded=expanded,
            compiled=answer.compiled,
        )


def run_trial(sample: Sample, entrants: list[Entrant], rules: Rules) -> list[Row]:
    """Return one row for each entrant."""
    maze = sample.maze
    blank = Row(
        group=sample.group,
        source=sample.source,
        index=sample.place,
        bucket=sample.bucket,
        strategy="",
        status="ok",
    )
    if not isinstance(maze, Maze):
        return [replace(blank, strategy=e.name, status="error", note=str(maze)) for e in entrants]
    # A map that keeps what is prepared would take that off the clock.
    maze = maze_on(grid_of(maze).afresh(), maze.start, maze.goal, maze.name)
    # A field is a plain search with no goal, so it shares no stopping rule with an entrant.
    distances = distance_field(map_on(grid_of(maze).afresh()), maze.start)
    optimum = int(distances[maze.goal])
    levels = optimum if optimum >= 0 else int(distances.max())
    del distances
    blank = replace(blank, rows=maze.shape[0], cols=maze.shape[1], optimum=optimum)

    runners = [
        _Runner(e, _opening_row(blank, e, maze, levels, rules), maze, rules.path) for e in entrants
    ]
    for runner in runners:
        _warm_up(runner)
    for turn in range(rules.repeats):
        for runner in runners[turn % len(runners) :] + runners[: turn % len(runners)]:
            if runner.is_sound and sum(runner.times) * runner.calls < rules.time_limit / 2:
                with runner.guarded():
                    runner.times.append(runner.clock(runner.path))
    for runner in runners:
        if runner.is_sound:
            _finish(runner, rules)
    return [runner.row for runner in runners]


def _opening_row(blank: Row, entrant: Entrant, maze: Maze, levels: int, rules: Rules) -> Row:
    row = replace(blank, strategy=entrant.name)
    if not entrant.built_in:
        return row
    strategy = STRATEGIES[entrant.name]
    row = replace(row, expanded_unit=strategy.expanded_unit)
    if not strategy.available:
        return replace(row, status="skipped", note="it needs Numba")
    if _guess_seconds(entrant, grid_of(maze).cells, levels) > rules.time_limit:
        note = f"a run would take over {rules.time_limit:g} s; --time-limit allows more"
        return replace(row, status="skipped", note=note)
    return row


def _guess_seconds(entrant: Entrant, cells: int, levels: int) -> float:
    """A rough cost, only for leaving out what would take minutes."""
    if entrant.name == "dilation":
        return 1e-8 * cells * levels
    if entrant.compiled:
        return 0
    if entrant.name in ("wavefront", "frontier", "auto"):
        return 5e-8 * cells + 1e-6 * levels
    return 1e-6 * cells


def _warm_up(runner: _Runner) -> None:
    """Check a path, whatever is to be timed. Then run as timed, so that all is compiled."""
    if not runner.is_sound:
        return
    with runner.guarded():
        seconds = runner.clock(path=True)
        if runner.is_sound and (seconds < _SLOW or runner.entrant.compiled):
            runner.calls = min(int(_BRIEF / max(runner.clock(runner.path), 1e-9)) + 1, 100)


def _finish(runner: _Runner, rules: Rules) -> None:
    seconds, spread = statistics.median(runner.times), max(runner.times) - min(runner.times)
    runner.row = replace(runner.row, seconds=seconds, spread=spread, repeats=len(runner.times))
    if seconds > rules.time_limit / 4:  # tracing slows plain Python severalfold
        runner.row = replace(
            runner.row, note="too slow for the memory pass; --time-limit allows more"
        )
        return
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        with runner.guarded():
            tracemalloc.reset_peak()
            before = tracemalloc.get_traced_memory()[0]
            runner.entrant.run(runner.maze, runner.path)
            peak = tracemalloc.get_traced_memory()[1] - before
            runner.row = replace(runner.row, peak_bytes=peak)
    finally:
        if not was_tracing:
            tracemalloc.stop()
