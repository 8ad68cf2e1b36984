"""Cutting a call into parts that fit in memory, where some of its arrays are lazy.

The parts run one after another, and each uses all the threads. Only the caller's thread reads or
writes a store, and each part ends where a chunk of `out` does.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from mazevec.model.lazy import Lazy
from mazevec.pipeline.call import Call
from mazevec.pipeline.marks import count_unmarked, warn_if_volume

_PART_BYTES = 1 << 25  # the size of a part's largest array
_ITEM_BYTES = 64  # the least that an item counts as, for its endpoints and its steps


def cut_into_parts(call: Call) -> Iterable[Call]:
    """Return the parts of a call, which are read as they are asked for. There is at least one."""
    if not call.batch:
        return (call,)
    arrays = [call.unpacked, call.out, *call.endpoints.values()]
    arrays += [*call.grids.values(), *call.lists.values()]
    lazy_arrays = [array for array in arrays if isinstance(array, Lazy)]
    if not lazy_arrays:
        return (call,)
    if not call.count:
        return (call.cut(slice(0, 0)),)
    return _read_parts(call, lazy_arrays)


def _read_parts(call: Call, lazy_arrays: list[Any]) -> Iterator[Call]:
    row_bytes = [array.dtype.itemsize * math.prod(array.shape[1:]) for array in lazy_arrays]
    part_items = max(_PART_BYTES // max(_ITEM_BYTES, *row_bytes), 1)
    nearest = call.grids.get("nearest")
    unmarked = 0
    begin = 0
    while begin < call.count:
        end = min(begin + part_items, call.count)
        if isinstance(call.out, Lazy):
            end = call.out.round_up(end)
        part = call.cut(slice(begin, end))
        if isinstance(nearest, Lazy):
            unmarked += count_unmarked(part.grids["nearest"])
        yield part
        del part  # free it before the next one is read
        begin = end
    if isinstance(nearest, Lazy):
        warn_if_volume("nearest", unmarked, nearest.shape)
