"""Drawing one panel of a chart from rows, with labels that give units and mark strategies."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from mazevec.comparison.reporting import trade_offs
from mazevec.comparison.reporting.captions import UNLIKE, name_ratio
from mazevec.comparison.reporting.figures import as_count, as_ratio, as_time
from mazevec.comparison.reporting.groups import by_strategy, maze_of, name_mazes, split_briefly
from mazevec.comparison.reporting.markup import on_one_line
from mazevec.comparison.reporting.optimality import SUBOPTIMAL
from mazevec.comparison.reporting.panels import Style, draw_lines, draw_marks, draw_spreads
from mazevec.comparison.reporting.standing import FAILED, PARTIAL, Standing
from mazevec.comparison.reporting.summary import View, average, pair_up
from mazevec.comparison.reporting.units import CELLS, are_unlike, find_unit
from mazevec.comparison.row import Row

K = TypeVar("K")

COMPILED = "†"
_MAX_POINTS = 12  # on a line
_HEIGHT = 2.5  # of a panel with lines, in inches
_MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "time": ("seconds", as_time),
    "work": ("expanded", as_count),
}


@dataclass(slots=True)
class Painter:
    """What all the panels of a chart share.

    Attributes:
        plotted: The strategies that get a line, or in a wide view a mark.
        compiled: Those whose times are marked as compiled.
        suboptimal: Those that are marked as suboptimal.
        has_unlike_ratios: Whether a panel so far has a ratio of work in different units.
    """

    view: View
    styles: dict[str, Style]
    plotted: list[str]
    compiled: Collection[str]
    suboptimal: Collection[str]
    has_unlike_ratios: bool = False

    def measure_height(self, rows: list[Row], kind: str) -> float:
        """Return the height that a panel needs, in inches."""
        if kind in trade_offs.KINDS:
            return _HEIGHT + 0.1 * len(self.styles)
        spreads = 0.2 * len(self.styles) + 0.7
        if not self.view.wide:
            return max(_HEIGHT, spreads)
        if kind == "speed-up":
            return spreads + 0.2
        groups = len(split_briefly(rows, self.view.by))
        marks = len(self.plotted)
        legend = 0.13 * marks
        return groups * (0.1 + 0.05 * marks) + legend + 0.5

    def draw(self, panel: Any, rows: list[Row], standing: Standing, kind: str) -> None:
        """Draw "time", "work", "speed-up" or a trade-off. An empty panel is hidden."""
        if kind == "speed-up":
            self._draw_ratios(panel, rows, standing)
        elif kind in trade_offs.KINDS:
            strategies = by_strategy(rows).values()
            styled = {self._label(own, standing, is_time=True): own for own in strategies}
            trade_offs.draw_trade_off(panel, styled, standing, kind, self.view.stat)
        else:
            self._draw_measure(panel, rows, standing, kind)
        panel.set_visible(panel.has_data())

    def _label(self, rows: list[Row], standing: Standing, is_time: bool, sign: str = "") -> Style:
        """Return the style of one strategy's rows."""
        name = rows[0].strategy
        unit = find_unit(rows)
        if is_time:
            sign = COMPILED if name in self.compiled else ""
        shown = name if is_time or unit in (None, CELLS) else f"{name} ({unit})"
        if name in self.suboptimal:
            sign += SUBOPTIMAL
        if name in standing.failed:
            sign += f" {FAILED}"
        elif name in standing.partial:
            sign += f" {PARTIAL}"
        return self.styles[name]._replace(label=shown + sign)

    def _draw_measure(self, panel: Any, rows: list[Row], standing: Standing, kind: str) -> None:
        measure, formatter = _MEASURES[kind]
        stat = self.view.stat
        counted = [row for row in rows if getattr(row, measure)]
        if not counted:
            return
        work = "cells expanded" if find_unit(rows) == CELLS else "expanded"
        label = "time" if kind == "time" else work
        strategies = by_strategy(counted).values()
        styled = {self._label(own, standing, kind == "time"): own for own in strategies}

        def average_by(positions: dict[tuple[str, int], K]) -> dict[Style, dict[K, float]]:
            plotted = ((s, own) for s, own in styled.items() if own[0].strategy in self.plotted)
            return {style: _average_at(own, positions, measure, stat) for style, own in plotted}

        if self.view.wide:
            groups = split_briefly(rows, self.view.by)
            names = {maze_of(row): name for name, group in groups.items() for row in group}
            if marks := average_by(names):
                draw_marks(panel, list(groups), marks, formatter)
                panel.set_xlabel(f"{stat} {label}")
        elif not has_range(rows):
            spreads = {s: [getattr(row, measure) for row in own] for s, own in styled.items()}
            draw_spreads(panel, spreads, formatter)
            panel.set_xlabel(f"{label}, {_one_by_one(rows)}")
        else:
            axis, positions = _find_positions(rows)
            if lines := {s: sorted(at.items()) for s, at in average_by(positions).items()}:
                if axis != "bucket":
                    _mark_sizes(panel, sorted(set(positions.values())))
                draw_lines(panel, lines, formatter)
                panel.set(xlabel=axis, ylabel=f"{stat} {label}")

    def _draw_ratios(self, panel: Any, rows: list[Row], standing: Standing) -> None:
        """Draw the ratios to the baseline, best first: the greatest speed-up, or the least work.

        The partial and the failed come last, whatever their ratios.
        """
        strategies = by_strategy(rows)
        is_time = self.view.ratio == "time"
        baseline = strategies.pop(self.view.baseline or "", [])
        ratios = {}
        ranks = {}
        for name, own in strategies.items():
            pairs = pair_up(own, baseline, self.view.ratio)
            if pairs.size:
                unlike = not is_time and are_unlike(own, baseline)
                self.has_unlike_ratios |= unlike
                style = self._label(own, standing, is_time, UNLIKE if unlike else "")
                ratios[style] = np.divide(*pairs)
                ranks[style] = standing.rank(name)
        if not ratios:
            return
        ranked = sorted(ratios, key=lambda style: np.median(ratios[style]), reverse=is_time)
        ranked.sort(key=ranks.__getitem__)
        panel.axvline(1, color="black", linewidth=0.7, linestyle="--")
        draw_spreads(panel, {style: ratios[style] for style in ranked}, as_ratio)
        label = self._label(baseline, standing, is_time).label
        over = name_ratio(self.view._replace(baseline=label))
        panel.set_xlabel(on_one_line(f"{over}, {_one_by_one(rows)}"))


def _average_at(
    rows: list[Row], positions: dict[tuple[str, int], K], measure: str, stat: str
) -> dict[K, float]:
    values = defaultdict(list)
    for row in rows:
        values[positions[maze_of(row)]].append(getattr(row, measure))
    return {position: average(own, stat) or 0 for position, own in values.items()}


def _mark_sizes(panel: Any, sizes: list[float]) -> None:
    panel.set_xscale("log")
    ticks = sizes[:: math.ceil(len(sizes) / 6)]
    panel.set_xticks(ticks, map(str, ticks))
    panel.set_xticks([], minor=True)


def _find_positions(rows: list[Row]) -> tuple[str, dict[tuple[str, int], float]]:
    """Return the name of the x axis, and each maze's position on it. Nearby buckets are pooled."""
    if all(row.bucket is not None for row in rows):
        buckets = np.unique([row.bucket or 0 for row in rows])
        pools = np.array_split(buckets, min(len(buckets), _MAX_POINTS))
        middle = {bucket: float(pool.mean()) for pool in pools for bucket in pool}
        return "bucket", {maze_of(row): middle[row.bucket] for row in rows}
    shapes = {maze_of(r): [n for n in (r.floors, r.rows or 1, r.cols or 1) if n] for r in rows}
    sides = {maze: round(math.prod(shape) ** (1 / len(shape))) for maze, shape in shapes.items()}
    return "cells per side", sides


def has_range(rows: list[Row]) -> bool:
    """Return whether the mazes have several positions on the x axis, so that lines make sense."""
    return len(set(_find_positions(rows)[1].values())) > 1


def _one_by_one(rows: list[Row]) -> str:
    return "{0} by {0}".format(name_mazes(rows)[0])
