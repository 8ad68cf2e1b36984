"""Figures as Markdown tables."""

from collections.abc import Iterable
from statistics import geometric_mean, median
from typing import Any

Rows = dict[str, list[dict[str, Any]]]  # each row's runs, such as its seeds


def markdown(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = [names, ["---"] + ["--:"] * (len(names) - 1), *rows]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)


def number(value: float) -> str:
    if value < 1:
        return f"{value:.2g}"
    return f"{value:,.{(value < 20) + (value < 2)}f}"


def times(value: float) -> str:
    return number(value) + "×"


def each(run: dict[str, Any], name: str) -> float:
    """Return a call's seconds for one item of its workload."""
    return run["seconds"][name] / run.get("items", {}).get(name, 1)


def time_of(runs: list[dict[str, Any]], name: str, scale: float) -> str:
    found = [each(run, name) * scale for run in runs if name in run["seconds"]]
    return number(median(found)) if found else "left out"


def pairs(
    rows: Rows, names: tuple[str, str], header: list[str], scale: float, mean: bool = False
) -> str:
    """Two calls' times, and the first over the second."""
    ratios = [each(runs[0], names[0]) / each(runs[0], names[1]) for runs in rows.values()]
    body = [
        [row, *(time_of(runs, name, scale) for name in names), times(ratio)]
        for (row, runs), ratio in zip(rows.items(), ratios, strict=True)
    ]
    return markdown(
        header, body + [["geometric mean", "", "", times(geometric_mean(ratios))]] * mean
    )
