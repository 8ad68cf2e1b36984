"""The grid of a small plain maze, which is packed only if something asks for its bits."""

from typing import Any

import numpy as np

from mazevec.model.grid import CLASSIC, Grid
from mazevec.model.masks import Bits, pack_bits
from mazevec.model.movement import STRAIGHT

MOST_CELLS = 40 * 40  # up to here, NumPy takes longer to pack a grid than a kernel to search it


class SmallGrid(Grid):
    """A snapshot of a boolean array of two axes.

    Attributes:
        octets: A byte for each cell, which is 0 on open ground.
    """

    __slots__ = ("_bits", "octets")

    layers, movement, costs, rules = None, STRAIGHT, None, CLASSIC

    def __init__(self, walls: Any) -> None:
        self.octets: bytes = walls.tobytes()
        self.shape, self.cells = walls.shape, walls.size
        self._bits: Bits | None = None
        self._walls = self._kept = None

    @property
    def bits(self) -> Bits:  # type: ignore[override]
        if self._bits is None:
            self._bits = pack_bits(np.frombuffer(self.octets, np.bool_))
        return self._bits

    def are_open(self, first: int, second: int) -> bool:
        return not (self.octets[first] or self.octets[second])
