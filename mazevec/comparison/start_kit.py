"""The `result.csv` that the start kit of the Grid-based Path Planning Competition writes.

It has a row for each query of a scenario. `experiment_id` counts the queries from 0. `path_size`
counts the listed points, which may be only the turning points. `path_length` is their Euclidean
length, and `ref_length` the scenario's. `time_cost` is in whole nanoseconds, on a prepared map.
"""

import math
import reprlib
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, Final

from mazevec.comparison.judging import agrees_with_published
from mazevec.comparison.row import Row
from mazevec.errors import MazeError
from mazevec.planning.strategies import STRATEGIES

ORIGIN: Final = "start kit"
COLUMNS = ("map", "scen", "experiment_id", "path_size", "path_length", "ref_length", "time_cost")
_ROUNDING = 1e-7  # relative; the kit writes nine decimals, and a spreadsheet may keep fewer


def has_header(text: str) -> bool:
    """Return whether a CSV file is meant to be the start kit's."""
    return "experiment_id" in text.lstrip().partition("\n")[0].lower()


def to_row(record: Mapping[str, str], file: str) -> Row:
    """Return the row of one query. `match_queries` judges it."""
    nanoseconds = _parse(record, "time_cost", whole=True)
    published = _parse(record, "ref_length")
    length = _parse(record, "path_length")
    has_path = _parse(record, "path_size", whole=True) > 0 or published == 0
    scenario = record["scen"].strip()
    return Row(
        group=scenario,
        source=scenario,
        index=int(_parse(record, "experiment_id", whole=True)),
        map=record["map"].strip(),
        strategy=_name_strategy(file),
        origin=ORIGIN,
        status="ok",
        compiled=True,
        seconds=max(nanoseconds, 1) / 1e9,  # 0 would mean that it was not timed
        repeats=1,
        cost=length if has_path else -1.0,
        least_cost=published,
    )


def _parse(record: Mapping[str, str], column: str, whole: bool = False) -> float:
    try:
        number = float(record[column])
    except ValueError:
        number = math.nan
    if 0 <= number < math.inf and (number.is_integer() or not whole):
        return number
    expected = "a whole number" if whole else "a length"
    if column == "time_cost":
        expected += " of nanoseconds"
    raise ValueError(f"{column} must be {expected}, not {reprlib.repr(record[column])}")


def _name_strategy(file: str) -> str:
    """Return the file's name without its ending. The kit's own name for it needs its folder."""
    path = Path(file)
    if path.stem == "result" and path.parent.name:
        return f"{path.parent.name}/result"
    return path.stem


def match_queries(file: str, rows: list[Row], ours: list[Row]) -> tuple[list[Row], list[str]]:
    """Return a start kit's rows, judged and placed among our queries, and notes for the user.

    Of a scenario that we ran, only the queries that we ran are kept, so that all figures cover the
    same ones. A scenario that we did not run is kept whole.
    """
    (scenario, index), times = Counter((row.source, row.index) for row in rows).most_common(1)[0]
    if times > 1:
        raise MazeError(f"{file} has experiment {index} of {scenario} twice; give each run a file")
    name = rows[0].strategy
    if name in STRATEGIES or any(row.strategy == name for row in ours):
        name = Path(file).name
    queries = {(row.source, row.index): row for row in ours if row.least_cost is not None}
    our_scenarios = {row.source for row in ours}
    scenarios = {
        source: _match_scenario(file, source, our_scenarios)
        for source in dict.fromkeys(row.source for row in rows)
    }
    kept = []
    for row in rows:
        source = scenarios[row.source]
        if source is None:
            kept.append(_judge(replace(row, strategy=name), None))
        elif query := queries.get((source, row.index)):
            kept.append(_place(file, replace(row, strategy=name), query))
    if not kept:
        raise MazeError(f"{file} has none of the queries that the other files have")
    notes = []
    if len(kept) < len(rows):
        notes.append(
            f"leaving out {len(rows) - len(kept):,} of the {len(rows):,} queries in {file}, which "
            "the other strategies did not run; `compare --sample 0` runs all"
        )
    if ours and (unmatched := [source for source in scenarios if scenarios[source] is None]):
        notes.append(f"no other strategy ran {', '.join(unmatched)}, which {file} has")
    return kept, notes


def _match_scenario(file: str, source: str, ours: Collection[str]) -> str | None:
    """Return our scenario whose path ends most like the kit's, which ran in another folder."""

    def count_shared_parts(other: str) -> int:
        pairs = zip(_split_path(source), _split_path(other), strict=False)
        return [*(left == right for left, right in pairs), False].index(False)

    shared = {other: count_shared_parts(other) for other in sorted(ours)}
    most = max(shared.values(), default=0)
    best = [other for other in shared if shared[other] == most > 0]
    if len(best) > 1:
        raise MazeError(f"{file}: its scenario {source} could be {' or '.join(best)}")
    return best[0] if best else None


def _split_path(path: str) -> tuple[str, ...]:
    """Return the parts of a path from any system, the last first."""
    return PureWindowsPath(path).parts[::-1]


def _place(file: str, row: Row, query: Row) -> Row:
    """Give a start kit's row the names of one of our queries."""
    where = f"{file}: experiment {row.index} of {row.source}"
    if query.published is None:
        raise MazeError(
            f"{where} was run with octile moves that cut no corners, but the other strategies "
            "were not; run `compare` with --movement octile, and with no costs, spacing or wrap"
        )
    if not math.isclose(row.least_cost or 0, query.published, rel_tol=1e-5):
        raise MazeError(
            f"{where} has the length {row.least_cost}, but that query of {query.source} has "
            f"{query.published}, so they are different scenarios"
        )
    placed = replace(
        row,
        group=query.group,
        source=query.source,
        bucket=query.bucket,
        map=query.map,
        rows=query.rows,
        cols=query.cols,
        least_cost=query.least_cost,
    )
    return _judge(placed, query.least_cost)


def _judge(row: Row, exact: float | None) -> Row:
    """Judge a length by the exact optimum, or without that by the scenario's rounded one."""
    cost = row.cost or 0.0
    least = row.least_cost or 0.0
    if exact is None:
        is_least = cost >= 0 and agrees_with_published(cost, least)
    else:
        # A scenario gives 0 where there is no path, and so does the kit.
        is_least = math.isclose(cost, max(least, 0), rel_tol=_ROUNDING, abs_tol=1e-5)
    if is_least:
        return replace(row, cost=least, cost_ratio=1.0 if least >= 0 else None)
    if cost > least > 0:
        return replace(row, status="longer", cost_ratio=cost / least)
    found = "it found no path" if cost < 0 else f"its path is {cost:.10g} long"
    truth = "there is no path" if least < 0 else f"the least is {least:.10g}"
    return replace(row, status="wrong", seconds=None, note=f"{found}, but {truth}")


def describe(rows: list[Row], options: Mapping[str, Any]) -> list[str]:
    """Return the sentences that a table or a chart needs. `options` are those of our own runs."""
    names = ", ".join(dict.fromkeys(row.strategy for row in rows if row.origin == ORIGIN))
    sentences = [
        f"The rows of {names} come from the competition's start kit: "
        "their machine is unknown, and only their lengths were checked."
    ]
    if options and not (options.get("path") and options.get("prepared")):
        sentences.append(
            "The kit times finding a path on a prepared map, "
            "which the other rows do only under --path --prepared."
        )
    return sentences
