"""The table of strategies, with what each can do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

from mazevec import native
from mazevec.errors import MazeError
from mazevec.model.grid import Rules
from mazevec.model.items import UNLIMITED

# The engines that implement a strategy.
_CORE = ("core",)
_SCIPY = ("scipy",)
_BOTH = ("core", "scipy")


@dataclass(frozen=True, slots=True)
class Strategy:
    """An entry of `STRATEGIES`.

    Attributes:
        summary: What it does, in a line.
        optimal: Whether its answer is always the shortest, or the cheapest.
        expanded_unit: What `Solution.expanded` and a budget count.
    """

    summary: str
    _supports: Callable[[Rules], bool] = field(repr=False)
    optimal: bool = True
    expanded_unit: str = "cells"
    _engines: tuple[str, ...] = field(default=_SCIPY, repr=False)
    _budget: int = field(default=UNLIMITED, repr=False)

    @property
    def available(self) -> bool:
        """Whether this install has it. If not, `auto`'s search runs in its place."""
        return native.core is not None or "scipy" in self._engines


def _any_map(rules: Rules) -> bool:
    return True


def _unit_moves(rules: Rules) -> bool:
    return rules.unit


def _plain_dilations(rules: Rules) -> bool:
    return rules.unit and not rules.checks_corners


def _flat_without_costs(rules: Rules) -> bool:
    return rules.ndim == 2 and rules.regular and not rules.inexact_sums


def _classic(rules: Rules) -> bool:
    return rules.classic


STRATEGIES: Mapping[str, Strategy] = MappingProxyType(
    {
        "auto": Strategy("picks by the grid and by what is installed", _any_map, _engines=_BOTH),
        "queue": Strategy("plain Python breadth-first search; the baseline", _unit_moves),
        "dilation": Strategy(
            "one SciPy mask dilation a step", _plain_dilations, expanded_unit="dilations"
        ),
        "wavefront": Strategy("SciPy mask dilations in strides", _plain_dilations),
        "frontier": Strategy("breadth-first search on NumPy index arrays", _unit_moves),
        "detour": Strategy(
            "compiled dilation toward the goal, 64 cells a word", _classic, _engines=_CORE
        ),
        "flat-queue": Strategy(
            "compiled breadth-first search from both endpoints", _classic, _engines=_CORE
        ),
        "bidirectional": Strategy(
            "breadth-first or Dijkstra search from both endpoints", _any_map, _engines=_BOTH
        ),
        "astar": Strategy(
            "A* by the distance with no walls, ties toward the goal", _any_map, _engines=_BOTH
        ),
        "jps": Strategy(
            "jump point search for four or eight neighbours",
            _flat_without_costs,
            expanded_unit="jump points",
            _engines=_BOTH,
        ),
        "greedy": Strategy(
            "always the cell nearest the goal", _any_map, optimal=False, _engines=_BOTH
        ),
        "backtrack": Strategy("depth-first: north, east, south, west", _classic, optimal=False),
        "exhaustive": Strategy("every simple path; exponential", _classic, _budget=1_000_000),
        "dijkstra": Strategy("plain Python search on a heap; the baseline for costs", _any_map),
    }
)


def find_strategy(name: str) -> Strategy:
    """Return the strategy of that name, or raise an error that lists the names."""
    if not isinstance(name, str) or name not in STRATEGIES:
        raise MazeError(f"unknown strategy {name!r}; choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[name]


def list_supporting(rules: Rules) -> list[str]:
    """Return the strategies that can search a grid with these rules."""
    return [name for name, strategy in STRATEGIES.items() if strategy._supports(rules.base)]
