"""Sending an array call to the device that holds its walls, or that it names."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from mazevec.loading import loading
from mazevec.model.arguments import check_choice
from mazevec.model.devices import DEVICES, Device, is_on_gpu
from mazevec.model.grid import Grid
from mazevec.model.map import Map

Call = TypeVar("Call", bound=Callable[..., Any])


def on_any_device(call: Call) -> Call:
    """Wrap a call whose body is for the CPU. `api.gpu.routes` pairs it with one for the GPU."""
    signature = inspect.signature(call)

    @functools.wraps(call)
    def dispatch(walls: Any, *ends: Any, device: Device | None = None, **options: Any) -> Any:
        if device is None and is_on_host(walls):
            return call(walls, *ends, **options)
        given = signature.bind(walls, *ends, device=device, **options)
        given.apply_defaults()
        return send(call, **given.arguments)

    return cast(Call, dispatch)


def is_on_host(walls: Any) -> bool:
    """Say whether an array or a `Map` is in the CPU's memory."""
    if type(walls) is np.ndarray:
        return True
    return isinstance(walls._grid, Grid) if isinstance(walls, Map) else not is_on_gpu(walls)


def send(call: Callable[..., Any], device: Device | None, **arguments: Any) -> Any:
    """Do a call that names a device or has its walls on a GPU, given all its arguments by name."""
    check_choice(device, "device", (None, *DEVICES))
    with loading:
        from mazevec.api.gpu.routes import route
    return route(call, device, arguments)
