"""The operations of `protocol.Engine`, on the compiled core.

The core knows none of the package's classes. This adapter gives it arrays and numbers, wraps what
it returns, and translates its exceptions.
"""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.backends.protocol import Solved
from mazevec.errors import BadEndpoint, BudgetExceeded, MazeError
from mazevec.model.answers import Paths
from mazevec.model.endpoints import Indices
from mazevec.model.grid import CLASSIC, Grid
from mazevec.model.items import Items
from mazevec.model.masks import Mask
from mazevec.model.uniform import Factor

if TYPE_CHECKING:
    from mazevec._portable import Core, CoreGrid, CoreItems

P = ParamSpec("P")
T = TypeVar("T")


def _translating_errors(method: Callable[P, T]) -> Callable[P, T]:
    """Make a method raise the package's exceptions in place of the core's."""

    @functools.wraps(method)
    def translated(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return method(*arguments, **options)
        except Exception as error:
            raise _translate(error) from None

    return translated


def _translate(error: Exception) -> Exception:
    """Return the package's exception for one of the core's. Any other is returned as it is."""
    assert native.core is not None
    if isinstance(error, native.core.EndpointError):
        return BadEndpoint(str(error))
    if isinstance(error, native.core.BudgetError):
        return BudgetExceeded()
    if type(error) is ValueError:  # the core cannot search this grid, and says why
        return MazeError(str(error))
    return error


class CoreEngine:
    """The engine over one build of the core."""

    def __init__(self, core: "Core") -> None:
        self._core = core

    def convert_grid(self, grid: Grid) -> "CoreGrid":
        """Return the core's grid. A `Map` caches it, and with it what its searches prepare."""
        return grid.prepare(self.make_grid)

    def make_grid(self, grid: Grid) -> "CoreGrid":
        """Return a new grid of the core, with nothing prepared."""
        rules = grid.rules
        costs = grid.costs if rules.weighted else None
        move_costs = grid.move_costs if rules.has_move_costs else None
        paid = costs or move_costs
        made = self._core.Grid(
            grid.bits,
            grid.shape,
            grid.layers,
            rules.diagonal,
            rules.corners,
            grid.movement.pay,
            grid.spacing,
            grid.wrap,
            costs.values if costs else None,
            paid.cheapest if paid else 1.0,
            grid.cache is not None,
        )
        if grid.directions:
            forbidden = grid.directions.forbidden
            sets = 1 if grid.directions.is_shared else forbidden.shape[0]
            made.direct(forbidden.bits, sets, move_costs.values if move_costs else None)
        return made

    def convert_items(self, items: Items) -> "CoreItems":
        """Return the core's form of some items."""
        grid = self.convert_grid(items.grid)
        return self._core.Items(grid, items.first, items.count, items.endpoints, items.allows_walls)

    def solve(
        self,
        grid: Grid,
        start: int,
        goal: int,
        strategy: str,
        trace: bool,
        budget: int,
        watch: bool,
    ) -> Solved:
        # On a small maze each Python call shows in the time. So this has no decorator, and makes
        # the most common kind of grid directly.
        core = self._core
        try:
            if grid.cache is None and grid.rules is CLASSIC:
                core_grid = core.Grid(grid.bits, grid.shape)
            else:
                core_grid = grid.prepare(self.make_grid)
            return core.search_one(core_grid, start, goal, strategy, trace, budget, watch)
        except Exception as error:
            raise _translate(error) from None

    @_translating_errors
    def count(self, items: Items, out: NDArray[Any], strategy: str, budget: int) -> None:
        if out.dtype.kind == "i":
            self._core.search(self.convert_items(items), strategy, budget, steps=out)
        else:
            self._core.search(self.convert_items(items), strategy, budget, costs=out)

    @_translating_errors
    def trace(self, items: Items, out: None = None) -> Paths:
        return self._collect_paths(self._core.search, items)

    @_translating_errors
    def trace_as_solve(self, items: Items) -> tuple[Paths, list[str], list[int]]:
        kernels = np.empty(items.count, np.uint8)
        expanded = np.empty(items.count, np.int64)
        paths = self._collect_paths(self._core.search, items, kernels=kernels, expanded=expanded)
        names = self._core.KERNEL_STRATEGIES
        return paths, [names[kernel] for kernel in kernels.tolist()], expanded.tolist()

    @_translating_errors
    def follow(
        self, items: Items, cost: NDArray[np.float64], move: NDArray[np.int8], reverse: bool
    ) -> Paths:
        return self._collect_paths(self._core.follow, items, cost=cost, move=move, reverse=reverse)

    def _collect_paths(self, operation: Callable[..., Any], items: Items, **options: Any) -> Paths:
        """Run an operation of the core that finds a path for each item."""
        steps = np.empty(items.count, np.int64)
        costs = np.empty(items.count, np.float64)
        offsets = np.empty(items.count + 1, np.int64)
        core_items = self.convert_items(items)
        cells = operation(core_items, steps=steps, costs=costs, offsets=offsets, **options)
        return Paths(steps=steps, cost=costs, cells=cells, offsets=offsets)

    @_translating_errors
    def mark_paths(self, items: Items, out: Mask) -> None:
        self._core.search(self.convert_items(items), masks=out)

    @_translating_errors
    def fill(self, items: Items, out: NDArray[Any], limit: float, backward: bool) -> str:
        """Also return the name of the kernel that filled the last field, for tests."""
        return self._core.fill(self.convert_items(items), out, limit, backward)

    @_translating_errors
    def fill_converted(
        self,
        items: Items,
        out: NDArray[Any],
        limit: float,
        backward: bool,
        unreached: bytes,
        factor: Factor,
        most: float,
    ) -> bool:
        core_items = self.convert_items(items)
        return self._core.fill_converted(core_items, out, limit, backward, unreached, factor, most)

    @_translating_errors
    def flow(
        self,
        items: Items,
        goal: NDArray[np.int32],
        cost: NDArray[np.float64],
        move: NDArray[np.int8],
        limit: float,
        backward: bool,
    ) -> None:
        self._core.flow(self.convert_items(items), goal, cost, move, limit, backward)

    @_translating_errors
    def measure(
        self,
        items: Items,
        out: NDArray[Any],
        sources: Indices,
        targets: Indices,
        limit: float,
        backward: bool,
    ) -> None:
        self._core.measure(self.convert_items(items), out, sources, targets, limit, backward)

    @_translating_errors
    def mark_downhill(self, items: Items, out: Mask) -> None:
        self._core.mark_downhill(self.convert_items(items), out)

    @_translating_errors
    def number_regions(self, items: Items, out: NDArray[np.int32]) -> None:
        self._core.number_regions(self.convert_items(items), out)

    @_translating_errors
    def find_diameters(self, items: Items, out: Indices) -> None:
        self._core.find_diameters(self.convert_items(items), out)

    def draw_random(self, seed: int, used: Indices, out: NDArray[np.uint64]) -> None:
        self._core.draw_random(seed, used, out)

    def carve(self, uncut: NDArray[np.uint8], states: Indices, newest: bool) -> None:
        self._core.carve(uncut, states, newest)

    def blur(self, heights: NDArray[np.float32], weights: NDArray[np.float64]) -> None:
        self._core.blur(heights, weights)

    def find_far_endpoints(self, items: Items, out: Indices) -> None:
        self._core.find_far_endpoints(self.convert_items(items), out)
