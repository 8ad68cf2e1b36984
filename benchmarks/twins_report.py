"""The tables of `test_twins.py`. `python -m benchmarks.twins_report RESULTS.json` prints them."""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.tables import markdown, number, times
from benchmarks.test_twins import TARGETS

Rows = dict[str, dict[str, Any]]

WORST = 8  # the lines of the cross that the manual shows


def measure_ratio(run: dict[str, Any]) -> float:
    return run["seconds"]["request"] / run["seconds"]["twin"]


def targets(rows: Rows) -> str:
    body = [
        [target.request, target.twin, times(measure_ratio(rows[name])), f"{target.limit:g}×"]
        for name, target in TARGETS.items()
        if name in rows
    ]
    return markdown(["request", "its twin", "times as long", "target"], body, 2)


def cross(rows: Rows, count: int | None = WORST) -> str:
    """Return the worst case of each of the worst changes, or with no `count` every case."""
    lines: dict[str, list[str]] = {}
    for row in sorted(rows, key=lambda row: measure_ratio(rows[row]), reverse=True):
        call, scene, change = row.split("-", 2)
        figures = number(rows[row]["seconds"]["twin"] * 1e6), times(measure_ratio(rows[row]))
        lines.setdefault(change if count else row, [f"`{change}`", f"`{call}`", scene, *figures])
    header = ["change", "call", "scene", "the twin, µs", "times as long"]
    return markdown(header, list(lines.values())[:count], 3)


def build_twins(tables: dict[str, Rows]) -> dict[str, str]:
    """Return the manual's tables. A named strategy is another search, so those are left out."""
    equal = {row: run for row, run in tables["cross"].items() if "-strategy_" not in row}
    return {"twins": targets(tables["twins"]), "cross": cross(equal)}


def main(path: str) -> None:
    tables: dict[str, Rows] = {"twins": {}, "cross": {}}
    for benchmark in json.loads(Path(path).read_text("utf-8"))["benchmarks"]:
        run = benchmark["extra_info"]
        if run.get("table") in tables:
            tables[run["table"]][run["row"]] = run
    print(targets(tables["twins"]), cross(tables["cross"], None), sep="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
