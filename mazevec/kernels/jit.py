"""The project's ways of compiling a function."""

import functools
import types
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

_SOURCES = sorted(Path(__file__).parent.rglob("*.py"))
_EDITION = zlib.crc32(b"".join(source.read_bytes() for source in _SOURCES))


def kernel(function: F) -> F:
    """Compile an entry point: it runs without the GIL, and is cached on disk where possible.

    Kernels are serial. Numba's own threads are safe neither under fork nor under other threads.
    """
    # Numba checks a cached kernel against its own file alone, and would miss an edit to a helper
    # in another. It names the cache after the function, so the name carries all the sources.
    twin = types.FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = f"{function.__qualname__}_{_EDITION:08x}"
    compiler = functools.partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return cast(F, compiler(cache=True)(twin))
    except RuntimeError:  # no folder is writable
        return cast(F, compiler()(twin))


def _helper(function: F, *, inline: bool) -> F:
    # Without `_nrt`, passing an array costs no reference counting, and allocating is impossible.
    compiler = numba.njit(
        _nrt=False,
        forceinline=inline,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
    return cast(F, compiler(function))


def helper(function: F) -> F:
    """Compile a function that only kernels call, and that allocates nothing."""
    return _helper(function, inline=False)


def inline(function: F) -> F:
    """Compile a helper into each caller, so that constant arguments specialise it."""
    return _helper(function, inline=True)


def shared(function: F) -> F:
    """Leave a function as it is for Python, and let kernels call it too."""
    return cast(F, numba.extending.register_jitable(function))


compile_portable = functools.cache(kernel)
