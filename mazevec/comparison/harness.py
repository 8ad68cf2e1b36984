"""The `compare` function."""

import os
from collections.abc import Iterable
from typing import Unpack

from mazevec.comparison.defaults import REPEATS, SAMPLE, TIME_LIMIT
from mazevec.comparison.entrants import Search, enter
from mazevec.comparison.row import Row
from mazevec.comparison.samples import gather
from mazevec.comparison.trial import Rules, run_trial
from mazevec.formats.options import Options, ReadKeywords
from mazevec.model.arguments import as_count
from mazevec.model.maze import Maze


def compare(
    mazes: Iterable[Maze | str | os.PathLike[str]],
    strategies: Iterable[str | Search] | None = None,
    *,
    path: bool = False,
    compile: bool = True,
    budget: int | None = None,
    repeats: int = REPEATS,
    sample: int = SAMPLE,
    time_limit: float = TIME_LIMIT,
    **options: Unpack[ReadKeywords],
) -> list[Row]:
    """Run strategies over mazes, and return a row for each pair, which `pandas.DataFrame` takes.

    A wrong, crashing or over-budget strategy gives a row with that `status`.

    Args:
        mazes: Mazes and paths of files.
        strategies: Names in `STRATEGIES`, "all", or functions of your own. Such a function takes a
            maze and returns cells, moves, None for no way, or a `Solution`.
        path: Time finding the path, not only counting its steps.
        compile: If false, searches that can run as plain Python do so.
        budget: The most work that a built-in strategy may do on one maze.
        repeats: The most timed runs of each pair.
        sample: The most mazes to take from one file, evenly spread; 0 takes all.
        time_limit: A pair is skipped if one run is expected to take more seconds than this.
        options: How to read the files, as for `read_all`.

    >>> from mazevec import generate
    >>> rows = compare([generate("braid", 21)], ["queue", "backtrack"])
    >>> [(row.strategy, row.status) for row in rows]
    [('queue', 'ok'), ('backtrack', 'longer')]
    """
    rules = Rules(path, as_count(repeats, "repeats", 1), time_limit)
    budget = None if budget is None else as_count(budget, "budget")
    entrants = enter(strategies, compile=compile, budget=budget)
    items = [mazes] if isinstance(mazes, Maze | str | os.PathLike) else mazes
    samples = gather(items, Options(**options), as_count(sample, "sample"))
    return [row for one in samples for row in run_trial(one, entrants, rules)]
