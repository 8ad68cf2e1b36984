"""The inside of a `Map` that was made from an array on a GPU."""

import copy
import math
from typing import Any, Self

import numpy as np

from mazevec.api.gpu.operands import Stack, check_rules
from mazevec.cuda.intake import Findings
from mazevec.cuda.libraries import Home
from mazevec.cuda.runtime import load_cupy
from mazevec.model.devices import copy_or_refuse
from mazevec.model.grid import Grid, Rules
from mazevec.model.movement import Movement


class Resident:
    """A snapshot that stays on the device, one bit a cell. Its attributes are those of `Grid`."""

    costs = spacing = None

    def __init__(self, walls: Any, movement: Movement) -> None:
        self.home, self.movement = Home.of(walls), movement
        with self.home.entered():
            given, findings = Stack.of(walls, "walls"), Findings()
            words = given.pack(slice(0, given.layers), findings)
            given.check_values(findings.read()[0])  # this waits, so any stream may use the words
        self.stack = Stack("walls", given.shape, words=words)
        self.full_shape, self.shape, self.layers = given.shape, given.shape[-2:], given.layers

    @staticmethod
    def check(movement: Movement, ndim: int, weighted: bool, spaced: bool) -> None:
        """Raise `GpuError` unless a GPU can hold such a map."""
        check_rules(Rules(ndim, movement.diagonal, movement.corners, weighted, spaced))

    @property
    def walls(self) -> Any:
        """A fresh array of the caller's library, since those cannot be made read-only."""
        with self.home.entered():
            cells = load_cupy().unpackbits(self.stack.words.view(np.uint8), bitorder="little")
            own = cells[: math.prod(self.full_shape)].view(np.bool_)
            return self.home.adopt(own.reshape(self.full_shape))

    def afresh(self, movement: Movement) -> Self:
        """Return the same walls under another movement."""
        twin = copy.copy(self)
        twin.movement = movement
        return twin

    def download(self) -> Grid:
        """Return a copy on the host."""
        with self.home.entered():
            bits = np.frombuffer(self.stack.words.get().tobytes(), np.uint64)
        return Grid(bits, self.shape, self.layers, self.movement)

    def leave(self, cause: object) -> Grid:
        """Return a copy on the host, or refuse, as the array that it was made from would be."""
        with self.home.entered():
            copy_or_refuse(self.home.adopt(self.stack.words[:1].view(np.uint8)), "walls", cause)
        return self.download()
