"""Loops written once, in the part of Python that Numba can compile, and run either way.

They take flat sequences and integers. Plain Python gets memoryviews, whose items it reads several
times faster than an array's.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def run(function: Callable[..., T], *arguments: Any, compile: bool) -> T:
    """Call `function`, compiled or not. The caller has made sure of Numba if `compile` is set."""
    if compile:
        from mazevec.kernels.jit import compile_portable

        result: T = compile_portable(function)(*arguments)
        return result
    return function(*(item.data if isinstance(item, np.ndarray) else item for item in arguments))
