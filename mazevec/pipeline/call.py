"""A checked request, or a slice of its items."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec import native
from mazevec.model.endpoints import Indices, Walls
from mazevec.model.grid import Grid
from mazevec.model.items import Items, has_rows
from mazevec.model.masks import as_mask, pack_bits
from mazevec.model.sets import is_set
from mazevec.model.uniform import ONE, Factor
from mazevec.pipeline.marks import check_marks


@dataclass(slots=True)
class Call:
    """The arrays of a `Request`, with their shapes and types checked.

    In a whole call, any array that has a row for each item may be a `Lazy`. `cut` reads those, so
    parts and ranges hold only arrays that are in memory. On a GPU, arrays may be CuPy's.

    Attributes:
        grid: The shape and the rules of all the call's walls. Unless `unpacked` is set, it holds
            the walls too.
        unpacked: The walls, if they are not packed yet. A stack that came as an array is packed a
            range at a time, by the thread that searches that range.
        batch: The leading axes of the whole call's answer: (K,) for K items, or () for one grid
            with single cells as its endpoints.
        first: The number of the first item in the whole call.
        count: The number of items.
        endpoints, grids, lists: As in `Request`.
        allows_walls: Whether an endpoint on a wall means no path, rather than an error.
        only_searches: As in `Operation`, and no endpoint is a set.
        out: The user's `out`, whole, or None.
        factor: Converts the distances found on `grid` to costs, once `run` has replaced the
            user's grid by its `Grid.base`.
    """

    grid: Grid
    unpacked: Any
    batch: tuple[int, ...]
    first: int
    count: int
    endpoints: dict[str, Any]
    grids: dict[str, Any]
    lists: dict[str, Any]
    allows_walls: bool
    workers: int | None
    only_searches: bool
    out: Any
    factor: Factor = ONE

    @property
    def is_stack(self) -> bool:
        return self.grid.layers is not None

    @property
    def has_sets(self) -> bool:
        """Whether some endpoint is a set of cells."""
        return "nearest" in self.grids or any(map(is_set, self.endpoints.values()))

    def cut(self, span: slice) -> "Call":
        """Return a slice of the items. Arguments that all the items share stay whole."""
        ndim = len(self.grid.shape)
        unpacked = self.unpacked
        if unpacked is not None and self.is_stack:
            unpacked = unpacked[span]
        return replace(
            self,
            unpacked=unpacked,
            first=self.first + span.start,
            count=span.stop - span.start,
            endpoints={
                role: v[span] if has_rows(v, self.grid) else v for role, v in self.endpoints.items()
            },
            grids={role: v[span] if v.ndim > ndim else v for role, v in self.grids.items()},
            lists={role: v[span] if v.ndim == 3 else v for role, v in self.lists.items()},
        )

    def pack(self) -> Items:
        """Return the items in the form that an engine takes, packing their walls if need be.

        `nearest` becomes their last endpoint.
        """
        endpoints = tuple(self.endpoints.values())
        if self.unpacked is None:
            items = Items(self.grid, self.count, endpoints, self.allows_walls, self.first)
        else:
            bits = pack_walls(self.unpacked, self.only_searches)
            stack = Grid(bits, self.grid.shape, self.count, self.grid.movement)
            items = Items(stack, self.count, endpoints, self.allows_walls)
        if "nearest" not in self.grids:
            return items
        marks = as_mask(self.grids["nearest"], "nearest")
        check_marks(items, marks, "nearest", self.first)
        return items.with_endpoints(*endpoints, marks)

    def find_walls(self) -> tuple[Walls, Indices | None]:
        """Return the walls without packing a stack, and each item's layer in them if a stack."""
        if not self.is_stack:
            return pack_fully(self.grid), None
        if self.unpacked is None:
            return self.grid, np.arange(self.first, self.first + self.count)
        return self.unpacked, np.arange(self.count)


def pack_walls(walls: NDArray[Any], only_searches: bool) -> NDArray[Any]:
    """Return the bits of a `Grid`, or the array itself if the core can pack it as it goes.

    The core does so for large grids that are searched only once, because such a search often
    visits only a few of the rows.
    """
    if only_searches and native.core and native.core.may_stay_unpacked(walls):
        return walls
    return pack_bits(walls)


def pack_fully(grid: Grid) -> Grid:
    """Return a single grid with its walls packed, if `pack_walls` left them as they were."""
    if grid.bits.dtype != np.bool_:
        return grid
    return Grid(pack_bits(grid.bits), grid.shape, None, grid.movement)
