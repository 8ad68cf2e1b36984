"""Sending an array call to the device that holds its walls, or that it names."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from mazevec.loading import loading
from mazevec.model.arguments import check_choice
from mazevec.model.devices import DEVICES, Device, is_on_gpu
from mazevec.model.map import Map, find_resident

Call = TypeVar("Call", bound=Callable[..., Any])


def on_any_device(call: Call) -> Call:
    """Wrap a call whose body is for the CPU. Its namesake in `api.gpu.calls` is for the GPU."""
    signature = inspect.signature(call)

    @functools.wraps(call)
    def dispatch(walls: Any, *ends: Any, device: Device | None = None, **options: Any) -> Any:
        if device is not None:
            check_choice(device, "device", (None, *DEVICES))
        elif type(walls) is np.ndarray or not (
            find_resident(walls) if isinstance(walls, Map) else is_on_gpu(walls)
        ):
            return call(walls, *ends, **options)
        with loading:
            from mazevec.api.gpu.routes import route
        given = signature.bind(walls, *ends, **options)
        given.apply_defaults()
        del given.arguments["device"]
        return route(call, device, given.arguments)

    return cast(Call, dispatch)
