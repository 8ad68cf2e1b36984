"""The table of strategies. A new one is a file with a `search` function, and an entry here."""

from collections.abc import Mapping
from types import MappingProxyType

from mazevec.errors import MazeError
from mazevec.kernels import INSTALL_HINT, numba_works
from mazevec.strategies import (
    auto,
    backtrack,
    classics,
    compiled,
    dilation,
    exhaustive,
    frontier,
    queue,
    wavefront,
)
from mazevec.strategies.contract import Strategy

STRATEGIES: Mapping[str, Strategy] = MappingProxyType(
    {
        "auto": Strategy(
            auto.search, "picks by the grid and by what is installed", _numba="optional"
        ),
        "queue": Strategy(queue.search, "plain Python breadth-first search; the baseline"),
        "dilation": Strategy(
            dilation.search, "one SciPy mask dilation a step", expanded_unit="dilations"
        ),
        "wavefront": Strategy(wavefront.search, "SciPy mask dilations in strides"),
        "frontier": Strategy(frontier.search, "breadth-first search on NumPy index arrays"),
        "detour": Strategy(
            compiled.detour, "compiled dilation toward the goal, 64 cells a word", _numba="needed"
        ),
        "flat-queue": Strategy(
            compiled.flat_queue, "compiled breadth-first search from both ends", _numba="needed"
        ),
        "bidirectional": Strategy(
            classics.both_ends, "breadth-first search from both ends", _numba="optional"
        ),
        "astar": Strategy(
            classics.astar, "A* by Manhattan distance, ties toward the goal", _numba="optional"
        ),
        "jps": Strategy(
            classics.jps,
            "jump point search for four neighbours",
            expanded_unit="jump points",
            _numba="optional",
        ),
        "greedy": Strategy(
            classics.greedy, "always the cell nearest the goal", optimal=False, _numba="optional"
        ),
        "backtrack": Strategy(
            backtrack.search, "depth-first: north, east, south, west", optimal=False
        ),
        "exhaustive": Strategy(
            exhaustive.search, "every simple path; exponential", _budget=exhaustive.BUDGET
        ),
    }
)


def find_strategy(name: str) -> Strategy:
    """Return the strategy of that name, or say why it cannot run."""
    if not isinstance(name, str) or name not in STRATEGIES:
        raise MazeError(f"unknown strategy {name!r}; choose from {', '.join(STRATEGIES)}")
    strategy = STRATEGIES[name]
    if strategy._numba == "needed" and not numba_works():
        raise MazeError(f"the {name} strategy needs Numba: {INSTALL_HINT}")
    return strategy


def runs_compiled(name: str) -> bool:
    """Say whether a strategy runs as machine code here, and so without the GIL."""
    return STRATEGIES[name]._numba != "unused" and numba_works()
