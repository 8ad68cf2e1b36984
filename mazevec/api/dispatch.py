"""Sending an array call to the device that holds its walls, or that it names."""

import functools
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeVar, cast

from mazevec.model.arguments import check_choice

Call = TypeVar("Call", bound=Callable[..., Any])
Device: TypeAlias = Literal["cpu"]


def on_any_device(call: Call) -> Call:
    """Wrap a call whose body is for the CPU, and which takes `walls` first and `device` last."""

    @functools.wraps(call)
    def dispatch(walls: Any, *ends: Any, device: Device | None = None, **options: Any) -> Any:
        if device is not None:
            check_choice(device, "device", (None, "cpu"))
        return call(walls, *ends, **options)

    return cast(Call, dispatch)
