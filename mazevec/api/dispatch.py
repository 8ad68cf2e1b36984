"""Sending an array call to the device that holds its walls, or that it names."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from mazevec.loading import loading
from mazevec.model.arguments import check_choice
from mazevec.model.devices import DEVICES, Device, is_on_gpu
from mazevec.model.grid import Grid
from mazevec.model.map import Map

T = TypeVar("T")


def is_on_host(walls: Any) -> bool:
    """Say whether an array or a `Map` is in the CPU's memory."""
    if type(walls) is np.ndarray:
        return True
    return isinstance(walls._grid, Grid) if isinstance(walls, Map) else not is_on_gpu(walls)


def send(call: Callable[..., T], device: Device | None, **arguments: Any) -> T:
    """Do a call that names a device or has its walls on a GPU, given all its arguments by name."""
    check_choice(device, "device", (None, *DEVICES))
    with loading:
        from mazevec.api.gpu.routes import route
    result: T = route(call, device, arguments)
    return result
