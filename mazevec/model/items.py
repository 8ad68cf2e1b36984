"""What an engine is given: *items*, each of which is a grid with endpoints and gets one answer."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mazevec.errors import BadEndpoint
from mazevec.model.arguments import Cell
from mazevec.model.endpoints import OUTSIDE, Indices, locate_endpoints
from mazevec.model.grid import Grid
from mazevec.model.masks import Mask
from mazevec.model.sets import find_walled_sets, is_set, mask_cells

NO_PATH = -1  # the number of steps where there is no path
UNLIMITED = 1 << 62  # the budget of a search that has none

# Either one cell that all the items share, as a tuple of Python integers or an array (ndim,), or
# an array (K, ndim) with a row for each item. Or a set of cells: a boolean mask that is shaped like
# one grid, or has a row for each item.
Endpoint: TypeAlias = Cell | NDArray[Any]


class Located(NamedTuple):
    """Items whose endpoints have been checked. Every array has one entry for each item."""

    layers: Indices
    endpoints: list[Indices]  # the flat indices, for each role
    blocked: Mask  # whether the item has an endpoint on a wall


class Items:
    """A run of items. On a stack, item k is layer `first + k`. Otherwise they share one grid.

    Attributes:
        endpoints: An `Endpoint` for each *role*, such as start and goal. The engine checks that
            they are inside the grid and not on walls.
        allows_walls: If true, an endpoint on a wall means no path. If not, it is a `BadEndpoint`.
            A set counts as on a wall if it has cells, and all of them are.
    """

    __slots__ = ("allows_walls", "count", "endpoints", "first", "grid")

    def __init__(
        self,
        grid: Grid,
        count: int,
        endpoints: tuple[Endpoint, ...] = (),
        allows_walls: bool = True,
        first: int = 0,
    ) -> None:
        self.grid = grid
        self.count = count
        self.endpoints = endpoints
        self.allows_walls = allows_walls
        self.first = first

    @property
    def has_sets(self) -> bool:
        return any(map(is_set, self.endpoints))

    def with_endpoints(self, *endpoints: Endpoint) -> "Items":
        """Return the same grids with other endpoints."""
        return Items(self.grid, self.count, endpoints, self.allows_walls, self.first)

    def pick(self, rows: slice | Indices, count: int) -> "Items":
        """Return the `count` items that `rows` selects. On a stack, `rows` must be a slice."""
        endpoints = tuple(
            np.asarray(cells)[rows] if has_rows(cells, self.grid) else cells
            for cells in self.endpoints
        )
        first = self.first + rows.start if isinstance(rows, slice) else 0
        return Items(self.grid, count, endpoints, self.allows_walls, first)

    def list_layers(self) -> Indices:
        """Return each item's layer, which is 0 for a single grid."""
        if self.grid.layers is None:
            return np.zeros(self.count, np.int64)
        return np.arange(self.first, self.first + self.count)

    def locate(self) -> Located:
        """Check the endpoints with NumPy, and return their flat indices. None may be a set."""
        layers = self.list_layers()
        endpoints = []
        blocked = np.zeros(self.count, np.bool_)
        for endpoint in self.endpoints:
            cells = np.asarray(endpoint).reshape(-1, len(self.grid.shape))
            if cells.dtype.kind == "O":  # a Python integer that is too large for NumPy
                raise BadEndpoint
            indices, on_wall = locate_endpoints(self.grid, layers, cells)
            if OUTSIDE in indices:
                raise BadEndpoint
            endpoints.append(indices if len(indices) == self.count else indices.repeat(self.count))
            blocked |= on_wall
        if not self.allows_walls and blocked.any():
            raise BadEndpoint
        return Located(layers, endpoints, blocked)

    def mark(self, role: int) -> Mask:
        """Check one endpoint of any kind, and return a flattened mask of its open cells.

        The result has a row for each item.
        """
        endpoint = self.endpoints[role]
        if not is_set(endpoint):
            _, (indices,), blocked = self.with_endpoints(endpoint).locate()
            masks = mask_cells(indices, self.grid.cells)
            masks[blocked] = False
            return masks
        first, count = (0, 1) if self.grid.layers is None else (self.first, self.count)
        walls = self.grid.unpack_layers(first, first + count).reshape(count, self.grid.cells)
        masks = np.reshape(endpoint, (-1, self.grid.cells))
        if not self.allows_walls and find_walled_sets(masks, walls).any():
            raise BadEndpoint
        return np.broadcast_to(masks & ~walls, (self.count, self.grid.cells))


def has_rows(endpoint: Any, grid: Grid) -> bool:
    """Return whether an endpoint has a cell or a set for each item, rather than one they share."""
    if type(endpoint) is tuple:
        return False
    shared_ndim = len(grid.shape) if is_set(endpoint) else 1
    return bool(endpoint.ndim > shared_ndim)
