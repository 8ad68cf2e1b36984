"""A stand-in for a competition entry: it writes rows as the start kit's `result.csv` has them.

Run it as `python examples/outside_entry.py entry.csv A.map.scen B.map.scen`. A real entry would be
a program of its own. This one times mazevec's jump point search on every query.
"""

import csv
import sys
import time
from pathlib import Path

import mazevec as mv

HEADER = (
    "map,scen,experiment_id,path_size,path_length,ref_length,time_cost,20steps_cost,max_step_time"
)


def run_scenario(scenario: str) -> list[list[object]]:
    """Return a row for each query. Times are whole nanoseconds."""
    queries = [line.split() for line in Path(scenario).read_text("utf-8").splitlines()[1:] if line]
    mazes = mv.read_all(scenario, movement="octile")
    rows = []
    for number, (fields, maze) in enumerate(zip(queries, mazes, strict=True)):
        began = time.perf_counter_ns()
        found = mv.solve(maze, strategy="jps", path=True)
        spent = time.perf_counter_ns() - began
        points = 0 if found.path is None else len(found.path)
        length = f"{found.cost if points else 0:.9f}"
        # It finds the whole path in one call, so all three times are the same.
        rows.append([fields[1], scenario, number, points, length, fields[-1], spent, spent, spent])
    return rows


if __name__ == "__main__":
    with open(sys.argv[1], "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER.split(","))
        for name in sys.argv[2:]:
            writer.writerows(run_scenario(name))
