"""The arrays of a call, on either side, checked as far as that can be done without reading them."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mazevec.cuda import intake
from mazevec.cuda.intake import Findings
from mazevec.cuda.libraries import borrow, download
from mazevec.cuda.runtime import Array
from mazevec.cuda.waves import Layers
from mazevec.errors import GpuError
from mazevec.model.devices import is_on_gpu
from mazevec.model.endpoints import check_cell_shape, check_cells
from mazevec.model.grid import Rules
from mazevec.model.masks import as_grids, as_mask, pack_bits


class Stack(NamedTuple):
    """Walls or marks: a grid or a stack, as an array or packed already."""

    role: str
    shape: tuple[int, ...]
    array: Any = None
    words: Any = None

    @classmethod
    def of(cls, values: Any, role: str) -> Self:
        if not is_on_gpu(values):
            array = as_grids(values, role, stack=True)
        else:
            array = borrow(values, role)
            as_grids(stand_in(array), role, stack=True)
            if array.dtype.kind == "c":
                raise GpuError(f"the GPU cannot read {role} of {array.dtype}")
        return cls(role, array.shape, array)

    @property
    def layers(self) -> int | None:
        return self.shape[0] if len(self.shape) == 3 else None

    @property
    def cells(self) -> int:
        return self.shape[-2] * self.shape[-1]

    def pack(self, span: slice, findings: Findings) -> Any:
        """Return the words of some layers of the array, on the side where it is."""
        part = self.array[None] if self.layers is None else self.array[span]
        if isinstance(part, np.ndarray):
            return pack_bits(part if self.role == "walls" else as_mask(part, self.role))
        return intake.pack(part, findings.tally(f"{self.role} values"), span.start * self.cells)

    def cut(self, span: slice, findings: Findings) -> Layers:
        """Return the grids of a range of the call's items, on the device."""
        words, own = self.words, slice(0, 1) if self.layers is None else span
        if words is None:
            words, own = self.pack(own, findings), slice(0, own.stop - own.start)
        return intake.cut_layers(words, self.cells, None if self.layers is None else own)

    def check_values(self, faults: dict[str, intake.Fault]) -> None:
        """Raise if packing on the device met a value other than 0 and 1."""
        if fault := faults.get(f"{self.role} values"):
            cell = tuple(map(int, np.unravel_index(fault.key, self.shape)))
            as_mask(self.array[cell].get().reshape(1), self.role)


def take_ends(value: Any, role: str, shape: tuple[int, ...], layers: int | None) -> Any:
    """Do `check_cells`, but leave it to the device to see that the cells of an array are inside."""
    if is_on_gpu(value):
        return check_cell_shape(borrow(value, role), role, len(shape), layers)
    if isinstance(value, np.ndarray):
        return check_cell_shape(np.asarray(value), role, len(shape), layers)
    return check_cells(value, role, shape, layers).astype(np.int64)


def check_rules(rules: Rules) -> None:
    """Raise unless the kernels know these moves."""
    if not rules.dilates:
        raise GpuError(
            f"the GPU cannot search {rules}, but only straight and king moves in two dimensions "
            "with no costs; the CPU can, with device='cpu' or least_cost and cost_field"
        )


def stand_in(array: Array) -> NDArray[Any]:
    """Return zeros of the same type and shape, which take no memory, for the CPU's checks."""
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def to_host(value: Any) -> Any:
    """Return a copy of an array that is on a GPU, and anything else as it is."""
    return download(value) if is_on_gpu(value) else value
