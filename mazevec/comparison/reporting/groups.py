"""Sorting rows into the groups that a table or a chart shows, and naming those."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from mazevec.comparison.row import Row


def _is_query(row: Row) -> bool:
    return row.bucket is not None or row.map is not None


def is_generated(row: Row) -> bool:
    return row.group != row.source


def _family(row: Row) -> str:
    """Return a generated maze's kind, or a file's folder, by which benchmark sets are sorted."""
    if is_generated(row):
        return row.group.partition(":")[0]
    return os.path.dirname(row.map or row.source) or "files"


def _chart(row: Row) -> str:
    """Return a row's chart. Each scenario and generated kind has one; other files share one."""
    if _is_query(row):
        return row.group
    return _family(row) if is_generated(row) else "files"


_KEYS: dict[str | None, Callable[[Row], str]] = {
    None: lambda row: row.group,
    "bucket": lambda row: row.group if row.bucket is None else f"bucket {row.bucket}",
    "map": lambda row: row.map or row.source,
    "family": _family,
    "chart": _chart,
}


def split(rows: Iterable[Row], by: str | None) -> dict[str, list[Row]]:
    """Return each group's rows. A file's group is named without its folder, if that is unique."""
    groups = defaultdict(list)
    if by == "bucket":
        rows = sorted(rows, key=lambda row: row.bucket or 0)
    for row in rows:
        groups[_KEYS[by](row)].append(row)
    short = {name: os.path.basename(name) or name for name in groups}
    uses = Counter(short.values())
    return {
        short[name] if uses[short[name]] == 1 else name: group for name, group in groups.items()
    }


def split_briefly(rows: Iterable[Row], by: str | None) -> dict[str, list[Row]]:
    """Like `split`, but name maps without their extension, as papers do, if that is unique."""
    groups = split(rows, by)
    brief = {re.sub(r"(?<=.)(\.(3d)?(map|scen))+$", "", name): own for name, own in groups.items()}
    return brief if len(brief) == len(groups) else groups


def by_strategy(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Return each strategy's rows, in order of first appearance."""
    strategies = defaultdict(list)
    for row in rows:
        strategies[row.strategy].append(row)
    return dict(strategies)


def name_mazes(rows: list[Row]) -> tuple[str, str]:
    """Return the singular and the plural noun for these mazes."""
    return ("query", "queries") if all(map(_is_query, rows)) else ("maze", "mazes")


def count_mazes(rows: list[Row]) -> int:
    return len(set(map(maze_of, rows)))


def make_title(name: str, rows: list[Row]) -> str:
    """Return a group's name with the number of its mazes."""
    count = count_mazes(rows)
    singular, plural = name_mazes(rows)
    return f"{name}: {count:,} {singular if count == 1 else plural}"


def maze_of(row: Row) -> tuple[str, int]:
    """Return the key that identifies a row's maze."""
    return row.source, row.index
