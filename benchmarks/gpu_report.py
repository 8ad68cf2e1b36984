"""Rewrite the tables of `docs/gpu.md`: `python -m benchmarks.gpu_report RESULTS.json`."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.report import ROOT, rewrite
from benchmarks.tables import markdown, number, times
from benchmarks.test_gpu import COUNTS, SAMPLE
from benchmarks.workloads import FAMILIES

Seconds = dict[str, float]

GROUPS = {"six open families": FAMILIES[:6], "dfs": ["dfs"], "snake": ["snake"]}
LEADS = {
    "steps": "steps on the CPU",
    "steps from the host": "steps on the CPU",
    "fields": "fields on the CPU",
}


def span(values: list[float]) -> str:
    return "–".join(dict.fromkeys(number(pick(values)) for pick in (min, max)))


def describe(runs: list[Seconds]) -> list[str]:
    pairs = [*LEADS.items(), ("fields", "fields on the CPU, with out")]
    own = [span([1e9 * run[name] for run in runs]) for name in ("steps", "fields")]
    return own + [span([run[cpu] / run[gpu] for run in runs]) + "×" for gpu, cpu in pairs]


def against_loops(side: str, seconds: Seconds) -> list[str]:
    loops = {name: SAMPLE * time for name, time in seconds.items() if name != "mazevec"}
    shown = [number(1e9 * time) for time in (seconds["mazevec"], *loops.values())]
    return [f"{side}×{side}", *shown, times(min(loops.values()) / seconds["mazevec"])]


def main(path: str) -> None:
    results = json.loads(Path(path).read_text())
    runs = [each["extra_info"] for each in results["benchmarks"] if "gpu" in each["extra_info"]]
    tables: dict[str, dict[str, Any]] = defaultdict(dict)
    for run in runs:
        tables[run["table"]][run["row"]] = run["seconds"]
    stacks = [
        [f"{count:,} of {side}×{side}", group, *describe([tables[f"gpu {side}"][f] for f in kinds])]
        for side, count in COUNTS.items()
        for group, kinds in GROUPS.items()
    ]
    header = ["stack", "", "steps, ns", "fields, ns", *(f"lead: {name}" for name in LEADS)]
    loops, facts = tables["gpu loops"], results["machine_info"]["mazevec"]
    rivals = [name for name in loops["30"] if name != "mazevec"]
    built = {
        "gpu machine": f"{runs[0]['gpu']}, beside {facts['cores']} cores of {facts['cpu']}.",
        "gpu stacks": markdown([*header, "the same, if the CPU reuses `out`"], stacks, labels=2),
        "gpu loops": markdown(
            ["ns a grid", "mazevec", *rivals, "lead"],
            (against_loops(*row) for row in loops.items()),
        ),
    }
    rewrite(ROOT / "docs" / "gpu.md", built)


if __name__ == "__main__":
    main(*sys.argv[1:])
