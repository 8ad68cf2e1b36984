"""The compiled searches. This is the only folder that imports Numba, which takes about a second."""

import functools
import importlib.util
import warnings
from collections.abc import Callable, Mapping

from mazevec.backends.protocol import Kernel
from mazevec.loading import hold_for_forks, loading

COMPILED = True

# Each of these is called when a kernel is not in the cache, and so is about to be compiled.
before_compiling: list[Callable[[], None]] = []


@functools.cache
def is_installed() -> bool:
    try:
        return importlib.util.find_spec("numba") is not None
    except ImportError:
        return False


@functools.cache
def load() -> Mapping[str, Kernel]:
    """Numba may be there and yet not work: it refuses a newer NumPy, and LLVM may fail to load."""
    if not is_installed():
        return {}
    try:
        with loading:
            import numba
            import numpy.ma  # noqa: F401 (Numba would load it on a kernel's first call)

            if numba.config.DISABLE_JIT:
                return {}
            hold_for_forks(numba.core.compiler_lock.global_compiler_lock)
            from mazevec.backends.numba.kernels import KERNELS
    except (ImportError, OSError) as error:
        warnings.warn(f"running without Numba, which failed to load: {error}", stacklevel=2)
        return {}
    return KERNELS
