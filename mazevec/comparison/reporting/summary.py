"""Summarising a group's rows as one line of figures for each strategy."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazevec.comparison.reporting.groups import by_strategy, count_mazes, maze_of
from mazevec.comparison.reporting.standing import find_failed, find_standing
from mazevec.comparison.reporting.units import are_unlike, find_unit
from mazevec.comparison.row import Row
from mazevec.errors import MazeError
from mazevec.loading import loading

CONFIDENCE = 0.95
_RESAMPLES = 2000


class View(NamedTuple):
    """How rows are to be summarised."""

    stat: str  # "median" or "mean"
    by: str | None
    baseline: str | None
    ratio: str = "time"  # or "expanded"
    wide: bool = False
    caveats: tuple[str, ...] = ()  # sentences that the table and the chart must both show


class Line(NamedTuple):
    """One strategy's figures: averages over the timed mazes, or for the set-up over the maps."""

    strategy: str
    statuses: Counter[str]
    compiled: bool
    excess: float | None
    cost_ratio: float | None
    worst_ratio: float | None  # this and the bound only if they are above 1
    bound: float | None
    expanded: float | None
    unit: str | None
    seconds: float | None
    spread: float | None
    ratio: float | None  # the speed-up, or the work over the baseline's
    unlike: bool  # whether the two sides of that ratio count different units
    interval: tuple[float, float] | None
    peak_bytes: float | None
    prepare_seconds: float | None
    prepare_bytes: float | None


def check_in_run(name: str, names: Collection[str], role: str) -> None:
    """Raise unless a strategy took part in the run."""
    if name not in names:
        raise MazeError(f"{role} {name!r} is not in the run; choose from {', '.join(names)}")


def choose_baseline(rows: list[Row]) -> str | None:
    """Return `queue`, or else `dijkstra`, or else the first strategy that was timed.

    Every ratio covers only the baseline's mazes, so a failed or partial one is the last resort.
    """
    timed = by_strategy(row for row in rows if row.seconds)
    names = (name for name in ("queue", "dijkstra", *timed) if name in timed)
    return min(names, key=find_standing(rows, find_failed(rows)).rank, default=None)


def average(values: Iterable[float | None], stat: str) -> float | None:
    """Return the median or the mean of the values that are not None."""
    present = [value for value in values if value is not None]
    return float(getattr(np, stat)(present)) if present else None


def average_per_map(rows: list[Row], column: str, stat: str) -> float | None:
    """Average a figure that all rows of a map share. It may grow, so the last row counts."""
    maps = {row.map or maze_of(row): row for row in rows}
    return average((getattr(row, column) for row in maps.values()), stat)


def pair_up(rows: list[Row], baseline: list[Row], ratio: str) -> NDArray[np.float64]:
    """Return two rows, the numerators and denominators of a ratio, for mazes that both have timed.

    For time, those are the baseline's seconds and the strategy's. For work, they are the strategy's
    expansions and the baseline's.
    """
    bases = {maze_of(row): row for row in baseline if row.seconds}
    pairs: list[tuple[float | None, float | None]] = []
    for row in rows:
        base = bases.get(maze_of(row))
        if not (row.seconds and base and _share_optimum(row, base)):
            continue
        if ratio == "time":
            pairs.append((base.seconds, row.seconds))
        else:
            pairs.append((row.expanded, base.expanded))
    return np.array([pair for pair in pairs if all(pair)], np.float64).reshape(-1, 2).T


def _share_optimum(one: Row, other: Row) -> bool:
    """Return whether two rows have the same optimum. Runs may read a file by different rules."""
    first, second = (
        row.optimum if row.least_cost is None else row.least_cost for row in (one, other)
    )
    return first is None or second is None or math.isclose(first, second)


def _median_ratio(above: NDArray[Any], below: NDArray[Any], axis: int = -1) -> Any:
    return np.median(above / below, axis=axis)


def _mean_ratio(above: NDArray[Any], below: NDArray[Any], axis: int = -1) -> Any:
    """A mean of ratios would favour whichever side is on top, so take the ratio of the means."""
    return above.mean(axis=axis) / below.mean(axis=axis)


_RATIOS = {"median": _median_ratio, "mean": _mean_ratio}


def _bootstrap(pairs: NDArray[np.float64], stat: str) -> tuple[float, float] | None:
    """Return a confidence interval, by resampling the mazes. It is seeded, so it is repeatable."""
    if pairs.shape[1] < 2 or np.array_equal(*pairs):
        return None
    with loading:
        from scipy import stats

    low, high = stats.bootstrap(
        tuple(pairs),
        _RATIOS[stat],
        paired=True,
        vectorized=True,
        method="percentile",
        confidence_level=CONFIDENCE,
        n_resamples=_RESAMPLES,
        batch=max(1, 2**21 // pairs.size),
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return float(low), float(high)


def summarise(rows: list[Row], view: View) -> list[Line]:
    """Return the lines of one group."""
    strategies = by_strategy(rows)
    baseline = strategies.get(view.baseline or "", [])
    mazes = count_mazes(rows)
    return [_summarise_one(own, baseline, mazes, view) for own in strategies.values()]


def _summarise_one(rows: list[Row], baseline: list[Row], mazes: int, view: View) -> Line:
    timed = [row for row in rows if row.seconds]
    stat = view.stat
    pairs = pair_up(rows, baseline, view.ratio)
    statuses = Counter[str](row.status for row in rows)
    statuses += Counter({"not run": mazes - count_mazes(rows)})
    cost_ratios = [row.cost_ratio for row in rows if row.cost_ratio and row.cost_ratio > 1]
    return Line(
        strategy=rows[0].strategy,
        statuses=statuses,
        compiled=any(row.compiled for row in timed),
        excess=average((row.excess for row in timed), stat),
        cost_ratio=average((row.cost_ratio for row in timed if row.optimum is None), stat),
        worst_ratio=max(cost_ratios, default=None),
        bound=max((row.bound for row in rows if row.bound and row.bound > 1), default=None),
        expanded=average((row.expanded for row in timed), stat),
        unit=find_unit(rows),
        seconds=average((row.seconds for row in timed), stat),
        spread=average((row.spread for row in timed if row.repeats > 1), stat),
        ratio=float(_RATIOS[stat](*pairs)) if pairs.size else None,
        unlike=view.ratio == "expanded" and pairs.size > 0 and are_unlike(rows, baseline),
        interval=None if view.wide else _bootstrap(pairs, stat),
        peak_bytes=average((row.peak_bytes for row in timed), stat),
        prepare_seconds=average_per_map(timed, "prepare_seconds", stat),
        prepare_bytes=average_per_map(timed, "prepare_bytes", stat),
    )
