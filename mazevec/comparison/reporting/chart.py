"""The chart of a comparison: time and work by size or bucket, and the spread of speed-ups."""

import importlib.util
import itertools
import math
import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import IO, Any

import numpy as np

from mazevec.comparison.reporting.groups import by_strategy, entitle, maze_of, name_mazes, split
from mazevec.comparison.reporting.markup import on_one_line
from mazevec.comparison.reporting.panels import Style, draw_lines, draw_spreads
from mazevec.comparison.reporting.summary import View, average, pair_times
from mazevec.comparison.reporting.table import as_time, rounded
from mazevec.comparison.row import Row
from mazevec.errors import MazeError
from mazevec.loading import loading
from mazevec.planning.strategies import STRATEGIES

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers differ as well.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00")
_MARKERS = "os^Dv<"
_MOST_LINES, _MOST_POINTS, _MOST_GROUPS = len(_COLOURS), 12, 12
_WIDTH, _HEIGHT = 3.5, 2.5  # inches of a panel: a column of a two-column page
_SETTINGS: Any = {
    "font.size": 8,
    "text.usetex": False,
    "text.parse_math": False,  # a name may have dollar signs
    "pdf.fonttype": 42,  # publishers turn down the default, Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "time": ("seconds", as_time),
    "work": ("expanded", lambda value: f"{value:,.0f}"),
}


def check_chart(name: str) -> None:
    """Raise now, and not after a long run, if the chart cannot be drawn."""
    if importlib.util.find_spec("matplotlib") is None:
        raise MazeError(
            "--plot needs Matplotlib: install it with `pip install matplotlib`, "
            "or install mazevec with its `plot` extra"
        )
    if not name.lower().endswith((".png", ".svg", ".pdf")):
        raise MazeError(f"{name}: a chart is written as .png, .svg or .pdf")
    if not os.path.isdir(os.path.dirname(name) or "."):
        raise MazeError(f"{name}: there is no such folder")


def draw_chart(
    rows: list[Row], view: View, kinds: Sequence[str], out: IO[bytes], format: str
) -> None:
    """Draw the kinds of panel, from "time", "work" and "speed-up", for each family or scenario."""
    with loading:
        import matplotlib
        from matplotlib.figure import Figure

    if not (timed := [row for row in rows if row.seconds]):
        raise MazeError("nothing was timed, so there is no chart to draw")
    groups = split(timed, "family" if view.by == "family" else "chart")
    if len(groups) > _MOST_GROUPS:
        raise MazeError(
            f"a chart shows {_MOST_GROUPS} families or scenarios, not {len(groups)}; "
            "--by family pools the scenarios of a folder"
        )
    strategies = by_strategy(timed)
    shown = {
        "time": True,
        "work": any(row.expanded for row in timed),
        "speed-up": view.baseline in strategies and len(strategies) > 1,
    }
    if not (kinds := [kind for kind in kinds if shown[kind]]):
        raise MazeError("the rows have nothing for that chart: no work counted, or no speed-up")
    lined = _choose_lines(strategies, view.baseline)
    styles = _choose_styles(strategies, lined)
    has_lines = kinds != ["speed-up"] and any(_has_range(group) for group in groups.values())
    if has_lines and len(lined) < len(strategies):
        warnings.warn(
            f"the chart has lines for {len(lined)} of {len(strategies)} strategies; "
            "`mazevec report --strategy` chooses them",
            stacklevel=1,
        )
    # A band is a row of panels. A lone group's three take two, which are as wide as a page.
    bands = [(entitle(name, group), group, kinds) for name, group in groups.items()]
    if (len(groups), len(kinds)) == (1, 3):
        bands = [(bands[0][0], timed, kinds[:2]), ("", timed, kinds[2:])]
    height = max(_HEIGHT, 0.2 * len(strategies) + 0.7)
    with matplotlib.rc_context(_SETTINGS):
        size = _WIDTH * len(bands[0][2]), height * len(bands)
        figure: Any = Figure(figsize=size, layout="constrained")
        places = figure.subfigures(len(bands), squeeze=False).flat
        for place, (title, group, own) in zip(places, bands, strict=True):
            if title:
                place.suptitle(on_one_line(title), fontweight="bold", fontsize=9)
            for panel, kind in zip(place.subplots(1, len(own), squeeze=False)[0], own, strict=True):
                if kind == "speed-up":
                    _draw_speed_ups(panel, group, styles, view.baseline or "")
                else:
                    _draw_measure(panel, group, styles, lined, kind, view.stat)
        figure.savefig(out, format=format, dpi=200)


def _choose_lines(strategies: dict[str, list[Row]], baseline: str | None) -> list[str]:
    """Take the baseline, the fastest and the user's own, then others evenly by their speed."""
    times = {n: average((r.seconds for r in own), "median") or 0 for n, own in strategies.items()}
    ranked = sorted(times, key=times.__getitem__)
    own = (name for name in strategies if name not in STRATEGIES)
    chosen = [*dict.fromkeys(n for n in (baseline, ranked[0], *own) if n in ranked)][:_MOST_LINES]
    rest = [name for name in ranked if name not in chosen]
    room = min(_MOST_LINES - len(chosen), len(rest))
    chosen += [rest[(2 * k + 1) * len(rest) // (2 * room)] for k in range(room)]
    return sorted((name for name in strategies if name in chosen), key=lambda n: n != baseline)


def _choose_styles(strategies: dict[str, list[Row]], lined: list[str]) -> dict[str, Style]:
    """A strategy with no line is grey."""
    looks = dict(zip(lined, zip(_COLOURS, _MARKERS, strict=True), strict=False))
    return {name: Style(name, *looks.get(name, ("#777777", "o"))) for name in strategies}


def _place(rows: list[Row]) -> tuple[str, dict[tuple[str, int], float]]:
    """Return the name of the x axis, and each maze's place on it. Near buckets are pooled."""
    if all(row.bucket is not None for row in rows):
        buckets = np.unique([row.bucket or 0 for row in rows])
        pools = np.array_split(buckets, min(len(buckets), _MOST_POINTS))
        middle = {bucket: float(pool.mean()) for pool in pools for bucket in pool}
        return "bucket", {maze_of(row): middle[row.bucket] for row in rows}
    shapes = {maze_of(r): [n for n in (r.floors, r.rows or 1, r.cols or 1) if n] for r in rows}
    sides = {maze: round(math.prod(shape) ** (1 / len(shape))) for maze, shape in shapes.items()}
    return "cells a side", sides


def _has_range(rows: list[Row]) -> bool:
    """Say whether there is something to draw a line along."""
    return len({*_place(rows)[1].values()}) > 1


def _one_by_one(rows: list[Row]) -> str:
    return "{0} by {0}".format(name_mazes(rows)[0])


def _draw_measure(
    panel: Any, rows: list[Row], styles: dict[str, Style], lined: list[str], kind: str, stat: str
) -> None:
    (measure, spell), (axis, places) = _MEASURES[kind], _place(rows)
    label = "time" if kind == "time" else "expanded"
    values: dict[Style, dict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    names = {}
    for row in rows:
        if value := getattr(row, measure):
            style = styles[row.strategy]
            if kind == "work" and row.expanded_unit not in (None, "cells"):
                style = style._replace(label=f"{style.label} ({row.expanded_unit})")
            values[style][places[maze_of(row)]].append(value)
            names[style] = row.strategy
    if values and not _has_range(rows):
        spreads = {style: [*itertools.chain(*at.values())] for style, at in values.items()}
        draw_spreads(panel, spreads, spell)
        panel.set_xlabel(f"{label}, {_one_by_one(rows)}")
        return
    lines = {
        style: [(x, average(at[x], stat) or 0) for x in sorted(at)]
        for style, at in values.items()
        if names[style] in lined
    }
    if not lines:
        panel.set_visible(False)
        return
    if axis != "bucket":
        panel.set_xscale("log")
        ticks = sorted({*places.values()})
        ticks = ticks[:: math.ceil(len(ticks) / 6)]
        panel.set_xticks(ticks, map(str, ticks))
        panel.set_xticks([], minor=True)
    draw_lines(panel, lines, spell)
    panel.set(xlabel=axis, ylabel=f"{stat} {label}")


def _draw_speed_ups(panel: Any, rows: list[Row], styles: dict[str, Style], baseline: str) -> None:
    strategies = by_strategy(rows)
    before = strategies.pop(baseline, [])
    ratios = {styles[n]: np.divide(*pair_times(own, before)) for n, own in strategies.items()}
    ranked = sorted((s for s in ratios if len(ratios[s])), key=lambda s: -np.median(ratios[s]))
    if not ranked:
        panel.set_visible(False)
        return

    def spell(ratio: float) -> str:
        return f"{rounded(ratio)}×"

    panel.axvline(1, color="black", linewidth=0.7, linestyle="--")
    draw_spreads(panel, {style: ratios[style] for style in ranked}, spell)
    panel.set_xlabel(on_one_line(f"speed-up over {baseline}, {_one_by_one(rows)}"))
