"""Checking the arrays of a request, as far as that can be done without searching.

Checks that would need a pass over a whole stack happen later, a range at a time: the values of the
walls when they are packed, and whether endpoints are on walls when the engine gets them.
"""

from typing import Any

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.arguments import as_count, check_choice
from mazevec.model.endpoints import ON_WALL
from mazevec.model.grid import Grid
from mazevec.model.items import has_rows
from mazevec.model.sets import is_set
from mazevec.pipeline.call import Call, pack_fully
from mazevec.pipeline.cpu import Cpu
from mazevec.pipeline.lists import take_lists
from mazevec.pipeline.marks import count_unmarked, warn_if_volume
from mazevec.pipeline.request import Request


def check_request(request: Request, device: Cpu, only_searches: bool) -> Call:
    """Return the `Call` of a request. The device decides which kinds of array it can take."""
    workers = request.workers
    if workers is not None:
        workers = as_count(workers, "workers", 1)
    grid, unpacked = device.take_walls(request.walls, request.movement, only_searches)
    allows_walls = request.on_wall != "raise"
    if allows_walls:
        check_choice(request.on_wall, "on_wall", ON_WALL)

    endpoints = {}
    for role, cells in request.endpoints.items():
        endpoints[role] = device.take_cells(cells, role, grid)
        if only_searches and is_set(endpoints[role]):
            only_searches = False
            grid = pack_fully(grid)
    grids = {}
    if request.grids:
        for role, values in request.grids.items():
            grids[role] = device.take_grids(values, role, len(grid.shape))
    lists = {}
    if request.lists:
        for role, cells in request.lists.items():
            lists[role] = take_lists(cells, role, grid)

    batch = _find_batch(grid, endpoints, grids)
    for role, values in grids.items():
        _check_grids(values, role, grid, batch)
    if grid.layers is not None:
        for role, cells in endpoints.items():
            if is_set(cells) and isinstance(cells, np.ndarray) and has_rows(cells, grid):
                warn_if_volume(role, count_unmarked(cells), cells.shape)
    if batch and grid.layers is None and unpacked is None:
        grid = pack_fully(grid).keep()  # the queries share the grid and what is prepared from it

    out = request.out
    if out is not None:
        inputs = [request.walls, *request.endpoints.values(), *(request.grids or {}).values()]
        out = device.take_out(out, inputs)

    first = 0
    count = batch[0] if batch else 1
    return Call(
        grid, unpacked, batch, first, count, endpoints, grids, lists,
        allows_walls, workers, only_searches, out,
    )  # fmt: skip


def _find_batch(grid: Grid, endpoints: dict[str, Any], grids: dict[str, Any]) -> tuple[int, ...]:
    """Return `Call.batch`: the length of the stack, or else of the endpoints or the masks."""
    if grid.layers is not None:
        return (grid.layers,)  # `take_cells` has compared the endpoints with this
    lengths = {}
    for role, cells in endpoints.items():
        if has_rows(cells, grid):
            lengths[role] = len(cells)
    if lengths:
        length, *others = set(lengths.values())
        if others:
            counts = (f"{length} {role}s" for role, length in lengths.items())
            raise MazeError(f"there are {' but '.join(counts)}")
        return (length,)
    if "masks" in grids and grids["masks"].ndim > len(grid.shape):
        return (len(grids["masks"]),)
    return ()


def _check_grids(values: Any, role: str, grid: Grid, batch: tuple[int, ...]) -> None:
    """Raise unless an argument is shaped like one grid, or has as many grids as it should."""
    if role == "masks":  # one for each item
        expected = batch + grid.shape
        reason = "the walls and endpoints call for"
    else:  # one for each layer
        expected = grid.full_shape
        reason = "walls has"
    if values.shape not in (expected, grid.shape):
        raise MazeError(f"{role} has shape {values.shape}, but {reason} {expected}")

    # A lazy stack is counted as it is read. Counting on a GPU would make every call wait for it.
    if role == "nearest" and isinstance(values, np.ndarray) and values.ndim > len(grid.shape):
        warn_if_volume(role, count_unmarked(values), values.shape)
