"""Finding the strategies that may not win a comparison: the failed and the partial.

Only right answers are timed, and the mazes that a search misses tend to be the hard ones. So the
figures of such a strategy flatter it, and the others must not be judged on its mazes alone.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from mazevec.comparison.reporting.groups import by_strategy, maze_of, name_mazes
from mazevec.comparison.row import Row

# These follow the name of such a strategy.
FAILED = "(failed)"
PARTIAL = "(partial)"


class Standing(NamedTuple):
    """Which strategies may win on a group of mazes.

    Attributes:
        mazes: Those on which a strategy must have been timed, in order to win.
        failed: The strategies that were wrong or crashed, in this group or in any other.
        partial: The other strategies that lack a time for some of the mazes, with those mazes.
    """

    mazes: set[tuple[str, int]]
    failed: Collection[str]
    partial: dict[str, set[tuple[str, int]]]

    def may_win(self, name: str) -> bool:
        return name not in self.failed and name not in self.partial

    def rank(self, name: str) -> tuple[bool, bool]:
        """Return a key that sorts the partial after those that may win, and the failed last."""
        return name in self.failed, name in self.partial


def find_failed(rows: Iterable[Row]) -> dict[str, Counter[str]]:
    """Return how often each strategy was wrong or crashed, if it ever was."""
    failed: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        if row.status == "wrong":
            failed[row.strategy]["was wrong"] += 1
        # An error without the maze's size means that the maze could not be read.
        elif row.status == "error" and row.rows is not None:
            failed[row.strategy]["crashed"] += 1
    return dict(failed)


def find_standing(rows: list[Row], failed: Collection[str]) -> Standing:
    """Hold every strategy to all the mazes on which one that did not fail was timed."""
    timed = [row for row in rows if row.seconds and row.strategy not in failed]
    mazes = set(map(maze_of, timed))
    # A start kit's file may have further scenarios, which the other strategies were never given.
    ours = {row.source for row in rows if row.origin != "start kit" and row.strategy not in failed}
    mazes = {(source, index) for source, index in mazes if source in ours} or mazes
    missed = {name: mazes - set(map(maze_of, own)) for name, own in by_strategy(timed).items()}
    return Standing(mazes, failed, {name: own for name, own in missed.items() if own})


def describe_failed(rows: list[Row]) -> list[str]:
    """Explain the mark of the failed, with how often each was wrong or crashed."""
    strategies = by_strategy(rows)
    clauses = []
    for name, counts in find_failed(rows).items():
        total = len(strategies[name])
        singular, plural = name_mazes(strategies[name])
        how = " and ".join(f"{verb} on {count:,}" for verb, count in counts.items())
        clauses.append(f"{name} {how} of {total:,} {singular if total == 1 else plural}")
    if not clauses:
        return []
    listed = "; ".join(clauses)
    return [f"{FAILED} marks a strategy whose times cover only its right answers: {listed}."]


def describe_partial(rows: list[Row], standings: Iterable[Standing]) -> list[str]:
    """Explain the mark of the partial, with what each missed in all the groups together."""
    statuses = {(row.strategy, maze_of(row)): row.status for row in rows}
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for standing in standings:
        for name, mazes in standing.partial.items():
            reasons[name].update(statuses.get((name, maze), "not run") for maze in mazes)
    clauses = []
    for name, counts in reasons.items():
        why = ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))
        clauses.append(f"{name} ({why})")
    if not clauses:
        return []
    return [
        f"{PARTIAL} marks a strategy that may look quicker than it is, because it lacks "
        f"{name_mazes(rows)[1]} that another answered: {', '.join(clauses)}."
    ]
