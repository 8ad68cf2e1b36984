"""The arrays that receive a call's answer: new ones, or the user's `out`, which may be lazy."""

from typing import Any

import numpy as np

from mazevec.errors import MazeError
from mazevec.model.lazy import Lazy
from mazevec.pipeline.call import Call
from mazevec.pipeline.cpu import Cpu
from mazevec.pipeline.operations.base import Layout


def make_outputs(call: Call, layouts: list[Layout], device: Cpu) -> list[Any]:
    """Return an array for each layout, with the leading axes `call.batch`."""
    if call.out is None:
        return [device.allocate(call.batch + shape, dtype) for shape, dtype in layouts]
    ((item_shape, dtype),) = layouts  # the calls that take `out` return one array
    shape = call.batch + item_shape
    if call.out.shape != shape:
        raise MazeError(f"out has shape {call.out.shape}, but the result has {shape}")
    if call.out.dtype != dtype:
        raise MazeError(f"out holds {call.out.dtype}, but the result is {np.dtype(dtype)}")
    return [call.out]


def open_buffers(outputs: list[Any], part: Call) -> list[Any]:
    """Return the arrays that a part writes to, each with one row for each of its items.

    They are views of the outputs, except that a lazy output gets a temporary array.
    """
    buffers = []
    for output in outputs:
        if isinstance(output, Lazy):
            item_shape = output.shape[len(part.batch) :]
            buffers.append(np.empty((part.count, *item_shape), output.dtype))
        elif part.batch:
            buffers.append(output[part.first : part.first + part.count])
        else:
            buffers.append(output[None])
    return buffers


def store_buffers(part: Call, buffers: list[Any]) -> None:
    """Write a part's temporary array to a lazy `out`. Other outputs were filled in place."""
    if not isinstance(part.out, Lazy):
        return
    (buffer,) = buffers
    if part.batch:
        part.out[part.first : part.first + part.count] = buffer
    else:
        part.out[0 : len(part.out)] = buffer[0]
