"""Merging several stored runs into one, and describing how they differ."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from mazevec.comparison import start_kit
from mazevec.comparison.method import EARLIER_TIMING
from mazevec.comparison.reporting.groups import by_strategy, is_generated, maze_of
from mazevec.comparison.row import Row
from mazevec.comparison.stored import Run, read_rows

# The values of the options that a meta file may leave out.
_DEFAULTS = {"prepared": False, "memory": True, "movement": "straight", "timing": EARLIER_TIMING}


class Merged(NamedTuple):
    rows: list[Row]
    options: dict[str, Any]  # those that all the runs share
    caveats: tuple[str, ...]  # how the runs differ, in brief, for a caption
    notes: list[str]  # the same in full


def merge_runs(names: Sequence[str]) -> Merged:
    """Read results files. One that is named twice counts once."""
    files: dict[str, str] = {}
    for name in names:
        files.setdefault(os.path.realpath(name), name)
    runs = {name: read_rows(name) for name in files.values()}
    kits = {name: run.rows for name, run in runs.items() if run.rows[0].origin == start_kit.ORIGIN}
    ours = {name: run for name, run in runs.items() if name not in kits}
    our_rows = [row for run in ours.values() for row in run.rows]
    options, caveats, notes = _compare_runs(ours)
    for name, kit_rows in kits.items():
        matched, remarks = start_kit.match_queries(name, kit_rows, our_rows)
        runs[name] = runs[name]._replace(rows=matched)
        notes += remarks
    if len(runs) == 1:
        rows = next(iter(runs.values())).rows
    else:
        rows, remarks = _join(runs)
        notes = remarks + notes
    if kits:
        caveats += start_kit.describe(rows, options)
    return Merged(rows, options, tuple(caveats), notes)


def _compare_runs(runs: dict[str, Run]) -> tuple[dict[str, Any], list[str], list[str]]:
    """Return the options that all the runs share, and how the runs differ: in brief and in full."""
    if not runs:
        return {}, [], []
    first, *others = runs.values()
    caveats = []
    notes = []
    settings = {name: _DEFAULTS | run.options for name, run in runs.items() if run.options}
    machines = {name: run.machine for name, run in runs.items() if run.machine}
    for what, stated in (("machines", machines), ("options", settings)):
        if differences := dict(_find_differences(stated)):
            caveats.append(f"The runs' {what} differ in {', '.join(differences)}.")
            notes += [f"the {what} differ in {key}: {how}" for key, how in differences.items()]
    if others and len(machines) < len(runs):
        caveats.append("The machine and the options of some runs are unknown.")
    options = {
        key: value
        for key, value in first.options.items()
        if all(run.options.get(key) == value for run in others)
    }
    return options, caveats, notes


def _join(runs: dict[str, Run]) -> tuple[list[Row], list[str]]:
    """Return the rows of all runs, and notes on the strategies that had to be renamed.

    If a strategy's rows cannot be pooled with its rows from earlier files, they are shown under the
    name "strategy (file)".
    """
    joined, notes = [], []
    pools: dict[str, dict[str, list[Row]]] = {}  # each strategy's rows, by the name that is shown
    for name, run in runs.items():
        # A generated maze is identified by its name; its index depends on what else the run had.
        rows = [replace(row, index=0) if is_generated(row) else row for row in run.rows]
        shown = {}
        for strategy, own in by_strategy(rows).items():
            earlier = pools.setdefault(strategy, {strategy: []})
            clashes = {label: _find_clash(pool, own) for label, pool in earlier.items()}
            fitting = (label for label, clash in clashes.items() if not clash)
            label = next(fitting, f"{strategy} ({name})")
            shown[strategy] = label
            earlier.setdefault(label, []).extend(own)
            if label != strategy:
                notes.append(f"{name} runs {strategy} {clashes[strategy]}; that is {label}")
        joined += [replace(row, strategy=shown[row.strategy]) for row in rows]
    return joined, notes


def _find_clash(earlier: list[Row], later: list[Row]) -> str | None:
    """Return why two sets of a strategy's rows cannot be pooled, or None if they can."""
    if not set(map(maze_of, earlier)).isdisjoint(map(maze_of, later)):
        return "on the same mazes again"
    before, now = ([row.compiled for row in rows if row.seconds] for rows in (earlier, later))
    if before and now and any(before) != any(now):
        return "compiled this time" if any(now) else "uncompiled this time"
    return None


def _find_differences(stated: dict[str, dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Yield each key that differs, with its value in each file."""
    keys: Iterable[str] = dict.fromkeys(key for own in stated.values() for key in own)
    for key in keys:
        values = {name: own.get(key) for name, own in stated.items()}
        if key != "strategies" and len({str(value or 0) for value in values.values()}) > 1:
            shown = (f"{'unset' if v is None else v} in {name}" for name, v in values.items())
            yield key, ", ".join(shown)
