"""The project's ways of compiling a function.

All of them are serial. Numba's own threads are safe neither under fork nor under other threads.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from mazevec.backends import layout
from mazevec.backends.numba.cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: F, **options: bool) -> F:
    """Compile an entry point, for Python to call. It runs without the GIL, and is cached."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    compiled._cache = KernelCache(function)
    return cast(F, compiled)


def light_kernel(function: F) -> F:
    """Compile a kernel that counts no references, and so takes an array in a tenth of the time.

    It has the limits of a `helper`.
    """
    return kernel(function, _nrt=False)


def routine(function: F) -> F:
    """Compile a function that only compiled code calls, and that may allocate arrays."""
    return cast(F, numba.njit(**_INNER)(function))


def helper(function: F) -> F:
    """Compile a routine that counts no references to arrays, which makes passing them free.

    So it must not allocate an array, return one, or call a `routine`.
    """
    return cast(F, numba.njit(_nrt=False, **_INNER)(function))


def inline(function: F) -> F:
    """Compile a helper into each caller, so that constant arguments specialise it."""
    return cast(F, numba.njit(_nrt=False, forceinline=True, **_INNER)(function))


def counts_references(compiled: Any) -> bool:
    """Say whether a compiled function is a `routine`, which a helper cannot call."""
    return bool(compiled.targetoptions.get("_nrt", True))


def share(*functions: Callable[..., Any], allocate: bool = False) -> None:
    """Let compiled code call plain functions from outside this folder, as if they were `inline`."""
    for function in functions:
        numba.extending.register_jitable(_nrt=allocate, forceinline=True, **_INNER)(function)


share(layout.index_at, layout.index_of, layout.cell_at)
