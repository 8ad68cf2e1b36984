"""What a strategy is given, and what it gives back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from mazevec.kernels import numba_installed
from mazevec.model.arguments import Cell
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.solution import Path

T = TypeVar("T")
Scratch: TypeAlias = dict[Hashable, Any]

UNLIMITED = 1 << 62


class Query(NamedTuple):
    """One search. The ends are on open ground, and differ."""

    grid: Grid
    start: Cell
    goal: Cell
    path: bool
    budget: int  # a strategy stops soon after its `expanded` passes this, and the solver raises
    compile: bool  # whether a strategy that has the choice may use Numba
    scratch: Scratch  # shared by the queries that one thread runs on one grid


def prepare(scratch: Scratch, make: Callable[..., T], grid: Grid, *options: Hashable) -> T:
    """Return `make(grid, *options)`, made once for all queries that share the scratch."""
    key = (make, *options)
    if key not in scratch:
        scratch[key] = make(grid, *options)
    made: T = scratch[key]
    return made


class Outcome(NamedTuple):
    """The result of one search."""

    steps: int
    expanded: int
    path: Path | None
    reached: Callable[[], Mask]  # for pictures; good until the scratch is used again
    compiled: bool = False
    strategy: str = ""  # left to the solver, unless another strategy did the work

    @staticmethod
    def standing(grid: Grid, cell: Cell, path: bool) -> "Outcome":
        """The outcome where the start is the goal."""
        cells = np.array([cell], np.int32)
        return Outcome(0, 0, cells if path else None, lambda: mask_of(grid, cells))


def mask_of(grid: Grid, cells: Any) -> Mask:
    """Return a mask that is true at the given (row, col) cells."""
    mask = np.zeros(grid.shape, np.bool_)
    mask[tuple(np.reshape(cells, (-1, 2)).T)] = True
    return mask


@dataclass(frozen=True, slots=True)
class Strategy:
    """An entry of `STRATEGIES`.

    Attributes:
        summary: What it does, in a line.
        optimal: Whether its answer is always the shortest.
        expanded_unit: What `Solution.expanded` and a budget count.
    """

    _search: Callable[[Query], Outcome] = field(repr=False)
    summary: str
    optimal: bool = True
    expanded_unit: str = "cells"
    _numba: Literal["unused", "optional", "needed"] = field(default="unused", repr=False)
    _budget: int = field(default=UNLIMITED, repr=False)

    @property
    def available(self) -> bool:
        """Whether it can run with the packages that are installed."""
        return self._numba != "needed" or numba_installed()
