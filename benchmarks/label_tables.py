"""The tables of `test_labels.py`."""

from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

from benchmarks.tables import Rows, each, markdown, number, pairs, times


def _lead(run: dict[str, Any]) -> float:
    return min(each(run, "nano-astar"), each(run, "pyastar2d")) / each(run, "find_paths")


def paths(rows: Rows) -> str:
    """How many times as fast `find_paths` is as a loop over the faster peer, by side."""
    leads = {row: {run["side"]: _lead(run) for run in runs} for row, runs in rows.items()}
    sides = sorted({side for own in leads.values() for side in own})
    body = [[row, *(times(own[side]) for side in sides)] for row, own in leads.items()]
    means = (geometric_mean(own[side] for own in leads.values()) for side in sides)
    header = ["", *(f"{side}×{side}" for side in sides)]
    return markdown(header, [*body, ["geometric mean", *map(times, means)]])


def over_fields(rows: Rows, calls: tuple[str, ...]) -> str:
    """The time of `distance_field` for one grid, and each call's as a multiple of it."""
    body = []
    for row, (run, *_) in rows.items():
        field = each(run, "distance_field")
        body.append([row, number(field * 1e6), *(times(each(run, c) / field) for c in calls)])
    return markdown(["", "`distance_field`, µs", *(f"`{call}`" for call in calls)], body)


LAYOUTS: dict[str, Callable[[Rows], str]] = {
    "labels paths": paths,
    "labels masks": lambda rows: over_fields(rows, ("path_mask", "best_moves")),
    "labels diameter": lambda rows: over_fields(rows, ("diameter",)),
    "labels map": lambda rows: pairs(
        rows, ("array", "Map"), ["", "from an array, µs", "on a `Map`, µs", "gain"], 1e6
    ),
    "labels peers": lambda rows: pairs(
        rows, ("peer", "mazevec"), ["", "peer, ms", "mazevec, ms", "lead"], 1e3
    ),
}
