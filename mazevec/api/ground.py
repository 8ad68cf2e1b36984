"""The `walls` of an array call: a grid or a stack, as an array or a `Map`, cut into ranges."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazevec.errors import MazeError
from mazevec.model.ends import Indices, is_on_wall
from mazevec.model.grid import Grid, Rules, pack
from mazevec.model.map import Map, grid_of_map
from mazevec.model.masks import Mask, as_grids, pack_bits
from mazevec.model.movement import STRAIGHT, Movement, as_movement

_NO_BITS = pack_bits(np.empty(0, np.bool_))


class Ground(NamedTuple):
    """What to search. A stack that came as an array is packed a range at a time, by the workers.

    Attributes:
        grid: All of it; or, if `unpacked` holds the stack, a stack of no layers of the same kind.
        layers: The length of the stack, or None for a lone grid.
    """

    grid: Grid
    layers: int | None
    unpacked: NDArray[Any] | None

    @classmethod
    def of(cls, walls: ArrayLike | Map, movement: Movement | str | None) -> Self:
        if isinstance(walls, Map):
            grid = grid_of_map(walls, movement).keep()
            return cls(grid, grid.layers, None)
        array = as_grids(walls, stack=True)
        moves = STRAIGHT if movement is None else as_movement(movement)
        if array.ndim == 2:
            return cls(pack(array, movement=moves).keep(), None, None)
        return cls(Grid(_NO_BITS, array.shape[1:], 0, moves), len(array), array)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the walls as they were given."""
        return self.grid.shape if self.layers is None else (self.layers, *self.grid.shape)

    def cut(self, span: slice) -> tuple[Grid, Indices]:
        """Return the grid that holds a range of the call's items, and each one's layer in it."""
        count = span.stop - span.start
        if self.layers is None:
            return self.grid, np.zeros(count, np.int64)
        if self.unpacked is None:
            return self.grid, np.arange(span.start, span.stop)
        return pack(self.unpacked[span], movement=self.grid.movement), np.arange(count)

    def find_walled(self, places: Indices) -> Mask:
        """Say of each place whether it is a wall. On a stack, the first axis counts the grids."""
        layers = np.arange(self.layers or 0).reshape(-1, *(1,) * (places.ndim - 1))
        if self.unpacked is None:
            return is_on_wall(self.grid, 0 if self.layers is None else layers, places)
        walled: Mask = self.unpacked[layers, *np.divmod(places, self.grid.cols)] == 1
        return walled


def check_unit(rules: Rules, call: str) -> None:
    """Raise unless every move costs 1."""
    if not rules.unit:
        raise MazeError(
            f"{call} needs every move to cost 1, but this map has {rules}; "
            "use least_cost or cost_field"
        )
