"""The panels that set a price against query time: path cost, set-up time or kept memory.

Each strategy is one mark. Lower and further left is better, and a line joins the Pareto front: the
strategies that no other beats on both axes. A failed or partial strategy is drawn faintly, and has
no effect on the front or on the marks of the others.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from mazevec.comparison.reporting.figures import as_size, as_time
from mazevec.comparison.reporting.groups import maze_of, name_mazes
from mazevec.comparison.reporting.optimality import find_cost_ratio, has_cost_ratio
from mazevec.comparison.reporting.panels import Style, add_legend, format_log_axis
from mazevec.comparison.reporting.standing import Standing
from mazevec.comparison.reporting.summary import average, average_per_map
from mazevec.comparison.row import Row

KINDS = ("cost", "set-up", "kept")
_UNKNOWN = math.inf  # a price that was not measured, which is on no front
_EXTRA_ROW = 0.2  # the room for "none" or "unknown", as a fraction of the scale's height
_FAINT = 0.5  # the opacity of a strategy that may not be on the front


class Mark(NamedTuple):
    seconds: float
    price: float
    worst: float | None = None  # the greatest cost ratio


def find_front(marks: Mapping[Style, Mark]) -> list[Style]:
    """Return the strategies that no other beats on both axes, the fastest first.

    >>> find_front({"a": Mark(1, 5), "b": Mark(2, 5), "c": Mark(3, 1), "d": Mark(0.5, math.inf)})
    ['a', 'c']
    """
    front: list[Style] = []
    for style in sorted(marks, key=lambda style: marks[style][:2]):
        if marks[style].price < (marks[front[-1]].price if front else _UNKNOWN):
            front.append(style)
    return front


def draw_trade_off(
    panel: Any, strategies: Mapping[Style, list[Row]], standing: Standing, kind: str, stat: str
) -> None:
    """Draw one of `KINDS`, given each strategy's timed rows."""
    names = {style: rows[0].strategy for style, rows in strategies.items()}
    marks = {style: _measure(rows, standing, kind, stat) for style, rows in strategies.items()}
    order = sorted(marks, key=lambda style: (standing.rank(names[style]), marks[style].seconds))
    marks = {style: marks[style] for style in order}
    contenders = {style: mark for style, mark in marks.items() if standing.may_win(names[style])}
    front = find_front(contenders)
    if kind == "cost":
        heights = _scale_costs(panel, marks)
    else:
        heights = _scale_set_ups(panel, marks, kind, stat)
    handles = []
    for style, mark in marks.items():
        ink = {"color": style.colour, "alpha": 1 if style in contenders else _FAINT}
        if mark.worst and mark.worst > mark.price:
            panel.vlines(mark.seconds, mark.price, mark.worst, linewidth=0.7, **ink)
            panel.plot(mark.seconds, mark.worst, marker="_", **ink)
        appearance = {**ink, "fillstyle": "full" if style in front else "none"}
        handles += panel.plot(mark.seconds, heights[style], style.marker, zorder=3, **appearance)
    labels = [style.label for style in marks]
    panel.set_xscale("log")
    panel.margins(x=0.08)
    left, right = format_log_axis(panel.xaxis, panel.get_xlim(), as_time)
    if front:
        # The front runs down from the top and off to the right, so that even one mark has a line.
        bottom, top = panel.get_ylim()
        times = [marks[style].seconds for style in front]
        levels = [heights[style] for style in front]
        dashes = {"color": "0.6", "linewidth": 0.9, "linestyle": "--", "where": "post", "zorder": 1}
        handles += panel.step([times[0], *times, right], [top, *levels, levels[-1]], **dashes)
        labels.append("Pareto front")
        panel.set_ylim(bottom, top)
    panel.set_xlim(left, right)
    panel.grid(alpha=0.25, linewidth=0.5)
    rows = [row for own in strategies.values() for row in own]
    panel.set_xlabel(f"{stat} time per {name_mazes(rows)[0]}")
    legend = add_legend(panel, handles, labels)
    for text, style in zip(legend.get_texts(), marks, strict=False):
        text.set_fontweight("bold" if style in front else "normal")


def _measure(own: list[Row], standing: Standing, kind: str, stat: str) -> Mark:
    rows = [row for row in own if maze_of(row) in standing.mazes] or own
    seconds = average((row.seconds for row in rows), stat) or 0
    if kind == "cost":
        # The mean, because a search that is often optimal has a median of 1.
        ratios = [find_cost_ratio(row) for row in rows if has_cost_ratio(row)]
        return Mark(seconds, average(ratios, "mean") or 1, max(map(find_cost_ratio, own)))
    if all(row.prepare_seconds is None and row.origin != "start kit" for row in rows):
        return Mark(seconds, 0)
    price = average_per_map(rows, "prepare_seconds" if kind == "set-up" else "prepare_bytes", stat)
    return Mark(seconds, _UNKNOWN if price is None else price)


def _scale_costs(panel: Any, marks: Mapping[Style, Mark]) -> dict[Style, float]:
    """Set up the y axis for cost ratios, and return each mark's height."""
    worst = max(mark.worst or 1 for mark in marks.values())
    span = worst - 1 or 0.1
    panel.set_ylim(1 - 0.06 * span, 1 + 1.06 * span)
    panel.yaxis.set_major_formatter(lambda ratio, _: f"{ratio:.8g}×")
    panel.set_ylabel("path cost over the least\n(mean, with a line to the worst)")
    return {style: mark.price for style, mark in marks.items()}


def _scale_set_ups(
    panel: Any, marks: Mapping[Style, Mark], kind: str, stat: str
) -> dict[Style, float]:
    """Set up a logarithmic y axis, with a row below for "none" and one above for "unknown"."""
    formatter = as_time if kind == "set-up" else as_size
    prices = [mark.price for mark in marks.values()]
    known = [math.log10(price) for price in prices if 0 < price < _UNKNOWN]
    low = math.floor(min(known, default=0))
    high = max(math.ceil(max(known, default=0)), low + 1)
    room = _EXTRA_ROW * (high - low)
    extra_rows = {0: low - room, _UNKNOWN: high + room}
    ticks: dict[float, str] = {}
    if known:
        powers = range(low, high + 1, 1 + (high - low) // 7)
        ticks = {power: formatter(10.0**power).replace(".0 ", " ") for power in powers}
    for price, name in ((0, "none"), (_UNKNOWN, "unknown")):
        if price in prices:
            ticks[extra_rows[price]] = name
    panel.set_yticks(list(ticks), list(ticks.values()))
    panel.set_ylim(min(*ticks, low) - room / 3, max(*ticks, high) + room / 3)
    panel.set_ylabel(f"{stat} {'set-up time' if kind == 'set-up' else 'kept memory'} per map")
    return {
        style: extra_rows[mark.price] if mark.price in extra_rows else math.log10(mark.price)
        for style, mark in marks.items()
    }
