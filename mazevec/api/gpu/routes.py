"""Where a call runs: on the GPU that holds its walls, on one that it names, or on the CPU."""

from collections.abc import Callable
from typing import Any

from mazevec.api.call import PAIR, Call
from mazevec.api.fields import distance_field
from mazevec.api.gpu import calls
from mazevec.api.gpu.operands import to_host
from mazevec.api.parts import any_lazy, run_in_parts
from mazevec.api.paths import best_moves, path_mask
from mazevec.api.steps import count_steps
from mazevec.cuda.libraries import Home
from mazevec.cuda.runtime import explaining_failures
from mazevec.errors import GpuError
from mazevec.model.devices import Device, copy_or_refuse, is_on_gpu
from mazevec.model.map import Map, find_resident, grid_of_map, map_on

_ON_GPU: dict[Callable[..., Any], Callable[..., Any]] = {
    count_steps: calls.count_steps,
    distance_field: calls.distance_field,
    path_mask: calls.path_mask,
    best_moves: calls.best_moves,
}


def route(on_cpu: Callable[..., Any], device: Device | None, arguments: dict[str, Any]) -> Any:
    """Do a call, given all its arguments by name."""
    walls, on_gpu = arguments["walls"], _ON_GPU[on_cpu]
    resident = find_resident(walls) if isinstance(walls, Map) else None
    if device == "cpu":
        arguments["walls"] = map_on(resident.download()) if resident else walls
        return on_cpu(**_copy_to_host(arguments))
    if not (resident or is_on_gpu(walls)):
        if any_lazy(*arguments.values()):
            return _send_in_parts(on_cpu, _copy_to_host(arguments))
        with explaining_failures():
            return on_gpu(None, **_copy_to_host(arguments))
    try:
        with (home := resident.home if resident else Home.of(walls)).entered():
            return on_gpu(home, **arguments)
    except GpuError as cause:
        if device:
            raise
        if resident:
            arguments["walls"] = map_on(grid_of_map(walls, cause=cause))
        else:
            arguments["walls"] = copy_or_refuse(walls, "walls", cause)
    return on_cpu(**_copy_to_host(arguments))


def _send_in_parts(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    ends = {role: arguments[role] for role in (*PAIR, "source") if arguments.get(role) is not None}
    given = [arguments[name] for name in ("walls", "movement", "workers", "on_wall")]
    walls, movement, workers, on_wall = given
    call = Call(walls, movement, workers, on_wall, tuple(ends), tuple(ends.values()))
    return run_in_parts(function, call, arguments | {"device": "cuda"})


def _copy_to_host(arguments: dict[str, Any]) -> dict[str, Any]:
    """`out` is left alone, since a copy of it would be filled in vain."""
    return {name: value if name == "out" else to_host(value) for name, value in arguments.items()}
