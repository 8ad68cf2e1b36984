"""Rewrite the tables in the docs from a run: `python -m benchmarks.report RESULTS.json`.

A table lies between `<!-- table: NAME -->` and `<!-- end -->`. One that the run has no figure for
stays. With `--print` after the file, every time that was measured is printed, and no page changes.
"""

import importlib.metadata
import json
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from benchmarks.peers import installed
from benchmarks.tables import markdown, number, times
from benchmarks.test_kernels import KERNELS
from benchmarks.test_modules import ROWS as MODULE_ROWS
from benchmarks.test_strategies import NAMES
from benchmarks.twins_report import build_twins

Rows = dict[str, dict[str, Any]]  # the `extra_info` of each race of one workload
Tables = dict[str, Rows]

ROOT = Path(__file__).parents[1]
PEERS = ("nano-astar", "pyastar2d", "dijkstra3d", "semita")
A_STARS, BFS, DIJKSTRA = ["nano-astar", "pyastar2d"], ["Numba BFS"], ["dijkstra3d"]
EITHER = ["pyastar2d", "dijkstra3d"]
SIDES = (30, 128, 1024)
NONE = "–"
FIGURE = re.compile(r"\| [\d.,]+×? [|(]|\d MB ")  # a cell that holds one, or the line on memory

# Each line of a table of speed-ups: its label, its workload, and the peers.
HEADLINES = [
    *((f"one path, {side}×{side}", f"path {side}", A_STARS) for side in SIDES),
    ("the same, between far corners", "far corners", A_STARS),
    ("one `find_paths`, 1024×1024", "array 1024", A_STARS),
    ("200 paths on a Moving AI map", "queries", A_STARS),
    ("one distance field, 1024×1024", "field 1024", DIJKSTRA),
]
BATCHES = [
    *((f"`find_paths`, {side}×{side}", f"stack {side}", A_STARS) for side in (30, 64, 128, 256)),
    ("`count_steps`, 30×30", "counts", []),
    ("`distance_field`, 30×30", "fields 30", DIJKSTRA),
    ("`distance_field`, 1,000 sources on the warehouse map", "many sources", []),
    ("`distance_matrix`, 500 cells of that map", "matrix", ["csgraph"]),
]
MOVEMENTS = [
    ("200 octile paths on a Moving AI map", "octile", ["nano-astar"]),
    ("the same", "octile", ["semita"]),
    ("one `king` path, 1024×1024", "king paths", EITHER),
    ("`king` fields, 20,000 grids of 32×32, `random20` and `dfs`", "king fields", DIJKSTRA),
    ("`cost_field`, 1024×1024: digits, floats and hills", "cost fields", DIJKSTRA),
    ("one cheapest path on those", "cost paths", EITHER),
    ("`cost_field` on the floats, eight neighbours", "king cost field", DIJKSTRA),
    ("`flow_field`, 50 goals on 2048×2048 costs, with spacing", "flow", ["scikit-image"]),
    ("a six-neighbour field, 160³, 30% walls", "volume field", DIJKSTRA),
    (
        "a euclidean field, 160³, 30% walls and a sponge, with spacing and without",
        "euclidean volume",
        DIJKSTRA,
    ),
]
# Each line of the table `labels`: its label, its workload, the call, and its baseline.
LABELS = [
    ("`path_mask` over `distance_field`, 30×30", "masks", "path_mask", "distance_field"),
    ("`best_moves` over the same field", "masks", "best_moves", "distance_field"),
    ("`diameter` over `distance_field`, 14×14", "diameter", "diameter", "distance_field"),
    ("a short query from an array, over one on a `Map`", "short queries", "array", "Map"),
]
# The same for the table `hard cases`.
HARD_CASES = [
    ("that `flow_field` over its `cost_field`", "flow and field", "mazevec", "cost_field"),
    (
        "a path across such a volume, or a winding tube, over its field",
        "volume path",
        "path",
        "field",
    ),
    (
        "1,000 queries on costs with a shared endpoint, over one field",
        "common endpoint",
        "queries",
        "field",
    ),
    (
        "`least_cost`, 2000×2000, with 20 to 40,000 costs of 10⁻¹², over none",
        "tiny costs",
        "with",
        "without",
    ),
    (
        "one step on a 1024×1024 array of costs, over copying it",
        "short costed query",
        "query",
        "copy",
    ),
    ("`diameter` of a ring or a closed corridor, over one field", "loops", "diameter", "field"),
    ("that corridor, 255×255, with one spur: the worst kind", "spur", "diameter", "field"),
]
# The same for the table `directed ratios`.
DIRECTED_RATIOS = [
    *(
        (
            f"`cost_field`, 1024×1024, eight {dtype} `move_costs` over `costs`",
            f"{dtype} moves",
            "move_costs",
            "costs",
        )
        for dtype in ("float32", "float64")
    ),
    (
        "`count_steps` from face to face, 4096×4096, over the field of one",
        "faces",
        "steps",
        "field",
    ),
]
SWEPT = ("paths", "fields", "cheapest paths", "cost fields")
SLOW = 0.5  # a speed-up below this counts as a slow case


def list_speed_ups(rows: Rows, over: Sequence[str], name: str = "mazevec") -> list[float]:
    """Return, for each row, how many times as fast a call is as the fastest of some others."""
    found = [run["seconds"] for run in rows.values()]
    if not over or not all({name, *over} <= seconds.keys() for seconds in found):
        return []
    return [min(seconds[other] for other in over) / seconds[name] for seconds in found]


def summarise(ratios: list[float]) -> str:
    """Return the geometric mean and, in brackets, the minimum."""
    if not ratios:
        return NONE
    mean = times(geometric_mean(ratios))
    return f"{mean} ({times(min(ratios))})" if len(ratios) > 1 else mean


def speed_ups(
    tables: Tables, lines: list[tuple[str, str, list[str]]], with_scipy: bool = True
) -> str:
    header = ["", "peers", "over the fastest peer", "over a Numba BFS", "SciPy engine, over peer"]
    body = []
    for label, table, peers in lines:
        rows = tables[table]
        figures = [list_speed_ups(rows, peers), list_speed_ups(rows, BFS)]
        if with_scipy:
            figures.append(list_speed_ups(rows, peers, "SciPy engine"))
        body.append([label, ", ".join(peers) or NONE, *map(summarise, figures)])
    return markdown(header if with_scipy else header[:-1], body, 2)


def list_times(rows: Rows, scale: float = 1e6) -> list[list[str]]:
    """Return a line for each call, with its time in each row."""
    found = [run["seconds"] for run in rows.values()]
    names = dict.fromkeys(name for seconds in found for name in seconds)
    return [[n, *(number(s[n] * scale) if n in s else NONE for s in found)] for n in names]


def path_times(tables: Tables) -> str:
    body = [[str(side), *line] for side in SIDES for line in list_times(tables[f"path {side}"])]
    return markdown(["side", "µs a path", *tables["path 1024"]], body, 2)


def headline(rows: Rows) -> str:
    labels = {"wavefront": "`wavefront` (SciPy)", "auto": "`auto` (the core)"}
    body = [[label, *map(times, list_speed_ups(rows, ["queue"], n))] for n, label in labels.items()]
    return markdown(["", *rows], body)


def strategies(tables: Tables) -> str:
    body = [
        [
            f"`{n}`",
            *(summarise(list_speed_ups(tables[f"strategies {s}"], ["queue"], n)) for s in SIDES),
        ]
        for n in NAMES
        if n != "queue"
    ]
    return markdown(["", *(f"{side}×{side}" for side in SIDES)], body)


def time_ratios(tables: Tables, lines: list[tuple[str, str, str, str]]) -> str:
    body = []
    for label, table, call, other in lines:
        found = list_speed_ups(tables[table], [call], other)
        figures = (times(f(found)) if found else NONE for f in (geometric_mean, min, max))
        body.append([label, *figures])
    return markdown(["time", "mean", "min", "max"], body)


def directed(tables: Tables) -> str:
    labels = {
        "one-way": "a warehouse with one-way aisles",
        "torus": "a 1024×1024 torus with 35% walls",
        "headings": "a warehouse's four headings",
    }
    calls = ("mazevec", "first call")
    body = [
        [label, *(summarise(list_speed_ups(tables[table], BFS, call)) for call in calls)]
        for table, label in labels.items()
    ]
    text = markdown(["", "on a `Map`", "from arrays"], body)
    if sizes := [run["bytes"] for run in tables["faces"].values()]:
        text += f"\n\nA search from face to face takes at most {number(max(sizes))} bytes a cell."
    return text


def sweep(tables: Tables) -> str:
    body = []
    for work in SWEPT:
        if found := list_speed_ups(rows := tables[f"sweep {work}"], ["baseline"]):
            slow_cases = f"{sum(speed_up < SLOW for speed_up in found)} of {len(found)}"
            body.append([work, min(zip(found, rows, strict=True))[1], summarise(found), slow_cases])
    return markdown(["", "the worst case", "speed-up", f"cases under {SLOW}×"], body, 2)


def large_grids(tables: Tables) -> str:
    paths, fields = tables["large paths"], tables["large field"]
    body = []
    for label, rows in (("a path", paths), ("a field", fields)):
        body += [[f"{label}, ms: {name}", *line] for name, *line in list_times(rows, 1e3)]
    body.append(
        [
            "bytes a cell, to count steps",
            *(number(r["bytes"]) if "bytes" in r else NONE for r in paths.values()),
        ]
    )
    return markdown(["", *paths], body)


def compare_pair(run: dict[str, Any]) -> list[str]:
    """Return the milliseconds of two calls, and the first over the second."""
    first, second, *_ = run["seconds"].values()
    return [number(first * 1e3), number(second * 1e3), times(first / second)]


def workers(rows: Rows) -> str:
    header = ["", "one worker, ms", "two, ms", "gain", "gain of two processes", "time with the GIL"]
    body = []
    for row, run in rows.items():
        control = summarise(list_speed_ups({row: run}, ["one"], "processes"))
        body.append(
            [row, *compare_pair(run), control, f"{run['gil']:.1%}" if "gil" in run else NONE]
        )
    return markdown(header, body)


def commands(rows: Rows) -> str:
    body = []
    for row, run in rows.items():
        body.append([row, *compare_pair(run)])
        if "bytes" in run:
            ours, theirs = (size / 1e6 for size in run["bytes"])
            body.append(
                ["its peak memory, in MB", number(ours), number(theirs), times(ours / theirs)]
            )
    return markdown(["", "ms", "the other, ms", "ratio"], body)


def files(rows: Rows) -> str:
    header = ["2048×2048", "to the answer, ms", "only reading or decoding, ms", "times as long"]
    return markdown(header, [[row, *compare_pair(run)] for row, run in rows.items()])


def kernels(tables: Tables) -> str:
    body = []
    for name, (_, _, label) in KERNELS.items():
        gains = list_speed_ups(rows := tables[f"kernel {name}"], ["without"], "with")
        if gains:
            most, family = max(zip(gains, rows, strict=True))
            body.append([name, label, family, times(most), times(geometric_mean(gains))])
    return markdown(["kernel", "work", "gains most on", "there", "mean"], body, 3)


def modules(tables: Tables) -> str:
    """Return the portable module's speed as a fraction of the AVX2 module's."""
    body = []
    means = []
    for row in MODULE_ROWS:
        if found := list_speed_ups(tables[f"modules: {row}"], ["avx2"], "portable"):
            body.append([row, summarise(found)])
            means.append(geometric_mean(found))
    return markdown(["", "portable over AVX2"], [*body, ["all rows", summarise(means)]])


def first_calls(rows: Rows) -> str:
    body = [
        [f"`{call}`", number(max(extra, 0) * 1e3)]
        for run in rows.values()
        for call, extra in run["extra"].items()
    ]
    return markdown(["300×300, in a new process", "ms more than its second time"], body)


def against_earlier(tables: Tables) -> str:
    """Return how many times as fast each of our calls is as it was in the earlier release."""
    gains: dict[str, list[float]] = defaultdict(list)
    for table, rows in tables.items():
        for run in rows.values():
            for name, seconds in run.get("earlier", {}).items():
                gains[f"{table}: {name}"].append(seconds / run["seconds"][name])
    means = [geometric_mean(each) for each in gains.values()]
    body = [[row, summarise(each)] for row, each in gains.items()]
    return markdown(["", "over the earlier release"], [*body, ["all rows", summarise(means)]])


def batch_memory(rows: Rows) -> str:
    return ", and ".join(
        f"{peak / 1e6:.0f} MB for {files} text files of {row}"
        for row, run in rows.items()
        for files, peak in run["bytes"].items()
    )


def generating(rows: Rows) -> str:
    header = ["", "µs per maze", "speed-up over a loop of `generate`"]
    body = []
    for row, run in rows.items():
        ours = run["seconds"]["mazevec"]
        loop = run["seconds"].get("loop")
        speed_up = times(loop / run["share"] / ours) if loop else NONE
        body.append([row, number(ours * 1e6), speed_up])
    return markdown(header, body)


def stores(rows: Rows) -> str:
    header = ["stack", "seconds", "the loop, seconds", "ratio", "peak MB", "the loop, MB"]
    body = []
    for row, run in rows.items():
        ours, loop = run["seconds"].values()
        peaks = (number(size / 1e6) for size in run["bytes"])
        body.append([row, number(ours), number(loop), times(ours / loop), *peaks])
    return markdown(header, body)


def machine(facts: dict[str, Any]) -> str:
    versions = facts["versions"] | {n: importlib.metadata.version(n) for n in installed(*PEERS)}
    listed = ", ".join(f"{name} {version}" for name, version in versions.items())
    return f"{facts['cpu']}, {facts['cores']} cores, {facts['system']}; {listed}."


def build(tables: Tables) -> dict[str, str]:
    """Return each table of the docs for which the run has some figure."""
    built = {
        "headline": headline(tables["strategies 1024"]),
        "peers": speed_ups(tables, HEADLINES),
        "path times": path_times(tables),
        "query times": markdown(["µs a path", *tables["queries"]], list_times(tables["queries"])),
        "batches": speed_ups(tables, BATCHES),
        "single calls": markdown(
            ["µs a call", *tables["single calls"]], list_times(tables["single calls"])
        ),
        "labels": time_ratios(tables, LABELS),
        "hard cases": time_ratios(tables, HARD_CASES),
        "directed": directed(tables),
        "directed ratios": time_ratios(tables, DIRECTED_RATIOS),
        "sweep": sweep(tables),
        "movements": speed_ups(tables, MOVEMENTS, with_scipy=False),
        "strategies": strategies(tables),
        "large grids": large_grids(tables),
        "workers": workers(tables["workers"]),
        "commands": commands(tables["commands"]),
        "files": files(tables["files"]),
        "first calls": first_calls(tables["first calls"]),
        "kernels": kernels(tables),
        "modules": modules(tables),
        "batch memory": batch_memory(tables["batch memory"]),
        "generating": generating(tables["generating"]),
        "stores": stores(tables["stores"]),
        **build_twins(tables),
    }
    return {name: text for name, text in built.items() if FIGURE.search(text)}


def rewrite(page: Path, built: dict[str, str]) -> None:
    """Put the tables that were built in their indices on a page, and leave its others alone."""

    def fill(match: re.Match[str]) -> str:
        name = match[1]
        return f"<!-- table: {name} -->\n{built[name]}\n<!-- end -->" if name in built else match[0]

    text = re.sub(r"(?s)<!-- table: ([\w ]+) -->.*?<!-- end -->", fill, page.read_text("utf-8"))
    page.write_text(text, "utf-8")


def main(path: str, *flags: str) -> None:
    results = json.loads(Path(path).read_text())
    tables: Tables = defaultdict(dict)
    for run in (benchmark["extra_info"] for benchmark in results["benchmarks"]):
        if "table" in run:
            tables[run["table"]][run["row"]] = run
    if "--print" in flags:
        for name, rows in tables.items():
            if timed := {row: run for row, run in rows.items() if "seconds" in run}:
                print(markdown([f"{name}, µs", *timed], list_times(timed)), end="\n\n")
        print(against_earlier(tables))
        return
    built = build(tables) | {"machine": machine(results["machine_info"]["mazevec"])}
    for page in (ROOT / "README.md", ROOT / "docs" / "performance.md"):
        rewrite(page, built)
    print(f"Rewrote: {', '.join(built)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
