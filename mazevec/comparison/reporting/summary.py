"""Boiling a group's rows down to one line of figures for each strategy."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.comparison.reporting.groups import by_strategy, maze_of
from mazevec.comparison.row import Row
from mazevec.errors import MazeError
from mazevec.loading import loading

CONFIDENCE = 0.95
_RESAMPLES = 2000


class View(NamedTuple):
    """How rows are to be summed up."""

    stat: str  # "median" or "mean"
    by: str | None
    baseline: str | None


class Line(NamedTuple):
    """The chosen statistic over the mazes that were timed; for the preparation, over the maps."""

    strategy: str
    statuses: Counter[str]
    compiled: bool
    excess: float | None
    cost_ratio: float | None
    worst_ratio: float | None
    bound: float | None
    expanded: float | None
    unit: str | None
    seconds: float | None
    spread: float | None
    speed_up: float | None
    interval: tuple[float, float] | None
    peak_bytes: float | None
    prepare_seconds: float | None
    prepare_bytes: float | None


def check_among(name: str, names: Collection[str], role: str) -> None:
    """Raise unless a strategy is one of a run's."""
    if name not in names:
        raise MazeError(f"{role} {name!r} is not in the run; choose from {', '.join(names)}")


def choose_baseline(rows: list[Row]) -> str | None:
    """Return `queue`, or else `dijkstra`, or else the first strategy that was timed."""
    timed = by_strategy(row for row in rows if row.seconds)
    return next((name for name in ("queue", "dijkstra", *timed) if name in timed), None)


def average(values: Iterable[float | None], stat: str) -> float | None:
    """Return the median or the mean of the values that are there."""
    present = [value for value in values if value is not None]
    return float(getattr(np, stat)(present)) if present else None


def pair_times(rows: list[Row], baseline: list[Row]) -> NDArray[np.float64]:
    """Return the baseline's seconds above a strategy's, for the mazes on which both were timed."""
    before = {maze_of(row): row.seconds for row in baseline}
    pairs = [(before.get(maze_of(row)), row.seconds) for row in rows]
    return np.array([pair for pair in pairs if all(pair)], np.float64).reshape(-1, 2).T


def _median_speed_up(before: NDArray[Any], after: NDArray[Any], axis: int = -1) -> Any:
    return np.median(before / after, axis=axis)


def _mean_speed_up(before: NDArray[Any], after: NDArray[Any], axis: int = -1) -> Any:
    """A mean of ratios would favour whichever side is on top, so take the ratio of the means."""
    return before.mean(axis=axis) / after.mean(axis=axis)


_SPEED_UPS = {"median": _median_speed_up, "mean": _mean_speed_up}


def _bootstrap(times: NDArray[np.float64], stat: str) -> tuple[float, float] | None:
    """Resample the mazes, each with both its times. The same rows give the same interval."""
    if times.shape[1] < 2 or np.array_equal(*times):
        return None
    with loading:
        from scipy import stats

    low, high = stats.bootstrap(
        tuple(times),
        _SPEED_UPS[stat],
        paired=True,
        vectorized=True,
        method="percentile",
        confidence_level=CONFIDENCE,
        n_resamples=_RESAMPLES,
        batch=max(1, 2**21 // times.size),
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def summarise(rows: list[Row], view: View) -> list[Line]:
    """Return the lines of one group."""
    strategies = by_strategy(rows)
    baseline = strategies.get(view.baseline or "", [])
    return [_summarise_one(own, baseline, view.stat) for own in strategies.values()]


def _summarise_one(rows: list[Row], baseline: list[Row], stat: str) -> Line:
    timed, times = [row for row in rows if row.seconds], pair_times(rows, baseline)
    maps = {row.map or maze_of(row): row for row in timed}.values()  # each by its last row
    return Line(
        rows[0].strategy,
        Counter(row.status for row in rows),
        any(row.compiled for row in timed),
        average((row.excess for row in timed), stat),
        average((row.cost_ratio for row in timed if row.optimum is None), stat),
        max((row.cost_ratio for row in rows if row.cost_ratio), default=None),
        max((row.bound for row in rows if row.bound), default=None),
        average((row.expanded for row in timed), stat),
        next((row.expanded_unit for row in rows if row.expanded_unit), None),
        average((row.seconds for row in timed), stat),
        average((row.spread for row in timed if row.repeats > 1), stat),
        float(_SPEED_UPS[stat](*times)) if times.size else None,
        _bootstrap(times, stat),
        average((row.peak_bytes for row in timed), stat),
        average((row.prepare_seconds for row in maps), stat),
        average((row.prepare_bytes for row in maps), stat),
    )
