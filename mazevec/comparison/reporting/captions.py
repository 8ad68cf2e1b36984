"""The sentences in the caption of a table or the footnote of a chart."""

from collections.abc import Collection, Mapping
from typing import Any

from mazevec.comparison.reporting.groups import by_strategy, count_mazes, maze_of, name_mazes
from mazevec.comparison.reporting.standing import find_failed, find_standing
from mazevec.comparison.reporting.summary import CONFIDENCE, Line, View
from mazevec.comparison.reporting.units import CELLS
from mazevec.comparison.row import Row

UNLIKE = "‡"  # follows a ratio of two amounts of work in different units
UNLIKE_NOTE = f"{UNLIKE} marks a ratio of different units."
IN_CELLS = "Work is in cells unless another unit is named."


def describe_task(options: Mapping[str, Any]) -> list[str]:
    """Describe what was timed, from the options of the run."""
    if "path" not in options:
        return []
    rules = [f"{options['movement']} movement"] if "movement" in options else []
    rules += [
        f"{name} {options[name]}"
        for name in ("corners", "pay", "spacing", "wrap")
        if name in options
    ]
    if options.get("as_costs"):
        rules.append("cell costs")
    if options.get("prepared"):
        rules.append("prepared maps")
    if options.get("compile") is False:
        rules.append("classic searches in plain Python")
    task = "Finding paths" if options["path"] else "Finding lengths, not paths"
    return [f"{task} ({', '.join(rules)})." if rules else f"{task}."]


def describe_figures(rows: list[Row], lines: Collection[Line], view: View) -> list[str]:
    """Explain what the figures of a table are."""
    sentences = [f"Figures are {view.stat}s over the {name_mazes(rows)[1]} that were timed."]
    if any(line.unit not in (None, CELLS) for line in lines):
        sentences.append(IN_CELLS)
    if any(line.ratio for line in lines):
        sentences.append(_describe_ratio(view, any(line.interval for line in lines)))
        sentences += describe_baseline_gaps(rows, view)
    if any(line.unlike for line in lines):
        sentences.append(UNLIKE_NOTE)
    if any(line.worst_ratio for line in lines):
        sentence = "Worst is the greatest ratio of a cost to the optimum"
        if not view.wide and any(line.bound for line in lines):
            sentence += ", and bound is the greatest that a search promises"
        sentences.append(f"{sentence}.")
    if any(line.prepare_seconds is not None for line in lines):
        sentences.append("Set-up, and the memory that it keeps, are counted once per map.")
    return sentences


def name_ratio(view: View) -> str:
    if view.ratio == "time":
        return f"speed-up over {view.baseline}"
    return f"work relative to {view.baseline}"


def _describe_ratio(view: View, intervals: bool) -> str:
    things = "times" if view.ratio == "time" else "expansions"
    how = (
        f"median ratio of the {things}" if view.stat == "median" else f"ratio of the mean {things}"
    )
    interval = f", with its {CONFIDENCE:.0%} bootstrap interval" if intervals else ""
    return f"The {name_ratio(view)} is the {how}{interval}."


def describe_published(rows: list[Row]) -> list[str]:
    agrees = {maze_of(row): row.published_agrees for row in rows if row.published is not None}
    if not agrees:
        return []
    matching = f"{sum(map(bool, agrees.values())):,} of {len(agrees):,} queries"
    only = "" if all(agrees.values()) else "only "
    return [f"The optimum matches the published length on {only}{matching}."]


def describe_gaps(rows: list[Row]) -> list[str]:
    """Warn where the strategies' figures cover different mazes. A table counts those itself."""
    timed = by_strategy(row for row in rows if row.seconds)
    mazes = count_mazes(rows)
    if len(timed) == len(by_strategy(rows)) and set(map(count_mazes, timed.values())) == {mazes}:
        return []
    sentences = [f"Not every strategy was timed on every {name_mazes(rows)[0]}."]
    if untimed := [name for name in by_strategy(rows) if name not in timed]:
        sentences.append(f"There is no valid run to show for {', '.join(untimed)}.")
    return sentences


def describe_baseline_gaps(rows: list[Row], view: View) -> list[str]:
    """Warn where a failed or partial baseline narrows the mazes that every ratio covers."""
    if find_standing(rows, find_failed(rows)).may_win(view.baseline or ""):
        return []
    return [f"Ratios cover only the {name_mazes(rows)[1]} on which {view.baseline} was timed."]


def describe_baseline(rows: list[Row], view: View) -> list[str]:
    """Warn where compiled searches are timed against one that is not."""
    timed = [row for row in rows if row.seconds]
    is_plain = {row.compiled for row in by_strategy(timed).get(view.baseline or "", [])} == {False}
    if not (is_plain and any(row.compiled for row in timed)):
        return []
    return [
        f"The baseline, {view.baseline}, is plain Python, "
        "so a compiled search owes part of its speed-up to the compiler."
    ]
