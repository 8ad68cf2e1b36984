"""What an engine is given: grids paired with ends, one *item* for each answer."""

from types import EllipsisType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import BadEndpoint
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import OUTSIDE, Indices, is_on_wall, to_flat_indices
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask

NO_PATH = -1  # in place of a count of steps
UNLIMITED = 1 << 62  # in place of a budget

# One cell that serves every item, as Python integers or an array (ndim,). Or an array with a row
# for each item.
Endpoint: TypeAlias = Cell | NDArray[Any]


class Places(NamedTuple):
    """Items as arrays, with a number for each."""

    layers: Indices
    endpoints: list[Indices]  # the places, for each role
    blocked: Mask  # whether an item has an end on a wall


class Items:
    """On a stack, item k is layer `first + k`. Otherwise they all have the one grid.

    Attributes:
        endpoints: An `Endpoint` for each *role*, such as start and goal. An engine checks them.
        allows_walls: Whether an end on a wall means no way. Otherwise it is a `BadEndpoint`.
        span: What cuts these items' results out of those of their whole call.
    """

    __slots__ = ("allows_walls", "count", "endpoints", "first", "grid", "span")

    def __init__(
        self,
        grid: Grid,
        count: int,
        ends: tuple[Endpoint, ...] = (),
        allows_walls: bool = True,
        first: int = 0,
    ) -> None:
        self.grid, self.count, self.endpoints = grid, count, ends
        self.allows_walls, self.first = allows_walls, first
        self.span: slice | EllipsisType = ...

    def with_endpoints(self, *ends: Endpoint) -> "Items":
        """Return the same grids with other ends."""
        return Items(self.grid, self.count, ends, self.allows_walls, self.first)

    def pick(self, rows: slice | Indices, count: int) -> "Items":
        """Return `count` of them. On a stack they must be a range."""
        ends = tuple(np.asarray(end)[rows] if has_rows(end) else end for end in self.endpoints)
        first = self.first + rows.start if isinstance(rows, slice) else 0
        return Items(self.grid, count, ends, self.allows_walls, first)

    def list_layers(self) -> Indices:
        """Return each item's layer, which is 0 for a lone grid."""
        if self.grid.layers is None:
            return np.zeros(self.count, np.int64)
        return np.arange(self.first, self.first + self.count)

    def locate(self) -> Places:
        """Check the ends with NumPy, and return their places."""
        grid, layers = self.grid, self.list_layers()
        ends, blocked = [], np.zeros(self.count, np.bool_)
        for end in self.endpoints:
            cells = np.asarray(end).reshape(-1, len(grid.shape))
            if cells.dtype.kind == "O" or OUTSIDE in (places := to_flat_indices(cells, grid.shape)):
                raise BadEndpoint
            ends.append(places if len(places) == self.count else places.repeat(self.count))
            blocked |= is_on_wall(grid, layers, ends[-1])
        if not self.allows_walls and blocked.any():
            raise BadEndpoint
        return Places(layers, ends, blocked)


def has_rows(end: Any) -> bool:
    """Say whether an end has a cell for each item."""
    return type(end) is not tuple and end.ndim == 2
