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
    """Sets of benchmark files come as a folder for each family."""
    if is_generated(row):
        return row.group.partition(":")[0]
    return os.path.dirname(row.map or row.source) or "files"


def _chart(row: Row) -> str:
    """A family's sizes share a chart. So do all files but scenarios, which have one each."""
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
    """Return each group's rows. A group goes by its file's own name, unless two share that."""
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.bucket or 0) if by == "bucket" else rows:
        groups[_KEYS[by](row)].append(row)
    short = {name: os.path.basename(name) or name for name in groups}
    uses = Counter(short.values())
    return {
        short[name] if uses[short[name]] == 1 else name: group for name, group in groups.items()
    }


def split_briefly(rows: Iterable[Row], by: str | None) -> dict[str, list[Row]]:
    """Do `split`, and name maps as papers do, with no extension, unless two would then be one."""
    groups = split(rows, by)
    brief = {re.sub(r"(?<=.)(\.(3d)?(map|scen))+$", "", name): own for name, own in groups.items()}
    return brief if len(brief) == len(groups) else groups


def by_strategy(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Return each strategy's rows, in the order of their first."""
    strategies = defaultdict(list)
    for row in rows:
        strategies[row.strategy].append(row)
    return dict(strategies)


def name_mazes(rows: list[Row]) -> tuple[str, str]:
    """Return the word for one of these mazes, and for several."""
    return ("query", "queries") if all(map(_is_query, rows)) else ("maze", "mazes")


def count_mazes(rows: list[Row]) -> int:
    return len({*map(maze_of, rows)})


def entitle(name: str, rows: list[Row]) -> str:
    """Return a group's name with the number of its mazes."""
    count = count_mazes(rows)
    return f"{name}: {count:,} {name_mazes(rows)[count != 1]}"


def maze_of(row: Row) -> tuple[str, int]:
    """Return what the rows of one maze have in common."""
    return row.source, row.index
