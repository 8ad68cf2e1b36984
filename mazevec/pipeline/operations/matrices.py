"""The operation of `distance_matrix`: one search from each source, read at every target."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazevec.model.uniform import ONE
from mazevec.pipeline.call import Call
from mazevec.pipeline.lists import list_indices
from mazevec.pipeline.operations.base import Layout, Operation, check_limit
from mazevec.pipeline.ranges import Plan
from mazevec.planning.engines import runs_compiled
from mazevec.threads import count_workers, ranges

_TASK_CELLS = 1 << 22  # searched in one task, which is also the least that is worth a thread


class DistanceMatrices(Operation[NDArray[Any]]):
    """An item is a grid with all of its sources, so the tasks divide the sources too."""

    def __init__(self, limit: float | None) -> None:
        self.limit = check_limit(limit)

    def check(self, call: Call) -> None:
        self._from_role = "source"
        self._to_role = "target" if "target" in call.lists else "source"
        self._shape = call.lists["source"].shape[-2], call.lists[self._to_role].shape[-2]
        self._transposed = self._shape[1] < self._shape[0]  # search from the shorter list
        if self._transposed:
            self._from_role, self._to_role = self._to_role, self._from_role

    def describe_outputs(self, call: Call) -> list[Layout]:
        # A map with costs gives floats even if they all happen to be 1.
        has_steps = call.grid.rules.unit and not call.grid.given_costs
        return [(self._shape, np.int32 if has_steps else np.float64)]

    def plan_ranges(self, part: Call, outputs: list[Any]) -> Plan:
        """Plan tasks that have some sources of one grid, or all the sources of some grids."""
        (out,) = outputs
        if not out.size:
            return Plan([], 1)
        if self._transposed:
            out = out.swapaxes(1, 2)
        part.grid.keep()  # the searches share what is prepared from the grid
        searches_per_grid = out.shape[1]
        searches_per_task = max(_TASK_CELLS // part.grid.cells, 1)
        tasks: list[Callable[[], None]] = [
            functools.partial(self._run_block, part, out, grids, sources)
            for grids in ranges(part.count, searches_per_task // searches_per_grid)
            for sources in ranges(searches_per_grid, searches_per_task)
        ]
        full_tasks = part.count * searches_per_grid // searches_per_task
        return Plan(tasks, min(count_workers(part.workers, runs_compiled("auto")), full_tasks))

    def _run_block(self, part: Call, out: NDArray[Any], grids: slice, sources: slice) -> None:
        call = part.cut(grids)
        items = call.pack()
        from_indices = np.ascontiguousarray(list_indices(call, self._from_role)[:, sources])
        to_indices = np.ascontiguousarray(list_indices(call, self._to_role))
        backward = self._transposed and not items.grid.is_symmetric

        block = out[grids, sources]
        dtype = np.int32 if items.grid.rules.unit else np.float64
        in_place = block.dtype == dtype and block.flags.c_contiguous
        found = block if in_place else np.empty(block.shape, dtype)
        limit = call.factor.unscale_bound(self.limit)
        self.engine.measure(items, found, from_indices, to_indices, limit, backward)
        if not in_place:
            block[...] = found if block.dtype == dtype else np.where(found < 0, np.inf, found)
        if call.factor != ONE:
            block[...] = call.factor.scale(block)
