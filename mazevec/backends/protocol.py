"""What an *engine* offers. There are two: the compiled core, and `scipy/engine.py`.

Each is a module. It checks the ends, chooses its kernels, and hands over between them. Its callers
see to the arguments' shapes, the errors' wording, and threads.
"""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.grid import Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.model.solution import Path

# Steps, cost, path, the strategy that ran, its work, the unit of that, and the reached cells.
Solved: TypeAlias = tuple[int, float, Path | None, str, int, str, Mask | None]


class Engine(Protocol):
    """An `out` is contiguous, and has the items' results one after another, in any shape.

    A *field* holds int32 steps where every move costs 1, with -1 on walls and unreached cells.
    Otherwise it holds float64 costs, with inf there.

    Raises:
        BadEndpoint: An end is outside its grid, or on a wall where the items do not allow that.
        BudgetExceeded: A search did more work than its budget. It has no message yet.
    """

    def solve(
        self,
        grid: Grid,
        start: int,
        goal: int,
        strategy: str,
        trace: bool,
        budget: int,
        watch: bool,
        /,
    ) -> Solved:
        """Search between two open places, and give the path or the reached cells if asked."""

    def count(self, items: Items, out: NDArray[Any], strategy: str, budget: int, /) -> None:
        """Write the steps from start to goal if `out` is int64, or the costs if it is float64."""

    def trace(self, items: Items, out: None = None, /) -> Paths:
        """Find a best path for each item, whatever the others are. It makes its own room."""

    def trace_as_solve(self, items: Items, /) -> tuple[Paths, list[str], list[int]] | None:
        """Find the very paths that `solve` would, with their strategies and work, if it can."""

    def mark_paths(self, items: Items, out: Mask, /) -> None:
        """Write a grid for each item, true on the path that `trace` finds."""

    def fill(
        self, items: Items, out: NDArray[Any], marks: Mask | None, limit: float, backward: bool, /
    ) -> object:
        """Fill the fields of the first ends, or of the open cells that are marked in each grid.

        Cells farther than `limit` are left unreached. With `backward`, the costs are those of the
        ways to the sources: a move pays for the cell that the wave leaves.
        """

    def flow(
        self,
        items: Items,
        goal: NDArray[np.int32],
        cost: NDArray[np.float64],
        move: NDArray[np.int8],
        limit: float,
        backward: bool,
        /,
    ) -> None:
        """Fill the arrays of a `Flow`. At first `goal` numbers the sources, and is -1 elsewhere."""

    def follow(
        self, items: Items, cost: NDArray[np.float64], move: NDArray[np.int8], turned: bool, /
    ) -> Paths:
        """Return the ways of a lone grid's flow: from the first ends or, `turned`, to them."""

    def trace_nearest(self, items: Items, out: None, marks: Mask, /) -> Paths:
        """Do `trace` from the first ends to the cheapest marked cell. Each layer has one mask."""

    def mark_downhill(self, items: Items, out: Mask, marks: Mask | None = None, /) -> None:
        """Do `best_moves` toward the first ends or the marks, where `Rules.dilates`."""

    def measure(
        self, items: Items, out: NDArray[Any], sources: Indices, targets: Indices, backward: bool, /
    ) -> None:
        """Write what the sources' fields hold at the targets. Each item has a row of both."""

    def number_regions(self, items: Items, out: NDArray[np.int32], /) -> None:
        """Do `regions`."""

    def find_diameters(self, items: Items, out: Indices, /) -> None:
        """Do `diameter`, where every move costs 1."""

    def roll(self, seed: int, used: Indices, out: NDArray[np.uint64], /) -> None:
        """Fill row k with the raw numbers of `PCG64(seed + k)` that follow its first `used[k]`.

        The core takes seeds of 64 bits.
        """

    def carve(self, uncut: NDArray[np.uint8], states: Indices, newest: bool, /) -> None:
        """Carve perfect mazes, each from cell (2, 2), as `textbook/carve.py` explains."""

    def blur(self, heights: NDArray[np.float32], weights: NDArray[np.float64], /) -> None:
        """Smooth a stack by symmetric weights: down the columns, and then along the rows."""

    def find_far_endpoints(self, items: Items, out: Indices, /) -> None:
        """Write the start and the goal of `generate`, for layers that have some open cell."""
