"""The contents of a `Map` that was made from an array on a GPU, and stays there.

This module loads the CUDA code, so it is imported only once such an array turns up.
"""

import copy
import math
from typing import Any, Self

import numpy as np

from mazevec.cuda import intake
from mazevec.cuda.libraries import Home, borrow
from mazevec.cuda.runtime import Array, load_cupy
from mazevec.errors import GpuError
from mazevec.model.devices import copy_or_refuse
from mazevec.model.grid import Grid, Rules
from mazevec.model.lazy import placeholder
from mazevec.model.masks import as_grids, as_mask
from mazevec.model.movement import Movement


class Resident:
    """Walls on a GPU, one bit a cell, with those attributes of `Grid` that a `Map` reads.

    Attributes:
        words: A CuPy array in the layout of `Grid.bits`.
        home: The device and the library of the array that it was made from.
    """

    costs = None
    spacing = None
    wrap = None
    directions = None

    def __init__(self, walls: Any, movement: Movement) -> None:
        self.home = Home.of(walls)
        self.movement = movement
        with self.home.entered():
            array = borrow_grids(walls, "walls")
            findings = intake.Findings()
            stack = array if array.ndim == 3 else array[None]
            self.words = intake.pack(stack, findings.tally("walls values"))
            errors, _ = findings.read()  # waits for the kernel, so any stream may use the words
            check_packed_values(array, "walls", errors)
        self.full_shape: tuple[int, ...] = array.shape
        self.shape = self.full_shape[-2:]
        self.layers = self.full_shape[0] if array.ndim == 3 else None

    @staticmethod
    def check(movement: Movement, ndim: int, **features: bool) -> None:
        """Raise a `GpuError` unless a GPU can search such a map. `features` are of `Rules`."""
        check_gpu_rules(Rules(ndim, movement.diagonal, movement.corners, **features))

    @property
    def walls(self) -> Any:
        """A new array of the caller's library each time, since those cannot be made read-only."""
        with self.home.entered():
            bits = load_cupy().unpackbits(self.words.view(np.uint8), bitorder="little")
            walls = bits[: math.prod(self.full_shape)].view(np.bool_)
            return self.home.adopt(walls.reshape(self.full_shape))

    def with_movement(self, movement: Movement) -> Self:
        """Return the same walls under another movement."""
        other = copy.copy(self)
        other.movement = movement
        return other

    def download(self) -> Grid:
        """Return a copy on the host."""
        with self.home.entered():
            bits = np.frombuffer(self.words.get().tobytes(), np.uint64)
        return Grid(bits, self.shape, self.layers, self.movement)

    def download_or_refuse(self, cause: object) -> Grid:
        """`download` with a warning or raise, as `copy_or_refuse` does for the source array."""
        with self.home.entered():
            sample = self.home.adopt(self.words[:1].view(np.uint8))
            copy_or_refuse(sample, "walls", cause)
        return self.download()


def check_gpu_rules(rules: Rules) -> None:
    """Raise unless the GPU's kernels support these moves."""
    if not rules.dilates:
        raise GpuError(
            f"the GPU cannot search {rules}, but only straight and king moves in two dimensions "
            "with no costs, exits or wrap; the CPU can, with device='cpu' or least_cost and "
            "cost_field"
        )


def borrow_grids(values: Any, role: str) -> Array:
    """Return a CuPy view of a grid or a stack that is on the GPU. Check its shape and dtype."""
    array = borrow(values, role)
    as_grids(placeholder(array), role, stack=True)
    if array.dtype.kind == "c":
        raise GpuError(f"the GPU cannot read {role} of {array.dtype}")
    return array


def check_packed_values(array: Array, role: str, errors: dict[str, intake.Tally]) -> None:
    """Raise the CPU's error if the kernel that packed an array found a value other than 0 and 1."""
    tally = errors.get(f"{role} values")
    if tally:
        cell = tuple(map(int, np.unravel_index(tally.key, array.shape)))
        as_mask(array[cell].get().reshape(1), role)
