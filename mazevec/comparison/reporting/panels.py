"""The kinds of panel in a chart: labelled lines, spreads of dots, and a row of marks per group."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.comparison.reporting.markup import on_one_line

Point: TypeAlias = tuple[float, float]
Formatter: TypeAlias = Callable[[float], str]

_NAME_GAP = 0.075  # between the names of lines, as a fraction of the panel's height
_SHORT_NAME = 22  # characters; a legend with no longer name has two columns
_MAX_DOTS = 2000  # of one strategy; more would only hide each other


class Style(NamedTuple):
    label: str
    colour: str
    marker: str


def draw_lines(panel: Any, lines: Mapping[Style, Sequence[Point]], formatter: Formatter) -> None:
    """Draw each strategy's points on a logarithmic scale, and name it at the right edge."""
    for style, points in lines.items():
        appearance = {
            "color": style.colour,
            "marker": style.marker,
            "markersize": 3,
            "linewidth": 1.1,
        }
        panel.plot(*zip(*points, strict=True), **appearance)
    panel.set_yscale("log")
    panel.set_ylim(format_log_axis(panel.yaxis, panel.get_ylim(), formatter))
    panel.grid(axis="y", alpha=0.25, linewidth=0.5)
    low, high = np.log(panel.get_ylim())
    styles = sorted(lines, key=lambda style: lines[style][-1][1])
    heights = [(np.log(lines[style][-1][1]) - low) / (high - low) for style in styles]
    gap = min(_NAME_GAP, 1 / len(styles))
    for style, height in zip(styles, keep_apart(heights, gap), strict=True):
        leader = {"arrowstyle": "-", "color": style.colour, "linewidth": 0.5, "linestyle": ":"}
        panel.annotate(
            on_one_line(style.label),
            lines[style][-1],
            (1.03, height),
            textcoords="axes fraction",
            color=style.colour,
            verticalalignment="center",
            arrowprops={**leader, "relpos": (0, 0.5), "shrinkA": 0, "patchA": None},
        )


def keep_apart(heights: Sequence[float], gap: float) -> NDArray[np.float64]:
    """Move ascending heights as little as is needed for them to lie a gap apart, up to 1.

    >>> keep_apart([0.1, 0.5, 0.5, 1.0, 1.0], 0.1).round(2).tolist()
    [0.1, 0.45, 0.55, 0.9, 1.0]
    """
    gaps = gap * np.arange(len(heights))
    packed = np.array(heights) - gaps  # with the gaps taken out, they only need to ascend
    pushed_up = np.maximum.accumulate(packed)
    pushed_down = np.minimum.accumulate(packed[::-1])
    return np.asarray(np.clip((pushed_up + pushed_down[::-1]) / 2, 0, 1 - gaps[-1]) + gaps)


def draw_spreads(
    panel: Any, spreads: Mapping[Style, Sequence[float]], formatter: Formatter
) -> None:
    """Give each strategy a dot for each value, under a box of the quartiles, and its median."""
    rng = np.random.default_rng(0)
    for height, (style, values) in enumerate(spreads.items()):
        dots = rng.permutation(values)[:_MAX_DOTS]
        many = len(values) >= 5
        jitter = rng.uniform(-0.3, 0.3, len(dots))
        panel.scatter(
            dots,
            height + (jitter if many else np.zeros_like(jitter)),
            s=5 if many else 20,
            color=style.colour,
            alpha=np.clip(8 / np.sqrt(len(dots)), 0.2, 0.8),
            linewidths=0,
        )
        if many:
            _draw_box(panel, height, values)
        beside = {"xycoords": ("axes fraction", "data"), "verticalalignment": "center"}
        panel.annotate(formatter(float(np.median(values))), (1.02, height), **beside)
    panel.annotate("median", (1.02, 1), xycoords="axes fraction", color="0.35", style="italic")
    _name_rows(panel, [style.label for style in spreads], formatter)
    panel.set_ylim(len(spreads) - 0.4, -0.6)


def draw_marks(
    panel: Any,
    groups: Sequence[str],
    marks: Mapping[Style, Mapping[str, float]],
    formatter: Formatter,
) -> None:
    """Give each group a row, with a mark for each strategy. Each has its own height in the row."""
    for number, (style, values) in enumerate(marks.items()):
        shift = 0.7 * ((number + 0.5) / len(marks) - 0.5)
        heights = [groups.index(group) + shift for group in values]
        appearance = {
            "color": style.colour,
            "marker": style.marker,
            "markersize": 4,
            "linestyle": "",
        }
        panel.plot(list(values.values()), heights, **appearance)
    for height in range(0, len(groups), 2):
        panel.axhspan(height - 0.5, height + 0.5, color="0.95", linewidth=0, zorder=0)
    _name_rows(panel, groups, formatter)
    panel.set_ylim(len(groups) - 0.5, -0.5)
    add_legend(panel, panel.lines, [style.label for style in marks])


def add_legend(panel: Any, handles: Sequence[Any], names: Sequence[str]) -> Any:
    """Put a legend above a panel, and return it."""
    labels = list(map(on_one_line, names))
    return panel.legend(
        handles,
        labels,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2 if max(map(len, labels)) <= _SHORT_NAME else 1,
        frameon=False,
        borderaxespad=0,
        handlelength=1.4,
        handletextpad=0.3,
        columnspacing=0.5,
        labelspacing=0.25,
    )


def thin_labels(panel: Any) -> None:
    """After layout, drop every other label on a panel's x axis until none overlap."""
    low, high = panel.get_xlim()
    shown = [label for label in panel.get_xticklabels() if low <= label.get_position()[0] <= high]

    def touch(labels: list[Any]) -> bool:
        boxes = (label.get_window_extent().padded(1) for label in labels)
        return any(left.overlaps(right) for left, right in itertools.pairwise(boxes))

    kept = shown
    while touch(kept):
        kept = kept[::2]
    if kept is not shown:
        texts = [label.get_text() if label in kept else "" for label in shown]
        panel.set_xticks([label.get_position()[0] for label in shown], texts)


def _name_rows(panel: Any, names: Sequence[str], formatter: Formatter) -> None:
    """Set up a panel whose rows have names, and whose values run along a logarithmic scale."""
    panel.set_xscale("log")
    panel.set_xlim(format_log_axis(panel.xaxis, panel.get_xlim(), formatter))
    panel.set_yticks(range(len(names)), list(map(on_one_line, names)))
    panel.tick_params(axis="y", length=0)
    panel.spines["left"].set_visible(False)
    panel.grid(axis="x", alpha=0.25, linewidth=0.5)


def format_log_axis(axis: Any, limits: Point, formatter: Formatter) -> Point:
    """Format an axis's ticks plainly. Return its limits, widened if they hold too few ticks."""
    axis.set_major_formatter(lambda mark, _: re.sub(r"\.0\b|(?<=\.1|01)0\b", "", formatter(mark)))
    axis.set_minor_formatter("")
    low, high = np.log10(limits)
    return limits if np.floor(high) > np.ceil(low) else (10 ** np.floor(low), 10 ** np.ceil(high))


def _draw_box(panel: Any, height: int, values: Sequence[float]) -> None:
    """Draw a box plot whose whiskers reach the 5th and 95th percentiles."""
    low, first, median, third, high = np.percentile(values, (5, 25, 50, 75, 95))
    top, bottom = height - 0.22, height + 0.22
    thin = {"color": "black", "linewidth": 0.7}
    panel.plot([first, third, third, first, first], [top, top, bottom, bottom, top], **thin)
    panel.hlines([height, height], [low, third], [first, high], **thin)
    panel.vlines(median, top, bottom, color="black", linewidth=1.5)
