"""The operations that an *engine* offers. There are two engines: `core.py` and `scipy/engine.py`.

An engine checks the endpoints, chooses its kernels, and falls back from one kernel to the next. Its
callers check the arguments' shapes, build the error messages, and start any threads.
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
from mazevec.model.uniform import Factor

# Steps, cost, path, the strategy that ran, its work, the unit of that, and the reached cells.
Solved: TypeAlias = tuple[int, float, Path | None, str, int, str, Mask | None]


class Engine(Protocol):
    """An `out` array is contiguous and of any shape. It gets the items' results in order.

    A *field* holds int32 steps where every move costs 1, with -1 on walls and unreached cells.
    Otherwise it holds float64 costs, with inf there.

    An endpoint may be a set of cells in `count` with "auto", in the operations that trace or mark
    paths, and in `fill` and `mark_downhill`.

    Raises:
        BadEndpoint: An endpoint is outside its grid, or on a wall that the items do not allow.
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
        """Search a single grid between two open cells, given as flat indices.

        With `trace` it returns the path, and with `watch` the cells that the search reached.
        """

    def count(self, items: Items, out: NDArray[Any], strategy: str, budget: int, /) -> None:
        """Write the steps from start to goal if `out` is int64, or the costs if it is float64."""

    def trace(self, items: Items, out: None = None, /) -> Paths:
        """Find a best path for each item, independently of the others. `out` is not used."""

    def trace_as_solve(self, items: Items, /) -> tuple[Paths, list[str], list[int]] | None:
        """Find the same paths as `solve`, with their strategies and work. None if it cannot."""

    def mark_paths(self, items: Items, out: Mask, /) -> None:
        """Write a grid for each item, true on the path that `trace` finds."""

    def fill(self, items: Items, out: NDArray[Any], limit: float, backward: bool, /) -> object:
        """Fill a field from each item's endpoint.

        Cells farther than `limit` are left unreached. With `backward`, the distances are those of
        the paths *to* the sources, so the wave follows each move in reverse.
        """

    def fill_converted(
        self,
        items: Items,
        out: NDArray[Any],
        limit: float,
        backward: bool,
        unreached: bytes,
        factor: Factor,
        most: float,
        /,
    ) -> bool:
        """Do `fill` into another dtype, with each distance multiplied by `factor`.

        `unreached` has the bytes of an unreached cell. `limit` and `most` apply to the distances
        before they are multiplied.

        It returns False if the engine does not support the dtype, if a distance exceeds `most`, or
        if an integer would have to hold a fraction or at least 2⁵². `out` may then be partly
        written.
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
        """Fill the arrays of a `Flow`. On entry `goal` numbers the sources, and is -1 elsewhere."""

    def follow(
        self, items: Items, cost: NDArray[np.float64], move: NDArray[np.int8], reverse: bool, /
    ) -> Paths:
        """Follow a single grid's flow from each first endpoint. `reverse` reverses the paths."""

    def mark_downhill(self, items: Items, out: Mask, /) -> None:
        """Compute `best_moves` toward each item's endpoint, if `Rules.dilates`."""

    def measure(
        self,
        items: Items,
        out: NDArray[Any],
        sources: Indices,
        targets: Indices,
        limit: float,
        backward: bool,
        /,
    ) -> None:
        """Write the distance from each source to each target, as `fill` would find it.

        An item has a row of sources, and one of targets.
        """

    def number_regions(self, items: Items, out: NDArray[np.int32], /) -> None:
        """Number each layer's connected regions from 1, as `regions` does."""

    def find_diameters(self, items: Items, out: Indices, /) -> None:
        """Write each layer's `diameter`. Every move must cost 1."""

    def draw_random(self, seed: int, used: Indices, out: NDArray[np.uint64], /) -> None:
        """Fill row k with the raw numbers of `PCG64(seed + k)` that follow its first `used[k]`.

        The core takes seeds of 64 bits.
        """

    def carve(self, uncut: NDArray[np.uint8], states: Indices, newest: bool, /) -> None:
        """Carve perfect mazes, each from cell (2, 2), as `textbook/carve.py` explains."""

    def blur(self, heights: NDArray[np.float32], weights: NDArray[np.float64], /) -> None:
        """Smooth a stack by symmetric weights: down the columns, and then along the rows."""

    def find_far_endpoints(self, items: Items, out: Indices, /) -> None:
        """Write the start and goal that `generate` chooses. Each layer needs an open cell."""
