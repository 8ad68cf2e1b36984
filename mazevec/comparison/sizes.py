"""Measuring the memory that an object holds, where Python can see all of it."""

import array
import ctypes
import gc
import sys
import types

import numpy as np

from mazevec.model.grid import Grid
from mazevec.model.map import Map

_COMMON = {int, float, str, tuple, list, dict, set}
_POINTERS = (ctypes.c_void_p, ctypes._Pointer)
# The garbage collector may not track these, but they hide nothing from `sys.getsizeof`.
_TRANSPARENT = (int, float, complex, str, bytes, bytearray, range, tuple, dict, array.array)


def measure_size(root: object) -> int | None:
    """Return the bytes of an object and all that it holds, except code and the map itself.

    Return None if it holds a pointer, or an object of a compiled library whose contents are hidden.

    >>> table = np.zeros(1000)
    >>> measure_size([table, table[:10], lambda: 0]) // 1000
    8
    >>> measure_size([table, ctypes.c_void_p(8)]) is None
    True
    """
    seen: set[int] = set()
    level = [root]
    total = 0
    # A graph of Python objects may have millions, so they are taken a whole level at a time.
    while level:
        unseen = {id(item): item for item in level if id(item) not in seen}
        seen.update(unseen)
        plain = [item for item in unseen.values() if type(item) in _COMMON]
        others = [item for item in unseen.values() if type(item) not in _COMMON]
        level = []
        for item in others:
            if isinstance(item, type | types.ModuleType | Map | Grid | None):
                continue
            if isinstance(item, np.ndarray) and isinstance(item.base, np.ndarray):
                level.append(item.base)
            elif isinstance(item, np.ndarray):
                total += item.nbytes
            elif isinstance(item, types.FunctionType):
                level += [item.__closure__, item.__defaults__]
            elif _is_opaque(item):
                return None
            else:
                plain.append(item)
        total += sum(map(sys.getsizeof, plain))
        level += gc.get_referents(*plain)
    return total


def _is_opaque(item: object) -> bool:
    if gc.is_tracked(item):
        return isinstance(item, _POINTERS)
    if isinstance(item, _TRANSPARENT) or type(item) is object:
        return False
    return not type(item).__module__.startswith("numpy")
