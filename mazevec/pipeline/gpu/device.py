"""A GPU as a device of the pipeline: which arrays it takes, and where its answers go."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mazevec.cuda.libraries import Home, borrow, download, is_writeable, share_memory
from mazevec.cuda.runtime import explaining_failures, load_cupy
from mazevec.errors import GpuError
from mazevec.model.devices import is_on_gpu
from mazevec.model.endpoints import check_cell_shape, check_cells
from mazevec.model.grid import Grid
from mazevec.model.map import Map, find_resident
from mazevec.model.movement import Movement, as_movement
from mazevec.model.resident import borrow_grids, check_gpu_rules
from mazevec.model.sets import is_set
from mazevec.pipeline.aliasing import overlap_error
from mazevec.pipeline.call import Call
from mazevec.pipeline.cpu import Cpu
from mazevec.pipeline.gpu.chunks import ChunkRunner, to_host
from mazevec.pipeline.gpu.kernels import choose_kernels
from mazevec.pipeline.operations.base import Operation


class Gpu(Cpu):
    """Takes arrays that are on the GPU as CuPy views, and all others as the CPU does.

    `home` is where the walls are, and where the answer goes. If it is None, both are on the host,
    and chunks of them are copied to the GPU and back.
    """

    def __init__(self, home: Home | None) -> None:
        self._home = home

    def take_walls(
        self, walls: Any, movement: Movement | str | None, only_searches: bool
    ) -> tuple[Grid, Any]:
        resident = find_resident(walls) if isinstance(walls, Map) else None
        if resident:
            moves = resident.movement if movement is None else as_movement(movement)
            grid = Grid(resident.words, resident.shape, resident.layers, moves)
            unpacked = None
        else:
            grid, unpacked = super().take_walls(walls, movement, only_searches=False)
        check_gpu_rules(grid.rules)
        return grid, unpacked

    def take_grids(self, values: Any, role: str, ndim: int) -> Any:
        if self._home and is_on_gpu(values):
            return borrow_grids(values, role)
        return super().take_grids(to_host(values), role, ndim)

    def take_cells(self, value: Any, role: str, grid: Grid) -> Any:
        """Check only the shape of an array of cells. A kernel checks that they are inside."""
        if is_on_gpu(value):
            cells = borrow(value, role) if self._home else download(value)
        elif isinstance(value, np.ndarray):
            cells = np.asarray(value)
        else:
            cells = super().take_cells(value, role, grid)
            if type(cells) is tuple:
                return check_cells(cells, role, grid.shape, None)
            if not is_set(cells):
                return cells
        if is_set(cells):
            raise GpuError(
                f"the GPU cannot take a mask as a {role}, but only as nearest=; "
                "the CPU can, with device='cpu'"
            )
        return check_cell_shape(cells, role, len(grid.shape), grid.layers)

    def take_out(self, out: Any, inputs: Iterable[Any]) -> Any:
        if not self._home:
            return super().take_out(out, inputs)
        if not (is_on_gpu(out) and is_writeable(out)):
            raise GpuError(
                "with walls on a GPU, out must be a PyTorch or CuPy array there; "
                "device='cpu' fills one on the host"
            )
        view = borrow(out, "out")
        for array in inputs:
            if is_on_gpu(array) and (array is out or share_memory(view, borrow(array, "an input"))):
                raise overlap_error()
        return view

    def choose_engine(self, operation: Operation[Any], call: Call) -> None:
        self._kernels = choose_kernels(operation, call, self._home)

    def allocate(self, shape: tuple[int, ...], dtype: DTypeLike) -> Any:
        if self._home:
            return load_cupy().empty(shape, dtype)
        return super().allocate(shape, dtype)

    def run(self, operation: Operation[Any], part: Call, outputs: list[Any]) -> None:
        (out,) = outputs
        if self._home:
            ChunkRunner(self._kernels, part, out).run_on_device()
        else:
            with explaining_failures():
                ChunkRunner(self._kernels, part, out).run_from_host()

    def deliver(self, outputs: list[Any]) -> list[Any]:
        if self._home:
            return [self._home.adopt(output) for output in outputs]
        return super().deliver(outputs)
