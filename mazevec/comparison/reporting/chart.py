"""The chart of a comparison: time, work, the spread of speed-ups, and trade-offs."""

import importlib.util
import os
import textwrap
import warnings
from collections.abc import Collection, Sequence
from typing import IO, Any

from mazevec.comparison.peers import PEERS
from mazevec.comparison.reporting import captions, trade_offs
from mazevec.comparison.reporting.groups import by_strategy, make_title, maze_of, split
from mazevec.comparison.reporting.markup import on_one_line
from mazevec.comparison.reporting.optimality import describe_suboptimal, find_suboptimal
from mazevec.comparison.reporting.painter import COMPILED, Painter, has_range
from mazevec.comparison.reporting.panels import Style, thin_labels
from mazevec.comparison.reporting.standing import (
    Standing,
    describe_failed,
    describe_partial,
    find_failed,
    find_standing,
)
from mazevec.comparison.reporting.summary import View, average, pair_up
from mazevec.comparison.reporting.units import CELLS, find_unit
from mazevec.comparison.row import Row
from mazevec.errors import MazeError
from mazevec.loading import loading
from mazevec.planning.strategies import STRATEGIES

# Okabe and Ito's colours, which colour-blind readers can tell apart; markers differ as well.
_COLOURS = ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "os^Dv<>PX*p"  # their number has no factor in common with that of the colours
_MAX_LINES = 6  # unless the user's own searches need more
_PANELS = {"memory": ["set-up", "kept"]}  # any other chart is one panel
_MAX_GROUPS = 12
_MAX_WIDE_GROUPS = 40
_WIDTH = 3.5  # of a panel, in inches: one column of a two-column page
_NOTE_LETTERS = 64  # the characters of a footnote that fit across one panel
_NOTE_HEIGHT = 0.13  # of a footnote's line, in inches
_SETTINGS: Any = {
    "font.size": 8,
    "text.usetex": False,
    "text.parse_math": False,  # a name may have dollar signs
    "pdf.fonttype": 42,  # publishers reject the default, Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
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
    """Draw the panels of some of `ALL_CHARTS`, for each family or scenario.

    In a wide view there is one panel of each kind. The groups are its rows, or in a trade-off they
    are pooled.
    """
    with loading:
        import matplotlib
        from matplotlib.figure import Figure

    timed = [row for row in rows if row.seconds]
    if not timed:
        raise MazeError("nothing was timed, so there is no chart to draw")
    failed = find_failed(rows)
    members = _choose_groups(rows, view)
    standings = {name: find_standing(group, failed) for name, group in members.items()}
    groups = {name: [row for row in group if row.seconds] for name, group in members.items()}
    strategies = by_strategy(timed)
    baseline = strategies.get(view.baseline or "", [])
    others = (own for own in strategies.values() if own is not baseline)
    has_data = {
        "time": True,
        "work": any(row.expanded for row in timed),
        "speed-up": any(pair_up(own, baseline, view.ratio).size for own in others),
    }
    if "memory" in kinds and all(row.prepare_seconds is None for row in timed):
        raise MazeError(
            "--chart memory shows set-ups, but no row has one; use `compare --prepared`"
        )
    kinds = [
        part for kind in kinds for part in _PANELS.get(kind, [kind]) if has_data.get(kind, True)
    ]
    if not kinds:
        raise MazeError("the rows have nothing for that chart: no work counted, or no speed-up")
    plotted = _choose_lines(strategies, view.baseline, find_standing(rows, failed))
    compiled = {row.strategy for row in timed if row.compiled}
    marked = compiled if len(compiled) < len(strategies) else set()
    styles = _choose_styles(strategies, plotted)
    painter = Painter(view, styles, plotted, marked, find_suboptimal(rows))
    has_measure = "time" in kinds or "work" in kinds
    has_lines = has_measure and (view.wide or any(map(has_range, groups.values())))
    if has_lines and len(plotted) < len(strategies):
        warnings.warn(
            f"the chart has lines for {len(plotted)} of {len(strategies)} strategies; "
            "`mazevec report --strategy` chooses them",
            stacklevel=1,
        )
    # A band is a row of panels. A single group's three usual panels take two, to fit a page.
    across = 3 if len(kinds) == 3 and (len(groups) > 1 or "kept" in kinds) else 2
    bands = [
        (make_title(name, group) if name and not at else "", name, kinds[at : at + across])
        for name, group in groups.items()
        for at in range(0, len(kinds), across)
    ]
    heights = [
        max(painter.measure_height(groups[name], kind) for kind in own) for _, name, own in bands
    ]
    columns = len(bands[0][2])
    with matplotlib.rc_context(_SETTINGS):
        figure: Any = Figure(layout="constrained")
        subfigures = figure.subfigures(len(bands), squeeze=False, height_ratios=heights).flat
        for subfigure, (title, name, own) in zip(subfigures, bands, strict=True):
            if title:
                subfigure.suptitle(on_one_line(title), fontweight="bold", fontsize=9)
            panels = subfigure.subplots(1, len(own), squeeze=False)[0]
            for panel, kind in zip(panels, own, strict=True):
                painter.draw(panel, groups[name], standings[name], kind)
        footnote = _write_footnote(rows, standings.values(), painter, kinds)
        lines = textwrap.wrap(footnote, _NOTE_LETTERS * columns, break_on_hyphens=False)
        if lines:
            figure.supxlabel("\n".join(lines), x=0.01, horizontalalignment="left", fontsize=7)
        figure.set_size_inches(_WIDTH * columns, sum(heights) + _NOTE_HEIGHT * len(lines))
        figure.draw_without_rendering()
        for panel in figure.axes:
            thin_labels(panel)
        figure.savefig(out, format=format, dpi=200)


def _choose_groups(rows: list[Row], view: View) -> dict[str, list[Row]]:
    """Return the rows of each band of panels, by its title. A band has some timed rows."""
    if view.wide:
        count = len(split((row for row in rows if row.seconds), view.by))
        if count > _MAX_WIDE_GROUPS:
            raise MazeError(
                f"a wide chart shows {_MAX_WIDE_GROUPS} groups, not {count}; "
                "--by family pools the scenarios of a folder"
            )
        return {"": rows}
    groups = split(rows, "family" if view.by == "family" else "chart")
    groups = {name: own for name, own in groups.items() if any(row.seconds for row in own)}
    if len(groups) > _MAX_GROUPS:
        raise MazeError(
            f"a chart shows {_MAX_GROUPS} families or scenarios, not {len(groups)}; "
            "--by family pools the scenarios of a folder, and `report --wide` gives each a row"
        )
    return groups


def _choose_lines(
    strategies: dict[str, list[Row]], baseline: str | None, standing: Standing
) -> list[str]:
    """Choose the user's own, the baseline and the fastest, then peers, then others by speed."""
    times = {n: average((r.seconds for r in own), "median") or 0 for n, own in strategies.items()}
    ranked = sorted(times, key=lambda name: (standing.rank(name), times[name]))
    own = (name for name, rows in strategies.items() if _is_users(rows[0]))
    chosen = list(dict.fromkeys(n for n in (baseline, ranked[0], *own) if n in ranked))
    peers = [name for name in ranked if name in PEERS and name not in chosen]
    chosen += peers[: max(_MAX_LINES - len(chosen), 0)]
    rest = [name for name in ranked if name not in chosen]
    vacant = min(_MAX_LINES - len(chosen), len(rest))
    chosen += [rest[(2 * k + 1) * len(rest) // (2 * vacant)] for k in range(vacant)]
    return sorted((name for name in strategies if name in chosen), key=lambda n: n != baseline)


def _is_users(row: Row) -> bool:
    """Return whether a row is of the user's own search. Before format 3, only its name tells."""
    if row.origin is None:
        return row.strategy not in STRATEGIES and row.strategy not in PEERS
    return row.origin in ("user", "start kit")


def _choose_styles(strategies: dict[str, list[Row]], plotted: list[str]) -> dict[str, Style]:
    """Give each strategy its own pair of a colour and a marker, the plotted ones first."""
    names = dict.fromkeys([*plotted, *strategies])
    return {
        name: Style(name, _COLOURS[at % len(_COLOURS)], _MARKERS[at % len(_MARKERS)])
        for at, name in enumerate(names)
    }


def _write_footnote(
    rows: list[Row], standings: Collection[Standing], painter: Painter, kinds: Sequence[str]
) -> str:
    """Return the notes that a reader needs to interpret these panels."""
    view = painter.view
    sentences = [*describe_failed(rows), *describe_partial(rows, standings)]
    has_trade_off = any(kind in trade_offs.KINDS for kind in kinds)
    measures = {view.ratio if kind == "speed-up" else kind for kind in kinds}
    if ("time" in measures or has_trade_off) and painter.compiled:
        sentences.append(f"{COMPILED} ran compiled.")
        if "time" in measures:
            sentences += captions.describe_baseline(rows, view)
    sentences += describe_suboptimal(find_suboptimal(rows))
    if measures & {"work", "expanded"} and find_unit(rows) != CELLS:
        sentences.append(captions.IN_CELLS)
    if painter.has_unlike_ratios:
        sentences.append(captions.UNLIKE_NOTE)
    sentences += captions.describe_gaps(rows)
    if "speed-up" in kinds:
        sentences += captions.describe_baseline_gaps(rows, view)
    if has_trade_off:
        sentences += _describe_trade_off(rows, standings)
    return on_one_line(" ".join([*sentences, *view.caveats]))


def _describe_trade_off(rows: list[Row], standings: Collection[Standing]) -> list[str]:
    sentences = ["Filled marks are on the front."]
    if any(standing.failed or standing.partial for standing in standings):
        sentences.append("A failed or partial strategy is never on it.")
    covered = {maze for standing in standings for maze in standing.mazes}
    failed = find_failed(rows)
    answered = {maze_of(row) for row in rows if row.seconds and row.strategy not in failed}
    if answered - covered:
        sentences.append("A trade-off's times leave out the scenarios that only the start kit ran.")
    return sentences
