"""The types of the core, which is built from `core/python/module.cpp`.

`_avx2` is the same module for newer processors. Both are a `Core`. Where a function has no
docstring, that of the same name in `backends/protocol.py` applies.
"""

from collections.abc import Callable
from typing import Any, Protocol, overload

import numpy as np
from numpy.typing import NDArray

_Bools = NDArray[np.bool_]
_Bytes = NDArray[np.uint8]
_Cells = NDArray[np.int32]
_Floats = NDArray[np.float64]
_Ints = NDArray[np.int64]

class CoreGrid(Protocol):
    """A grid or a stack, which owns what searches prepare from it."""

    def measure(self) -> tuple[float, int]:
        """Return the seconds and the bytes that searches have spent on preparing it."""

    def direct(
        self, forbidden: NDArray[np.uint64], sets: int, move_costs: NDArray[np.floating] | None, /
    ) -> None:
        """Give a new grid the arrays of `Directions`. `forbidden` has 1 set of planes, or B."""

class CoreItems(Protocol):
    """Some layers of a grid with their endpoints: one item for each answer."""

class Core(Protocol):
    """The core's functions. They raise `ValueError`, with the cause, for an unsupported grid."""

    __name__: str
    SOURCES: str  # the digest of what it was built from
    KERNEL_STRATEGIES: tuple[str, ...]  # for each kernel, the strategy that a solution reports
    EndpointError: type[Exception]  # an endpoint is outside, or on a wall where that is not allowed
    BudgetError: type[Exception]  # a search did more work than its budget

    @overload
    def Grid(self, walls: NDArray[Any], shape: tuple[int, ...], /) -> CoreGrid:
        """Make a single grid with straight moves and no costs, which caches nothing."""

    @overload
    def Grid(
        self,
        walls: NDArray[Any],
        shape: tuple[int, ...],
        layers: int | None,
        diagonal: str | None,
        corners: str,
        pay: str,
        spacing: tuple[float, ...] | None,
        wrap: tuple[bool, ...] | None,
        costs: NDArray[np.floating] | None,
        cheapest: float,
        caches: bool,
        /,
    ) -> CoreGrid:
        """Make any grid. It shares the arrays, so they must never change."""

    def Items(
        self,
        grid: CoreGrid,
        first: int,
        count: int,
        endpoints: tuple[Any, ...],
        allows_walls: bool,
        /,
    ) -> CoreItems:
        """Make items. Each endpoint is a cell or a mask: one for them all, or one for each."""

    def pack(self, walls: NDArray[Any], /) -> NDArray[np.uint64] | None:
        """Pack an array of any memory order as `pack_bits` does.

        Return None if a cell is neither 0 nor 1, or if the core cannot read the array's type.
        """

    def copy_costs(
        self, given: NDArray[Any], walls: _Bools | None, out: NDArray[Any], /
    ) -> tuple[NDArray[np.uint64], float, float] | None:
        """Do `_copy_costs` of `model/costs.py`, or return None if the core cannot read `given`.

        `given` may have any memory order. The other two arrays are contiguous.
        """

    def pack_rows(
        self, text: _Bytes, model: _Bytes, first: int, stride: int, cols: int, roles: _Bytes, /
    ) -> tuple[NDArray[np.uint64], _Ints] | None:
        """Pack whole rows of text that are written like `model`; see `core/reading/row_packer.h`.

        Returns the walls as `pack_bits` does, and the flat index and the byte of each mark and of
        the first cell of each symbol. Returns None if some row is not plain.
        """

    def map_colours(
        self, pixels: NDArray[Any], colours: NDArray[Any], results: _Bytes, out: _Bytes, /
    ) -> int:
        """Write the result for each pixel's colour, and return how many pixels that was done for.

        It stops at a colour that is not given. Pixels and colours are both `uint8` or `int32`.
        """

    def may_stay_unpacked(self, walls: object, /) -> bool:
        """Say whether grids that are searched once each are too large to be worth packing.

        A `Grid` may then be made of the boolean array itself. Only `search` between cells
        supports such a grid, and it packs just the rows that it reaches.
        """

    def locate(
        self, walls: NDArray[Any], shape: tuple[int, ...], start: object, goal: object, /
    ) -> tuple[int, int] | None:
        """Return the flat indices of two open cells that are tuples of Python integers, or None."""

    def search_one(
        self,
        grid: CoreGrid,
        start: int,
        goal: int,
        strategy: str,
        wants_path: bool,
        budget: int,
        wants_reached: bool,
        /,
    ) -> tuple[int, float, _Cells | None, str, int, str, _Bools | None]:
        """Search between two open cells, given as flat indices, as an engine's `solve` does."""

    def search(
        self,
        items: CoreItems,
        strategy: str = "auto",
        budget: int = ...,
        *,
        steps: _Ints | None = None,
        costs: _Floats | None = None,
        offsets: _Ints | None = None,
        masks: _Bools | None = None,
        expanded: _Ints | None = None,
        kernels: NDArray[np.uint8] | None = None,
    ) -> _Cells | None:
        """Search from each item's start to its goal, and write the outputs that are given.

        Args:
            items: What to search.
            strategy: One of those that the core has.
            budget: The most work for one search.
            steps: Output: the moves in each path, or -1.
            costs: Output: the cost of each path, or inf.
            offsets: Output: where each path begins among the cells, and where the last one ends.
            masks: Output: a grid for each item, true on its path.
            expanded: Output: the work of each search.
            kernels: Output: the kernel that answered, as an index into `KERNEL_STRATEGIES`.

        Returns:
            With `offsets`, the cells of all the paths, one after another.
        """

    def follow(
        self,
        items: CoreItems,
        *,
        cost: _Floats,
        move: NDArray[np.int8],
        reverse: bool,
        steps: _Ints,
        costs: _Floats,
        offsets: _Ints,
    ) -> _Cells:
        """Follow a flow's moves from each item's endpoint. The outputs are those of `search`."""

    def fill(self, items: CoreItems, out: NDArray[Any], limit: float, backward: bool, /) -> str:
        """Fill fields, and return the name of the kernel that filled the last."""

    def fill_converted(
        self,
        items: CoreItems,
        out: NDArray[Any],
        limit: float,
        backward: bool,
        unreached: bytes,
        factor: tuple[float, float],
        most: float,
        /,
    ) -> bool:
        """Fill fields in another form, as `protocol.Engine.fill_converted` describes."""

    def flow(
        self,
        items: CoreItems,
        goal: NDArray[np.int32],
        cost: _Floats,
        move: NDArray[np.int8],
        limit: float,
        backward: bool,
        /,
    ) -> None: ...
    def measure(
        self,
        items: CoreItems,
        out: NDArray[Any],
        sources: _Ints,
        targets: _Ints,
        limit: float,
        backward: bool,
        /,
    ) -> None: ...
    def mark_downhill(self, items: CoreItems, out: _Bools, /) -> None: ...
    def number_regions(self, items: CoreItems, out: NDArray[np.int32], /) -> None: ...
    def find_diameters(self, items: CoreItems, out: _Ints, /) -> None: ...
    def draw_random(self, seed: int, used: _Ints, out: NDArray[np.uint64], /) -> None: ...
    def carve(self, uncut: NDArray[np.uint8], states: _Ints, newest: bool, /) -> None: ...
    def blur(self, heights: NDArray[np.float32], weights: _Floats, /) -> None: ...
    def find_far_endpoints(self, items: CoreItems, out: _Ints, /) -> None: ...
    def allocate_thread_locals(self) -> None:
        """Allocate the little memory that this thread needs in order to report a lack of memory."""

    def free_spares(self) -> None:
        """Free the idle workspaces that wait for the next search of a similar grid."""

    def set_interrupt_check(self, check: Callable[[], None], /) -> None:
        """Set a function that long work calls periodically. What it raises ends that work."""

    def leave_out(self, *kernels: str) -> None:
        """Skip these kernels wherever another can do their job: for tests and benchmarks."""

    def name_kernel(self, grid: CoreGrid, start: int, goal: int, /) -> str:
        """Return the name of the kernel that answers a query."""
