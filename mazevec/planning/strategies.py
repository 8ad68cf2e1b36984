"""The table of strategies, with what each can do. Each but `auto` runs the kernel of its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

from mazevec.errors import MazeError
from mazevec.model.grid import Rules
from mazevec.model.jobs import UNLIMITED
from mazevec.planning.backends import NUMBA_HINT, can_compile, is_compiler_installed


@dataclass(frozen=True, slots=True)
class Strategy:
    """An entry of `STRATEGIES`.

    Attributes:
        summary: What it does, in a line.
        optimal: Whether its answer is always the shortest, or the cheapest.
        expanded_unit: What `Solution.expanded` and a budget count.
    """

    summary: str
    _serves: Callable[[Rules], bool] = field(repr=False)
    optimal: bool = True
    expanded_unit: str = "cells"
    _needs_numba: bool = field(default=False, repr=False)
    _budget: int = field(default=UNLIMITED, repr=False)

    @property
    def available(self) -> bool:
        """Whether it can run with the packages that are installed."""
        return not self._needs_numba or is_compiler_installed()


def _anything(rules: Rules) -> bool:
    return True


def _unit_moves(rules: Rules) -> bool:
    return rules.unit


def _dilations(rules: Rules) -> bool:
    return rules.unit and not rules.minds_corners


def _planes(rules: Rules) -> bool:
    return rules.ndim == 2 and not rules.weighted


def _classic(rules: Rules) -> bool:
    return rules.classic


STRATEGIES: Mapping[str, Strategy] = MappingProxyType(
    {
        "auto": Strategy("picks by the grid and by what is installed", _anything),
        "queue": Strategy("plain Python breadth-first search; the baseline", _unit_moves),
        "dilation": Strategy(
            "one SciPy mask dilation a step", _dilations, expanded_unit="dilations"
        ),
        "wavefront": Strategy("SciPy mask dilations in strides", _dilations),
        "frontier": Strategy("breadth-first search on NumPy index arrays", _unit_moves),
        "detour": Strategy(
            "compiled dilation toward the goal, 64 cells a word", _classic, _needs_numba=True
        ),
        "flat-queue": Strategy(
            "compiled breadth-first search from both ends", _classic, _needs_numba=True
        ),
        "bidirectional": Strategy("breadth-first or Dijkstra search from both ends", _anything),
        "astar": Strategy("A* by the distance with no walls, ties toward the goal", _anything),
        "jps": Strategy(
            "jump point search for four or eight neighbours", _planes, expanded_unit="jump points"
        ),
        "greedy": Strategy("always the cell nearest the goal", _anything, optimal=False),
        "backtrack": Strategy("depth-first: north, east, south, west", _classic, optimal=False),
        "exhaustive": Strategy("every simple path; exponential", _classic, _budget=1_000_000),
        "dijkstra": Strategy("plain Python search on a heap; the baseline for costs", _anything),
    }
)

# The strategy that a solution names, by the kernel that found it. Other kernels are just `auto`.
KERNEL_STRATEGIES = {name: name for name in STRATEGIES}
KERNEL_STRATEGIES |= {"corridors": "flat-queue", "stack-frontier": "frontier"}


def find_strategy(name: str) -> Strategy:
    """Return the strategy of that name, or say why it cannot run."""
    if not isinstance(name, str) or name not in STRATEGIES:
        raise MazeError(f"unknown strategy {name!r}; choose from {', '.join(STRATEGIES)}")
    strategy = STRATEGIES[name]
    if strategy._needs_numba and not can_compile():
        raise MazeError(f"the {name} strategy needs Numba: {NUMBA_HINT}")
    return strategy


def list_able(rules: Rules) -> list[str]:
    """Return the strategies that can search a grid with these rules."""
    return [name for name, strategy in STRATEGIES.items() if strategy._serves(rules)]


def find_budget(name: str) -> int:
    """Return the work that a strategy may do if it is given no budget."""
    return STRATEGIES[name]._budget
