"""The CPU as a device: which arrays it takes, and how it runs a part on an engine."""

import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from mazevec.errors import BadEndpoint, MazeError
from mazevec.model.arguments import as_cell
from mazevec.model.devices import copy_or_refuse, is_on_gpu
from mazevec.model.endpoints import as_cells, check_cell_shape, check_cells, check_endpoints
from mazevec.model.grid import Grid
from mazevec.model.lazy import Lazy, is_lazy, open_lazy, placeholder
from mazevec.model.map import Map, grid_of_map
from mazevec.model.masks import as_array, as_grids, pack_bits
from mazevec.model.movement import STRAIGHT, Movement, as_movement
from mazevec.model.sets import check_set_shape, find_walled_sets, is_set, walled_set_error
from mazevec.pipeline.aliasing import check_no_overlap, check_writes_through
from mazevec.pipeline.call import Call, pack_walls
from mazevec.pipeline.lists import check_listed_cells
from mazevec.pipeline.operations.base import Operation
from mazevec.planning.engines import choose_engine
from mazevec.threads import ranges, run_all

_NO_BITS = pack_bits(np.empty(0, np.bool_))
_EXPLAINED_CELLS = 1 << 24  # that are unpacked at once, to find which set is invalid


class Cpu:
    """The steps of the pipeline that depend on the device. `gpu/device.py` overrides them."""

    def take_walls(
        self, walls: Any, movement: Movement | str | None, only_searches: bool
    ) -> tuple[Grid, Any]:
        """Return `Call.grid` and `Call.unpacked`."""
        if isinstance(walls, Map):
            return grid_of_map(walls, movement).keep(), None
        array = self.take_grids(walls, "walls", 2)
        moves = STRAIGHT if movement is None else as_movement(movement)
        if array.ndim == 2 and isinstance(array, np.ndarray):
            return Grid(pack_walls(array, only_searches), array.shape, None, moves), None
        layers = len(array) if array.ndim == 3 else None
        return Grid(_NO_BITS, array.shape[-2:], layers, moves), array

    def take_grids(self, values: Any, role: str, ndim: int) -> Any:
        """Return a grid of `ndim` axes or a stack of them, as an array or a `Lazy`."""
        if type(values) is not np.ndarray:
            values = open_lazy(values, role, ndim + 1)
            if isinstance(values, Lazy):
                as_grids(placeholder(values), role, ndim=ndim, stack=True)
                return values
        return as_grids(values, role, ndim=ndim, stack=True)

    def take_cells(self, value: Any, role: str, grid: Grid) -> Any:
        """Return a cell or a set, for all the items or for each, as an `Endpoint` or a `Lazy`."""
        if grid.layers is None and _looks_like_one_cell(value):
            # Skip NumPy, which would take longer than the search of a small grid.
            try:
                return as_cell(value, role, len(grid.shape))
            except MazeError:
                pass  # `check_cells` raises an error that suits an array call better
        given = value
        if is_lazy(value):
            value = open_lazy(value, role, len(grid.shape) + 1 if is_set(Lazy(value, role)) else 2)
        elif is_on_gpu(value):
            value = copy_or_refuse(value, role, "the walls are searched on the CPU")
        else:
            value = as_cells(value, role)
        if is_set(value):
            check_set_shape(placeholder(value), role, grid)
            return as_array(given, role) if np.ma.isMaskedArray(given) else value
        if isinstance(value, Lazy):
            check_cell_shape(placeholder(value), role, len(grid.shape), grid.layers)
            return value
        return check_cells(value, role, grid.shape, grid.layers)

    def take_out(self, out: Any, inputs: Iterable[Any]) -> Any:
        """Return the user's `out` as an array or a `Lazy`, if it is safe to write to."""
        check_writes_through(out)
        check_no_overlap(out, inputs)
        if isinstance(out, np.ndarray) and out.flags.writeable:
            return np.asarray(out)
        if is_lazy(out) and hasattr(out, "__setitem__") and not getattr(out, "read_only", False):
            return Lazy(out, "out")
        advice = "; for a tensor, pass out.numpy()" if hasattr(out, "numpy") else ""
        raise MazeError(
            "out must be a NumPy array that can be written to, "
            f"or a store such as Zarr's or h5py's{advice}"
        )

    def choose_engine(self, operation: Operation[Any], call: Call) -> None:
        """Give the operation the engine that supports its strategy on this map."""
        operation.engine = choose_engine(operation.strategy, call.grid.rules)

    def allocate(self, shape: tuple[int, ...], dtype: DTypeLike) -> Any:
        """Return an empty array for an answer, or say what to do if it does not fit in memory."""
        try:
            return np.empty(shape, dtype)
        except MemoryError:
            size = math.prod(shape) * np.dtype(dtype).itemsize / 2**30
            raise MemoryError(
                f"Unable to allocate {size:,.1f} GiB for a result of shape {shape}. Fields, path "
                "masks and best moves can go to a store, such as a Zarr array, with out=; for "
                "other results, pass a slice of the stack at a time"
            ) from None

    def run(self, operation: Operation[Any], part: Call, outputs: list[Any]) -> None:
        """Fill the outputs of a part: by shared searches if that is faster, or else by ranges."""
        if part.lists:
            check_listed_cells(part)
        try:
            plan = None
            if part.count > 1 and not part.is_stack:
                plan = operation.plan_shared_searches(part, outputs)
            if plan is None:
                plan = operation.plan_ranges(part, outputs)
            # Usually each task is `operation.run` on one range; see `ranges.plan_ranges`.
            run_all(operator.call, plan.tasks, plan.threads)
            return
        except BadEndpoint:
            pass  # the engine does not say which one, so find it and raise an error that does
        _explain_bad_endpoint(part)
        raise AssertionError("the engine refused endpoints that are valid")

    def deliver(self, outputs: list[Any]) -> list[Any]:
        """Return finished outputs in the form that users get: a number for one with no axes."""
        return [output if output.ndim else output.item() for output in outputs]


CPU = Cpu()


def _explain_bad_endpoint(part: Call) -> None:
    """Raise an error that names the first invalid cell of a part, or else its first invalid set."""
    first_item = part.first if part.batch else None
    walls, layers = part.find_walls()
    cells = {role: value for role, value in part.endpoints.items() if not is_set(value)}
    if cells:
        check_endpoints(walls, layers, cells, first_item)
    for span in ranges(part.count, _EXPLAINED_CELLS // part.grid.cells):
        some = part.cut(span)
        items = some.pack()
        own_walls = items.grid.select(items.list_layers())[0].reshape(items.count, -1)
        for role, masks in some.endpoints.items():
            if not is_set(masks):
                continue
            is_walled = find_walled_sets(masks.reshape(-1, part.grid.cells), own_walls)
            if is_walled.any():
                item = some.first + int(is_walled.argmax())
                raise walled_set_error(role, item if part.batch else None)


def _looks_like_one_cell(value: Any) -> bool:
    if type(value) is tuple or type(value) is list:
        return len(value) > 0 and type(value[0]) in (int, np.int64)
    return type(value) is np.ndarray and value.ndim == 1
