"""Rewrite the tables in the docs from a run: `python -m benchmarks.report RESULTS.json`.

A table lies between `<!-- table: NAME -->` and `<!-- end -->`. One that the run lacks stays. With
`--print` after the file, the tables are printed and no page is changed.
"""

import importlib.metadata
import json
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Container
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from benchmarks import label_tables
from benchmarks.peers import installed
from benchmarks.tables import Rows, each, markdown, pairs, time_of, times
from mazevec.comparison.rivals import RIVALS

ROOT = Path(__file__).parents[1]
PEER_TABLES = {
    "paths": "one path, 1024×1024, eight families",
    "queries": "200 queries on a map, eight Moving AI maps",
    "stack": "20,000 grids of 30×30, four families",
    "fields": "a distance field, 1024×1024, eight families",
}
# Each line of the table `movements`: its workload, the table that has its rows, and the peers.
MOVEMENT_LEADS = [
    ("200 octile paths on a map, eight Moving AI maps", "octile", ["nano-astar"]),
    ("the same", "octile", ["semita"]),
    ("one `king` path, 1024×1024, eight families", "king paths", ["pyastar2d", "dijkstra3d"]),
    ("`king` fields, 20,000 grids of 32×32, two families", "king fields", ["dijkstra3d"]),
    ("`cost_field`, 1024×1024, three kinds of costs", "cost fields", ["dijkstra3d"]),
    ("one cheapest path on those", "cost paths", ["pyastar2d", "dijkstra3d"]),
    ("a six-neighbour field, 160³", "volume field", ["dijkstra3d"]),
]


def lead(runs: list[dict[str, Any]], name: str, over: Container[str] = RIVALS) -> float:
    """Return how many times as fast as the fastest peer a call is: the median over the runs."""
    return median(min(each(r, p) for p in r["seconds"] if p in over) / each(r, name) for r in runs)


def peers(rows: Rows, scale: float) -> str:
    names = list(next(iter(rows.values()))[0]["seconds"])
    body = [
        [row, *(time_of(runs, n, scale) for n in names), *(times(lead(runs, n)) for n in names[:2])]
        for row, runs in rows.items()
    ]
    return markdown(["", *names, "lead", "lead without Numba"], body)


def leads(tables: dict[str, Rows]) -> str:
    body = []
    for table, workload in PEER_TABLES.items():
        fast, plain = (
            [lead(runs, n) for runs in tables[table].values()] for n in ("mazevec", "without Numba")
        )
        body.append(
            [workload, *map(times, (geometric_mean(fast), min(fast), geometric_mean(plain)))]
        )
    return markdown(
        ["times as fast as the fastest peer", "geometric mean", "least", "mean without Numba"], body
    )


def lead_over_each(rows: Rows, scale: float) -> str:
    names = list(next(iter(rows.values()))[0]["seconds"])
    body = [
        [
            row,
            *(time_of(runs, name, scale) for name in names),
            *(times(lead(runs, "mazevec", [peer])) for peer in names[1:]),
        ]
        for row, runs in rows.items()
    ]
    return markdown(["", *names, *(f"lead over {peer}" for peer in names[1:])], body)


def movements(tables: dict[str, Rows]) -> str:
    body = []
    for workload, table, over in MOVEMENT_LEADS:
        rows = tables.get(table, {}).values()
        if rows and all(peer in run["seconds"] for runs in rows for run in runs for peer in over):
            found = [lead(runs, "mazevec", over) for runs in rows]
            figures = times(geometric_mean(found)), times(min(found))
        else:
            figures = "not run", "not run"
        against = "the faster of " * (len(over) > 1) + " and ".join(over)
        body.append([workload, against, *figures])
    return markdown(["times as fast", "against", "geometric mean", "least"], body)


def over_queue(run: dict[str, Any], name: str) -> str:
    return times(each(run, "queue") / each(run, name)) if name in run["seconds"] else "left out"


def strategies(rows: Rows) -> str:
    from benchmarks.test_strategies import NAMES

    body = [["`queue`, ms", *(time_of(runs, "queue", 1e3) for runs in rows.values())]]
    body += [
        [f"`{n}`", *(over_queue(runs[0], n) for runs in rows.values())]
        for n in NAMES
        if n != "queue"
    ]
    return markdown(["", *rows], body)


def headline(rows: Rows) -> str:
    labels = {"wavefront": "`wavefront` (SciPy)", "auto": "`auto` (Numba)"}
    return markdown(
        ["", *rows],
        ([label, *(over_queue(r[0], n) for r in rows.values())] for n, label in labels.items()),
    )


def paired(turns: dict[str, list[float]], name: str, other: str) -> float:
    """Return the median ratio within a round. The worst of many best times is only noise."""
    return median(a / b for a, b in zip(turns[name], turns[other], strict=False))


def auto(rows: Rows) -> str:
    def worst(runs: list[dict[str, Any]], goal: str) -> str:
        chosen = [run["turns"] for run in runs if run["goal"] == goal]
        ratios = [paired(turns, "auto", n) for turns in chosen for n in turns if n != "auto"]
        return f"{max(ratios):.2f}"

    goals = dict.fromkeys(run["goal"] for runs in rows.values() for run in runs)
    return markdown(["goal", *rows], ([g, *(worst(r, g) for r in rows.values())] for g in goals))


def scaling(rows: Rows) -> str:
    def growth(run: dict[str, Any], call: str) -> str:
        return f"{each(run, f'{call} 4096') / each(run, f'{call} 1024') / 16:.2f}"

    labels = {"auto": "`auto`", "field": "`distance_field`"}
    return markdown(
        ["", *rows],
        ([label, *(growth(r[0], c) for r in rows.values())] for c, label in labels.items()),
    )


def memory(rows: Rows) -> str:
    return markdown(
        ["", *rows], [["bytes a cell", *(f"{r[0]['bytes']:.2f}" for r in rows.values())]]
    )


def batch_memory(rows: Rows) -> str:
    ((row, (run,)),) = rows.items()
    figures = f"{run['few'] / 1e6:.0f}", f"{run['many'] / 1e6:.0f}", times(run["many"] / run["few"])
    return markdown(["text files", "20 files, MB", "200 files, MB", "ratio"], [[row, *figures]])


def machine(facts: dict[str, Any]) -> str:
    versions = facts["versions"] | {
        n: importlib.metadata.version(n) for n in installed(*RIVALS) if n != "csgraph"
    }
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    return f"{facts['cpu']}, {facts['cores']} cores, {facts['system']}; {listed}."


LAYOUTS: dict[str, Callable[[Rows], str]] = {
    "paths": lambda rows: peers(rows, 1e3),
    "queries": lambda rows: peers(rows, 1e6),
    "stack": lambda rows: peers(rows, 1e6),
    "fields": lambda rows: peers(rows, 1e3),
    **dict.fromkeys(("octile", "king fields"), lambda rows: lead_over_each(rows, 1e6)),
    **dict.fromkeys(
        ("king paths", "cost fields", "cost paths", "volume field"),
        lambda rows: lead_over_each(rows, 1e3),
    ),
    **{f"strategies {side}": strategies for side in (30, 256, 1024)},
    **label_tables.LAYOUTS,
    "auto": auto,
    "scaling": scaling,
    "memory": memory,
    "numpy stack": lambda rows: pairs(
        rows,
        ("queue", "count_steps"),
        ["", "loop over `queue`, µs", "`count_steps`, µs", "gain"],
        1e6,
        True,
    ),
    "workers": lambda rows: pairs(rows, ("1", "2"), ["", "one worker, ms", "two, ms", "gain"], 1e3),
    "batch memory": batch_memory,
    "commands": lambda rows: pairs(
        rows, ("subject", "baseline"), ["", "ms", "baseline, ms", "ratio"], 1e3
    ),
}


def build(results: dict[str, Any]) -> dict[str, str]:
    """Return every table that the run has the figures for."""
    tables: dict[str, Rows] = defaultdict(lambda: defaultdict(list))
    for benchmark in results["benchmarks"]:
        run = benchmark["extra_info"]
        tables[run["table"]][run["row"]].append(run)
    built = {name: LAYOUTS[name](rows) for name, rows in tables.items()}
    built["machine"] = machine(results["machine_info"]["mazevec"])
    if "strategies 1024" in tables:
        built["headline"] = headline(tables["strategies 1024"])
    if PEER_TABLES.keys() <= tables.keys():
        built["leads"] = leads(tables)
    if any(table in tables for _, table, _ in MOVEMENT_LEADS):
        built["movements"] = movements(tables)
    return built


def main(path: str, *flags: str) -> None:
    built = build(json.loads(Path(path).read_text()))
    if "--print" in flags:
        print(*(f"{name}\n\n{table}" for name, table in built.items()), sep="\n\n")
        return

    def fill(match: re.Match[str]) -> str:
        name = match[1]
        return f"<!-- table: {name} -->\n{built[name]}\n<!-- end -->" if name in built else match[0]

    for page in (ROOT / "README.md", ROOT / "docs" / "performance.md"):
        page.write_text(
            re.sub(r"(?s)<!-- table: ([\w ]+) -->.*?<!-- end -->", fill, page.read_text("utf-8")),
            "utf-8",
        )
    print(f"Rewrote: {', '.join(built)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
