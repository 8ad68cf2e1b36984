"""A chart of a comparison: time and work against grid size, or against a scenario's bucket."""

import importlib.util
import math
import os
from collections import defaultdict
from typing import IO, Any

from mazevec.comparison.row import Row
from mazevec.comparison.summary import median
from mazevec.errors import MazeError

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers differ as well.
_COLOURS = ("#000000", "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7")
_MARKERS = "os^Dv<>PX*hpd"
_PANELS_ACROSS, _MOST_PANELS = 4, 12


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


def draw_chart(rows: list[Row], out: IO[bytes], format: str) -> None:
    """Draw two panels for each family and each scenario; other files share a pair."""
    from matplotlib.figure import Figure

    panels: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.seconds:
            family = "files" if row.group == row.source else row.group.partition(":")[0]
            panels[family if row.bucket is None else row.group].append(row)
    if not panels:
        raise MazeError("nothing was timed, so there is no chart to draw")
    if len(panels) > _MOST_PANELS:
        raise MazeError(f"a chart shows {_MOST_PANELS} families or scenarios, not {len(panels)}")
    timed = {row.strategy: row.expanded_unit for row in rows if row.seconds}
    across, bands = min(len(panels), _PANELS_ACROSS), math.ceil(len(panels) / _PANELS_ACROSS)
    figure: Any = Figure(figsize=(3.2 * across + 2, 6 * bands), layout="constrained")
    axes = figure.subplots(2 * bands, across, squeeze=False)
    handles: dict[str, Any] = {}
    for place in range(across * bands):
        band, col = divmod(place, across)
        pair = axes[2 * band : 2 * band + 2, col]
        if place >= len(panels):
            for unused in pair:
                unused.set_visible(False)
            continue
        title, members = list(panels.items())[place]
        pair[0].set_title(os.path.basename(title))
        for panel, measure in zip(pair, ("seconds", "expanded"), strict=True):
            handles |= _draw_panel(panel, members, measure, list(timed))
            panel.set_ylabel(measure if col == 0 else "")
    labels = [s if timed[s] in (None, "cells") else f"{s} ({timed[s]})" for s in timed]
    figure.legend([handles[s] for s in timed], labels, loc="outside right center", frameon=False)
    figure.savefig(out, format=format, dpi=100)


def _draw_panel(panel: Any, rows: list[Row], measure: str, strategies: list[str]) -> dict[str, Any]:
    by_bucket = rows[0].bucket is not None
    points: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        side = round(math.sqrt((row.rows or 0) * (row.cols or 0)))
        if value := getattr(row, measure):
            points[row.strategy][(row.bucket or 0) if by_bucket else side].append(value)
    places = sorted({x for line in points.values() for x in line})
    handles = {}
    for number, strategy in enumerate(strategies):
        if not (line := points.get(strategy)):
            continue
        xs = sorted(line)
        (handles[strategy],) = panel.plot(
            [number] if len(places) == 1 else xs,  # at a single size, stand side by side
            [median(line[x]) for x in xs],
            color=_COLOURS[number % len(_COLOURS)],
            marker=_MARKERS[number % len(_MARKERS)],
            linestyle="-" if number < len(_COLOURS) else "--",
            linewidth=1.2,
            markersize=5,
        )
    panel.set_yscale("log")
    panel.grid(alpha=0.3)
    axis = "bucket" if by_bucket else "cells a side"
    if len(places) == 1:
        panel.set_xticks([])
        axis = f"bucket {places[0]}" if by_bucket else f"{places[0]} {axis}"
    elif not by_bucket:
        panel.set_xscale("log")
        if len(places) <= 8:
            panel.set_xticks(places, map(str, places))
            panel.set_xticks([], minor=True)
    panel.set_xlabel(axis)
    return handles
