"""The types of the core, which is built from `core/python/module.cpp`.

`_avx2` is the same module for newer processors. Both are a `Core`.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from mazevec.api.call import Call
from mazevec.backends.protocol import Engine
from mazevec.model.grid import Grid
from mazevec.model.maze import Maze
from mazevec.model.solution import Solution

_T = TypeVar("_T")

class Kept(Protocol):
    """What the core keeps for a `Map`, in `Grid._kept` under the module's name."""

    def measure(self) -> tuple[float, int]:
        """Return the seconds and the bytes that searches have spent on preparing the map."""

class Core(Engine, Protocol):
    """An engine, and what only the core offers."""

    __name__: str
    SOURCES: str  # the digest of what it was built from

    def pack(self, walls: NDArray[Any], /) -> NDArray[np.uint64] | None:
        """Do `pack_bits` for a contiguous boolean array, or return None."""

    def copy_costs(
        self, given: NDArray[Any], walls: NDArray[np.bool_] | None, out: NDArray[Any], /
    ) -> tuple[NDArray[np.uint64], float, float]:
        """Do `_copy_costs` of `model/costs.py` in one pass. The arrays are contiguous."""

    def place(self, maze: Maze, walls: object, start: object, goal: object, name: str, /) -> bool:
        """Fill a maze, if its arguments need no converting and have no fault.

        The walls are then a contiguous boolean array of two axes, or a lone `Grid`. The ends are
        tuples of Python integers.
        """

    def may_stay_unpacked(self, walls: object, /) -> bool:
        """Say whether an array of grids that are searched once each should stand in for its bits.

        `count`, `trace` and `mark_paths` take such a `Grid`, and pack only what a search needs.
        """

    def pair_up(
        self,
        walls: object,
        workers: object,
        roles: tuple[str, ...],
        ends: tuple[Any, ...],
        only_searches: bool,
        /,
    ) -> Call | None:
        """Make a call of one item likewise. The walls may be a `Map`, and an end an int64 array."""

    def solve_maze(self, maze: Maze, trace: bool, /) -> Solution:
        """Do `solve` by `auto`, with no budget."""

    def build(self, kind: type[_T], values: tuple[Any, ...], /) -> _T:
        """Make an object from a value for each of its slots."""

    def free_spares(self) -> None:
        """Free the work spaces that wait for the next search of a like grid."""

    def set_interrupt_check(self, heed: Callable[[], None], /) -> None:
        """Name a function for long work to call now and then. What it raises ends that work."""

    def leave_out(self, *kernels: str) -> None:
        """Do without these kernels wherever another can stand in: for tests and benchmarks."""

    def name_kernel(self, grid: Grid, start: int, goal: int, /) -> str:
        """Return the name of the kernel that answers a query."""
