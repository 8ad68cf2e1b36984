"""Choosing a call's GPU, and moving a request from there to the CPU."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from mazevec.cuda.libraries import Home
from mazevec.cuda.runtime import load_cupy
from mazevec.errors import GpuError
from mazevec.model.devices import copy_or_refuse, is_on_gpu
from mazevec.model.map import Map, find_resident, grid_of_map, map_on
from mazevec.pipeline.gpu.chunks import to_host
from mazevec.pipeline.gpu.device import Gpu
from mazevec.pipeline.request import Request


@contextlib.contextmanager
def open_gpu(request: Request) -> Iterator[Gpu]:
    """Work on the GPU and stream of the walls, or on CuPy's current GPU if they are on the host."""
    walls = request.walls
    resident = find_resident(walls) if isinstance(walls, Map) else None
    if resident or is_on_gpu(walls):
        home = resident.home if resident else Home.of(walls)
        with home.entered():
            yield Gpu(home)
    else:
        load_cupy()
        yield Gpu(None)


def fall_back_to_cpu(request: Request, cause: GpuError) -> Request:
    """Copy walls that the GPU cannot search to the host, with a warning, or else raise.

    Which of the two happens depends on the walls' library; see `copy_or_refuse`.
    """
    if isinstance(request.walls, Map):
        return replace(request, walls=map_on(grid_of_map(request.walls, cause=cause)))
    return replace(request, walls=copy_or_refuse(request.walls, "walls", cause))


def copy_to_host(request: Request) -> Request:
    """Return a request whose inputs are all on the host.

    `out` is left where it is, since the user would never see what was written to a copy of it.
    """
    walls = request.walls
    resident = find_resident(walls) if isinstance(walls, Map) else None
    return replace(
        request,
        walls=map_on(resident.download()) if resident else to_host(walls),
        endpoints=_each_to_host(request.endpoints),
        grids=_each_to_host(request.grids or {}),
    )


def _each_to_host(arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {role: to_host(array) for role, array in arrays.items()}
