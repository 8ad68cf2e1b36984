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

GROUPS = {"`empty` to `prim`": FAMILIES[:6], "`dfs`": ["dfs"], "`snake`": ["snake"]}

# For each column of speed-ups, the run on the GPU and the run on the CPU that it compares.
SPEED_UPS = {
    "steps": ("steps", "steps on the CPU"),
    "steps from the host": ("steps from the host", "steps on the CPU"),
    "fields": ("fields", "fields on the CPU"),
    "fields, if the CPU reuses `out`": ("fields", "fields on the CPU, with out"),
}


def span(values: list[float]) -> str:
    """Format the range of some values, or a single number if its bounds look the same."""
    low = number(min(values))
    high = number(max(values))
    return low if low == high else f"{low}–{high}"


def describe(runs: list[Seconds]) -> list[str]:
    """Return the cells of one row: the GPU's times, and then its speed-ups over the CPU."""
    cells = [span([1e9 * run[name] for run in runs]) for name in ("steps", "fields")]
    for gpu, cpu in SPEED_UPS.values():
        cells.append(span([run[cpu] / run[gpu] for run in runs]) + "×")
    return cells


def against_loops(side: str, seconds: Seconds) -> list[str]:
    loops = {name: SAMPLE * time for name, time in seconds.items() if name != "mazevec"}
    shown = [number(1e9 * time) for time in (seconds["mazevec"], *loops.values())]
    return [f"{side}×{side}", *shown, times(min(loops.values()) / seconds["mazevec"])]


def main(path: str) -> None:
    results = json.loads(Path(path).read_text("utf-8"))
    runs = [each["extra_info"] for each in results["benchmarks"] if "gpu" in each["extra_info"]]
    tables: dict[str, dict[str, Any]] = defaultdict(dict)
    for run in runs:
        tables[run["table"]][run["row"]] = run["seconds"]
    stacks = [
        [f"{count:,} of {side}×{side}", group, *describe([tables[f"gpu {side}"][f] for f in kinds])]
        for side, count in COUNTS.items()
        for group, kinds in GROUPS.items()
    ]
    header = ["stack", "kind", "steps, ns", "fields, ns"]
    header += [f"speed-up: {name}" for name in SPEED_UPS]
    loops = tables["gpu loops"]
    peers = [name for name in loops["30"] if name != "mazevec"]
    host = results["machine_info"]["mazevec"]
    machine = f"{runs[0]['gpu']}, beside {host['cores']} cores of {host['cpu']}"
    built = {
        "gpu machine": f"Measured on an {machine}.",
        "gpu stacks": markdown(header, stacks, labels=2),
        "gpu loops": markdown(
            ["ns per grid", "mazevec", *peers, "speed-up over the fastest loop"],
            (against_loops(*row) for row in loops.items()),
        ),
    }
    rewrite(ROOT / "docs" / "gpu.md", built)


if __name__ == "__main__":
    main(*sys.argv[1:])
