"""The `compare` function."""

import os
from collections.abc import Iterable
from typing import Unpack

from mazevec.comparison.defaults import REPEATS, SAMPLE, TIME_LIMIT
from mazevec.comparison.entrants import Lineup, make_entrants
from mazevec.comparison.method import Method
from mazevec.comparison.row import Row
from mazevec.comparison.samples import gather_samples
from mazevec.comparison.trial import run_trials
from mazevec.formats.options import Options, ReadKeywords
from mazevec.model.arguments import as_count
from mazevec.model.maze import Maze


def compare(
    mazes: Iterable[Maze | str | os.PathLike[str]],
    strategies: Lineup | None = None,
    *,
    path: bool = False,
    prepared: bool = False,
    memory: bool = True,
    compile: bool = True,
    budget: int | None = None,
    repeats: int = REPEATS,
    sample: int = SAMPLE,
    time_limit: float = TIME_LIMIT,
    **options: Unpack[ReadKeywords],
) -> list[Row]:
    """Run strategies on mazes, and return a row for each strategy on each maze.

    `pandas.DataFrame` takes the rows as they are. A wrong, crashing or over-budget strategy gives a
    row with that `status`.

    Args:
        mazes: Mazes and paths of files.
        strategies: Names in `STRATEGIES`, "all", names of installed peers, and searches of your
            own; or a mapping to any of those, whose keys become the names in the rows. A search
            is a `Search`, or a function that takes a maze and returns cells, turning points, moves,
            None for no path, or a `Solution`. By default, a set that suits each map.
        path: Time finding the path, not only its steps or cost.
        prepared: Time built-in strategies on a prepared `Map`, and report their set-up separately.
        memory: If false, peak memory is not measured. That saves much time on plain Python.
        compile: If false, searches that can run as plain Python do so.
        budget: The most work that a built-in strategy may do on one maze.
        repeats: The most timed passes of a built-in strategy over the mazes. A peer or a search of
            your own is timed once, at its first meeting with each maze.
        sample: The most mazes to take from one file, evenly spread; 0 takes all.
        time_limit: Skip a strategy on a maze if a run is expected to take more seconds than this.
        options: How to read the files, as for `read_all`. A movement, a spacing and a wrap apply
            to mazes too.

    >>> from mazevec import generate
    >>> rows = compare([generate("braid", 21)], ["queue", "backtrack"])
    >>> [(row.strategy, row.status) for row in rows]
    [('queue', 'ok'), ('backtrack', 'longer')]
    """
    method = Method(path, as_count(repeats, "repeats", 1), time_limit, prepared, memory)
    budget = None if budget is None else as_count(budget, "budget")
    entrants = make_entrants(strategies, compile=compile, budget=budget)
    items = [mazes] if isinstance(mazes, Maze | str | os.PathLike) else mazes
    samples = gather_samples(items, Options(**options), as_count(sample, "sample"))
    return [row for rows in run_trials(samples, entrants, method) for row in rows]
